package manager

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"

	"github.com/steadyplan/steadyplan/internal/tf/engine"
)

// tenv sets no variable, and has no command that tells the engine's path. But an engine logs the path
// that it was started by, so the shim is asked for its version with the log on.
type tenv struct{ shim string }

var tenvPackage = regexp.MustCompile(`^github\.com/tofuutils/tenv(/v\d+)?/cmd/(terraform|tofu|tf)$`)

func recogniseTenv(path string, _ engine.Env) Manager {
	if !tenvPackage.MatchString(engine.MainPackage(path)) {
		return nil
	}
	return tenv{shim: path}
}

func (tenv) Name() string { return "tenv" }

// Obstacle keeps a workflow's later steps working, which may read what tenv writes to GITHUB_OUTPUT.
func (tenv) Obstacle(env engine.Env) error {
	if inActions, _ := strconv.ParseBool(env.Get("GITHUB_ACTIONS")); inActions {
		return errors.New("in GitHub Actions it has to give the step its outputs")
	}
	return nil
}

// loggedPath finds the first of the engine's arguments, as a Go string.
var loggedPath = regexp.MustCompile(`CLI args: \[\]string\{("(?:[^"\\]|\\.)*")`)

func (t tenv) ask(args []string, env engine.Env) (Start, error) {
	logFile, remove, err := temporaryFile("")
	if err != nil {
		return Start{}, err
	}
	defer remove()
	logging := engine.ForVersion(env).With("TF_LOG", "info").With("TF_LOG_PATH", logFile)
	// It prints its own errors where the version would be, and the shim makes them again.
	if _, err := output(logging, t.shim, args...); err != nil {
		return Start{}, err
	}
	log, err := os.ReadFile(logFile)
	if err != nil {
		return Start{}, err
	}
	match := loggedPath.FindSubmatch(log)
	if match == nil {
		return Start{}, errors.New("its engine did not tell its own path")
	}
	path, err := strconv.Unquote(string(match[1]))
	// An engine elsewhere was started by some script in between, which must not be passed over.
	if folder := filepath.Base(filepath.Dir(filepath.Dir(path))); folder != "Terraform" && folder != "OpenTofu" {
		return Start{}, fmt.Errorf("the engine %s is none of its own", match[1])
	}
	return Start{Path: path, Env: env}, err
}
