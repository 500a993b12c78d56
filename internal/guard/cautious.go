package guard

import (
	"slices"

	"github.com/steadyplan/steadyplan/internal/tf/config"
	"github.com/steadyplan/steadyplan/internal/tf/graph"
)

// Cautiously is the Judge where nothing can be rehearsed. The reference graph knows no values and
// no instances, so it withholds whatever could do harm to any resource of the type.
func (g *Guard) Cautiously(e Edit) Obstacle {
	references := g.options.Graph
	if references == nil {
		return Obstacle{Kind: NoConfiguration}
	}
	if e.ShowsInput && slices.ContainsFunc(references.Variables(), isSensitive) {
		return Obstacle{Kind: PrintsSecret}
	}
	reached := references.Reach(e.Widening)
	if len(reached.Blockers) > 0 {
		blocker := reached.Blockers[0]
		return Obstacle{Kind: ReachesPlace, Reader: blocker.Address, Place: blocker.String()}
	}
	for _, reader := range reached.Readers {
		if reader.Kind == config.Managed && !g.MayReplace(reader.Address) {
			return Obstacle{Kind: MayDestroyReader, Reader: reader.Address}
		}
	}
	for _, path := range e.Unsettles {
		for _, reader := range references.Reach(graph.Widening{Type: e.Widening.Type, Path: path}).Readers {
			if reader.Kind == config.Managed {
				return Obstacle{Kind: ExposesReader, Reader: reader.Address}
			}
		}
	}
	return Obstacle{}
}

func isSensitive(v config.InputVariable) bool { return v.Sensitive }

// MayReplace reports whether a resource may be replaced for no other reason than that it reads a widened
// value. The user has to list its type. Even then, a replacement must do no more than make the object anew:
// creating first lets the delete of the old one take the new one with it, and a provisioner would run again.
func (g *Guard) MayReplace(address string) bool {
	references := g.options.Graph
	block, found := references.Resource(address)
	if !found || !g.options.Rules.MayReplaceReader(block.Type) {
		return false
	}
	preventsDestroy := references.SitesAt(address)[0].PreventDestroy
	return !preventsDestroy && !block.HasProvisioner && !references.CreatesBeforeDestroy(address)
}
