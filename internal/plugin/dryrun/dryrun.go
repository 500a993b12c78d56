// Package dryrun asks a provider to validate and plan a configuration that no engine has sent, in
// the way that an engine would ask, and reads the answer as an engine would.
//
// The guard's trials and the probe call it. It keeps no memory and sets no limits: how often to ask,
// and what to do about a crash or a hang, is for them to decide.
package dryrun

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/steadyplan/steadyplan/internal/plugin/provider"
	"github.com/steadyplan/steadyplan/internal/tf/contract"
	"github.com/steadyplan/steadyplan/internal/tf/plan"
	"github.com/steadyplan/steadyplan/internal/tf/schema"
	"github.com/steadyplan/steadyplan/internal/tf/values"
)

// Resource is what the questions are about.
type Resource struct {
	Type  string
	Block *schema.Block
	// Original is an engine's own request about the object, if there is one. Our requests then carry
	// its private bytes, its identity and whatever else it holds beside the values.
	Original provider.PlanRequest
}

// Input is a configuration or a state, ready to be sent.
type Input struct {
	Value   cty.Value
	Encoded provider.Encoded
	// Err says why Value could not be encoded.
	Err error
}

// Encode prepares a value of the resource's type.
func (r Resource) Encode(value cty.Value) Input {
	encoded, err := provider.Encode(value, r.Block.Type())
	return Input{Value: value, Encoded: encoded, Err: err}
}

// Request returns the request that an engine would make to go from prior to config.
func (r Resource) Request(prior, config Input) (provider.PlanRequest, error) {
	if err := cmp.Or(prior.Err, config.Err); err != nil {
		return nil, err
	}
	proposed := r.Encode(contract.ProposedNew(r.Block, prior.Value, config.Value))
	if proposed.Err != nil {
		return nil, proposed.Err
	}
	if r.Original == nil {
		return provider.NewPlanRequest(r.Type, prior.Encoded, proposed.Encoded, config.Encoded), nil
	}
	return r.Original.WithPrior(prior.Encoded).WithConfig(proposed.Encoded, config.Encoded), nil
}

// Validate returns the provider's objections to a configuration. The error is that of the call itself.
func (r Resource) Validate(
	ctx context.Context, planner provider.Planner, config provider.Encoded,
) (provider.Diagnostics, error) {
	said, err := planner.Validate(ctx, r.Type, config)
	return withoutWarnings(said), err
}

// Answer is a provider's answer to a plan request. It has objections, is unusable, or holds a plan.
type Answer struct {
	// Objections are the provider's errors. Their text may quote values.
	Objections provider.Diagnostics
	// Unusable says why an answer without objections holds no plan.
	Unusable error

	Plan
}

// Plan is a change as the engine would take it.
type Plan struct {
	Planned cty.Value
	// Legacy is set if the engine would waive its strict checks.
	Legacy bool
	Action plan.Action
	// Forcing lists the paths that make the action a replacement.
	Forcing []cty.Path
}

// HasPlan reports whether the provider planned an object.
func (a Answer) HasPlan() bool { return values.Present(a.Planned) }

// Plan sends a request whose prior state is prior. The error is that of the call itself.
func (r Resource) Plan(
	ctx context.Context, planner provider.Planner, request provider.PlanRequest, prior cty.Value,
) (Answer, error) {
	response, err := planner.Plan(ctx, request)
	if err != nil {
		return Answer{}, err
	}
	if objections := withoutWarnings(response.Diagnostics()); len(objections) > 0 {
		return Answer{Objections: objections}, nil
	}
	change, unusable := r.readPlan(response, prior)
	return Answer{Plan: change, Unusable: unusable}, nil
}

func (r Resource) readPlan(response provider.PlanResponse, prior cty.Value) (Plan, error) {
	planned, err := response.Planned().Decode(r.Block.Type())
	if err != nil {
		return Plan{}, err
	}
	if response.Deferred() || !values.Present(planned) {
		return Plan{}, errors.New("the provider planned no object")
	}
	requiresReplace := response.RequiresReplace()
	return Plan{
		Planned: planned,
		Legacy:  response.Legacy(),
		Action:  contract.ChooseAction(r.Block, prior, planned, requiresReplace),
		Forcing: contract.ForcingPaths(r.Block, prior, planned, requiresReplace),
	}, nil
}

func withoutWarnings(said provider.Diagnostics) provider.Diagnostics {
	return slices.DeleteFunc(said, func(d provider.Diagnostic) bool { return !d.Error })
}
