package session

import (
	"fmt"
	"os"
	"sync"

	"github.com/steadyplan/steadyplan/internal/diagnose/enginelog"
	"github.com/steadyplan/steadyplan/internal/diagnose/explain"
	"github.com/steadyplan/steadyplan/internal/guard"
	"github.com/steadyplan/steadyplan/internal/report"
	"github.com/steadyplan/steadyplan/internal/run/curtain"
	"github.com/steadyplan/steadyplan/internal/run/supervise"
	"github.com/steadyplan/steadyplan/internal/tf/engine"
	"github.com/steadyplan/steadyplan/internal/tf/plan"
	"github.com/steadyplan/steadyplan/internal/tf/state"
)

// Step is one run of the engine that is not rehearsed.
type Step struct {
	Line engine.CommandLine
	// Typed, if not nil, is the command line as the user gave it. It then goes to the engine untouched,
	// along with TF_CLI_ARGS. Otherwise Line is all there is.
	Typed []string
	Phase guard.Phase
	// Saved is the plan that Line applies, if it applies one. Shown says that the user has just seen it.
	Saved *SavedPlan
	Shown bool
}

// Outcome is what came of a Step.
type Outcome struct {
	Status supervise.Status
	// Log is what the engine's output said.
	Log    enginelog.Log
	Report report.Report
	// Harmful lists the attributes that changed against their plan, to a reader's cost.
	Harmful []explain.Harm

	// approved is nil unless a saved plan was applied, and could be read.
	approved *plan.Plan
	applied  []guard.Applied
	// state reads the state, once.
	state func() (*state.State, error)
}

// Facts returns what the engine's output and the saved plan tell of the step.
func (o Outcome) Facts() explain.Facts {
	facts := explain.FactsOf(o.Log)
	if o.approved != nil {
		facts.SetPlan(o.approved)
	}
	return facts
}

// Run runs one step. An error means that the engine did not run, or that a provider failed its check
// meanwhile and the engine's output was withheld.
func (s *Session) Run(step Step) (Outcome, error) {
	for _, r := range s.relays {
		r.Warm() // a plan before this step has used up the process that was waiting
	}
	outcome := Outcome{approved: s.readApproved(step.Saved), state: sync.OnceValues(s.readState)}
	options := s.guardOptions
	options.Phase = step.Phase
	if outcome.approved != nil {
		options.Approved = guard.NewApproved(outcome.approved)
	}
	g := guard.New(options)

	in := invocation{line: step.Line, typed: step.Typed, hook: g.Hook}
	if step.Shown && step.Line.Bool("json") {
		in.stdout = curtain.WithoutPlan(os.Stdout)
	}
	var err error
	outcome.Status, outcome.Log, err = s.invoke(in)
	if err != nil {
		return outcome, err
	}
	outcome.applied = g.Applied()
	outcome.Report = withoutPanic(func() report.Report { return s.conclude(step, g, &outcome) })
	return outcome, nil
}

// readApproved returns nil if there is no plan to go by, and says so unless the engine is about to.
func (s *Session) readApproved(saved *SavedPlan) *plan.Plan {
	if saved == nil || !exists(s.Workdir.Resolve(saved.File)) {
		return nil
	}
	approved, err := saved.Read()
	if err != nil && s.Guards() {
		s.WarnFirst(fmt.Sprintf("steadyplan cannot tell what this plan left unknown, so the engine may refuse "+
			"a result that the plan allows (%v)", err))
	}
	return approved
}
