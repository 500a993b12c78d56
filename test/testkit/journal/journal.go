// Package journal lets a test provider write down the calls that it gets, for
// a test to read.
package journal

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
)

// Variable names the journal's file. Without it, nothing is written.
const Variable = "STEADYPLAN_TEST_JOURNAL"

// Entry is one call.
type Entry struct {
	// PID is the provider's process. Write fills it in.
	PID int `json:"pid"`
	// Call is configure, plan, create, read, update or delete; the scripted
	// provider says apply for the three that write. An ephemeral resource has open and close.
	Call string `json:"call"`
	// Type is the resource type, if the call is about one.
	Type string `json:"type,omitempty"`
	// Label is the label argument of the provider's configuration.
	Label string `json:"label,omitempty"`
	// Values holds whatever of its configuration the resource chose to note.
	Values map[string]string `json:"values,omitempty"`

	// The scripted provider adds the request's values, as msgpack. Planned is the
	// engine's proposal in a plan call.
	Prior   []byte `json:"prior,omitempty"`
	Config  []byte `json:"config,omitempty"`
	Planned []byte `json:"planned,omitempty"`
}

// Write appends an entry in one write, so that processes can share the file.
// It panics on failure: a test must not take a lost entry for a call not made.
func Write(entry Entry) {
	path := os.Getenv(Variable)
	if path == "" {
		return
	}
	entry.PID = os.Getpid()
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err == nil {
		err = errors.Join(json.NewEncoder(file).Encode(entry), file.Close())
	}
	if err != nil {
		panic(err)
	}
}

// Read returns the entries so far, without one that is still being written.
func Read(path string) ([]Entry, error) {
	content, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var entries []Entry
	for line := range bytes.Lines(content[:bytes.LastIndexByte(content, '\n')+1]) {
		var entry Entry
		if err := json.Unmarshal(line, &entry); err != nil {
			return nil, err
		}
		entries = append(entries, entry)
	}
	return entries, nil
}
