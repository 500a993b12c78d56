// Package search looks for plan-time faults in one resource type. Package probe
// calls it, once for each type. It writes no file and runs no engine.
//
// A search has two halves. Exploring (explore.go) plans many scenarios, and
// keeps each fault that the engine's rules show (judge.go) as a candidate (candidates.go).
// Concluding (conclude.go) shrinks the candidates (shrink.go) into findings.
//
// It first makes each block's arguments unknown at once, on create and on update. It then sweeps the
// arguments that are still untried, many in one plan and so in fewer ways, and last makes each suspect
// unknown by itself. A fault whose cause is known already is listed, and not shrunk again.
//
// Its choices depend on the seed and the provider's answers alone, never on
// other types, and on timing only if there is a deadline.
package search

import (
	"context"
	"fmt"
	"time"

	"github.com/zclconf/go-cty/cty"

	"github.com/steadyplan/steadyplan/internal/plugin/provider"
	"github.com/steadyplan/steadyplan/internal/probe/ask"
	"github.com/steadyplan/steadyplan/internal/probe/cause"
	"github.com/steadyplan/steadyplan/internal/probe/draft"
	"github.com/steadyplan/steadyplan/internal/probe/driver"
	"github.com/steadyplan/steadyplan/internal/probe/scenario"
	"github.com/steadyplan/steadyplan/internal/tf/attrpath"
	"github.com/steadyplan/steadyplan/internal/tf/schema"
)

// Target is a resource type and the means to search it.
type Target struct {
	Type   string
	Schema *schema.Block
	// Provider answers most calls. Other, another process of the same provider,
	// is asked whether plans repeat. Their errors are those of package driver.
	Provider, Other provider.Planner
	// HalfConfigured lists further processes, each with a provider setting unknown.
	HalfConfigured []HalfConfigured
	// Examples are bodies of real resources of the type, as package example reads them.
	Examples []cty.Value
	Seed     uint64
	// Budget is the number of calls after which no further argument is taken up.
	// It shrinks for huge schemas and grows where faults turn up.
	Budget int
	// Deadline, if set, ends the budget early.
	Deadline time.Time
}

// Fault is one broken rule.
type Fault struct {
	Class cause.Class
	Path  attrpath.Path
	// Detail names the rule, the actions, or the function that panicked.
	Detail string
	// Replaces is set where the final plan replaces the resource.
	Replaces bool

	// dynamic is set where the path goes to blocks that were unknown as a whole.
	dynamic bool
	// setting names the provider setting that was unknown, if one was.
	setting string
}

// Finding is a fault with the smallest scenario found to show it.
type Finding struct {
	Fault
	Root     *scenario.Slot
	Scenario scenario.Scenario
	// State is what applying Scenario.Before might have left; null for a create.
	State cty.Value
	// Also lists further paths that the same cause breaks.
	Also []string
	// Triggers lists the arguments and blocks that show the fault when unknown.
	Triggers []string
	Shape    cause.Shape
}

// Result is what became of one resource type.
type Result struct {
	Findings []Finding
	// Configured and Updated report whether a create and an update were planned.
	Configured, Updated bool
	// Tried counts those of the Arguments that were unknown in some plan.
	Arguments, Tried int
	// Untried names the others. A block stands for all its arguments.
	Untried []string
	Calls   int
	// Gaps says what was not covered, and why.
	Gaps []Gap
}

// searcher is the state of one search.
type searcher struct {
	Target
	ctx     context.Context
	client  *ask.Client
	builder *draft.Builder
	root    *scenario.Slot
	// base is the smallest configuration that the provider plans.
	base scenario.Config

	// legacy is set if the type's plans ask for the legacy type system, as SDKv2's do.
	legacy bool
	// keepsPrefixes is set once a plan repeats a string's known prefix, which most SDKs drop.
	keepsPrefixes bool
	// forcing holds the arguments that force replacement when unknown.
	forcing map[*scenario.Slot]bool
	// masking holds those whose own fault ends a run before others can show.
	masking map[*scenario.Slot]bool
	// otherChanges holds top-level changes that update in place; nil until looked for.
	otherChanges scenario.Config
	// unstable lists the paths that differ from plan to plan anyway.
	unstable []attrpath.Path

	// sweeping suspends the budget, and unbudgeted counts the calls that it does not pay for.
	sweeping   bool
	unbudgeted int

	candidates candidates
	// tried holds the patterns of the arguments that were unknown in some plan.
	tried  map[string]bool
	result Result
}

func newSearcher(ctx context.Context, target Target) *searcher {
	s := &searcher{
		Target: target, ctx: ctx, client: ask.NewClient(ctx, target.Provider, target.Type, target.Schema),
		root: scenario.NewRoot(target.Schema), candidates: candidates{}, tried: map[string]bool{},
		forcing: map[*scenario.Slot]bool{}, masking: map[*scenario.Slot]bool{},
	}
	s.builder = draft.NewBuilder(draft.Options{
		Client: s.client, Root: s.root, Seed: target.Seed,
		Spent: func() bool { return s.spent(wholeBlocksShare) },
		OnCrash: func(config scenario.Config, crash *driver.CrashError) {
			s.candidates.add(scenario.Scenario{After: config}, Fault{Class: cause.Crash, Detail: crash.Error()})
		},
	})
	s.result.Arguments = scenario.Arguments(target.Schema)
	s.Budget = scaledBudget(target.Budget, s.result.Arguments)
	return s
}

// encode returns a configuration as the engine sends it, with the hidden parts unknown.
func (s *searcher) encode(config scenario.Config, hidden scenario.Hidden) ask.Input {
	return s.client.Encode(config.Value(s.root, hidden))
}

// Run searches one resource type. It fails only if ctx ends or the provider
// can no longer be started.
func Run(ctx context.Context, target Target) (result Result, err error) {
	s := newSearcher(ctx, target)
	defer func() {
		// cty panics on values that break its rules, and a provider can send those.
		if problem := recover(); problem != nil {
			failed := Gap{"the probe failed", fmt.Sprint(problem)}
			result, err = Result{Arguments: s.result.Arguments, Gaps: []Gap{failed}}, nil
		}
	}()
	s.explore()
	s.result.Findings = s.conclude()
	if s.client.Fatal() != nil {
		return Result{}, s.client.Fatal()
	}
	s.noteCoverage()
	return s.result, nil
}
