package launcher

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"

	"github.com/steadyplan/steadyplan/internal/tf/engine"
)

// shims is a private directory of links called terraform and tofu that lead to
// steadyplan. It goes first on the PATH of a launcher.
type shims string

func newShims(env engine.Env) (shims, error) {
	dir, err := os.MkdirTemp("", "steadyplan-launcher")
	if err != nil {
		return "", fmt.Errorf("%w; set TMPDIR to a directory that can be written", err)
	}
	// TMPDIR may be relative, and the launcher may change directory.
	if absolute, err := filepath.Abs(dir); err == nil {
		dir = absolute
	}
	if err := makeShims(dir, env); err != nil {
		shims(dir).remove()
		return "", err
	}
	return shims(dir), nil
}

// mark is the file that exists once the launcher has come through a link.
func (s shims) mark() string { return filepath.Join(string(s), "arrived") }

// ConfirmArrival tells the steadyplan outside a launcher, if there is one, that
// a command which plans has reached the guard.
func ConfirmArrival(env engine.Env) {
	if links := noteInEnv(env).Shims; links != "" {
		_ = os.WriteFile(links.mark(), nil, 0o600) // failing costs a needless warning
	}
}

func (s shims) used() bool {
	if s == "" {
		return false
	}
	_, err := os.Stat(s.mark())
	return err == nil
}

// conclude tidies up after a launcher, and warns if nothing has explained where
// its engine went.
func (l launch) conclude(links shims, accounted bool) {
	defer links.remove()
	if l.Plans && !accounted && !links.used() {
		l.warnNoEngineSeen()
	}
}

func (s shims) remove() { _ = os.RemoveAll(string(s)) }

// makeShims creates dir, with links to this executable called terraform and
// tofu. An engine that is not on env's PATH gets none, so that a script which
// looks for one finds what it would have found.
func makeShims(dir string, env engine.Env) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	for _, name := range []string{engine.Terraform, engine.Tofu} {
		if len(engine.LookPath(name, env)) == 0 {
			continue
		}
		if err := link(self, filepath.Join(dir, name)); err != nil {
			return err
		}
	}
	return nil
}

// link makes name another name for an executable, unless an earlier run of the engine has.
func link(target, name string) error {
	if runtime.GOOS == "windows" {
		name += ".exe"
	}
	if _, err := os.Lstat(name); err == nil {
		return nil
	}
	// Windows lets few users make symbolic links, and a hard one cannot lead to another drive.
	if os.Symlink(target, name) == nil || os.Link(target, name) == nil {
		return nil
	}
	return copyProgram(target, name)
}

func copyProgram(from, to string) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	copied, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o700)
	if err != nil {
		return err
	}
	_, err = io.Copy(copied, source)
	if err = errors.Join(err, copied.Close()); err != nil {
		_ = os.Remove(to) // half a program must not be found
	}
	return err
}
