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

	"github.com/steadyplan/steadyplan/internal/guard/drift"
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

// Options set up a guard for one run of the engine.
type Options struct {
	Engine contract.Engine
	Rules  *rules.Config
	// Graph is nil if the configuration could not be read. Nothing is widened then.
	Graph *graph.Graph
	// Speak has the guard tell what it does in provider warnings, for runs that end without a summary.
	Speak bool
}

// Setup returns the options for a working directory. Every way into the guard starts here.
// The error says why the configuration could not be read; the options are usable all the same.
func Setup(config *rules.Config, directory config.Options) (Options, error) {
	options := Options{Engine: contract.Terraform, Rules: config}
	if directory.Tofu {
		options.Engine = contract.OpenTofu
	}
	var err error
	options.Graph, err = graph.Load(directory)
	return options, err
}

// Guard serves one run of the engine, with its side plans. It is safe for concurrent use.
type Guard struct {
	options Options
	budget  *trial.Budget
	ledger  ledger
	// readers is a repair that all providers share, since a value and its reader may belong to two.
	readers *result.Readers
	// drift is shared too, since a side plan's refresh serves the real run.
	drift *drift.Repair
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
	return &Guard{
		options:   options,
		budget:    trial.NewBudget(settings.WhatIfTimeout, settings.WhatIfBudget),
		readers:   &result.Readers{Tolerances: options.Rules, Graph: options.Graph},
		drift:     &drift.Repair{},
		providers: map[*relay.Conn]*configuredProvider{},
	}
}

// Hook is the relay.Hook of a run in which a plan call may be for approval or part of an apply, as in a
// bundle or a test. All get the same repairs, and the cautious choice of which to make.
func (g *Guard) Hook(ctx context.Context, call relay.Call, next relay.Handler) ([]byte, error) {
	if call.Method != provider.Plan {
		return g.pass(ctx, call, g.WatchingRefreshes(next), newApproved(nil))
	}
	response, err := next(ctx, call)
	if err != nil {
		return nil, err
	}
	answer := g.Examine(ctx, call, response).Decide(g.Cautiously)
	g.ledger.noteAnswer(answer)
	if len(answer.MayReplace) > 0 {
		return g.TellLateReplacement(answer), nil
	}
	return answer.Response, nil
}

// WatchingRefreshes wraps the way to a provider, so that the repairs learn what its refreshes find.
func (g *Guard) WatchingRefreshes(send relay.Handler) relay.Handler {
	return func(ctx context.Context, call relay.Call) ([]byte, error) {
		response, err := send(ctx, call)
		if err == nil && call.Method == provider.Read {
			g.drift.Note(provider.RefreshOf(call.Request, response))
		}
		return response, err
	}
}

// pass answers any call but a plan.
func (g *Guard) pass(ctx context.Context, call relay.Call, next relay.Handler, approved *approved) ([]byte, error) {
	if call.Method == provider.Configure {
		g.Configure(call)
	}
	owner := g.providerOf(call.Conn)
	if owner == nil || call.Method != provider.Apply {
		return next(ctx, call)
	}
	return g.apply(owner, approved, call.Request, func(request provider.ApplyRequest) ([]byte, error) {
		call.Request = request
		response, err := next(ctx, call)
		g.ledger.noteApplied(request, response, err)
		return response, err
	})
}

// Forget drops what the guard holds for the providers that have been configured so far, whose work is over.
func (g *Guard) Forget() {
	g.mu.Lock()
	defer g.mu.Unlock()
	clear(g.providers)
	g.drift.Forget()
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
