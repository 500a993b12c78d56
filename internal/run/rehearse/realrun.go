package rehearse

import (
	"bytes"
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/steadyplan/steadyplan/internal/diagnose/enginelog"
	"github.com/steadyplan/steadyplan/internal/guard"
	"github.com/steadyplan/steadyplan/internal/plugin/provider"
	"github.com/steadyplan/steadyplan/internal/plugin/relay"
	"github.com/steadyplan/steadyplan/internal/tf/addr"
	"github.com/steadyplan/steadyplan/internal/tf/plan"
)

// This file answers the real run's calls while it plans.

// Hook is the relay.Hook of the real run.
func (r *Rehearsal) Hook(ctx context.Context, call relay.Call, next relay.Handler) ([]byte, error) {
	if r.ended.Load() {
		return next(ctx, call)
	}
	r.firstCall.Do(r.noteFirstCall)
	if call.Method == provider.Stop {
		r.cancel() // the user has had enough
	}
	if r.started.Load() {
		if err := r.await(ctx); err != nil {
			return nil, err
		}
	}
	if call.Method == provider.Apply {
		return r.applyUnannounced(ctx, call)
	}
	return r.realAnswerer().hook(ctx, call, next)
}

// noteFirstCall runs when the engine has its lock, and has read its files.
func (r *Rehearsal) noteFirstCall() {
	r.graphIsStale.Store(!r.FilesUnchanged())
	if r.Eager {
		r.start()
	}
}

func (r *Rehearsal) await(ctx context.Context) error {
	select {
	case <-r.done:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (r *Rehearsal) realAnswerer() *answerer {
	return &answerer{
		Rehearsal: r, calls: r.real, isReal: true, informed: r.isDone() && r.baseline != nil, judgeOf: r.realJudge,
	}
}

// applyUnannounced serves an engine whose plan was not recognised in its output. Its final plans have
// been taken for first ones, so the guard has edits to take out again.
func (r *Rehearsal) applyUnannounced(ctx context.Context, call relay.Call) ([]byte, error) {
	r.applies.Store(true)
	if link := r.real.linkOf(call.Conn); link != nil {
		call.Conn = link.candidates[0].conn
	}
	return r.Guard.Hook(ctx, call, call.Conn.Forward)
}

// realTurn decides on a plan call of the real run, and has it wait for the side plans if it needs them.
func (r *Rehearsal) realTurn(ctx context.Context, call *planCall) (*turn, error) {
	first := call.examine(ctx, r)
	mayBeRefused := r.Rules.Settings.RefuseLateReplacements && len(first.MayReplace) > 0
	if (call.isPutOff() || mayBeRefused) && !r.graphIsStale.Load() && !r.applies.Load() {
		r.start()
		if err := r.await(ctx); err != nil {
			return nil, err
		}
	}
	t, err := r.realAnswerer().takeTurn(ctx, call)
	if err == nil && mayBeRefused && !t.isShielded() && !r.replacesAnyway(call) {
		t.refused = true
		t.answer.Response = r.Guard.TellLateReplacement(t.answer)
	}
	return t, err
}

// replacesAnyway reports whether the plan shows the replacement of a call's object, as it does with -replace.
func (r *Rehearsal) replacesAnyway(call *planCall) bool {
	if r.rehearsedPlan() == nil {
		return false
	}
	changes := r.best.find(call.first)
	return len(changes) > 0 && !slices.ContainsFunc(changes, func(c *plan.Change) bool { return !c.Action.Replaces() })
}

// Refused reports whether the real run has been given an error for an update that may turn into a replacement.
func (r *Rehearsal) Refused() bool {
	return slices.ContainsFunc(r.real.allTurns(), func(t *turn) bool { return t.refused })
}

// Changes returns what the providers have planned for the real run, as far as its apply needs that. Only
// a shielded reader has an address.
func (r *Rehearsal) Changes() []*plan.Change {
	var changes []*plan.Change
	for _, t := range r.real.allTurns() {
		prior, planned := t.call.request.Prior(), t.answer.Response.Planned()
		staysAsItIs := t.isShielded() && t.call.action(t.answer.Response) == plan.NoOp
		if bytes.Equal(prior, planned) && !staysAsItIs || planned.Untyped().IsNull() {
			continue
		}
		change := plan.Change{
			Address: addr.Resource{Type: t.call.request.Type()}, Action: plan.Update,
			// A copy, so that the rest of the request is not kept with it.
			Before: slices.Clone(prior).Untyped(), After: planned.Untyped(),
		}
		if t.call.isCreate() {
			change.Action = plan.Create
		}
		if !staysAsItIs {
			changes = append(changes, &change)
			continue
		}
		change.After = change.Before
		for _, address := range r.addressesOf(r.best, t) {
			shielded := change
			shielded.Address = address
			changes = append(changes, &shielded)
		}
	}
	return changes
}

// AddedUpdates returns those of the real run's updates that it would not have without us. It leaves out any
// whose object is alike in every value to one with another change.
func (r *Rehearsal) AddedUpdates() []guard.AddedUpdate {
	added, others := map[object]guard.AddedUpdate{}, map[object]bool{}
	for _, t := range r.real.allTurns() {
		request, planned := t.call.request, t.answer.Response.Planned()
		if t.call.isCreate() || bytes.Equal(request.Prior(), planned) {
			continue
		}
		wasUnchanged := t.answer.AddsChange
		if t.isReader {
			wasUnchanged = t.plain != nil && t.plain.action(t.plain.response) == plan.NoOp
		}
		if wasUnchanged {
			added[objectOf(request)] = guard.AddedUpdate{Type: request.Type(), Prior: request.Prior(), Planned: planned}
		} else {
			others[objectOf(request)] = true
		}
	}
	maps.DeleteFunc(added, func(start object, _ guard.AddedUpdate) bool { return others[start] })
	return slices.Collect(maps.Values(added))
}

// Unforeseen lists what the real run's plan destroys because of a widening, perhaps, and no side plan
// did. It is empty unless something that the plans depend on has changed in between, such as a file.
func (r *Rehearsal) Unforeseen(printed []enginelog.Change) []string {
	rehearsed := r.rehearsedPlan()
	if rehearsed == nil || r.best == r.baseline.sideRun {
		return nil
	}
	expected := rehearsed.ByAddress()
	suspects := sync.OnceValue(func() *suspects { return r.suspectsOf(r.best) })
	var addresses []string
	for _, change := range printed {
		was := expected[change.Address]
		if change.Deposed || !change.Action.Destroys() || was == nil || was.Action.Destroys() {
			continue
		}
		if len(suspects().reaching(harmAt(guard.DestroysReader, was.Address))) > 0 {
			addresses = append(addresses, change.Address)
		}
	}
	return addresses
}
