//go:build unix

package memfile

import (
	"fmt"
	"os"

	"golang.org/x/sys/unix"
)

// NewSink returns a sink, which is a named pipe.
func NewSink(dir string) (*Sink, error) {
	s := &Sink{Path: newPath(dir, "plan"), content: make(chan []byte, 1)}
	if err := unix.Mkfifo(s.Path, 0o600); err != nil {
		return nil, fmt.Errorf("making a pipe in %s: %w", dir, err)
	}
	// While we are a writer too, opening does not wait for the engine, and reading does not end.
	ourEnd, err := os.OpenFile(s.Path, os.O_RDWR, 0)
	if err != nil {
		return nil, err
	}
	pipe, err := os.Open(s.Path)
	if err != nil {
		ourEnd.Close()
		return nil, err
	}
	s.finish = func() {
		ourEnd.Close()
		_ = os.Remove(s.Path) // it goes with the directory anyway
	}
	go s.readAll(pipe)
	return s, nil
}

// Offer returns the path of a file that gives its content to each reader in turn, for as long as dir exists.
func Offer(dir, name string, content []byte) (path string, err error) {
	path = newPath(dir, name)
	if err := unix.Mkfifo(path, 0o600); err != nil {
		return "", fmt.Errorf("making a pipe in %s: %w", dir, err)
	}
	go func() {
		for serveOnce(path, content) {
		}
	}()
	return path, nil
}

// serveOnce waits for a reader, and reports whether there can be another.
func serveOnce(path string, content []byte) bool {
	pipe, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return false
	}
	defer pipe.Close()
	// The next reader gets a new pipe, or this one might read the content twice.
	next := path + ".next"
	renewed := unix.Mkfifo(next, 0o600) == nil && os.Rename(next, path) == nil
	if !renewed {
		_ = os.Remove(path) // an error is better than a wait without end
	}
	_, _ = pipe.Write(content) // a reader may leave early
	return renewed
}
