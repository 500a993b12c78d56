package verify

import (
	"context"
	"os"
	"slices"
	"strings"

	"github.com/steadyplan/steadyplan/internal/diagnose/enginelog"
	"github.com/steadyplan/steadyplan/internal/probe/cause"
	"github.com/steadyplan/steadyplan/internal/probe/reproducer"
	"github.com/steadyplan/steadyplan/internal/probe/scenario"
	"github.com/steadyplan/steadyplan/internal/probe/search"
)

// observation is what one run did with one resource.
type observation struct {
	errors []enginelog.Error
	// applying is set if the run got past its plan, crashed if the provider died.
	applying, crashed bool
	// applied is set if the engine asked to apply the resource, and appliedLater
	// if it did so only in a second run.
	applied, appliedLater bool
}

// observe runs a batch once, and a second time for the resources that the first passed over.
func (r *runner) observe(ctx context.Context, batch []*check, guarded bool) ([]observation, error) {
	dir, err := os.MkdirTemp(r.dir, "run")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	resources := make([]reproducer.Resource, len(batch))
	for i, t := range batch {
		resources[i] = t.Resource
	}
	if err := reproducer.Write(dir, "", r.Provider, resources...); err != nil {
		return nil, err
	}
	first, err := r.apply(ctx, dir, guarded)
	if err != nil {
		return nil, err
	}
	seen := make([]observation, len(batch))
	var silent []int
	for i, t := range batch {
		seen[i] = first.of(t.Address())
		if seen[i].passed() {
			silent = append(silent, i)
		}
	}
	if len(silent) == 0 {
		return seen, nil
	}
	// A change that was dropped shows in the next run.
	var targets []string
	for _, i := range silent {
		targets = append(targets, "-target="+batch[i].Address())
	}
	second, err := r.apply(ctx, dir, false, targets...)
	for _, i := range silent {
		seen[i].appliedLater = second.of(batch[i].Address()).applied
	}
	return seen, err
}

func (end ending) of(address string) observation {
	isOthers := func(e enginelog.Error) bool { return e.Address != address }
	return observation{
		errors:   slices.DeleteFunc(slices.Clone(end.Errors), isOthers),
		applied:  slices.ContainsFunc(end.Started, func(c enginelog.Change) bool { return c.Address == address }),
		applying: end.succeeded || len(end.Started) > 0, crashed: end.crashed,
	}
}

// conclusive reports whether the observation owes nothing to the rest of its batch.
func (s observation) conclusive() bool { return !s.crashed && (s.applying || len(s.errors) > 0) }

// passed reports whether the run went by the resource without a word.
func (s observation) passed() bool {
	return s.applying && !s.crashed && !s.applied && len(s.errors) == 0
}

var kinds = map[cause.Class]enginelog.Kind{
	cause.Inconsistent: enginelog.FinalPlan, cause.Unrepeatable: enginelog.FinalPlan,
	cause.Action: enginelog.ChangedAction, cause.Invalid: enginelog.InvalidPlan,
}

func (s observation) shows(f search.Finding) bool {
	switch f.Class {
	case cause.Crash:
		return s.crashed
	case cause.Dropped:
		return s.passed() && s.appliedLater
	}
	return slices.ContainsFunc(s.errors, func(e enginelog.Error) bool {
		// The engine cuts a path short at a sensitive attribute, and goes on into maps.
		claimed, named := scenario.Pattern(f.Path)+".", scenario.Pattern(e.Path)+"."
		samePlace := strings.HasPrefix(claimed, named) || strings.HasPrefix(named, claimed) || len(f.Path) == 0
		return e.Kind == kinds[f.Class] && (f.Class == cause.Action || samePlace)
	})
}

func (s observation) String() string {
	switch {
	case s.crashed:
		return "lost the provider"
	case s.applied:
		return "went on to apply the resource"
	case s.appliedLater:
		return "dropped the change"
	case s.passed():
		return "found nothing to do"
	case len(s.errors) == 0:
		return "stopped before it applied anything"
	}
	switch e := s.errors[0]; e.Kind {
	case enginelog.FinalPlan:
		return "reported an inconsistent final plan at " + e.Path.Public().String()
	case enginelog.ChangedAction:
		return "reported a changed action"
	case enginelog.InvalidPlan:
		return "reported an invalid plan at " + e.Path.Public().String()
	default:
		return "reported another error"
	}
}
