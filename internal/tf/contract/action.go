package contract

import (
	"github.com/zclconf/go-cty/cty"

	"github.com/steadyplan/steadyplan/internal/tf/attrpath"
	"github.com/steadyplan/steadyplan/internal/tf/plan"
	"github.com/steadyplan/steadyplan/internal/tf/schema"
	"github.com/steadyplan/steadyplan/internal/tf/values"
)

// ChooseAction picks the action as the engine does, -replace and tainting aside.
// Every replacement is a DeleteThenCreate, since only the configuration tells the order.
func ChooseAction(block *schema.Block, prior, planned cty.Value, requiresReplace []cty.Path) plan.Action {
	switch {
	case planned.IsNull():
		return plan.Delete
	case prior.IsNull():
		return plan.Create
	case len(ForcingPaths(block, prior, planned, requiresReplace)) > 0:
		return plan.DeleteThenCreate
	case knownEqual(prior, planned):
		return plan.NoOp
	default:
		return plan.Update
	}
}

// ForcingPaths keeps the requires-replace paths that the engine honours: those
// whose value may change, and write-only ones, whose change it cannot see. A
// path that only one side has counts as changed, even if it leads to null.
func ForcingPaths(block *schema.Block, prior, planned cty.Value, requiresReplace []cty.Path) []cty.Path {
	if prior.IsNull() {
		return nil
	}
	var kept []cty.Path
	for _, path := range requiresReplace {
		before, inPrior := values.At(prior, path)
		after, inPlanned := values.At(planned, path)
		if !inPrior && !inPlanned {
			continue // the engine stops with an error of its own
		}
		attribute := block.AttributeAt(attrpath.FromCty(path))
		writeOnly := attribute != nil && attribute.WriteOnly
		mayChange := inPrior != inPlanned || !knownEqual(before, after)
		if mayChange || writeOnly {
			kept = append(kept, path)
		}
	}
	return kept
}

// knownEqual is the engine's test for no change. Any unknown is a change.
func knownEqual(a, b cty.Value) bool {
	if !a.IsWhollyKnown() || !b.IsWhollyKnown() {
		return false
	}
	if a.RawEquals(b) {
		return true
	}
	// Nulls of different types are equal, which only dynamic attributes can show.
	return !a.Type().Equals(b.Type()) && a.Equals(b).RawEquals(cty.True)
}

// ActionHolds reports whether the engine accepts final after it planned first.
// A replacement is planned again as a create.
func ActionHolds(first, final plan.Action) bool {
	return first == final || (first == plan.Update && final == plan.NoOp) || (first.Replaces() && final == plan.Create)
}
