// Package guard makes a provider's first plan one that holds. It widens plans on their way to the
// engine, takes its edits out again on the way to apply, and watches applies contradict their plans.
//
// A rehearsal, a bundle and the probe call it, for one run of the engine each. The repairs in the
// packages below only propose edits; review.go is the one place that makes them. The guard starts
// no process, and knows no resource's address.
package guard

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/zclconf/go-cty/cty"
	"golang.org/x/mod/semver"

	"github.com/steadyplan/steadyplan/internal/guard/repair"
	"github.com/steadyplan/steadyplan/internal/guard/result"
	"github.com/steadyplan/steadyplan/internal/guard/rules"
	"github.com/steadyplan/steadyplan/internal/guard/trial"
	"github.com/steadyplan/steadyplan/internal/plugin/provider"
	"github.com/steadyplan/steadyplan/internal/plugin/relay"
	"github.com/steadyplan/steadyplan/internal/tf/config"
	"github.com/steadyplan/steadyplan/internal/tf/contract"
	"github.com/steadyplan/steadyplan/internal/tf/graph"
)

// Phase tells what the plan calls to come are for. The calls themselves do not say.
type Phase int

// The phases.
const (
	// AnyPlans may be for approval or part of an apply, in any order, as in a bundle or a test.
	// All get the same repairs, and the cautious choice of which to make.
	AnyPlans Phase = iota
	// FirstPlans are for approval. A rehearsal decides which repairs to make.
	FirstPlans
	// FinalPlans are those of applying a saved plan. They get no repair that it did not have.
	FinalPlans
)

// Options set up a guard for one run of the engine.
type Options struct {
	Engine contract.Engine
	Rules  *rules.Config
	// Graph is nil if the configuration could not be read. Nothing is widened then.
	Graph *graph.Graph
	Phase Phase
	// Approved is the saved plan, with FinalPlans.
	Approved *Approved
	// Speak has the guard tell what it does in provider warnings, for runs that end without a summary.
	Speak bool
}

// Setup returns the options for a working directory, with AnyPlans. Every way into the guard starts
// here. The error says why the configuration could not be read; the options are usable all the same.
func Setup(config *rules.Config, directory config.Options) (Options, error) {
	options := Options{Engine: contract.Terraform, Rules: config}
	if directory.Tofu {
		options.Engine = contract.OpenTofu
	}
	var err error
	options.Graph, err = graph.Load(directory)
	return options, err
}

// Guard serves one run of the engine, or the rounds of one rehearsal. It is safe for concurrent use.
type Guard struct {
	options  Options
	budget   *trial.Budget
	approved *Approved
	ledger   ledger
	// readers is a repair that all providers share, since a value and its reader may belong to two.
	readers *result.Readers
	// toldSpent keeps the warning about the budget to one.
	toldSpent atomic.Bool

	mu        sync.Mutex
	providers map[*relay.Conn]*configuredProvider
}

// configuredProvider is one configuration of a provider, such as an alias.
type configuredProvider struct {
	source  string
	schemas *provider.Schemas
	config  cty.Value
	repairs []repair.Repair
	undo    undoList
	// oldEngine is graph.Widening's.
	oldEngine bool
}

// New returns a guard.
func New(options Options) *Guard {
	settings := options.Rules.Settings
	g := &Guard{
		options:   options,
		approved:  options.Approved,
		budget:    trial.NewBudget(settings.WhatIfTimeout, settings.WhatIfBudget),
		readers:   &result.Readers{Tolerances: options.Rules, Graph: options.Graph},
		providers: map[*relay.Conn]*configuredProvider{},
	}
	if g.approved == nil {
		g.approved = &Approved{}
	}
	return g
}

// Hook is the guard's relay.Hook, for AnyPlans and FinalPlans. A rehearsal has a hook of its own,
// which calls Configure and Examine.
func (g *Guard) Hook(ctx context.Context, call relay.Call, next relay.Handler) ([]byte, error) {
	if call.Method == provider.Configure {
		g.Configure(call)
	}
	owner := g.providerOf(call.Conn)
	switch {
	case owner != nil && call.Method == provider.Plan:
		response, err := next(ctx, call)
		if err != nil {
			return nil, err
		}
		return g.plan(ctx, owner, call.Request, response), nil
	case owner != nil && call.Method == provider.Apply:
		return g.apply(owner, call.Request, func(request provider.ApplyRequest) ([]byte, error) {
			call.Request = request
			response, err := next(ctx, call)
			g.ledger.noteApplied(request, response, err)
			return response, err
		})
	default:
		return next(ctx, call)
	}
}

// Configure shows the guard the call that configures a provider. It sends nothing on.
func (g *Guard) Configure(call relay.Call) {
	served := call.Conn.Relay()
	owner := newConfiguredProvider(served.Source(), served.Schemas(), call.Request)
	owner.repairs = g.repairsFor(call.Conn)
	g.mu.Lock()
	defer g.mu.Unlock()
	g.providers[call.Conn] = owner
}

func newConfiguredProvider(
	source string, schemas *provider.Schemas, request provider.ConfigureRequest,
) *configuredProvider {
	owner := &configuredProvider{
		source:    source,
		schemas:   schemas,
		oldEngine: semver.Compare("v"+request.EngineVersion(), "v1.7.0") < 0,
	}
	if block, err := schemas.Provider(); err == nil {
		owner.config, _ = request.Config().Decode(block.Type()) // if it fails, no rule looks at the configuration
	}
	return owner
}

// providerOf returns nil for a connection that has not been configured.
func (g *Guard) providerOf(conn *relay.Conn) *configuredProvider {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.providers[conn]
}

func (owner *configuredProvider) configKnown() bool {
	return owner.config.Type() == cty.NilType || owner.config.IsWhollyKnown()
}

// safely turns a panic into an error that holds no value, as a panic's own text may.
func safely(f func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic of type %T", cause)
		}
	}()
	return f()
}
