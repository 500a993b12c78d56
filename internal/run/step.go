package run

import (
	"os"
	"sync"

	"github.com/steadyplan/steadyplan/internal/diagnose/enginelog"
	"github.com/steadyplan/steadyplan/internal/diagnose/explain"
	"github.com/steadyplan/steadyplan/internal/diagnose/foresee"
	"github.com/steadyplan/steadyplan/internal/guard"
	"github.com/steadyplan/steadyplan/internal/report"
	"github.com/steadyplan/steadyplan/internal/run/rehearse"
	"github.com/steadyplan/steadyplan/internal/run/session"
	"github.com/steadyplan/steadyplan/internal/run/supervise"
	"github.com/steadyplan/steadyplan/internal/tf/engine"
	"github.com/steadyplan/steadyplan/internal/tf/plan"
	"github.com/steadyplan/steadyplan/internal/tf/state"
)

// step is one run of the engine that the user sees.
type step struct {
	line  engine.CommandLine
	env   engine.Env
	route route
	// saved is the plan that the saved route applies, or nil if that cannot be read.
	saved *plan.Plan
	// lacks lists the repairs that the user's own saved plan was seen to lack.
	lacks []foresee.Lack
	// keepsPlan asks a plan command for its file, and for no hint at what to do next.
	keepsPlan bool

	// stage is set if the step is one, and is announced with its plan.
	stage *report.Stage
	// precondition, if set, is checked once the engine has its lock. An error ends the step.
	precondition func() error
	// forbids, if set, lists the destructions in a printed plan that must not be made.
	forbids func([]enginelog.Change) []string
}

// outcome is what came of a step.
type outcome struct {
	step   *step
	status supervise.Status
	log    enginelog.Log
	report report.Report

	// plan is what was planned. It is nil where nothing has needed it, or it could not be had.
	plan *plan.Plan
	// planFile is the content of its file, if the step keeps it.
	planFile []byte
	// unmet is the error of the step's precondition, which has kept the engine from planning.
	unmet error
	// surveyed is set after a plan that has failed, if stages might cure that.
	surveyed *rehearse.Survey
	// summarized says that there was a plan, and the user has been told how it differs from the plain one.
	summarized bool
	// facts, harmful and applied tell of an apply.
	facts   explain.Facts
	harmful []explain.Harm
	applied []guard.Applied
	// state reads the state, once.
	state func() (*state.State, error)
}

// run runs a step, and shows how its plan differs from the plain engine's. The outcome is never nil.
func (c *command) run(s *step) (*outcome, error) {
	o := &outcome{step: s, plan: s.saved, state: sync.OnceValues(c.ReadState)}
	g := guard.New(c.GuardOptions)
	reads := newDataReads()
	var err error
	switch s.route {
	case rehearsed:
		err = c.runRehearsed(o, g, reads)
	case cautious:
		o.status, o.log, err = c.Run(session.Invocation{Line: s.line, Env: s.env, Hook: g.Hook})
		c.showChanges(g.Report())
	default:
		var changes []*plan.Change
		if s.saved != nil {
			changes = s.saved.Changes
		}
		hook := reads.recording(g.FollowingSaved(changes).Hook)
		o.status, o.log, err = c.Run(session.Invocation{Line: s.line, Env: s.env, Hook: hook})
	}
	c.Rest()
	if err == nil {
		o.report = report.Merge(o.report, withoutPanic(func() report.Report { return c.conclude(o, g, reads) }))
	}
	return o, err
}

// showChanges writes to standard error, so that standard output stays the engine's.
func (c *command) showChanges(r report.Report) {
	_ = r.WriteChanges(os.Stderr, c.Line.IsColoured()) // there is nowhere else to say it
}
