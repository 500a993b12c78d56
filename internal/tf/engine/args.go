package engine

import (
	"slices"
	"strconv"
	"strings"

	"github.com/mattn/go-shellwords"
)

// Flag is one option of a subcommand.
type Flag struct {
	// Value is "true" for a flag that is given without one.
	Name, Value string
	// Words is the flag as it was typed: one word, or two with the value apart.
	Words []string

	// inherited marks a flag that comes from a variable. It may hold a secret, and so stays in one.
	inherited bool
}

// CommandLine is an engine's command line, taken apart.
type CommandLine struct {
	// Global holds the words before the subcommand, such as -chdir=DIR.
	Global  []string
	Command string
	// Flags has those of TF_CLI_ARGS and TF_CLI_ARGS_command first, where the
	// engine puts them.
	Flags      []Flag
	Positional []string

	// inherited is what the variables added when the line was read, and inheritedFor its command then.
	inherited    []string
	inheritedFor string
	// inheritedPositional counts the words of Positional that come from the variables.
	inheritedPositional int
}

// takesValue lists the flags whose value may be the next word.
var takesValue = []string{
	"var", "var-file", "target", "target-file", "exclude", "exclude-file", "replace", "invoke", "out", "state",
	"state-out", "backup", "lock-timeout", "parallelism", "generate-config-out", "json-into", "deprecation",
	"filter", "test-directory", "junit-xml", "cloud-run",
}

// ParseCommandLine reads args as the engine would. It rejects nothing: the
// engine has its own messages for that.
func ParseCommandLine(args []string, getenv func(string) string) CommandLine {
	at := slices.IndexFunc(args, func(word string) bool { return word != "" && !strings.HasPrefix(word, "-") })
	if at < 0 {
		return CommandLine{Global: args}
	}
	line := CommandLine{Global: args[:at:at], Command: args[at], inheritedFor: args[at]}
	for _, name := range line.argsVariables() {
		extra, _ := shellwords.Parse(getenv(name)) // the engine refuses what cannot be split
		line.inherited = append(extra, line.inherited...)
	}
	typed := args[at+1:]
	words := slices.Concat(line.inherited, typed)
	for len(words) > 0 && isFlag(words[0]) {
		flag := parseFlag(words)
		flag.inherited = len(words) > len(typed)
		line.Flags = append(line.Flags, flag)
		words = words[len(flag.Words):]
	}
	line.Positional, line.inheritedPositional = words, max(len(words)-len(typed), 0)
	return line
}

func isFlag(word string) bool { return strings.HasPrefix(word, "-") && word != "-" && word != "--" }

// parseFlag reads the flag that words begin with.
func parseFlag(words []string) Flag {
	name, value, attached := strings.Cut(strings.TrimLeft(words[0], "-"), "=")
	switch {
	case attached:
		return Flag{Name: name, Value: value, Words: words[:1:1]}
	case slices.Contains(takesValue, name) && len(words) > 1:
		return Flag{Name: name, Value: words[1], Words: words[:2:2]}
	default:
		return Flag{Name: name, Value: "true", Words: words[:1:1]}
	}
}

// argsVariables names the environment variables that add to this command line: that of every
// command, and then its own.
func (l CommandLine) argsVariables() []string {
	return []string{"TF_CLI_ARGS", "TF_CLI_ARGS_" + strings.NewReplacer("-", "_", " ", "_").Replace(l.Command)}
}

// Chdir returns the directory that -chdir names, or ".".
func (l CommandLine) Chdir() string {
	for _, word := range l.Global {
		if dir, ok := strings.CutPrefix(word, "-chdir="); ok && dir != "" {
			return dir
		}
	}
	return "."
}

// Value returns the last value of a flag.
func (l CommandLine) Value(name string) (value string, given bool) {
	for _, flag := range l.Flags {
		if flag.Name == name {
			value, given = flag.Value, true
		}
	}
	return value, given
}

// Bool reports whether a flag is given and true.
func (l CommandLine) Bool(name string) bool {
	value, _ := l.Value(name)
	on, _ := strconv.ParseBool(value)
	return on
}

// IsColoured reports whether the engine colours its output, as it does also into a file. It takes
// -no-color anywhere on the line.
func (l CommandLine) IsColoured() bool {
	return !slices.Contains(l.Args(), "-no-color") && !l.Bool("json")
}

// Args lists every word of the line, also those that the variables add. To run it, use Spell.
func (l CommandLine) Args() []string {
	args := append(slices.Clone(l.Global), l.Command)
	for _, flag := range l.Flags {
		args = append(args, flag.Words...)
	}
	return append(args, l.Positional...)
}

// Plans reports whether the command asks providers for plans.
func (l CommandLine) Plans() bool {
	asksForText := func(word string) bool {
		return slices.Contains([]string{"-h", "-help", "--help", "-v", "-version", "--version"}, word)
	}
	planning := slices.Contains([]string{"plan", "apply", "destroy", "test"}, l.Command)
	return planning && !slices.ContainsFunc(l.Args(), asksForText)
}

// commands are those of either engine.
var commands = []string{
	"apply", "console", "destroy", "env", "fmt", "force-unlock", "get", "graph", "import", "init", "login", "logout",
	"metadata", "modules", "output", "plan", "providers", "query", "refresh", "rpcapi", "show", "stacks", "state",
	"taint", "test", "untaint", "validate", "version", "workspace",
}

// Foreign reports whether the command is one that no engine has. A launcher may.
func (l CommandLine) Foreign() bool { return l.Command != "" && !slices.Contains(commands, l.Command) }

// SavedPlan returns the plan file that apply was given, or "".
func (l CommandLine) SavedPlan() string {
	hasDash := func(word string) bool { return strings.HasPrefix(word, "-") }
	files := slices.DeleteFunc(slices.Clone(l.Positional), hasDash)
	if l.Command != "apply" || len(files) != 1 {
		return ""
	}
	return files[0]
}
