package guard

import (
	"context"

	"github.com/steadyplan/steadyplan/internal/guard/repair"
	"github.com/steadyplan/steadyplan/internal/plugin/provider"
	"github.com/steadyplan/steadyplan/internal/plugin/relay"
	"github.com/steadyplan/steadyplan/internal/tf/plan"
)

// Final is the guard while an approved plan is applied. A final plan gets no repair that the approved
// one did not have.
type Final struct {
	guard    *Guard
	approved *approved
	// added lists the updates that are ours. A saved plan has no such list, and saved works them out.
	added map[addedObject]provider.Encoded
	saved *savedPlan
}

// Following returns the guard for the apply of some changes. They are those of a saved plan, or those
// that the providers were seen to plan, which have no more of an address than its type.
func (g *Guard) Following(changes []*plan.Change) Final {
	return Final{guard: g, approved: newApproved(changes)}
}

// FollowingSaved returns the guard for the apply of a plan file.
func (g *Guard) FollowingSaved(changes []*plan.Change) Final {
	f := g.Following(changes)
	if g.options.Graph != nil {
		f.saved = newSavedPlan(f.approved.Plan, g.options.Graph)
	}
	return f
}

// Hook is a relay.Hook.
func (f Final) Hook(ctx context.Context, call relay.Call, next relay.Handler) ([]byte, error) {
	if call.Method != provider.Plan {
		response, err := f.guard.pass(ctx, call, next, f.approved)
		if call.Method == provider.Apply && err == nil && f.saved != nil {
			f.saved.noteResult(call.Request, response)
		}
		return response, err
	}
	answer, err := next(ctx, call)
	if err != nil {
		return nil, err
	}
	// The engine may destroy an object for which the provider had planned an update, as with replace_triggered_by.
	if provider.PlanResponse(answer).Planned().Untyped().IsNull() {
		return answer, nil
	}
	response := f.giveUpAdded(ctx, call, next, f.approved.keepUnchanged(call.Request, answer))
	// The engine does not hold the legacy SDK to its final plan.
	if response.Legacy() {
		return response, nil
	}
	propose := func(p *planning) repair.Proposal { return repair.Proposal{Edits: f.approved.keepUnknowns(p)} }
	// No reader can be surprised by what the approved plan left unknown already.
	allow := func(Edit) Obstacle { return Obstacle{} }
	return f.guard.examine(call, response, propose).Decide(allow).Response, nil
}
