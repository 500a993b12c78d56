package stage

import (
	"maps"
	"slices"

	"github.com/steadyplan/steadyplan/internal/report"
	"github.com/steadyplan/steadyplan/internal/tf/addr"
	"github.com/steadyplan/steadyplan/internal/tf/attrpath"
	"github.com/steadyplan/steadyplan/internal/tf/config"
	"github.com/steadyplan/steadyplan/internal/tf/graph"
	"github.com/steadyplan/steadyplan/internal/tf/plan"
	"github.com/steadyplan/steadyplan/internal/tf/values"
)

// This file finds the pending changes behind an expression, a provider or a resource.

// index is the input, arranged for looking up.
type index struct {
	Input
	// pending lists the creates, updates and replacements by block, and deferred the reads that wait for the apply.
	pending, deferred map[string][]*plan.Change
	// behind remembers what lies behind a place, since the engine repeats an error for each instance.
	behind map[config.Pos][]*plan.Change
	// files remembers the pending files that each provider's settings name.
	files map[string][]*plan.Change
}

func newIndex(in Input) *index {
	x := &index{
		Input: in, pending: map[string][]*plan.Change{}, deferred: map[string][]*plan.Change{},
		behind: map[config.Pos][]*plan.Change{}, files: map[string][]*plan.Change{},
	}
	for _, c := range in.Plan.Changes {
		block := c.Address.Block().String()
		switch {
		case c.Action == plan.Read:
			x.deferred[block] = append(x.deferred[block], c)
		case c.IsCurrent() && (c.Action.Creates() || c.Action == plan.Update && !c.UpdatesOnlySensitivity()):
			x.pending[block] = append(x.pending[block], c)
		}
	}
	return x
}

// changes lists the pending changes by block.
func (x *index) changes() []*plan.Change {
	var all []*plan.Change
	for _, block := range slices.Sorted(maps.Keys(x.pending)) {
		all = append(all, x.pending[block]...)
	}
	return all
}

// readAt returns the pending changes that make the expressions on a line unknown.
func (x *index) readAt(pos config.Pos) []*plan.Change {
	if _, known := x.behind[pos]; !known {
		x.behind[pos] = x.readBy(addr.Resource{}, x.Graph.SourcesAt(pos))
	}
	return x.behind[pos]
}

// readBy returns the pending changes that some references lead to: those that leave the value unknown, or
// else all of them.
func (x *index) readBy(reader addr.Resource, references []graph.Source) []*plan.Change {
	var unknown, others []*plan.Change
	for _, reference := range references {
		if !reference.Direct {
			continue
		}
		// Applying a read changes nothing. It is what the read waits for that has to be applied.
		if len(x.deferred[reference.Address]) > 0 {
			unknown = append(unknown, x.dependenciesOf(reference.Address)...)
		}
		for _, c := range x.pending[reference.Address] {
			switch {
			case !reference.MayMean(reader, c.Address):
			case mayBeUnknown(c, reference.Path):
				unknown = append(unknown, c)
			default:
				others = append(others, c)
			}
		}
	}
	if len(unknown) == 0 {
		return report.Unique(others)
	}
	return report.Unique(unknown)
}

func mayBeUnknown(c *plan.Change, path attrpath.Path) bool {
	if i := slices.IndexFunc(path, func(step attrpath.Step) bool { return step.Kind == attrpath.KindAny }); i >= 0 {
		path = path[:i]
	}
	return !values.Member(c.After.Cty(), path...).IsWhollyKnown()
}

// dependenciesOf returns the pending changes that the engine makes before it comes to a block.
func (x *index) dependenciesOf(address string) []*plan.Change {
	var changes []*plan.Change
	for _, block := range slices.Sorted(maps.Keys(x.Graph.Dependencies(address))) {
		changes = append(changes, x.pending[block]...)
	}
	return changes
}

// settingsOf returns the pending changes that the settings of a resource's provider read.
func (x *index) settingsOf(resource config.Site) []*plan.Change {
	block, found := resource.ProviderBlock()
	if !found {
		return nil
	}
	return x.readAt(block.Pos)
}
