package rehearse

import (
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/steadyplan/steadyplan/internal/guard"
	"github.com/steadyplan/steadyplan/internal/plugin/provider"
	"github.com/steadyplan/steadyplan/internal/report"
	"github.com/steadyplan/steadyplan/internal/tf/attrpath"
	"github.com/steadyplan/steadyplan/internal/tf/contract"
	"github.com/steadyplan/steadyplan/internal/tf/plan"
	"github.com/steadyplan/steadyplan/internal/tf/schema"
)

// This file shields a reader of a widened value: the engine gets the answer that the provider gave in the
// baseline. It accepts a planned value that equals the prior one even where the configuration is unknown,
// and never plans a resource without a change again.

// reasonToShield returns what a reader's own answer would lead to if that is worse than the baseline's, or "".
func (r *Rehearsal) reasonToShield(t *turn) report.Avoided {
	if t.earlier.response.Diagnostics().HasError() {
		return ""
	}
	if t.call.response.Diagnostics().HasError() {
		return report.AvoidedFailure
	}
	was, now := t.earlier.action(t.earlier.response), t.call.action(t.answer.Response)
	_, held := r.holds[unit{subject: subjectOf(t.call)}]
	switch {
	case was.Replaces(), now == plan.NoOp && was == plan.NoOp:
		return ""
	case now.Replaces() && (held || !r.mayReplace(t.earlier)):
		return report.AvoidedReplacement
	case now.Replaces():
		return ""
	// An update that only we have brought about must be sure to hold.
	case was == plan.NoOp && len(t.answer.MayReplace) > 0:
		return report.AvoidedReplacement
	case was == plan.NoOp && len(t.answer.Withheld) > 0, held, isMisled(t, t.earlier):
		return report.AvoidedUpdate
	}
	return ""
}

// mayReplace reports whether the object of a baseline's call is harmless to replace.
func (r *Rehearsal) mayReplace(call *planCall) bool {
	for _, change := range r.baseline.find(call.firstAnswer) {
		if r.protected[change.Address.Block().String()] {
			return false
		}
	}
	return r.rules.MayReplaceReader(call.provider.conn.Relay().Source(), call.request.Type())
}

// engineAccepts reports whether the engine takes a response to a call that it was not made for.
func (r *Rehearsal) engineAccepts(call *planCall, response provider.PlanResponse) bool {
	if response.Legacy() {
		return true
	}
	block := call.block()
	decoded, ok := decodeAll(block, call.request.Prior(), call.request.Config(), response.Planned())
	return ok && len(contract.PlanValid(r.engine, block, decoded[0], decoded[1], decoded[2])) == 0
}

// isMisled reports whether a reader's plan would not hold even if the widened value stayed the same.
// Its final plan would then be the baseline's.
func isMisled(t *turn, earlier *planCall) bool {
	if !knowsLess(t.call, earlier) || t.call.action(t.answer.Response).Replaces() {
		return false
	}
	block := t.call.block()
	decoded, ok := decodeAll(block, t.answer.Response.Planned(), earlier.response.Planned())
	if !ok {
		return true
	}
	// Where a repair wanted to edit the baseline's answer, that answer is no standard.
	doubted := slices.Concat(earlier.firstAnswer.Made, earlier.firstAnswer.Withheld)
	for _, fault := range contract.Compatible(block, decoded[0], decoded[1]) {
		overlaps := func(e guard.Edit) bool { return e.Widening.Path.Overlaps(attrpath.FromCty(fault.Path)) }
		if !slices.ContainsFunc(doubted, overlaps) {
			return true
		}
	}
	return false
}

// knowsLess reports whether a call's configuration is an earlier one's with some values unknown.
func knowsLess(call, earlier *planCall) bool {
	block := call.block()
	decoded, ok := decodeAll(block, call.request.Config(), earlier.request.Config())
	return ok && len(contract.Compatible(block, decoded[0], decoded[1])) == 0
}

// action returns what the engine makes of a response to the call. If that cannot be told, it assumes the worst.
func (c *planCall) action(response provider.PlanResponse) plan.Action {
	block := c.block()
	decoded, ok := decodeAll(block, c.request.Prior(), response.Planned())
	if !ok {
		return plan.DeleteThenCreate
	}
	return contract.ChooseAction(block, decoded[0], decoded[1], response.RequiresReplace())
}

// block returns the schema of the call's resource type, or nil.
func (c *planCall) block() *schema.Block {
	resource, err := c.provider.conn.Relay().Schemas().Resource(c.request.Type())
	if err != nil {
		return nil
	}
	return resource.Block
}

func decodeAll(block *schema.Block, encoded ...provider.Encoded) (decoded []cty.Value, ok bool) {
	if block == nil {
		return nil, false
	}
	decoded, err := provider.DecodeAll(block.Type(), encoded...)
	return decoded, err == nil
}
