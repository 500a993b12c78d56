package explain

import (
	"slices"

	"github.com/steadyplan/steadyplan/internal/diagnose/foresee"
	"github.com/steadyplan/steadyplan/internal/tf/graph"
)

// This file tells whether an unknown value can be the cause at all, and whether the plan had its repairs.

// inputs is what the references tell of a resource's arguments, and of its provider's, at the time of the plan.
type inputs uint8

const (
	// constant inputs were known, and have stayed as they were.
	constant inputs = iota
	maybeUnknown
	// likelyUnknown inputs read something that a pending change computes.
	likelyUnknown
)

func (r *run) inputsOf(address string) inputs {
	if !r.knows(address) {
		return maybeUnknown
	}
	sources := r.directSources(address, nil)
	for _, site := range r.Graph.SitesAt(address) {
		if provider, found := site.ProviderBlock(); found {
			sources = append(sources, r.Graph.SourcesAt(provider.Pos)...)
		}
	}
	found := constant
	for _, source := range sources {
		found = max(found, r.inputFrom(source))
	}
	return found
}

func (r *run) inputFrom(source graph.Source) inputs {
	unchanged := len(r.Planned) > 0 && len(r.changed[source.Address]) == 0
	switch {
	case source.Kind == graph.FromImpure:
		return likelyUnknown
	case source.Kind == graph.FromFile:
		return maybeUnknown
	case unchanged && r.Guarded && !r.Truncated: // a pasted log may lack part of the plan
		return constant
	case unchanged, len(source.Path) > 0 && r.sets(source.Address, source.Path):
		return maybeUnknown
	default:
		return likelyUnknown
	}
}

// hadRepairs reports whether the plan is known to have been made with all of steadyplan's repairs.
func (r *run) hadRepairs() bool { return r.Guarded && r.SavedPlan == "" && len(r.Off) == 0 }

// lacksAt returns the repairs of a cause's own attributes that the saved plan was seen to lack.
func (r *run) lacksAt(c *cause) []foresee.Lack {
	return slices.DeleteFunc(slices.Clone(r.Lacks), func(lack foresee.Lack) bool {
		return lack.Address != c.culprit || !slices.ContainsFunc(c.paths, lack.Path.Overlaps)
	})
}
