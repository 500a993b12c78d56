package guard

import (
	"slices"

	"github.com/steadyplan/steadyplan/internal/plugin/provider"
	"github.com/steadyplan/steadyplan/internal/tf/attrpath"
	"github.com/steadyplan/steadyplan/internal/tf/graph"
	"github.com/steadyplan/steadyplan/internal/tf/values"
)

// watchUnknowns finds the values that an update has changed, as its plan said that it might, and that a
// resource without a change reads. That is a shielded reader, which is now stale.
func (g *Guard) watchUnknowns(
	owner *configuredProvider, approved *approved, request provider.ApplyRequest, response provider.ApplyResponse,
) ([]Contradiction, error) {
	isRead := func(path attrpath.Path) bool { return g.isReadByUnchanged(approved, request.Type(), path) }
	if response.Diagnostics().HasError() || request.Prior().Untyped().IsNull() || !isRead(nil) {
		return nil, nil
	}
	a, err := decodeApply(owner, request)
	if err != nil {
		return nil, err
	}
	state, err := response.NewState().Decode(a.block.Type())
	if err != nil || a.planned.IsNull() || state.IsNull() {
		return nil, err
	}
	var seen []Contradiction
	for _, path := range approved.UnknownPaths(request.Type()) {
		before, existed := values.At(a.prior, path)
		after, exists := values.At(state, path)
		if existed == exists && (!exists || before.RawEquals(after)) {
			continue
		}
		if isRead(attrpath.FromCty(path)) && approved.LeftUnknown(request.Type(), a.prior, a.planned, path) {
			seen = append(seen, Contradiction{
				Provider: owner.source, Type: request.Type(), Path: attrpath.FromCty(path), Foretold: true, Ruled: true,
				Prior: request.Prior().Untyped(), State: state, Block: a.block,
			})
		}
	}
	return seen, nil
}

func (g *Guard) isReadByUnchanged(approved *approved, resourceType string, path attrpath.Path) bool {
	if len(approved.unchangedBlocks) == 0 || g.options.Graph == nil {
		return false
	}
	readers := g.options.Graph.Reach(graph.Widening{Type: resourceType, Path: path}).Readers
	return slices.ContainsFunc(readers, func(reader graph.Reader) bool {
		return reader.Direct && approved.unchangedBlocks[reader.Address] &&
			!g.options.Graph.SitesAt(reader.Address)[0].Ignores(reader.Argument)
	})
}
