// Package session sets up the relays around an engine in one working directory, runs the engine's plans
// and applies behind them, and works out afterwards what there is to report.
//
// Packages run and finish call it, and decide which steps a command takes. It edits no plan itself:
// that is the guard's business.
package session

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"

	"github.com/steadyplan/steadyplan/internal/diagnose/learn"
	"github.com/steadyplan/steadyplan/internal/guard"
	"github.com/steadyplan/steadyplan/internal/guard/rules"
	"github.com/steadyplan/steadyplan/internal/plugin/relay"
	"github.com/steadyplan/steadyplan/internal/report"
	"github.com/steadyplan/steadyplan/internal/run/launcher"
	"github.com/steadyplan/steadyplan/internal/run/prompt"
	"github.com/steadyplan/steadyplan/internal/run/supervise"
	"github.com/steadyplan/steadyplan/internal/tf/engine"
	"github.com/steadyplan/steadyplan/internal/tf/graph"
)

// Setup is what a session is opened with.
type Setup struct {
	Worker  *supervise.Worker
	Engine  engine.Engine
	Workdir engine.Workdir
	// Env is the user's environment.
	Env   engine.Env
	Line  engine.CommandLine
	Rules *rules.Config
	// Finishing says that -finish is on, so that no advice recommends it.
	Finishing bool
}

// Session is a set of relays that any number of engine runs can use in turn.
type Session struct {
	Setup
	// Graph is nil if the configuration could not be read.
	Graph *graph.Graph

	// dir is private to the user. It holds the sockets, and the plans and variables that pass between runs.
	dir          string
	planFiles    int
	engineEnv    engine.Env
	relays       []*relay.Relay
	guardOptions guard.Options
	// activeHook is that of the run under way.
	activeHook atomic.Pointer[relay.Hook]
	// verified waits for the checks that were still under way when Open returned.
	verified func() error

	// warned holds the warnings that were given before the engine ran.
	warned []string
	// withheld holds the repairs that the latest plan withheld.
	withheld     []report.Withheld
	observations []learn.Observation
}

// Open verifies the providers and starts their relays. A check may
// still be under way when it returns. A provider that the engine is going to
// complain about is left to it. The caller must Close.
func Open(setup Setup) (*Session, error) {
	dir, err := relay.NewSocketDir()
	if err != nil {
		return nil, err
	}
	s := &Session{Setup: setup, dir: dir}
	s.Worker.RemoveIfKilled(dir)
	err = s.startRelays()
	if err == nil {
		err = s.listen()
	}
	if err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

func (s *Session) listen() error {
	s.engineEnv = s.Env
	if len(s.relays) == 0 {
		return nil
	}
	reattach, err := relay.Listen(s.dir, s.relays, s.Env.Get(engine.ReattachVariable))
	s.engineEnv = launcher.Reattached(s.Env, reattach, filepath.Join(s.dir, "bin"))
	return err
}

// hook hands a call to the hook of the run under way.
func (s *Session) hook(ctx context.Context, call relay.Call, next relay.Handler) ([]byte, error) {
	if hook := s.activeHook.Load(); hook != nil {
		return (*hook)(ctx, call, next)
	}
	return next(ctx, call)
}

// Guards reports whether any provider is behind a relay.
func (s *Session) Guards() bool { return len(s.relays) > 0 }

// HasRoomForPlans is false if every temporary directory is full.
func (s *Session) HasRoomForPlans() bool { return relay.HasRoom(s.dir) }

// WarnFirst gives a warning at once, because the user should have it before the engine runs.
func (s *Session) WarnFirst(text string) {
	s.warned = append(s.warned, text)
	_ = report.Report{Warnings: []string{text}}.WriteOutcome(os.Stderr) // there is nowhere else to say it
}

// Warned returns the warnings that WarnFirst has given.
func (s *Session) Warned() []string { return s.warned }

// Prompt returns the means to ask the user in the engine's place.
func (s *Session) Prompt() prompt.Prompt {
	return prompt.Prompt{
		Ended: s.Worker.Context(), Engine: s.Engine, Line: s.Line, Env: s.Env, Workspace: s.workspace(),
	}
}

func (s *Session) workspace() string {
	// The engine keeps the selected workspace in this file, unless that is the default one.
	selected, _ := os.ReadFile(filepath.Join(s.Workdir.DataDir, "environment"))
	return cmp.Or(s.Env.Get("TF_WORKSPACE"), strings.TrimSpace(string(selected)), "default")
}

// Close ends the providers, and shows the stack trace of any that crashed, as
// the engine would have.
func (s *Session) Close() {
	crashes := make(chan string, len(s.relays))
	for _, r := range s.relays {
		go func() {
			text := ""
			for _, trace := range r.Close() {
				text += fmt.Sprintf("\nStack trace from the %s plugin:\n\n%s\n\nsteadyplan: that provider crashed. "+
					"This is a bug in it: please report the trace to its maintainers.\n", r.Source(), trace)
			}
			crashes <- text
		}()
	}
	for range s.relays {
		fmt.Fprint(os.Stderr, <-crashes)
	}
	os.RemoveAll(s.dir)
}

// RemoteBackend returns "remote" or "cloud" if the backend may plan on another machine, and else "".
func (s *Session) RemoteBackend() string {
	if s.Env.Get("TF_FORCE_LOCAL_BACKEND") != "" {
		return ""
	}
	return s.Workdir.RemoteBackend()
}
