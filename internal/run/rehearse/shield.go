package rehearse

import (
	"slices"

	"github.com/steadyplan/steadyplan/internal/guard"
	"github.com/steadyplan/steadyplan/internal/plugin/provider"
	"github.com/steadyplan/steadyplan/internal/report"
	"github.com/steadyplan/steadyplan/internal/tf/attrpath"
	"github.com/steadyplan/steadyplan/internal/tf/contract"
	"github.com/steadyplan/steadyplan/internal/tf/plan"
)

// This file shields a reader of a widened value: it is planned as if that value were as in the baseline.
// The engine accepts a planned value that equals the prior one even where the configuration is unknown,
// and never plans a resource without a change again.

// reasonToShield returns what a reader's own answer would lead to if that is worse than the plain one, or "".
func (r *Rehearsal) reasonToShield(t *turn) report.Avoided {
	if t.plain.response.Diagnostics().HasError() {
		return ""
	}
	if t.call.response.Diagnostics().HasError() {
		return report.AvoidedFailure
	}
	was, now := t.plain.action(t.plain.response), t.call.action(t.answer.Response)
	changeIsWithheld := r.withheld.obstacleTo(r.decisionsOn(t.call, "")).Exists()
	switch {
	case was.Replaces(), now == plan.NoOp && was == plan.NoOp:
		return ""
	case now.Replaces() && (changeIsWithheld || !r.mayReplace(t.call)):
		return report.AvoidedReplacement
	case now.Replaces():
		return ""
	// An update that only we have brought about must be sure to hold.
	case was == plan.NoOp && len(t.answer.MayReplace) > 0:
		return report.AvoidedReplacement
	case was == plan.NoOp && len(t.answer.Withheld) > 0, changeIsWithheld, isMisled(t, t.plain):
		return report.AvoidedUpdate
	}
	return ""
}

// mayReplace reports whether the user allows the replacement of every instance that a call may be about.
func (r *Rehearsal) mayReplace(call *planCall) bool {
	var changes []*plan.Change
	for _, counterpart := range r.baseline.counterparts(call) {
		changes = append(changes, r.baseline.find(counterpart.first)...)
	}
	isForbidden := func(c *plan.Change) bool { return !r.Guard.MayReplace(c.Address.String()) }
	return len(changes) > 0 && !slices.ContainsFunc(changes, isForbidden)
}

// engineAccepts reports whether the engine takes a response to a call that it was not made for.
func (r *Rehearsal) engineAccepts(call *planCall, response provider.PlanResponse) bool {
	if response.Legacy() {
		return true
	}
	block := call.block()
	decoded, ok := decodeAll(block, call.request.Prior(), call.request.Config(), response.Planned())
	return ok && len(contract.PlanValid(r.Engine, block, decoded[0], decoded[1], decoded[2])) == 0
}

// isMisled reports whether a reader's plan would not hold even if the widened value stayed the same.
// Its final plan would then be the plain one.
func isMisled(t *turn, plain *planCall) bool {
	if !knowsLess(t.call, plain) || t.call.action(t.answer.Response).Replaces() {
		return false
	}
	block := t.call.block()
	decoded, ok := decodeAll(block, t.answer.Response.Planned(), plain.response.Planned())
	if !ok {
		return true
	}
	// Where a repair wanted to edit the plain answer, that answer is no standard.
	doubted := slices.Concat(plain.first.Made, plain.first.Withheld)
	for _, fault := range contract.Compatible(block, decoded[0], decoded[1]) {
		overlaps := func(e guard.Edit) bool { return e.Widening.Path.Overlaps(attrpath.FromCty(fault.Path)) }
		if !slices.ContainsFunc(doubted, overlaps) {
			return true
		}
	}
	return false
}

// knowsLess reports whether a call's configuration is another's with some values unknown.
func knowsLess(call, other *planCall) bool {
	block := call.block()
	decoded, ok := decodeAll(block, call.request.Config(), other.request.Config())
	return ok && len(contract.Compatible(block, decoded[0], decoded[1])) == 0
}
