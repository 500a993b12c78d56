package explain

import (
	"slices"

	"github.com/steadyplan/steadyplan/internal/tf/addr"
	"github.com/steadyplan/steadyplan/internal/tf/attrpath"
	"github.com/steadyplan/steadyplan/internal/tf/config"
	"github.com/steadyplan/steadyplan/internal/tf/graph"
)

// staleSearch finds the resources that read a contradicted attribute and had no
// planned change. The engine never looks at them again, so they keep the old
// value without an error.
type staleSearch struct {
	*run
	existing instancesByBlock
	failed   map[string]bool
	// nearest holds the best likelihood of any instance that a reference may mean.
	nearest map[reference]int
}

type reference struct{ reader, block, key string }

func (r *run) staleReaders() []*cause {
	// Without the plan, a reader that the apply never reached looks the same.
	stoppedWithoutPlan := len(r.Planned) == 0 && len(r.Errors) > 0
	if !r.Guarded || r.Graph == nil || r.Truncated || stoppedWithoutPlan {
		return nil
	}
	s := staleSearch{r, instancesByBlock{}, map[string]bool{}, map[reference]int{}}
	for _, address := range r.Existing {
		s.existing.add(address)
	}
	for _, e := range r.Errors {
		s.failed[e.Address] = true
	}
	var causes []*cause
	for _, w := range r.witnessed {
		reached := r.Graph.Reach(graph.Widening{Type: w.Type, Address: w.Address, Path: w.Path})
		for _, reader := range reached.Readers {
			if reader.Kind == config.Managed && reader.Direct {
				causes = append(causes, s.leftStale(*w, reader)...)
			}
		}
	}
	return causes
}

// leftStale returns a cause for each stale instance of a reader.
func (s staleSearch) leftStale(w witness, reader graph.Reader) []*cause {
	block := addr.StripKeys(w.Address)
	sources := slices.Clone(s.sources(reader.Address, reader.Argument))
	sources = slices.DeleteFunc(sources, func(source graph.Source) bool {
		same := source.Address == block || (block == "" && source.Type == w.Type)
		return source.Kind != graph.FromResource || !same || !w.Path.Overlaps(source.Path)
	})
	var causes []*cause
	for _, instance := range s.existing[reader.Address] {
		if s.steps.of[instance] != (step{}) || s.failed[instance] {
			continue
		}
		if culprit := s.readBy(instance, w, sources); culprit != "" && s.isOutOfDate(instance) {
			contradiction := w.Contradiction
			contradiction.Address = culprit
			causes = append(causes, &cause{
				class: StaleReader, culprit: culprit, provider: w.Provider, paths: []attrpath.Path{w.Path},
				location: reader.Pos.String(), stale: []string{instance},
				contradictions: []Contradiction{contradiction},
			})
		}
	}
	return causes
}

func (r *run) isOutOfDate(address string) bool { return r.OutOfDate == nil || r.OutOfDate(address) }

// readBy returns the address of the contradicted instance, if it is one that a
// reader's instance reads. Twins are taken to be read by key: a[k] reads b[k],
// and not its siblings.
func (s staleSearch) readBy(reader string, w witness, sources []graph.Source) string {
	for _, source := range sources {
		ref := reference{reader, source.Address, source.Key}
		if _, ok := s.nearest[ref]; !ok {
			s.nearest[ref] = s.likelihood(s.likeliest(s.existing[ref.block], reader, source), reader, source)
		}
		culprit := s.appliedInstance(w, source, reader)
		if culprit != "" && s.likelihood(culprit, reader, source) >= s.nearest[ref] {
			return culprit
		}
	}
	return ""
}
