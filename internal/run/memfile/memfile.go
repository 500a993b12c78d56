// Package memfile gives the engine names of files whose content stays in our memory. Plans and
// variables hold secrets, and must not reach a disk that the user did not name.
//
// Every dir below is a directory that only the user can enter, and that the caller removes.
package memfile

import (
	"fmt"
	"io"
	"path/filepath"
	"sync/atomic"
)

// Sink takes the one file that the engine writes to Path.
type Sink struct {
	Path string

	content chan []byte
	// finish ends the reading, also where nothing was written.
	finish func()
}

// Take returns what was written, which may be nothing. Call it once, after the engine has ended.
func (s *Sink) Take() []byte {
	s.finish()
	return <-s.content
}

// readAll reads a pipe to its end, for Take.
func (s *Sink) readAll(pipe io.ReadCloser) {
	content, _ := io.ReadAll(pipe) // what is cut short does not parse
	pipe.Close()
	s.content <- content
}

// Stored is a file in which the engine can seek, as Terraform must in a plan.
type Stored struct {
	Path  string
	Close func()
}

var pathsMade atomic.Int64

// newPath keeps the end of a name, by which the engine tells JSON from HCL.
func newPath(dir, name string) string {
	return filepath.Join(dir, fmt.Sprintf("%d-%s", pathsMade.Add(1), filepath.Base(name)))
}
