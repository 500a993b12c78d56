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
	// What is not known is not worked out or read, so an error there would no longer stop the plan.
	if i := slices.IndexFunc(reached.Readers, isRead); i >= 0 {
		return Obstacle{Kind: MayHideError, Reader: reached.Readers[i].Address, Place: reached.Readers[i].Address}
	}
	if reached.MayFailAt != (config.Pos{}) {
		return Obstacle{Kind: MayHideError, Place: reached.MayFailAt.String()}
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

func isRead(reader graph.Reader) bool {
	return reader.Kind == config.Data || reader.Kind == config.Ephemeral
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
