package explain

import (
	"cmp"
	"slices"
	"strings"

	"github.com/steadyplan/steadyplan/internal/tf/addr"
	"github.com/steadyplan/steadyplan/internal/tf/graph"
)

// This file explains an update that turned into a replacement.

// lateInputs returns the arguments of a resource that waited for another resource's change, and
// those resources. The error does not say which of them decided.
func (r *run) lateInputs(address string) (arguments, upstream []string) {
	for _, source := range r.directSources(address, nil) {
		if source.Kind != graph.FromResource {
			continue
		}
		instance := r.changedInstance(source, address)
		if instance == "" && len(r.changed) > 0 {
			continue
		}
		upstream = append(upstream, cmp.Or(instance, source.Address+source.Key))
		read := graph.Widening{Type: source.Type, Address: source.Address, Path: source.Path}
		for _, reader := range r.Graph.Reach(read).Readers {
			if reader.Direct && reader.Address == addr.StripKeys(address) {
				arguments = append(arguments, reader.Argument.Public().String())
			}
		}
	}
	slices.Sort(arguments)
	return unique(arguments), unique(upstream)
}

func (r *run) lateReplaceSummary(c *cause, culprit string) string {
	summary := culprit + " was planned as an update, but its provider asked for a replacement once all its " +
		"inputs were known. The replacement was not approved, and did not happen."
	arguments, _ := r.lateInputs(c.culprit)
	if len(arguments) == 0 || len(arguments) > maxNamed {
		return summary
	}
	return summary + " It was probably decided by " + strings.Join(arguments, " or ") + "."
}

func (r *run) lateReplaceAdvice(c *cause) string {
	_, upstream := r.lateInputs(c.culprit)
	if len(upstream) == 0 {
		upstream = []string{"SOURCE"}
	}
	warns := ""
	if !r.Guarded {
		warns = "steadyplan cannot prevent this, but usually warns of it before the approval."
	}
	return sentences(
		warns,
		"If the replacement is acceptable, ask for it and approve the new plan: `"+
			r.Commands.Replace(cmp.Or(c.culprit, "ADDRESS"))+"`.",
		"Another time, apply the source of the unknown value first, so that the plan shows what will happen: `"+
			r.Commands.ApplyOnly(upstream)+"`.",
		r.Commands.VarsReminder(),
	)
}
