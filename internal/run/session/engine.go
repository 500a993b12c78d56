package session

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync"

	"github.com/steadyplan/steadyplan/internal/diagnose/enginelog"
	"github.com/steadyplan/steadyplan/internal/plugin/provider"
	"github.com/steadyplan/steadyplan/internal/plugin/relay"
	"github.com/steadyplan/steadyplan/internal/run/launcher"
	"github.com/steadyplan/steadyplan/internal/run/supervise"
	"github.com/steadyplan/steadyplan/internal/tf/engine"
)

// This file runs the engine on the user's own input and outputs.

// Invocation is one such run.
type Invocation struct {
	Line engine.CommandLine
	// Env is the user's environment, or one made from it.
	Env engine.Env
	// Hook sees the calls to the providers.
	Hook relay.Hook
	// Planned, if set, is for a command that plans and then applies. It is called once, when the plan has been
	// printed, and before the question is shown or a provider hears of the apply. It returns the hook for the rest.
	Planned func(enginelog.Log) relay.Hook
}

// Failure is the status of a run that steadyplan itself ends.
var Failure = supervise.Status{Code: 1}

// Run runs the engine. An error means that it did not run, or that a provider failed its check meanwhile
// and the engine's output was withheld.
func (s *Session) Run(in Invocation) (supervise.Status, enginelog.Log, error) {
	// Any other command can change something without asking the provider that is in doubt.
	if in.Line.Command != "plan" {
		if err := s.verified(); err != nil {
			return Failure, enginelog.Log{}, err
		}
	}
	stdout, stderr := newOutput(os.Stdout), newOutput(os.Stderr)
	hook := in.Hook
	if in.Planned != nil {
		hook = s.inPhases(in, stdout)
	}
	s.real.serve(hook)
	defer s.real.stop()
	for _, r := range s.relays {
		r.Warm() // an earlier run has used up the process that was waiting
	}

	if locksBarReading {
		s.beforeLock.Store(copyState(s.Workdir.StateFile(in.Line, s.Workspace)))
	}
	cmd := s.command(in.Line, in.Env, s.real)
	if in.Line.Command != "plan" && s.Guards() && (s.Graph == nil || s.Graph.HasLocalExec()) {
		launcher.HideRelays(cmd)
	}
	status, err := s.Worker.Run(cmd, stdout, stderr)
	log := enginelog.Merge(stdout.close(), stderr.close())
	if err := s.verified(); err != nil {
		return Failure, enginelog.Log{}, err
	}
	if err != nil {
		return status, enginelog.Log{}, fmt.Errorf("running %s: %w", s.Engine.Path, err)
	}
	return status, log, nil
}

// inPhases returns a hook that tells the plan's calls from the apply's. No call says which it is. But the
// engine prints its plan after the last call of the one, and before it configures a provider for the other.
func (s *Session) inPhases(in Invocation, stdout *output) relay.Hook {
	applying := sync.OnceValue(func() relay.Hook {
		hook := in.Planned(stdout.log())
		for _, r := range s.relays {
			r.EndWalk()
		}
		return hook
	})
	stdout.atEndOfPlan = func() { applying() }
	catchUp := sync.OnceFunc(s.Worker.CatchUp)
	return func(ctx context.Context, call relay.Call, next relay.Handler) ([]byte, error) {
		if call.Method == provider.Configure && !stdout.planPrinted() {
			s.Worker.CatchUp()
		}
		if !stdout.planPrinted() {
			return in.Hook(ctx, call, next)
		}
		catchUp() // with the rest of the plan
		return applying()(ctx, call, next)
	}
}

func (s *Session) command(line engine.CommandLine, env engine.Env, through *sockets) *exec.Cmd {
	args, env := line.Spell(env)
	if s.Guards() {
		env = launcher.Reattached(env, through.reattach, filepath.Join(s.dir, "bin"))
	}
	cmd := exec.Command(s.Engine.Path, args...)
	cmd.Env = launcher.Trying(s.Engine, args, env)
	return cmd
}
