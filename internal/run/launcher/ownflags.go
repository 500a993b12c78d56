package launcher

import (
	"slices"

	"github.com/steadyplan/steadyplan/internal/tf/engine"
)

// Some flags are ours. A launcher might refuse one or pass it to an engine that we do not see, so they go
// around the launcher in the note.

// OwnFlags names our flags for one of the engine's commands.
func OwnFlags(command string) []string {
	return map[string][]string{"apply": {"finish", "stages"}, "plan": {"stages"}}[command]
}

// parseTyped reads a command line without what TF_CLI_ARGS adds.
func parseTyped(args []string) engine.CommandLine {
	return engine.ParseCommandLine(args, func(string) string { return "" })
}

// takeOwnFlags returns the arguments without our flags, and those.
func takeOwnFlags(args []string) (rest []string, own []engine.Flag) {
	line := parseTyped(args)
	names := OwnFlags(line.Command)
	if own = line.Only(names...).Flags; len(own) == 0 {
		return args, nil
	}
	return line.Without(names...).Args(), own
}

// RestoreOwnFlags adds the user's flags of ours to a command that a launcher has started, if it takes them.
func RestoreOwnFlags(calledAs string, args []string, env engine.Env) []string {
	own := noteInName(calledAs).OwnFlags
	if len(own) == 0 {
		own = noteInEnv(env).OwnFlags
	}
	line := parseTyped(args)
	for _, flag := range slices.Backward(own) {
		if slices.Contains(OwnFlags(line.Command), flag.Name) {
			args = slices.Insert(slices.Clone(args), len(line.Global)+1, "-"+flag.Name+"="+flag.Value)
		}
	}
	return args
}
