package session

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/steadyplan/steadyplan/internal/run/memfile"
	"github.com/steadyplan/steadyplan/internal/tf/engine"
	"github.com/steadyplan/steadyplan/internal/tf/plan"
)

// This file sees to it that a later run of the engine is about the same thing as the first.

// inputs is what decides a plan besides the configuration: a digest of each file, by its path.
type inputs map[string][sha256.Size]byte

// KeepInputs prepares the command for more than one run. It has to come before the first.
func (s *Session) KeepInputs() error {
	s.Line.Flags = slices.Clone(s.Line.Flags)
	for i, flag := range s.Line.Flags {
		if !strings.HasSuffix(flag.Name, "-file") {
			continue
		}
		path := s.Workdir.Resolve(flag.Value)
		if !isReadOnce(path) {
			s.namedFiles = append(s.namedFiles, path)
			continue
		}
		content, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		copied, err := memfile.Offer(s.dir, path, content)
		if err != nil {
			return err
		}
		s.Line.Flags[i] = flag.WithValue(copied)
	}
	s.inputs, s.unrepeatable = s.readInputs()
	return nil
}

// isReadOnce is true of a pipe, as from -var-file=<(...), and of what a run on the side would not inherit.
func isReadOnce(path string) bool {
	info, err := os.Stat(path)
	isDescriptor := path == "/dev/stdin" ||
		strings.HasPrefix(path, "/dev/fd/") || strings.HasPrefix(path, "/proc/self/")
	return err == nil && !info.IsDir() && (!info.Mode().IsRegular() || isDescriptor)
}

func (s *Session) readInputs() (inputs, error) {
	paths := slices.Concat(s.namedFiles, s.Workdir.AutomaticVarFiles(), s.Workdir.FilesOfInit())
	read := inputs{}
	for _, path := range paths {
		if isReadOnce(path) {
			return nil, fmt.Errorf("%s can be read only once", filepath.Base(path))
		}
		content, _ := os.ReadFile(path) // the engine reports one that it cannot do without
		read[path] = sha256.Sum256(content)
	}
	return read, nil
}

// CheckInputs fails if a plan that is made now may be about something else than the first run's.
func (s *Session) CheckInputs() error {
	if s.unrepeatable != nil {
		return s.unrepeatable
	}
	now, err := s.readInputs()
	if err == nil && (!maps.Equal(now, s.inputs) || !s.Graph.Unchanged()) {
		return errors.New("its files have changed since the run began")
	}
	return err
}

// IsSameWorkspace reports whether an engine that starts now would use the session's workspace.
func (s *Session) IsSameWorkspace() bool { return s.Workdir.Workspace(s.Env) == s.Workspace }

// WithVariablesOf returns a command line that gives every variable the value which it has in a plan,
// wherever that came from.
func (s *Session) WithVariablesOf(p *plan.Plan, line engine.CommandLine) (engine.CommandLine, error) {
	values := maps.Clone(p.Variables)
	for _, variable := range s.Graph.Variables() {
		if variable.Ephemeral {
			delete(values, variable.Name) // for these a plan has no value, or the default
		}
	}
	if len(values) == 0 {
		return line, nil
	}
	text, err := json.Marshal(values)
	if err != nil {
		return line, err
	}
	file, err := memfile.Offer(s.dir, "planned.tfvars.json", text)
	return line.With("var-file", file), err
}
