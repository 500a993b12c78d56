package guard

import (
	"bytes"
	"context"
	"fmt"

	"github.com/zclconf/go-cty/cty"

	"github.com/steadyplan/steadyplan/internal/guard/repair"
	"github.com/steadyplan/steadyplan/internal/plugin/provider"
	"github.com/steadyplan/steadyplan/internal/plugin/relay"
	"github.com/steadyplan/steadyplan/internal/tf/attrpath"
	"github.com/steadyplan/steadyplan/internal/tf/contract"
	"github.com/steadyplan/steadyplan/internal/tf/graph"
	"github.com/steadyplan/steadyplan/internal/tf/plan"
	"github.com/steadyplan/steadyplan/internal/tf/values"
)

// This file takes one plan call through its two steps. Examine asks the repairs what they propose,
// which may cost calls to the provider. Decide makes the edits that are allowed, and costs none.

// Examination is a provider's answer to a plan call, with what the repairs propose for it.
type Examination struct {
	guard    *Guard
	request  provider.PlanRequest
	response provider.PlanResponse
	// planning is nil if there is nothing to propose, as for most calls.
	planning *planning
}

// planning is one plan call, decoded.
type planning struct {
	repair.Plan
	guard    *Guard
	owner    *configuredProvider
	proposal repair.Proposal
}

// Examine shows the repairs a provider's answer. Whatever goes wrong in them, the answer stands.
func (g *Guard) Examine(ctx context.Context, call relay.Call, response provider.PlanResponse) *Examination {
	return g.examine(call, response, func(p *planning) repair.Proposal {
		return repair.Run(ctx, p.owner.repairs, p.Plan)
	})
}

func (g *Guard) examine(
	call relay.Call, response provider.PlanResponse, propose func(*planning) repair.Proposal,
) *Examination {
	owner, request := g.providerOf(call.Conn), provider.PlanRequest(call.Request)
	e := &Examination{guard: g, request: request, response: response}
	if owner == nil || plainlyNeedsNothing(owner, request, response) {
		return e
	}
	err := safely(func() error {
		p, err := g.decode(owner, request, response)
		if err != nil {
			return err
		}
		if p.isRepairable() {
			p.proposal = propose(p)
		}
		for _, failure := range p.proposal.Failures {
			e.response = g.warnOfFailure(request, e.response, failure, "its edits were left out")
		}
		e.response = g.tellIfBudgetIsSpent(e.response)
		if len(p.proposal.Edits)+len(p.proposal.MayReplace)+len(p.proposal.Untried) > 0 {
			e.planning = p
		}
		return nil
	})
	if err != nil {
		e.response = g.warnOfFailure(request, response, err, leftAsItIs)
	}
	return e
}

// plainlyNeedsNothing spares the decoding of most calls in a large run.
func plainlyNeedsNothing(owner *configuredProvider, request provider.PlanRequest, response provider.PlanResponse) bool {
	if response.Deferred() || response.Diagnostics().HasError() {
		return true
	}
	allKnown := request.Config().SurelyKnown() && owner.configKnown()
	return allKnown && bytes.Equal(request.Prior(), response.Planned())
}

func (p *planning) isRepairable() bool {
	destroys := !values.Present(p.Planned) || p.Config.IsNull()
	unchanged := p.allKnown() && p.Action == plan.NoOp
	// A replacement is planned again as a create, and only that answer is kept. The first is
	// checked, unless it comes from the legacy SDK.
	discarded := p.Legacy && p.Action.Replaces()
	return !destroys && !unchanged && !discarded
}

func (p *planning) allKnown() bool { return p.Config.IsWhollyKnown() && p.owner.configKnown() }

// Decide makes the proposed edits that keep the promises and that the judge allows. It may be
// called again with another judge.
func (e *Examination) Decide(judge Judge) Answer {
	unedited := Answer{Request: e.request, Original: e.response, Response: e.response}
	if e.planning == nil {
		return unedited
	}
	var answer Answer
	err := safely(func() (err error) {
		answer, err = e.planning.decide(unedited, judge)
		return err
	})
	if err != nil {
		unedited.Response = e.guard.warnOfFailure(e.request, e.response, err, leftAsItIs)
		return unedited
	}
	return answer
}

func (p *planning) decide(answer Answer, judge Judge) (Answer, error) {
	result := p.review(judge)
	if len(result.admitted) > 0 {
		encoded, err := provider.Encode(result.planned, p.Block.Type())
		if err != nil {
			return Answer{}, err
		}
		answer.Response = answer.Original.WithPlanned(encoded)
	}
	// Only a plan that is made when everything is known can go on to be applied.
	if p.allKnown() {
		p.owner.undo.remember(p, result, answer.Original.Planned(), answer.Original.Private())
	}
	p.describe(&answer, result)
	answer.Response = p.guard.tell(answer)
	return answer, nil
}

const leftAsItIs = "the provider's plan was left as it is"

// warnOfFailure reports a fault of our own, which must never cost the engine its answer.
func (g *Guard) warnOfFailure(
	request provider.PlanRequest, response provider.PlanResponse, cause error, consequence string,
) provider.PlanResponse {
	text := fmt.Sprintf("a repair failed on %s (%v), so %s. Please report this to steadyplan",
		request.Type(), cause, consequence)
	g.ledger.warn(text)
	return g.say(response, "steadyplan could not check all of this plan", text+".")
}

func (g *Guard) decode(
	owner *configuredProvider, request provider.PlanRequest, response provider.PlanResponse,
) (*planning, error) {
	resource, err := owner.schemas.Resource(request.Type())
	if err != nil {
		return nil, err
	}
	decoded, err := provider.DecodeAll(resource.Block.Type(), request.Prior(), request.Config(), response.Planned())
	if err != nil {
		return nil, err
	}
	p := &planning{guard: g, owner: owner}
	p.Plan = repair.Plan{
		Provider: owner.source, ProviderConfig: owner.config,
		Type: request.Type(), Block: resource.Block, Request: request,
		Prior: decoded[0], Config: decoded[1], Planned: decoded[2],
		RequiresReplace: response.RequiresReplace(), Legacy: response.Legacy(),
		IsRead: p.isRead,
	}
	p.Action = contract.ChooseAction(p.Block, p.Prior, p.Planned, p.RequiresReplace)
	return p, nil
}

func (p *planning) isRead(path cty.Path) bool {
	if p.guard.options.Graph == nil {
		return false
	}
	reached := p.guard.options.Graph.Reach(p.widening(path))
	return len(reached.Readers)+len(reached.Blockers) > 0
}

// readsServedBy lists the references that an edit is made for, if it is only for readers with a change.
func (p *planning) readsServedBy(e edit) []graph.Read {
	if !e.OnlyForChangedReader || p.guard.options.Graph == nil {
		return nil
	}
	var steadyKeys []string
	if planned, _ := values.At(p.Planned, e.Path); e.ForNewKeys {
		for _, child := range values.Children(planned) {
			key, _ := values.Name(child.Step)
			steadyKeys = append(steadyKeys, key)
		}
	}
	return p.guard.options.Graph.ResourceReads(p.widening(e.Path), steadyKeys)
}

// widening describes an edit at path in the reference graph's terms.
func (p *planning) widening(path cty.Path) graph.Widening {
	return graph.Widening{
		Type: p.Type, Path: attrpath.FromCty(path), NewChange: !p.Changes(), OldEngine: p.owner.oldEngine,
	}
}
