// Package manager asks a version manager which engine its shim would start, and with which variables.
// steadyplan can then start that engine itself, where it cannot follow the shim.
//
// No version file is read here: each manager gives its own answer, in a file of its own. It may install
// a missing version meanwhile, as it would have for the run. Anything short of a sure answer is an error.
package manager

import (
	"fmt"

	"github.com/steadyplan/steadyplan/internal/tf/engine"
)

// Manager is the version manager behind one shim.
type Manager interface {
	// Name is what its users call it.
	Name() string
	// Obstacle returns why the shim must not be passed over, without running anything. It may do more
	// for a run than choose an engine and set variables.
	Obstacle(env engine.Env) error
	// ask gets the arguments of a harmless command that picks the same engine as the user's.
	ask(args []string, env engine.Env) (Start, error)
}

// Start is how a shim would start the engine.
type Start struct {
	Path string
	Env  engine.Env
}

// Of returns the manager whose shim is at path. It is nil for anything else, such as a script that calls a shim.
func Of(path string, env engine.Env) Manager {
	recognisers := []func(string, engine.Env) Manager{recogniseMise, recogniseAsdf, recogniseTfenv, recogniseTenv}
	for _, recognise := range recognisers {
		if m := recognise(path, env); m != nil {
			return m
		}
	}
	return nil
}

// Ask returns how m would start a real engine. args is a version command with the user's -chdir, by which
// some managers choose.
func Ask(m Manager, args []string, env engine.Env) (Start, error) {
	if err := m.Obstacle(env); err != nil {
		return Start{}, err
	}
	start, err := m.ask(args, env)
	if err != nil {
		return Start{}, err
	}
	paths := engine.LookPath(start.Path, start.Env)
	if len(paths) == 0 {
		return Start{}, fmt.Errorf("it chose %q, which is not installed", start.Path)
	}
	if engine.Identify(paths[0]).Launcher {
		return Start{}, fmt.Errorf("it chose %s, which is another launcher", paths[0])
	}
	return Start{Path: paths[0], Env: start.Env}, nil
}
