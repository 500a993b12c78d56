package explain

import (
	"slices"

	"github.com/steadyplan/steadyplan/internal/diagnose/enginelog"
	"github.com/steadyplan/steadyplan/internal/report"
	"github.com/steadyplan/steadyplan/internal/tf/plan"
)

// step is how far the change of one instance got.
type step struct {
	inPlan             bool
	planned            plan.Action
	started, completed actions
	failed             bool
}

// actions is a set.
type actions struct{ create, update, delete, read bool }

func (a *actions) add(action plan.Action) {
	switch action {
	case plan.Create, plan.ForgetAndCreate:
		a.create = true
	case plan.Update:
		a.update = true
	case plan.Delete:
		a.delete = true
	case plan.DeleteThenCreate, plan.CreateThenDelete:
		a.create, a.delete = true, true
	case plan.Read:
		a.read = true
	}
}

func (s step) creates() bool {
	return s.started.create || s.completed.create || s.planned.Creates()
}

func (s step) reads() bool { return s.planned == plan.Read || s.started.read }

func (s step) done() bool {
	want := s.started
	want.add(s.planned)
	return !s.failed && s.completed != actions{} && s.completed.includesChanges(want)
}

// includesChanges reports whether a has every create, update and delete that other has.
func (a actions) includesChanges(other actions) bool {
	return (a.create || !other.create) && (a.update || !other.update) && (a.delete || !other.delete)
}

// leftDestroyed reports whether a replacement stopped between its two halves.
func (s step) leftDestroyed() bool {
	replacing := s.planned != plan.Update && s.planned != plan.Delete
	return replacing && s.completed.delete && !s.completed.create
}

// steps holds the step of each address, and the order in which the facts name them.
type steps struct {
	order []string
	of    map[string]step
}

func (s *steps) edit(address string, change func(*step)) {
	current, ok := s.of[address]
	if !ok {
		s.order = append(s.order, address)
	}
	change(&current)
	s.of[address] = current
}

func stepsOf(facts Facts) steps {
	all := steps{of: map[string]step{}}
	for _, c := range facts.Planned {
		all.edit(c.Address, func(s *step) {
			if !c.Deposed || !s.inPlan {
				s.inPlan, s.planned = true, c.Action
			}
		})
	}
	for _, c := range facts.Started {
		all.edit(c.Address, func(s *step) { s.started.add(c.Action) })
	}
	for _, c := range facts.Completed {
		all.edit(c.Address, func(s *step) { s.completed.add(c.Action) })
	}
	return all
}

// Progress tells which changes to managed resources were applied and which were
// not. It returns nil if the facts show no apply. Without the plan, a change that
// never started is known only if an error names it.
func Progress(facts Facts) *report.Progress {
	all := stepsOf(facts)
	for _, e := range facts.Errors {
		if e.Address != "" && !e.Partial && (e.BreaksPlan() || all.of[e.Address] != step{}) {
			all.edit(e.Address, func(s *step) { s.failed = true })
		}
	}
	var progress report.Progress
	began := slices.ContainsFunc(facts.Errors, enginelog.Error.BreaksPlan)
	for _, address := range all.order {
		s := all.of[address]
		// The engine reports no step for an import or for a forgotten resource.
		silent := s.inPlan && s.planned == plan.NoOp || s.planned == plan.Forget || s.planned == plan.Other
		if s.reads() || s.completed.read || (silent && s.started == actions{}) {
			continue
		}
		began = began || s.started != actions{}
		if s.done() {
			progress.Applied = append(progress.Applied, address)
			continue
		}
		progress.NotApplied = append(progress.NotApplied, address)
		if s.leftDestroyed() {
			progress.Destroyed = append(progress.Destroyed, address)
		}
	}
	if !began || len(facts.Planned)+len(facts.Started)+len(facts.Completed) == 0 {
		return nil
	}
	return &progress
}
