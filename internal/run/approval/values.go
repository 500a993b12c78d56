package approval

import (
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/steadyplan/steadyplan/internal/report"
	"github.com/steadyplan/steadyplan/internal/tf/attrpath"
	"github.com/steadyplan/steadyplan/internal/tf/plan"
	"github.com/steadyplan/steadyplan/internal/tf/values"
)

// sides are the values of one change. Without a schema, every collection is a
// tuple or an object, and every null has no type.
type sides struct{ before, after cty.Value }

func sidesOf(c *plan.Change) sides {
	return sides{c.Before.Cty(), c.After.Cty()}
}

func (s sides) at(path attrpath.Path) sides {
	return sides{values.Member(s.before, path...), values.Member(s.after, path...)}
}

func (s sides) unchanged() bool { return s.before.RawEquals(s.after) }

// checkValues holds the values of a create, update or replacement against the approved ones.
func (b *Bounds) checkValues(approved, c *plan.Change, v *verdict) {
	was, now, ty := sidesOf(approved), sidesOf(c), b.typeOf(c.Provider, c.Address.Type)
	updates := c.Action == plan.Update
	paths := slices.DeleteFunc(values.Departures(was.after, now.after, ty), func(path attrpath.Path) bool {
		// Neither plan writes it: a refresh has found another value.
		old := was.at(path)
		leftOut := old.after.IsNull() && approved.Action.Replaces()
		return updates && now.at(path).unchanged() && (old.unchanged() || leftOut)
	})
	atFault := func(path attrpath.Path) bool { return b.faults.reaches(c.Address, path) }
	fed := slices.ContainsFunc(paths, atFault)
	var objections verdict
	for _, path := range paths {
		switch public := path.Public().String(); {
		case atFault(path):
			v.allow(c, public, "has another value because of the fault")
		case fed && b.faults.computed(c.Address, path):
			v.allow(c, public, "is computed by the provider, and follows")
		default:
			objections.object(c, public, "differs from the approved value, and the fault does not explain that")
		}
	}
	if updates {
		writes := values.Departures(now.before, now.after, ty)
		for _, path := range writes {
			if undoesDrift(was.at(path), now.at(path)) && !atFault(path) {
				objections.object(c, path.Public().String(),
					"has changed since the approved plan, and would be overwritten")
			}
		}
		// An update is not done until the object has the values that were approved.
		known := func(path attrpath.Path) bool { return now.at(path).after.IsKnown() }
		if b.historyOf(c).updated && !slices.ContainsFunc(writes, known) {
			objections.object(c, "", "was updated already, and would now be updated again")
		}
	}
	v.objections = append(v.objections, report.Unique(objections.objections)...)
}

// undoesDrift reports whether an update would take back something that the
// approved plan did not show, at a place where it writes.
func undoesDrift(was, now sides) bool {
	if was.before.RawEquals(now.before) || !was.after.IsKnown() || !now.after.IsKnown() {
		return false
	}
	// A single value was to be overwritten anyway. A collection may have gained members.
	return was.unchanged() || isCollection(now.before)
}

func isCollection(v cty.Value) bool { return v.Type().IsObjectType() || v.Type().IsTupleType() }
