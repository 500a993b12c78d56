// Package approval is what the user has agreed to, as a value: a plan, and what has been done of it. It
// tells whether a new plan lies within that.
//
// Package run calls it for -finish. It runs no engine, and never edits a plan or a state.
package approval

import (
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/steadyplan/steadyplan/internal/diagnose/enginelog"
	"github.com/steadyplan/steadyplan/internal/diagnose/explain"
	"github.com/steadyplan/steadyplan/internal/report"
	"github.com/steadyplan/steadyplan/internal/tf/addr"
	"github.com/steadyplan/steadyplan/internal/tf/attrpath"
	"github.com/steadyplan/steadyplan/internal/tf/graph"
	"github.com/steadyplan/steadyplan/internal/tf/plan"
	"github.com/steadyplan/steadyplan/internal/tf/values"
)

// Bounds is what the user approved, and what has happened since.
type Bounds struct {
	plan     *plan.Plan
	approved []*plan.Change
	byObject map[object]*plan.Change
	done     map[string]history
	faults   *faults
	typeOf   typeLookup
}

// typeLookup gives a resource type's schema, or cty.DynamicPseudoType.
type typeLookup func(provider, resourceType string) cty.Type

// object is a resource instance, or an old one that a replacement set aside.
type object struct{ address, deposed string }

func objectOf(c *plan.Change) object { return object{c.Address.String(), c.Deposed} }

// history is what all the applies so far did at one address.
type history struct {
	created, updated, deleted bool
	// refused says that the engine refused a provider's result, so the provider was called.
	refused bool
	// vanished says that the provider lost the object after applying a change.
	vanished bool
}

// New returns the bounds of a plan of which nothing is done yet.
func New(approved *plan.Plan, reads *graph.Graph, typeOf typeLookup) *Bounds {
	b := &Bounds{
		plan: approved, approved: managedChanges(approved), byObject: map[object]*plan.Change{},
		done: map[string]history{}, faults: newFaults(approved, reads), typeOf: typeOf,
	}
	for _, c := range b.approved {
		b.byObject[objectOf(c)] = c
	}
	return b
}

func (b *Bounds) historyOf(c *plan.Change) history { return b.done[c.Address.String()] }

// record takes in one apply.
func (b *Bounds) record(steps map[string]done, errors []enginelog.Error, harmful []explain.Harm) {
	for address, step := range steps {
		h := b.done[address]
		h.created = h.created || step.Created
		h.updated = h.updated || step.Updated
		h.deleted = h.deleted || step.Deleted
		b.done[address] = h
	}
	for _, e := range errors {
		if e.Kind == enginelog.ResultAfterApply {
			h := b.done[e.Address]
			h.refused = true
			h.vanished = e.Reason == enginelog.BecameAbsent && len(e.Path) == 0
			b.done[e.Address] = h
		}
	}
	b.faults.record(errors, harmful)
}

// RequestedReplacements lists the replacements that are still to begin, and that a new plan would not
// find by itself. A trigger that was applied fires no more.
func (b *Bounds) RequestedReplacements() []string {
	var addresses []string
	for _, c := range b.approved {
		asked := c.Reason == plan.ByRequest || c.Reason == plan.ByTriggers
		h := b.historyOf(c)
		if asked && !h.refused && !h.created && !h.deleted {
			addresses = append(addresses, c.Address.String())
		}
	}
	return addresses
}

// verdict is a Verdict in the making.
type verdict struct {
	// differences are within bounds, and objections are not.
	differences, objections []report.Deviation
	// stale counts the objections that only bring a stale reader up to date.
	stale int
}

func (v *verdict) allow(c *plan.Change, path, what string) {
	v.differences = append(v.differences, report.Deviation{Address: c.Address.String(), Path: path, What: what})
}

func (v *verdict) object(c *plan.Change, path, what string) {
	v.objections = append(v.objections, report.Deviation{Address: c.Address.String(), Path: path, What: what})
}

func (v *verdict) onlyStale() bool { return v.stale == len(v.objections) }

// Verdict is how a new plan relates to the approved one.
type Verdict struct {
	// Differences are within bounds, and Objections are not.
	Differences, Objections []report.Deviation
	// Refusal says why the plan may not be applied. Objections without one only bring stale readers up to
	// date, which the user may approve.
	Refusal string
}

// Check holds a new plan against the bounds.
func (b *Bounds) Check(next *plan.Plan) Verdict {
	v := b.check(next)
	refusal := b.changedBasis(next)
	if refusal == "" && !v.onlyStale() {
		refusal = "the new plan goes beyond the approved one"
		if b.plan.File == nil {
			refusal += ". If that was saved with -target or -exclude, its encryption hides them"
		}
	}
	return Verdict{v.differences, v.objections, refusal}
}

// check holds a new plan against the bounds. It may be applied if there is no objection.
func (b *Bounds) check(next *plan.Plan) verdict {
	var v verdict
	planned := map[object]*plan.Change{}
	for _, c := range managedChanges(next) {
		planned[objectOf(c)] = c
		b.checkChange(c, &v)
	}
	for _, c := range b.approved {
		b.checkOmission(c, planned[objectOf(c)], &v)
	}
	for _, action := range next.Invocations {
		v.objections = append(v.objections,
			report.Deviation{Address: action, What: "would be invoked, and may have been already"})
	}
	v.differences = report.Unique(v.differences) // paths that were cut before a map key repeat
	return v
}

func (b *Bounds) checkChange(c *plan.Change, v *verdict) {
	approved := b.byObject[objectOf(c)]
	if c.MovedFrom != "" && (approved == nil || approved.MovedFrom != c.MovedFrom) {
		v.object(c, "", "would be moved, which was not approved")
	}
	if c.Imports && (approved == nil || !approved.Imports || approved.ImportID != c.ImportID) {
		v.object(c, "", "would be imported, which was not approved")
	}
	switch {
	case c.Action == plan.NoOp:
	case c.Deposed != "" && b.isOtherHalf(c):
	case approved != nil && b.isStale(approved, c):
		v.stale++
		v.object(c, "", "holds a stale value, and would be "+verb(c.Action))
	case approved == nil || approved.Action == plan.NoOp:
		v.object(c, "", "would be "+verb(c.Action)+", and has no change in the approved plan")
	default:
		if objection := b.checkAction(approved, c); objection != "" {
			v.object(c, "", objection)
		} else if !c.After.IsNull() {
			b.checkValues(approved, c, v)
		}
	}
}

// isStale reports whether c is for a reader of the fault that had no change, or that was created
// before the value changed.
func (b *Bounds) isStale(approved, c *plan.Change) bool {
	hadNoChange := approved.Action == plan.NoOp && (c.Action == plan.Update || destroysAndCreates(c.Action))
	createdTooEarly := b.historyOf(c).created && c.Action == plan.Update
	return (hadNoChange || createdTooEarly) && b.faults.reaches(c.Address, nil)
}

// isOtherHalf reports whether c deletes the object that an approved create-before-destroy replacement
// has set aside.
func (b *Bounds) isOtherHalf(c *plan.Change) bool {
	approved := b.byObject[object{address: c.Address.String()}]
	if approved == nil || approved.Action != plan.CreateThenDelete || c.Action != plan.Delete {
		return false
	}
	h := b.historyOf(c)
	return h.created && !h.deleted && sameObject(approved, c)
}

// checkAction returns the objection to what c does to an object that has an approved change.
func (b *Bounds) checkAction(approved, c *plan.Change) string {
	was, now, h := approved.Action, c.Action, b.historyOf(c)
	if c.Deposed != "" {
		h = history{} // its key names one object, which is gone once it is deleted
	}
	// A replacement may shrink to its second half, or to an update once its inputs are known.
	lesser := destroysAndCreates(was) && (now == plan.Update || now == plan.Create)
	switch {
	case now.Creates() && h.vanished:
		return "would be created again, but the object that the provider lost may still exist: look for it first"
	case h.refused && was != plan.Update:
		return "would be " + verb(now) + ", but its create has run and failed, and may have left an object behind"
	case h.created:
		return "was " + verb(was) + " already, and would now be " + verb(now) + again(was, now)
	case now == plan.Other, was != now && !lesser:
		return "would be " + verb(now) + ", but was approved to be " + verb(was)
	case h.deleted && now != plan.Create:
		return "was destroyed already, and would now be " + verb(now)
	case now.Destroys() && !sameObject(approved, c):
		return "would be " + verb(now) + ", but is no longer the object that the approved plan showed"
	}
	return ""
}

func destroysAndCreates(action plan.Action) bool {
	return action == plan.DeleteThenCreate || action == plan.CreateThenDelete
}

func again(was, now plan.Action) string {
	if was == now {
		return " again"
	}
	return ""
}

// checkOmission looks at an approved change that the new plan does not make.
func (b *Bounds) checkOmission(approved, c *plan.Change, v *verdict) {
	omitted := approved.Action != plan.NoOp && c != nil && c.Action == plan.NoOp
	h := b.historyOf(approved)
	switch {
	case !omitted || h.created || h.updated:
	case approved.Action == plan.Delete:
		v.object(c, "", "was approved to be destroyed, and would be kept")
	default:
		v.allow(c, "", "no longer needs to be "+verb(approved.Action))
	}
}

// sameObject compares what identifies the objects that two changes start from.
func sameObject(a, b *plan.Change) bool {
	id := attrpath.Attr("id")
	return values.Member(a.Before.Cty(), id).RawEquals(values.Member(b.Before.Cty(), id))
}

func verb(action plan.Action) string {
	switch action {
	case plan.Create:
		return "created"
	case plan.Update:
		return "updated"
	case plan.Delete:
		return "destroyed"
	case plan.CreateThenDelete:
		return "replaced (new object first)"
	case plan.DeleteThenCreate:
		return "replaced"
	case plan.Forget, plan.ForgetAndCreate:
		return "forgotten"
	default:
		return "changed in a way that steadyplan does not know"
	}
}

func managedChanges(p *plan.Plan) []*plan.Change {
	return slices.DeleteFunc(slices.Clone(p.Changes), func(c *plan.Change) bool {
		return c.Address.Mode != addr.Managed
	})
}
