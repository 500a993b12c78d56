package engine

import (
	"os/exec"
	"strings"
)

// Version asks the engine for its name and version, such as "OpenTofu v1.11.5".
// It is "" if the engine does not tell.
func (e Engine) Version(env Env) string {
	// The user's arguments might change the format, and a check for updates needs a network.
	env = env.Without("TF_CLI_ARGS", "TF_CLI_ARGS_version").With("CHECKPOINT_DISABLE", "1")
	ask := exec.Command(e.Path, "version")
	ask.Env = env
	output, _ := ask.Output()
	for line := range strings.Lines(string(output)) {
		if strings.Contains(line, " v") {
			return strings.TrimSpace(line)
		}
	}
	return ""
}
