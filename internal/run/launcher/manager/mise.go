package manager

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/steadyplan/steadyplan/internal/tf/engine"
)

// mise tells the engine with "which", and runs any program among the engine's variables with "exec".
type mise struct{ program, shim, tool string }

// recogniseMise knows a link to mise, and the files that stand for links on Windows.
func recogniseMise(path string, env engine.Env) Manager {
	tool := engine.NameOf(strings.TrimSuffix(path, ".cmd"))
	if tool == "" {
		return nil
	}
	if program := linkedTo(path, "mise"); program != "" {
		return mise{program: program, shim: path, tool: tool}
	}
	programs := engine.LookPath("mise", env)
	if len(programs) > 0 && strings.HasSuffix(filepath.ToSlash(filepath.Dir(path)), "/mise/shims") {
		return mise{program: programs[0], shim: path, tool: tool}
	}
	return nil
}

// linkedTo follows links up to a file of that name, and returns it or "". The last file of all may have
// another name, as where Snap has installed it.
func linkedTo(path, name string) string {
	const mostLinks = 40
	for range mostLinks {
		target, err := os.Readlink(path)
		if err != nil {
			return ""
		}
		if !filepath.IsAbs(target) {
			dir, _ := filepath.EvalSymlinks(filepath.Dir(path)) // it has just been read
			target = filepath.Join(dir, target)
		}
		if filepath.Base(target) == name {
			return target
		}
		path = target
	}
	return ""
}

func (mise) Name() string { return "mise" }

func (mise) Obstacle(engine.Env) error { return nil }

func (m mise) ask(args []string, env engine.Env) (Start, error) {
	path, err := which(env, m.program, m.tool)
	if err != nil {
		// Only the shim installs a missing version by the user's settings.
		if _, err := output(engine.ForVersion(env), m.shim, args...); err != nil {
			return Start{}, err
		}
		if path, err = which(env, m.program, m.tool); err != nil {
			return Start{}, err
		}
	}
	// A shim sets this too. Without it, exec would install every other tool that is missing.
	seen, err := runWithWitness(env.With("__MISE_SHIM", "1"), m.program, "exec", "--")
	return Start{Path: path, Env: seen.env}, err
}
