package rehearse

import (
	"context"
	"sync"

	"github.com/zclconf/go-cty/cty"

	"github.com/steadyplan/steadyplan/internal/guard"
	"github.com/steadyplan/steadyplan/internal/plugin/provider"
	"github.com/steadyplan/steadyplan/internal/plugin/relay"
	"github.com/steadyplan/steadyplan/internal/tf/contract"
	"github.com/steadyplan/steadyplan/internal/tf/plan"
	"github.com/steadyplan/steadyplan/internal/tf/schema"
)

// planCall is a plan call and the provider's own answer, which every run that asks the same shares.
type planCall struct {
	question question
	request  provider.PlanRequest
	response provider.PlanResponse

	examining sync.Once
	// first is the guard's answer with only the edits that need no rehearsal.
	first guard.Answer
	// examination is kept, with its decoded values, only where there are others.
	examination *guard.Examination

	matching     sync.Once
	counterparts []*planCall
}

// examine asks the repairs, once however many runs there are, and returns c.first.
func (c *planCall) examine(ctx context.Context, r *Rehearsal) guard.Answer {
	c.examining.Do(func() {
		call := relay.Call{Conn: c.question.to.conn, Method: provider.Plan, Request: c.request}
		examination := r.Guard.Examine(ctx, call, c.response)
		c.first = examination.Decide(func(e guard.Edit) guard.Obstacle {
			if r.graphIsStale.Load() || r.needsRehearsal(e) {
				c.examination = examination
				return notRehearsed
			}
			return guard.Obstacle{}
		})
	})
	return c.first
}

// isPutOff reports whether examine has left an edit to the rehearsal.
func (c *planCall) isPutOff() bool { return c.examination != nil }

// decide returns the guard's answer under a judge.
func (c *planCall) decide(ctx context.Context, r *Rehearsal, judge guard.Judge) guard.Answer {
	if first := c.examine(ctx, r); !c.isPutOff() {
		return first
	}
	return c.examination.Decide(judge)
}

func (c *planCall) isCreate() bool { return c.request.Prior().Untyped().IsNull() }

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
	resource, err := c.question.to.conn.Relay().Schemas().Resource(c.request.Type())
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
