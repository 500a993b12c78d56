// Package launcher guards an engine that another program starts: a wrapper
// script, a version manager, a tool that supplies credentials.
//
// The launcher runs once, with the user's arguments. Each time that it starts
// the engine, steadyplan runs in the engine's place, and so has the variables,
// directory and arguments that the launcher meant for the engine:
//
//	steadyplan ─becomes─▶ launcher ─starts─▶ steadyplan ─▶ the real engine
//	     └─ watcher ─ ─ ─ ─ ─┘
//
// There are two ways into that place. Links called terraform and tofu come first
// on PATH, which catches an engine that is started by name. On Linux the watcher
// also follows the launcher with ptrace, and redirects whichever process executes
// a real engine. The user is told of what cannot be caught.
//
// A version manager that cannot be followed is not run at all, but asked: see AskManager.
//
// The same watcher can follow a guarded engine, to keep an engine that one of its
// provisioners starts off our sockets: see HideRelays.
//
// It also finds the engine, passing over what leads back to steadyplan (find.go, attempts.go), and
// takes what a guarded run added out of the environment of an engine's children (nested.go).
//
// Packages cli and session call it. It knows nothing of providers or plans, and
// must not touch the launcher's input, output or signals.
package launcher

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/steadyplan/steadyplan/internal/run/supervise"
	"github.com/steadyplan/steadyplan/internal/settings"
	"github.com/steadyplan/steadyplan/internal/tf/engine"
)

// launch is one run of a launcher.
type launch struct {
	Path string
	// OwnFlags are the user's flags of ours. No launcher is given them.
	OwnFlags []engine.Flag
	// Plans says that the command as typed plans, so an engine is to be expected.
	Plans bool
}

// Run runs a launcher for a command that may plan, and ends as the launcher does.
// Except on Windows this process becomes the launcher, so Run returns only on an error.
func Run(launcher engine.Engine, args []string, env engine.Env) (supervise.Status, error) {
	args, own := takeOwnFlags(args)
	env = prepareReport(env)
	l := launch{Path: launcher.Path, OwnFlags: own, Plans: parseTyped(args).Plans()}
	status, err := l.run(args, Trying(launcher, args, env))
	if err != nil {
		return status, fmt.Errorf("running %s: %w", launcher.Path, err)
	}
	return status, nil
}

// prepareReport keeps STEADYPLAN_REPORT pointing at one file wherever the
// launcher goes, and removes an earlier report, since no guard may come to write one.
func prepareReport(env engine.Env) engine.Env {
	file, err := filepath.Abs(env.Get(settings.ReportVariable))
	if env.Get(settings.ReportVariable) == "" || err != nil {
		return env
	}
	if info, err := os.Lstat(file); err == nil && info.Mode().IsRegular() {
		_ = os.Remove(file) // the guard reports a file that cannot be written
	}
	return env.With(settings.ReportVariable, file)
}
