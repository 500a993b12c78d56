package engine

import (
	"os"
	"runtime"
	"slices"
	"strings"
)

// ReattachVariable tells an engine where providers are already running.
const ReattachVariable = "TF_REATTACH_PROVIDERS"

// Env is an environment, as NAME=VALUE entries. Its methods return copies.
type Env []string

// named matches the entries of one variable.
func named(name string) func(string) bool {
	return func(entry string) bool {
		key, _, _ := strings.Cut(entry, "=")
		if runtime.GOOS == "windows" {
			return strings.EqualFold(key, name)
		}
		return key == name
	}
}

// Get returns a variable's value, or "".
func (e Env) Get(name string) string {
	if i := slices.IndexFunc(e, named(name)); i >= 0 {
		_, value, _ := strings.Cut(e[i], "=")
		return value
	}
	return ""
}

// Without removes variables.
func (e Env) Without(names ...string) Env {
	out := slices.Clone(e)
	for _, name := range names {
		out = slices.DeleteFunc(out, named(name))
	}
	return out
}

// With sets a variable, or removes it if value is empty.
func (e Env) With(name, value string) Env {
	if value == "" {
		return e.Without(name)
	}
	return append(e.Without(name), name+"="+value)
}

// WithFirstOnPath puts a directory at the front of PATH.
func (e Env) WithFirstOnPath(dir string) Env {
	return e.With("PATH", dir+string(os.PathListSeparator)+e.Get("PATH"))
}

// WithoutOnPath takes a directory out of PATH, wherever it has moved to.
func (e Env) WithoutOnPath(dir string) Env {
	const separator = string(os.PathListSeparator)
	dirs := strings.Split(e.Get("PATH"), separator)
	dirs = slices.DeleteFunc(dirs, func(entry string) bool { return entry == dir })
	return e.With("PATH", strings.Join(dirs, separator))
}
