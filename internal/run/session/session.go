// Package session sets up the relays around an engine in one working directory, and runs the engine
// behind them: on the user's own input and outputs (engine.go), or on the side (aside.go).
//
// Package run calls it, and decides which runs a command takes. It edits no plan, draws no conclusion
// from a run, and prints nothing of its own but a provider's crash.
package session

import (
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"github.com/steadyplan/steadyplan/internal/guard"
	"github.com/steadyplan/steadyplan/internal/guard/rules"
	"github.com/steadyplan/steadyplan/internal/plugin/relay"
	"github.com/steadyplan/steadyplan/internal/run/supervise"
	"github.com/steadyplan/steadyplan/internal/tf/engine"
	"github.com/steadyplan/steadyplan/internal/tf/graph"
)

// Setup is what a session is opened with.
type Setup struct {
	Worker  *supervise.Worker
	Engine  engine.Engine
	Workdir engine.Workdir
	// Env is the user's environment, and Line the user's command without our own flags.
	Env   engine.Env
	Line  engine.CommandLine
	Rules *rules.Config
}

// Session is a set of relays that any number of engine runs can use.
type Session struct {
	Setup
	// Graph is nil if the configuration could not be read. Only a saved plan is guarded then.
	Graph        *graph.Graph
	GuardOptions guard.Options
	// Workspace is the one that was selected when the session opened.
	Workspace string
	// Warnings tell what is left unguarded. The user should have them before the engine runs.
	Warnings []string

	opened time.Time
	// dir is private to the user. It holds the sockets, and the pipes of package memfile.
	dir         string
	relays      []*relay.Relay
	relayed     map[string]*Relayed
	real, aside *sockets
	listenAside func() error
	// verified waits for the checks that were still under way when Open returned.
	verified func() error

	// namedFiles are those that flags name, and inputs is what they and their kin held at first.
	namedFiles []string
	inputs     inputs
	// unrepeatable is why no other run can have the first one's inputs.
	unrepeatable error
	// beforeLock is the local state as the latest run found it, or nil.
	beforeLock atomic.Pointer[stateCopy]
}

// Open verifies the providers and starts their relays. A check may still be under way when it returns.
// A provider that the engine is going to complain about is left to it. The caller must Close.
func Open(setup Setup) (*Session, error) {
	dir, err := relay.NewSocketDir()
	if err != nil {
		return nil, err
	}
	s := &Session{
		Setup: setup, Workspace: setup.Workdir.Workspace(setup.Env), opened: time.Now(),
		dir: dir, real: &sockets{dir: dir}, aside: &sockets{dir: filepath.Join(dir, "aside")},
	}
	s.listenAside = sync.OnceValue(func() error { return s.aside.listen(s.relays, s.Env) })
	s.Worker.RemoveIfKilled(dir)
	err = s.startRelays()
	if err == nil && s.Guards() {
		err = s.real.listen(s.relays, s.Env)
	}
	if err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

// Guards reports whether any provider is behind a relay.
func (s *Session) Guards() bool { return len(s.relays) > 0 }

// Dir is a directory that only the user can enter, and that goes with the session.
func (s *Session) Dir() string { return s.dir }

// Rest lets go of the processes that served the engines so far, all of which have ended.
func (s *Session) Rest() {
	for _, r := range s.relays {
		r.Rest()
	}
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
