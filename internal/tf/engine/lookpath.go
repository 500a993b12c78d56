package engine

import (
	"os/exec"
	"path/filepath"
)

// LookPath returns every executable that a name or path can mean, in the order
// of PATH. Like a Go program's own search, it passes over relative entries.
func LookPath(name string, env Env) []string {
	if name == "" {
		return nil
	}
	var candidates []string
	if filepath.Base(name) != name {
		if path, err := filepath.Abs(name); err == nil {
			candidates = append(candidates, path)
		}
	} else {
		for _, dir := range filepath.SplitList(env.Get("PATH")) {
			if filepath.IsAbs(dir) {
				candidates = append(candidates, filepath.Join(dir, name))
			}
		}
	}
	var found []string
	for _, candidate := range candidates {
		if path, err := exec.LookPath(candidate); err == nil {
			found = append(found, path)
		}
	}
	return found
}
