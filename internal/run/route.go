package run

import (
	"fmt"
	"os"

	"github.com/steadyplan/steadyplan/internal/diagnose/foresee"
	"github.com/steadyplan/steadyplan/internal/report"
	"github.com/steadyplan/steadyplan/internal/tf/engine"
	"github.com/steadyplan/steadyplan/internal/tf/plan"
)

// route is how the guard takes part in a run of the engine.
type route uint8

const (
	// rehearsed is a plan, or an apply that makes its own. It gets the repairs that a rehearsal allows.
	rehearsed route = iota
	// saved is the apply of a plan file. It gets no repair that the plan did not have.
	saved
	// unrepaired plans no create or update, and so needs none.
	unrepaired
	// cautious may plan and apply in any order. It gets the repairs that can do no harm.
	cautious
)

// situation is what decides a route besides the command line.
type situation struct {
	// remote says that the backend may run providers on another machine.
	remote bool
	// guards says that a provider is behind a relay, and hasGraph that the configuration could be read.
	guards, hasGraph bool
	// goesOn says that another run may follow, which has to know the plan.
	goesOn bool
}

func chooseRoute(line engine.CommandLine, s situation) route {
	switch {
	case s.remote:
		return cautious
	case line.PlansNoChange():
		return unrepaired
	case line.SavedPlan() != "":
		return saved
	case line.Command == "test", len(line.Positional) > 0: // the engine refuses the second
		return cautious
	case s.hasGraph && (s.guards || s.goesOn):
		return rehearsed
	default:
		return cautious
	}
}

// typedStep returns the command as it was typed.
func (c *command) typedStep() (*step, error) {
	// Advice repeats the flags as they were typed, and not the names of our copies.
	c.commands = CommandsFor(c.Line, c.Env)
	backend := c.remoteBackend()
	if backend != "" {
		c.warnFirst(fmt.Sprintf("this run is not guarded if the %s backend runs it on another machine; see "+
			"\"steadyplan bundle\". If the workspace uses local execution, set TF_FORCE_LOCAL_BACKEND=1 to say so: "+
			"until then steadyplan cannot rehearse, and makes only the repairs that can do no harm", backend))
	}
	first := &step{env: c.Env, route: chooseRoute(c.Line, situation{
		remote: backend != "", guards: c.Guards(), hasGraph: c.Graph != nil,
		goesOn: c.Finish || c.Stages == StagesOn || c.Stages == StagesAtTerminal && c.Line.Command == "apply",
	})}
	if first.route == rehearsed || first.route == saved {
		if err := c.KeepInputs(); err != nil {
			return nil, err
		}
	}
	first.line = c.Line
	if first.route == saved && (c.Guards() || c.Finish) {
		var err error
		if first.saved, err = c.ReadPlanFile(c.Line.SavedPlan()); err != nil && c.Guards() {
			c.warnFirst(fmt.Sprintf("steadyplan cannot tell what this plan left unknown, so the engine may refuse "+
				"a result that the plan allows (%v)", err))
		}
		c.warnOfLacks(first)
	}
	return first, nil
}

// warnOfLacks says so if the user's saved plan shows that it was made without the repairs.
func (c *command) warnOfLacks(typed *step) {
	if typed.saved == nil || !c.Guards() {
		return
	}
	in := foresee.Input{Plan: typed.saved, Graph: c.Graph, Commands: c.commands}
	c.warnFirst(withoutPanic(func() report.Report {
		if typed.lacks = in.Lacks(c.Rules); len(typed.lacks) == 0 {
			return report.Report{}
		}
		return report.Report{Warnings: []string{in.Warning(typed.lacks, c.Line.SavedPlan())}}
	}).Warnings...)
}

// remoteBackend returns "remote" or "cloud" if the backend may run providers on another machine, and else "".
func (c *command) remoteBackend() string {
	backend := c.Workdir.RemoteBackend()
	if backend == "" || c.Env.Get("TF_FORCE_LOCAL_BACKEND") != "" {
		return ""
	}
	// A real plan file shows that it does not.
	content, _ := os.ReadFile(c.Workdir.Resolve(c.Line.SavedPlan()))
	if _, err := plan.Parse(content); err == nil {
		return ""
	}
	return backend
}
