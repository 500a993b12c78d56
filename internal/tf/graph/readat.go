package graph

import (
	"iter"
	"slices"

	"github.com/steadyplan/steadyplan/internal/tf/config"
	"github.com/steadyplan/steadyplan/internal/tf/graph/replay"
	"github.com/steadyplan/steadyplan/internal/tf/plan"
)

// Value is an attribute of one instance of a managed resource.
type Value = replay.Value

// ReadAt tells which of the candidates, by being unknown, leave the count, for_each, condition or other gate at pos
// unknown. It returns their indexes in order. baseline is a plan of the same configuration in which all are known.
//
// The answer is a guess for the engine to check. Where the baseline's values do not settle it, it holds every
// candidate that the references may mean, and exact is false. It is empty if nothing at pos leads to a candidate.
func (g *Graph) ReadAt(pos config.Pos, baseline *plan.Plan, candidates []Value) (read []int, exact bool) {
	read, settled := replay.Needed(g.gatesAt(g.Normalize(pos)), baseline, candidates)
	settled = settled && len(read) > 0
	needed := len(read)

	byBlock := map[string][]Source{}
	for _, source := range g.SourcesAt(pos) {
		// The replay does not plan the resources in between again, so it cannot see what lies behind them.
		if !settled || !source.Direct {
			byBlock[source.Address] = append(byBlock[source.Address], source)
		}
	}
	for i, candidate := range candidates {
		mayMean := func(source Source) bool {
			return source.Path.Overlaps(candidate.Path) && source.mayHaveKey(candidate.Address.Key)
		}
		if slices.ContainsFunc(byBlock[candidate.Address.Block().String()], mayMean) {
			read = append(read, i)
		}
	}
	slices.Sort(read)
	read = slices.Compact(read)
	return read, settled && len(read) == needed
}

// gatesAt yields the gates whose expression spans a line, once for each call of their module.
func (g *Graph) gatesAt(pos config.Pos) iter.Seq2[config.Site, config.Gate] {
	sites := g.SitesSpanning(pos)
	return func(yield func(config.Site, config.Gate) bool) {
		for _, at := range sites {
			for _, gate := range at.Gates {
				if pos.Within(gate.Expr.Range()) && !yield(at, gate) {
					return
				}
			}
		}
	}
}
