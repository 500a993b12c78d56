package whatif

import (
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/steadyplan/steadyplan/internal/guard/repair"
	"github.com/steadyplan/steadyplan/internal/tf/plan"
	"github.com/steadyplan/steadyplan/internal/tf/schema"
	"github.com/steadyplan/steadyplan/internal/tf/values"
)

// isSettled reports whether no answer that the engine would accept could contradict the plan as
// repaired so far, so that asking is pointless.
//
// A provider other than the legacy SDK must plan a new object's arguments as they are configured.
// All that is left to it is the computed attributes, and the plan may have those unknown already.
func isSettled(p repair.Plan) bool {
	if p.Legacy || p.Action != plan.Create {
		return false
	}
	return objectIsSettled(p.Block, p.Config, p.Repaired)
}

func objectIsSettled(block *schema.Block, config, planned cty.Value) bool {
	return !slices.ContainsFunc(block.Names(), func(name string) bool {
		return !memberIsSettled(block, name, config.GetAttr(name), planned.GetAttr(name))
	})
}

func memberIsSettled(block *schema.Block, name string, config, planned cty.Value) bool {
	attribute, nested := block.Attributes[name], block.NestedNamed(name)
	switch {
	case planned.RawEquals(cty.UnknownVal(planned.Type())):
		return true
	case attribute != nil && attribute.WriteOnly:
		return true // null in every plan
	case attribute != nil && attribute.Computed && mayBeNull(config), nested != nil && nested.Computed:
		return false // left to the provider
	case nested == nil || !values.Present(config) || !values.Present(planned):
		return planned.RawEquals(config)
	case nested.IsObject():
		return objectIsSettled(nested.Block, config, planned)
	case nested.Nesting == schema.Set:
		return false // the engine does not check a set's elements
	}
	if planned.LengthInt() != config.LengthInt() {
		return false
	}
	return !slices.ContainsFunc(values.Children(config), func(element values.Child) bool {
		partner, ok := values.Get(planned, element.Step)
		if !ok || !values.Present(element.Value) || !values.Present(partner) {
			return true
		}
		return !objectIsSettled(nested.Block, element.Value, partner)
	})
}

func mayBeNull(v cty.Value) bool {
	return v.IsNull() || !v.IsKnown() && !v.Range().DefinitelyNotNull()
}
