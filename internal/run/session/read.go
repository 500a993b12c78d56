package session

import (
	"errors"
	"fmt"
	"os"

	"github.com/steadyplan/steadyplan/internal/run/memfile"
	"github.com/steadyplan/steadyplan/internal/tf/plan"
	"github.com/steadyplan/steadyplan/internal/tf/state"
)

// ReadPlanFile reads a plan file of the user's. It returns neither a plan nor an error if there is no such
// file, which is for the engine to say. It leaves a pipe alone.
func (s *Session) ReadPlanFile(name string) (*plan.Plan, error) {
	path := s.Workdir.Resolve(name)
	info, err := os.Stat(path)
	if err != nil {
		return nil, nil
	}
	if !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is no regular file", name)
	}
	content, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return s.ReadPlan(content)
}

// ReadPlan asks the engine only for what it cannot read itself, since that costs a start of the engine.
func (s *Session) ReadPlan(content []byte) (*plan.Plan, error) {
	if p, err := plan.Parse(content); err == nil {
		return p, nil
	}
	if len(content) == 0 {
		return nil, errors.New("the plan file is empty")
	}
	stored, err := memfile.Store(s.dir, content)
	if err != nil {
		return nil, err
	}
	defer stored.Close()
	shown, err := s.query(s.queryLine("show", stored.Path).With("json", "true"))
	if err != nil {
		return nil, fmt.Errorf("reading the plan: %w", err)
	}
	return plan.ParseShown(shown)
}

// ReadState reads the state as the command has left it.
func (s *Session) ReadState() (*state.State, error) {
	text, err := s.stateText()
	if err != nil {
		return nil, err
	}
	return state.Parse(text)
}

// ReadStateVersion is less than ReadState, and works for an encrypted file too.
func (s *Session) ReadStateVersion() (string, error) {
	text, err := s.stateText()
	if err != nil {
		return "", err
	}
	return state.VersionOf(text)
}

func (s *Session) stateText() (text []byte, err error) {
	if copied := s.beforeLock.Load(); copied.standsIn() {
		text = copied.content
	} else if file, _ := s.Line.Afterwards().Value("state"); file != "" {
		text, err = os.ReadFile(s.Workdir.Resolve(file))
	} else {
		text, err = s.query(s.queryLine("state pull"))
	}
	if err != nil {
		return nil, fmt.Errorf("reading the state: %w", err)
	}
	return text, nil
}
