package cli

import (
	"errors"
	"fmt"
	"os"
	"strconv"

	"github.com/steadyplan/steadyplan/internal/guard/rules"
	"github.com/steadyplan/steadyplan/internal/run"
	"github.com/steadyplan/steadyplan/internal/run/launcher"
	"github.com/steadyplan/steadyplan/internal/run/session"
	"github.com/steadyplan/steadyplan/internal/run/supervise"
	"github.com/steadyplan/steadyplan/internal/settings"
	"github.com/steadyplan/steadyplan/internal/tf/engine"
)

// call is a command line that is meant for the engine.
type call struct {
	line engine.CommandLine
	// own holds the values of our flags that were given, by name.
	own     map[string]bool
	env     engine.Env
	workdir engine.Workdir
	engine  engine.Engine
}

func newCall(calledAs string, args []string, env engine.Env) (c call, err error) {
	c = call{line: engine.ParseCommandLine(args, env.Get), env: env}
	c.workdir, err = engine.OpenWorkdir(c.line.Chdir(), env)
	if err != nil {
		return c, err
	}
	c.own = map[string]bool{}
	for _, flag := range c.line.Only(launcher.OwnFlags(c.line.Command)...).Flags {
		if c.own[flag.Name], err = strconv.ParseBool(flag.Value); err != nil {
			return c, fmt.Errorf("-%s takes no value other than true or false", flag.Name)
		}
		c.line = c.line.Without(flag.Name)
	}
	if c.own["finish"] && c.own["stages"] {
		return c, errors.New("-finish goes on only within the approved plan, and -stages beyond it; use one of them")
	}
	if path, inPlace := launcher.ReplacedEngine(calledAs); inPlace {
		c.engine = engine.Identify(path)
		return c, nil
	}
	c.engine, err = launcher.FindEngine(launcher.NewSearch(calledAs, args, env, c.workdir))
	return c, err
}

// runFront is the process that the user started, or that a launcher started in
// the engine's place.
func runFront(calledAs string, args []string, env engine.Env) (supervise.Status, error) {
	args = launcher.RestoreOwnFlags(calledAs, args, env)
	off := settings.IsOff(env.Get)
	c, err := newCall(calledAs, args, env)
	// A command of the launcher's own may well end in a plan.
	mayPlan := c.line.Plans() || c.engine.Launcher && c.line.Foreign()
	if mayPlan && !off {
		c.prepareReport()
	}
	if err != nil {
		return supervise.Status{}, err
	}
	if c.line.Plans() {
		launcher.ConfirmArrival(env)
	}
	if c.engine.Launcher && !off && mayPlan {
		if start, ok := launcher.AskManager(c.engine, c.line, env); ok {
			return runFront(launcher.InPlaceOf(start.Path), args, start.Env)
		}
		return launcher.Run(c.engine, args, env)
	}
	if !c.engine.Launcher {
		env = launcher.Trying(c.engine, args, launcher.Leave(env))
	}
	if c.line.Plans() && !off {
		return supervise.Front(append([]string{launcher.InPlaceOf(c.engine.Path)}, args...), env)
	}
	args, env = c.line.Spell(env)
	status, err := supervise.Become(c.engine.Path, args, launcher.Trying(c.engine, args, env))
	if err != nil {
		err = fmt.Errorf("running %s: %w", c.engine.Path, err)
	}
	return status, err
}

// runWorker is the second process, which holds the relays and runs the engine.
// Its first argument names the real engine.
func runWorker(argv []string) (supervise.Status, error) {
	worker := supervise.NewWorker()
	if len(argv) == 0 {
		return supervise.Status{}, errors.New("STEADYPLAN_WORKER is for steadyplan's own use; unset it")
	}
	c, err := newCall(argv[0], argv[1:], os.Environ())
	if err != nil {
		return supervise.Status{}, err
	}
	status, err := c.guarded(worker)
	if err != nil && worker.Context().Err() != nil {
		return worker.Interrupted(), nil
	}
	return status, err
}

func (c call) guarded(worker *supervise.Worker) (supervise.Status, error) {
	config, err := rules.Load(c.workdir.Dir, c.env.Get)
	if err != nil {
		return supervise.Status{}, err
	}
	s, err := session.Open(session.Setup{
		Worker: worker, Engine: c.engine, Workdir: c.workdir, Env: c.env, Line: c.line, Rules: config,
	})
	if err != nil {
		return supervise.Status{}, err
	}
	ending, err := run.Command(s, c.options(config.Settings))
	s.Close()
	c.publish(ending, s.Workspace)
	return ending.Status, err
}

// options says how to go on after the first run of the engine. A flag outranks every setting.
func (c call) options(s settings.Settings) run.Options {
	options := run.Options{Finish: s.Finish && c.line.Command == "apply"}
	stages := s.Stages
	if finish, given := c.own["finish"]; given {
		options.Finish = finish
	}
	if on, given := c.own["stages"]; given || c.own["finish"] {
		stages = &on
	}
	switch {
	case stages == nil:
		options.Stages = run.StagesAtTerminal
	case *stages:
		options.Stages = run.StagesOn
	default:
		options.Stages = run.StagesOff
	}
	return options
}
