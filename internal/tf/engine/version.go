package engine

import (
	"os/exec"
	"strings"
)

// Version asks the engine for its name and version, such as "OpenTofu v1.11.5".
// It is "" if the engine does not tell.
func (e Engine) Version(env Env) string {
	ask := exec.Command(e.Path, "version")
	ask.Env = ForVersion(env)
	output, _ := ask.Output()
	for line := range strings.Lines(string(output)) {
		if strings.Contains(line, " v") {
			return strings.TrimSpace(line)
		}
	}
	return ""
}

// ForVersion returns the environment for a version command of ours. The user's arguments might change
// the format or be logged, and a check for updates needs a network.
func ForVersion(env Env) Env {
	return env.Without("TF_CLI_ARGS", "TF_CLI_ARGS_version").With("CHECKPOINT_DISABLE", "1")
}
