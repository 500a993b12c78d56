package engine

import (
	"slices"
	"strings"
)

// This file makes one command line from another, and spells it for the engine.

func newFlag(name, value string) Flag {
	return Flag{Name: name, Value: value, Words: []string{"-" + name + "=" + value}}
}

// WithValue returns the flag with another value.
func (f Flag) WithValue(value string) Flag {
	changed := newFlag(f.Name, value)
	changed.inherited = f.inherited
	return changed
}

// As returns the line's flags with another command, which may be of two words.
func (l CommandLine) As(command string, positional ...string) CommandLine {
	l.Command, l.Positional, l.inheritedPositional = command, positional, 0
	return l
}

// Without returns the command line less the named flags.
func (l CommandLine) Without(names ...string) CommandLine {
	l.Flags = slices.DeleteFunc(slices.Clone(l.Flags), func(f Flag) bool { return slices.Contains(names, f.Name) })
	return l
}

// Only returns the command line with none but the named flags.
func (l CommandLine) Only(names ...string) CommandLine {
	l.Flags = slices.DeleteFunc(slices.Clone(l.Flags), func(f Flag) bool { return !slices.Contains(names, f.Name) })
	return l
}

// With returns the command line with a flag added once for each value.
func (l CommandLine) With(name string, values ...string) CommandLine {
	l.Flags = slices.Clone(l.Flags)
	for _, value := range values {
		l.Flags = append(l.Flags, newFlag(name, value))
	}
	return l
}

// Values returns every value of a flag that may be repeated.
func (l CommandLine) Values(name string) []string {
	var values []string
	for _, flag := range l.Flags {
		if flag.Name == name {
			values = append(values, flag.Value)
		}
	}
	return values
}

// Spell returns the arguments and the environment that give the engine this line. env is the one that
// the line was read with. What came from its variables stays in a variable, where no other user can see
// it, and they are left exactly as they are unless the line has changed there.
func (l CommandLine) Spell(env Env) ([]string, Env) {
	if l.Command == "" {
		return l.Global, env
	}
	args := append(slices.Clone(l.Global), l.Command)
	if l.Command != l.inheritedFor {
		args = slices.Concat(l.Global, strings.Fields(l.Command))
	}
	var inherited []string
	for _, flag := range l.Flags {
		if flag.inherited {
			inherited = append(inherited, flag.Words...)
		} else {
			args = append(args, flag.Words...)
		}
	}
	inherited = append(inherited, l.Positional[:l.inheritedPositional]...)
	args = append(args, l.Positional[l.inheritedPositional:]...)
	if l.Command == l.inheritedFor && slices.Equal(inherited, l.inherited) {
		return args, env
	}
	for i, word := range inherited {
		inherited[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
	}
	variables := l.argsVariables()
	return args, env.Without(variables[0]).With(variables[1], strings.Join(inherited, " "))
}
