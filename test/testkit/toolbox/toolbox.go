// Package toolbox installs and builds the programs that the tests and the demo
// run, in the ignored folder .tools at the top of the repository. Everything
// happens on demand, and is safe among parallel processes.
package toolbox

import (
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"

	"github.com/gofrs/flock"
)

// ErrNoEngine means that there is neither an engine nor a way to install one.
var ErrNoEngine = errors.New("no engine to run: put terraform or tofu on PATH, " +
	"or install micromamba, mamba or conda, which fetch pinned ones from conda-forge")

// ErrNoConda means that a program can only come from conda-forge.
var ErrNoConda = errors.New("micromamba, mamba or conda must be on PATH")

// Root returns the top of the repository that holds the working directory.
var Root = sync.OnceValue(func() string {
	for dir := startDir; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if exists(filepath.Join(dir, "test", "testkit", "toolbox")) {
			return dir
		}
	}
	panic("toolbox: the working directory is outside the steadyplan repository")
})

// Tests change their directory and environment, and what is installed or built
// must not depend on which of them asked first.
var (
	startDir, _ = os.Getwd()
	startEnv    = os.Environ()
	conda       = lookPath("micromamba", "mamba", "conda")
)

func lookPath(names ...string) string {
	for _, name := range names {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	return ""
}

func inTools(elements ...string) string {
	return filepath.Join(Root(), ".tools", filepath.Join(elements...))
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// Executable returns the name that a program's file has on this system.
func Executable(name string) string {
	if runtime.GOOS == "windows" {
		return name + ".exe"
	}
	return name
}

// locked runs work while no other process or goroutine holds the named lock.
func locked(name string, work func() error) error {
	if err := os.MkdirAll(inTools("locks"), 0o755); err != nil {
		return err
	}
	lock := flock.New(inTools("locks", name))
	if err := lock.Lock(); err != nil {
		return fmt.Errorf("locking %s: %w", lock.Path(), err)
	}
	defer lock.Close()
	return work()
}

func run(dir, program string, args ...string) (string, error) {
	command := exec.Command(program, args...)
	command.Dir, command.Env = dir, startEnv
	output, err := command.CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("%s: %w\n%s", command, err, output)
	}
	return strings.TrimSpace(string(output)), nil
}

// installed returns the folder of a package, which fill makes the first time.
// An interrupted installation leaves no mark, and so starts again.
func installed(name string, fill func(dir string) error) (string, error) {
	dir := inTools("pkg", name)
	mark := filepath.Join(dir, ".installed")
	if exists(mark) {
		return dir, nil
	}
	return dir, locked("install", func() error {
		if exists(mark) {
			return nil
		}
		if err := os.RemoveAll(dir); err != nil {
			return err
		}
		if err := fill(dir); err != nil {
			return fmt.Errorf("installing %s: %w", name, err)
		}
		return os.WriteFile(mark, nil, 0o644)
	})
}

// Conda installs packages from conda-forge together, and returns the folder of
// their programs. Each spec is NAME or NAME=VERSION.
func Conda(specs ...string) (string, error) {
	dir, err := installed(strings.ReplaceAll(specs[0], "=", "-"), func(dir string) error {
		return condaCreate(dir, specs...)
	})
	return filepath.Join(dir, "bin"), err
}

func condaCreate(dir string, specs ...string) error {
	if conda == "" {
		return ErrNoConda
	}
	if Isolated() {
		specs = append([]string{"--offline"}, specs...)
	}
	args := []string{"create", "--quiet", "--yes", "--prefix", dir, "--override-channels", "--channel", "conda-forge"}
	_, err := run(Root(), conda, append(args, specs...)...)
	if err != nil && Isolated() {
		return fmt.Errorf("only loopback is in reach, so run `make tools` or `make tools-field` first: %w", err)
	}
	return err
}

// Isolated reports whether loopback is the only network within reach.
func Isolated() bool {
	interfaces, err := net.Interfaces()
	if err != nil {
		return false
	}
	for _, i := range interfaces {
		if i.Flags&net.FlagUp != 0 && i.Flags&net.FlagLoopback == 0 {
			return false
		}
	}
	return true
}

// link gives a file a second name. A symbolic link would not do: engines hash
// a provider's folder, and the test providers go by their executable's name.
func link(from, to string) error {
	if err := os.MkdirAll(filepath.Dir(to), 0o755); err != nil {
		return err
	}
	// Installers may leave a symbolic link into a cache of their own.
	from, err := filepath.EvalSymlinks(from)
	if err != nil {
		return err
	}
	if err := os.Link(from, to); err == nil || exists(to) {
		return nil
	}
	return locked("copy", func() error { return copyProgram(from, to) })
}

func copyProgram(from, to string) error {
	content, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	partial := inTools("partial")
	if err := os.WriteFile(partial, content, 0o755); err != nil {
		return err
	}
	return os.Rename(partial, to)
}
