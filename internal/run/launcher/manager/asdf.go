package manager

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/steadyplan/steadyplan/internal/tf/engine"
)

// asdf tells the engine with "which", and runs any program among the engine's variables with "env".
type asdf struct{ program, tool string }

// asdfShim is the whole of a shim: comments, and one command. Before 0.16 that has asdf's full path.
// A script that does anything more is the user's own.
var asdfShim = regexp.MustCompile(`\A(?:#.*\n)+exec ((?:/\S+/)?asdf) exec "(terraform|tofu)" "\$@"(?: #.*)?\s*\z`)

func recogniseAsdf(path string, env engine.Env) Manager {
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer file.Close()
	const longestShim = 64 << 10
	script, _ := io.ReadAll(io.LimitReader(file, longestShim)) // what cannot be read does not match
	match := asdfShim.FindStringSubmatch(string(script))
	if match == nil || len(script) == longestShim {
		return nil
	}
	programs := engine.LookPath(match[1], env)
	if len(programs) == 0 {
		return nil
	}
	return asdf{program: programs[0], tool: match[2]}
}

func (asdf) Name() string { return "asdf" }

// Obstacle finds a hook such as pre_terraform_terraform, which only the shim runs, and which can forbid a command.
func (a asdf) Obstacle(env engine.Env) error {
	file := cmp.Or(env.Get("ASDF_CONFIG_FILE"), filepath.Join(env.Get("HOME"), ".asdfrc"))
	settings, _ := os.ReadFile(file) // most users have none
	for line := range strings.Lines(string(settings)) {
		key, _, _ := strings.Cut(line, "=")
		key = strings.TrimSpace(key)
		isHook := strings.HasPrefix(key, "pre_") && strings.HasSuffix(key, "_"+a.tool)
		if isHook && !strings.HasPrefix(key, "pre_asdf_") {
			return fmt.Errorf("it has to run the hook %s in %s", key, file)
		}
	}
	return nil
}

func (a asdf) ask(_ []string, env engine.Env) (Start, error) {
	path, err := which(env, a.program, a.tool)
	if err != nil {
		return Start{}, err
	}
	seen, err := runWithWitness(env, a.program, "env", a.tool)
	if err == nil && seen.env.Get("HOME") == "" && env.Get("HOME") != "" {
		// The first versions that were written in Go give only their own variables.
		return Start{}, errors.New(`its "env" command drops your variables, which a later asdf does not`)
	}
	return Start{Path: path, Env: seen.env}, err
}
