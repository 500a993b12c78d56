package launcher

import (
	"encoding/hex"
	"encoding/json"
	"slices"
	"strings"

	"github.com/steadyplan/steadyplan/internal/settings"
	"github.com/steadyplan/steadyplan/internal/tf/engine"
)

// note is what the steadyplan outside a launcher tells the one inside.
type note struct {
	OwnFlags []engine.Flag `json:",omitempty"`
	Shims    shims         `json:",omitempty"`
	// Launchers lists those that this process runs inside.
	Launchers []string `json:",omitempty"`
	// Engine is the executable that this process stands in for. A note with one
	// travels as the process's name, which survives a launcher that clears the
	// environment, and which no child inherits.
	Engine string `json:",omitempty"`
}

func (n note) String() string {
	text, _ := json.Marshal(n)
	return string(text)
}

// parseNote returns an empty note for text that is none.
func parseNote(text string) note {
	var n note
	if err := json.Unmarshal([]byte(text), &n); err != nil {
		return note{}
	}
	return n
}

// namePrefix begins the name of a steadyplan that stands in for an engine.
const namePrefix = "in-place-of:"

// processName hides the engine's path. A signal to all processes whose command
// line has "terraform" would otherwise reach the engine twice: itself, and through us.
func (n note) processName() string { return namePrefix + hex.EncodeToString([]byte(n.String())) }

func noteInName(calledAs string) note {
	text, ok := strings.CutPrefix(calledAs, namePrefix)
	if !ok {
		return note{}
	}
	decoded, _ := hex.DecodeString(text) // what is cut short is no note
	return parseNote(string(decoded))
}

func noteInEnv(env engine.Env) note { return parseNote(env.Get(settings.LaunchVariable)) }

// environment returns the launcher's environment.
func (l launch) environment(env engine.Env, links shims) engine.Env {
	n := note{OwnFlags: l.OwnFlags, Shims: links, Launchers: append(noteInEnv(env).Launchers, l.Path)}
	env = Leave(env).With(settings.LaunchVariable, n.String())
	if links == "" {
		return env
	}
	return env.WithFirstOnPath(string(links))
}

// Leave returns env without what Run added for the launcher around this process.
func Leave(env engine.Env) engine.Env {
	if links := noteInEnv(env).Shims; links != "" {
		env = env.WithoutOnPath(string(links))
	}
	return env.Without(settings.LaunchVariable)
}

// InPlaceOf returns a name under which steadyplan runs exactly this engine.
func InPlaceOf(path string) string { return note{Engine: path}.processName() }

// ReplacedEngine returns the engine that a steadyplan of this name stands in for.
func ReplacedEngine(calledAs string) (path string, ok bool) {
	path = noteInName(calledAs).Engine
	return path, path != ""
}

// NewSearch says how to look for the engine, passing over any launcher that this
// process runs inside.
func NewSearch(calledAs string, args []string, env engine.Env, w engine.Workdir) Search {
	return Search{
		Env:        Leave(env),
		CalledAs:   calledAs,
		Workdir:    w,
		Skip:       slices.Concat(Tried(args, env), noteInEnv(env).Launchers),
		ByLauncher: env.Get(settings.LaunchVariable) != "",
	}
}
