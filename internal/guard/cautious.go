package guard

import (
	"github.com/steadyplan/steadyplan/internal/report"
	"github.com/steadyplan/steadyplan/internal/tf/config"
	"github.com/steadyplan/steadyplan/internal/tf/graph"
)

// cautiously is the Judge where nothing can be rehearsed. The reference graph knows no values and
// no instances, so it withholds whatever could do harm to any resource of the type.
func (g *Guard) cautiously(w graph.Widening) report.Obstacle {
	reads := g.options.Graph
	if reads == nil {
		return report.Obstacle{Kind: report.NoConfiguration}
	}
	reached := reads.Reach(w)
	if len(reached.Blockers) > 0 {
		blocker := reached.Blockers[0]
		return report.Obstacle{Kind: report.ReachesPlace, Reader: blocker.Address, Place: blocker.String()}
	}
	for _, reader := range reached.Readers {
		if reader.Kind != config.Managed {
			continue
		}
		block, _ := reads.Resource(reader.Address)
		if !g.options.Rules.MayReplaceReader(block.Provider, reader.Type) {
			return report.Obstacle{Kind: report.MayDestroyReader, Reader: reader.Address}
		}
	}
	return report.Obstacle{}
}
