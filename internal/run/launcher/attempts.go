package launcher

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"strings"

	"github.com/steadyplan/steadyplan/internal/settings"
	"github.com/steadyplan/steadyplan/internal/tf/engine"
)

// What we take for the engine may be a launcher that calls steadyplan. This file
// keeps the two from calling each other for ever.

// attempts records which launchers were run for one command.
type attempts struct {
	// Command is the command's fingerprint.
	Command string
	Tried   []string
	// Depth counts the launchers above this process, for any command.
	Depth int
}

// maxDepth ends a loop that the fingerprints do not show.
const maxDepth = 10

func readAttempts(env engine.Env) attempts {
	var t attempts
	if err := json.Unmarshal([]byte(env.Get(settings.ViaVariable)), &t); err != nil {
		return attempts{}
	}
	return t
}

// fingerprint tells a launcher's call back from a run that a provisioner starts.
// A launcher may add options of its own, so only the command and the state that
// it works on count.
func fingerprint(args []string, env engine.Env) string {
	dir, _ := os.Getwd()
	line := engine.ParseCommandLine(args, env.Get)
	state, _ := line.Value("state")
	parts := []string{dir, env.Get("TF_DATA_DIR"), env.Get("TF_WORKSPACE"), line.Chdir(), line.Command, state}
	return fmt.Sprintf("%x", sha256.Sum256([]byte(strings.Join(parts, "\x00"))))
}

// Tried returns the launchers that steadyplan has already run for this very
// command. If there are any, the last has called us back.
func Tried(args []string, env engine.Env) []string {
	if t := readAttempts(env); t.Command == fingerprint(args, env) {
		return t.Tried
	}
	return nil
}

// Trying notes in env that e is about to be run with args. A real engine ends
// the list, since whatever it starts is a run of its own.
func Trying(e engine.Engine, args []string, env engine.Env) engine.Env {
	if !e.Launcher {
		return env.Without(settings.ViaVariable)
	}
	text, _ := json.Marshal(attempts{
		Command: fingerprint(args, env),
		Tried:   append(Tried(args, env), e.Path),
		Depth:   readAttempts(env).Depth + 1,
	})
	return env.With(settings.ViaVariable, string(text))
}
