package manager

import (
	"errors"
	"os"
	"path/filepath"
	"slices"

	"github.com/steadyplan/steadyplan/internal/settings"
	"github.com/steadyplan/steadyplan/internal/tf/engine"
)

// tfenv, and its fork tofuenv, have no command that tells the engine's path or variables. But they are bash
// scripts that end by executing the engine. So the shim itself is run, up to that last step.
type tfenv struct{ name, shim string }

// recogniseTfenv knows the shim by its place in the manager's own directory.
func recogniseTfenv(path string, _ engine.Env) Manager {
	shim, err := filepath.EvalSymlinks(path)
	if err != nil || engine.NameOf(shim) == "" || filepath.Base(filepath.Dir(shim)) != "bin" {
		return nil
	}
	root := filepath.Dir(filepath.Dir(shim))
	for _, name := range []string{"tfenv", "tofuenv"} {
		if _, err := os.Stat(filepath.Join(root, "libexec", name+"-exec")); err == nil {
			return tfenv{name: name, shim: path}
		}
	}
	return nil
}

func (t tfenv) Name() string { return t.name }

func (tfenv) Obstacle(engine.Env) error { return nil }

// startupFile is read by each bash before its script. It has a witness executed in an engine's place.
const startupFile = `
if [ -n "${` + settings.OwnBashEnvVariable + `:-}" ]; then . "$` + settings.OwnBashEnvVariable + `"; fi
exec() {
	case ${1:-} in
	*/versions/*/terraform | */versions/*/tofu)
		builtin exec "$` + settings.WitnessVariable + `" ` + WitnessCommand + ` "$@" ;;
	*)
		builtin exec "$@" ;;
	esac
}
`

func (t tfenv) ask(args []string, env engine.Env) (Start, error) {
	self, err := os.Executable()
	if err != nil {
		return Start{}, err
	}
	startup, remove, err := temporaryFile(startupFile)
	if err != nil {
		return Start{}, err
	}
	defer remove()

	own := env.Get("BASH_ENV")
	env = env.With("BASH_ENV", startup).With(settings.OwnBashEnvVariable, own).With(settings.WitnessVariable, self)
	seen, err := hearWitness(env, t.shim, args...)
	if err != nil {
		return Start{}, err
	}
	if !slices.Equal(seen.args[1:], args) {
		return Start{}, errors.New("it changes the engine's arguments")
	}
	env = seen.env.With("BASH_ENV", own).Without(settings.OwnBashEnvVariable, settings.WitnessVariable)
	return Start{Path: seen.args[0], Env: env}, nil
}
