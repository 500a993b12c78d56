package rehearse

import (
	"context"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/steadyplan/steadyplan/internal/guard"
	"github.com/steadyplan/steadyplan/internal/plugin/provider"
	"github.com/steadyplan/steadyplan/internal/plugin/relay"
	"github.com/steadyplan/steadyplan/internal/report"
	"github.com/steadyplan/steadyplan/internal/tf/contract"
	"github.com/steadyplan/steadyplan/internal/tf/values"
)

// This file answers one plan call: with the guard's edits, or with a shield.

// turn is one plan call in one run.
type turn struct {
	call   *planCall
	answer guard.Answer
	// isReader says that the call is another than it would be without our widenings.
	isReader bool
	// plain is a reader's call as it would be without them, or nil if that is in doubt.
	plain *planCall
	// avoided is set if the call got the answer to plain, and says what its own would have led to.
	avoided report.Avoided
	// refused says that the answer has gained an error, as the user's settings ask.
	refused bool
}

func (t *turn) isShielded() bool { return t.avoided != "" }

// takeTurn decides what the engine gets for a plan call.
func (a *answerer) takeTurn(ctx context.Context, call *planCall) (*turn, error) {
	t := &turn{call: call, answer: call.decide(ctx, a.Rehearsal, a.judgeOf(call))}
	// Without a side plan to go by, the real run has no widening that could call for a shield.
	if !a.informed || a.baseline.hasAsked(call.question) || a.isReal && a.failure != nil {
		return t, nil
	}
	plain, canShield, err := a.withoutWidenings(ctx, call)
	if err != nil {
		return nil, err
	}
	t.isReader, t.plain = plain != call, plain
	if plain != nil {
		plain.examine(ctx, a.Rehearsal)
	}
	if !t.isReader || !canShield {
		return t, nil
	}
	avoided := a.reasonToShield(t)
	if avoided == "" {
		return t, nil
	}
	shield := plain.decide(ctx, a.Rehearsal, a.judgeOf(plain))
	if a.engineAccepts(call, shield.Response) {
		// The real run has to come to the same answer of its own, to come to the same shield.
		shield.Allowed = slices.Concat(shield.Allowed, t.answer.Allowed)
		t.answer, t.avoided = shield, avoided
	}
	return t, nil
}

// withoutWidenings returns a call as it would be if our unknowns had their baseline values, or nil. It also
// reports whether the answer to that call may stand in for the call's own.
func (a *answerer) withoutWidenings(ctx context.Context, call *planCall) (plain *planCall, canShield bool, err error) {
	earlier := a.baseline.earlier(call)
	if earlier == nil || !a.timed() {
		// A known value that differs is a change of its own, as when a file has been written since the baseline.
		return earlier, earlier != nil && !call.isCreate() && knowsLess(call, earlier), nil
	}
	// The baseline's answer has the baseline's time in it, so the provider is asked with this run's.
	block := call.block()
	decoded, ok := decodeAll(block,
		call.request.Prior(), call.request.Config(), earlier.request.Config(), earlier.response.Planned())
	if !ok {
		return nil, false, nil
	}
	prior, config, earlierConfig, earlierPlan := decoded[0], decoded[1], decoded[2], decoded[3]
	filled, paths := values.FillUnknowns(config, earlierConfig)
	if len(paths) == 0 {
		return call, false, nil
	}
	request, err := withConfig(call, prior, filled)
	if err != nil {
		return nil, false, err
	}
	to := call.question.to
	asked, err := a.ask(ctx, to, relay.Call{Method: provider.Plan, Request: request}, to.conn.Forward)
	if err != nil {
		return nil, false, err
	}
	// A value that the baseline changes may hold its time as well.
	changes := func(path cty.Path) bool {
		before, _ := values.At(prior, path)
		after, exists := values.At(earlierPlan, path)
		return !exists || !after.RawEquals(before)
	}
	return asked.plan, !call.isCreate() && !slices.ContainsFunc(paths, changes), nil
}

func withConfig(call *planCall, prior, config cty.Value) (provider.PlanRequest, error) {
	block := call.block()
	encodedConfig, err := provider.Encode(config, block.Type())
	if err != nil {
		return nil, err
	}
	proposed, err := provider.Encode(contract.ProposedNew(block, prior, config), block.Type())
	return call.request.WithConfig(proposed, encodedConfig), err
}
