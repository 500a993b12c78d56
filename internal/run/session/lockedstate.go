package session

import (
	"errors"
	"io/fs"
	"os"
	"runtime"

	"github.com/steadyplan/steadyplan/internal/run/memfile"
	"github.com/steadyplan/steadyplan/internal/tf/engine"
)

// On Windows, no other process can read a local state while the engine has its lock. So the state is
// copied into memory before each run, and read from there for as long as the file stays as it was.

const locksBarReading = runtime.GOOS == "windows"

// stateCopy is a local state as it was before a run of the engine.
type stateCopy struct {
	path    string
	content []byte
	// info is nil if there was no file yet.
	info fs.FileInfo
}

// copyState returns nil if there is no path, or if the file cannot be read even now.
func copyState(path string) *stateCopy {
	if path == "" {
		return nil
	}
	// Taken first, the time of the file shows any write that comes during the reading.
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return &stateCopy{path: path}
	}
	content, readErr := os.ReadFile(path)
	if err != nil || readErr != nil {
		return nil
	}
	return &stateCopy{path: path, content: content, info: info}
}

// standsIn reports whether the copy is both needed and true. A nil one never is.
func (c *stateCopy) standsIn() bool { return c != nil && isUnreadable(c.path) && c.isCurrent() }

func isUnreadable(path string) bool {
	_, err := os.ReadFile(path)
	return err != nil
}

// isCurrent is false once the engine has written the file, or another run did before the engine had its lock.
func (c *stateCopy) isCurrent() bool {
	now, err := os.Stat(c.path)
	if err != nil {
		return false
	}
	if c.info == nil {
		return now.Size() == 0 // the engine makes an empty file to lock
	}
	return now.Size() == c.info.Size() && now.ModTime().Equal(c.info.ModTime())
}

// withReadableState gives a side plan the copy through a pipe, if it could not read the file.
func (s *Session) withReadableState(line engine.CommandLine) (engine.CommandLine, error) {
	copied := s.beforeLock.Load()
	if !copied.standsIn() {
		return line, nil
	}
	pipe, err := memfile.Offer(s.dir, "state", copied.content)
	return line.Without("state").With("state", pipe), err
}
