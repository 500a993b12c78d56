// Package cli turns arguments into an exit status.
package cli

import (
	"errors"
	"fmt"
	"os"

	"github.com/steadyplan/steadyplan/internal/bundle"
	"github.com/steadyplan/steadyplan/internal/report"
	"github.com/steadyplan/steadyplan/internal/run/launcher"
	"github.com/steadyplan/steadyplan/internal/run/launcher/manager"
	"github.com/steadyplan/steadyplan/internal/run/supervise"
	"github.com/steadyplan/steadyplan/internal/tf/engine"
)

// Main runs steadyplan with a command line that starts with its own name.
func Main(argv []string) supervise.Status {
	status, err := dispatch(argv[0], argv[1:])
	var exit exitError
	if errors.As(err, &exit) {
		status, err = supervise.Status{Code: exit.code}, exit.cause
	} else if err != nil && status.OK() {
		status.Code = 1
	}
	if err != nil {
		printError(err)
	}
	return status
}

func dispatch(calledAs string, args []string) (supervise.Status, error) {
	if supervise.IsKeeper(calledAs) {
		supervise.Keep()
		return supervise.Status{}, nil
	}
	if helper := launcher.Helper(calledAs); helper != nil {
		return supervise.Status{}, helper(args)
	}
	if len(args) > 0 && args[0] == manager.WitnessCommand {
		return supervise.Status{}, manager.Witness(args[1:])
	}
	if _, inPlace := launcher.ReplacedEngine(calledAs); inPlace {
		return runFront(calledAs, args, os.Environ())
	}
	if bundle.IsProvider(calledAs) {
		return bundle.Serve(calledAs, args, os.Environ())
	}
	if supervise.IsWorker() {
		return runWorker(args)
	}
	env, nested := launcher.Unnested(os.Environ())
	if name := engine.NameOf(calledAs); nested && name != "" {
		// A child of a guarded engine wants what its PATH would have given it.
		if paths := engine.LookPath(name, env); len(paths) > 0 {
			return supervise.Become(paths[0], args, env)
		}
	}
	root := newRoot()
	if help, ok := parseHelp(args, env); ok {
		return help.show(root, calledAs, env)
	}
	if isOwn(root, args) {
		return supervise.Status{}, runOwn(root, args)
	}
	return runFront(calledAs, args, env)
}

// exitError ends an own subcommand with a status other than 1. Its cause, if
// any, is printed.
type exitError struct {
	code  int
	cause error
}

func (e exitError) Error() string { return fmt.Sprintf("exit status %d: %v", e.code, e.cause) }

func printError(err error) {
	fmt.Fprintln(os.Stderr, "steadyplan: "+report.InertLines(err.Error()))
}
