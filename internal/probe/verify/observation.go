package verify

import (
	"context"
	"os"
	"slices"
	"strings"

	"github.com/steadyplan/steadyplan/internal/diagnose/enginelog"
	"github.com/steadyplan/steadyplan/internal/guard"
	"github.com/steadyplan/steadyplan/internal/plugin/relay"
	"github.com/steadyplan/steadyplan/internal/probe/cause"
	"github.com/steadyplan/steadyplan/internal/probe/reproducer"
	"github.com/steadyplan/steadyplan/internal/probe/scenario"
	"github.com/steadyplan/steadyplan/internal/probe/search"
	"github.com/steadyplan/steadyplan/internal/report"
	"github.com/steadyplan/steadyplan/internal/tf/plan"
)

// observation is what one run did with one resource.
type observation struct {
	errors []enginelog.Error
	// applying is set if the run got past its plan, crashed if the provider died.
	applying, crashed bool
	// applied is set if the engine asked to create or update the resource, and appliedLater
	// if it did so only in a second run.
	applied, appliedLater bool
	// waited is why a stage was applied before the resource, if one was.
	waited report.WaitReason
}

// observer is one way to apply a batch, which has been written to dir.
type observer func(ctx context.Context, dir string, batch []*check) ([]observation, error)

// observe gives an observer a fresh copy of a batch.
func (r *runner) observe(ctx context.Context, batch []*check, how observer) ([]observation, error) {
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
	return how(ctx, dir, batch)
}

func (r *runner) observePlain(ctx context.Context, dir string, batch []*check) ([]observation, error) {
	return r.observeApply(ctx, dir, batch, nil)
}

// observeGuarded needs no rehearsal. Nothing reads the resource, so that would decide as the cautious choice does.
func (r *runner) observeGuarded(ctx context.Context, dir string, batch []*check) ([]observation, error) {
	options, err := r.guardOptions(dir)
	if err != nil {
		return nil, err
	}
	return r.observeApply(ctx, dir, batch, guard.New(options).Hook)
}

// observeApply runs a batch once, and a second time for the resources that the first passed over.
func (r *runner) observeApply(ctx context.Context, dir string, batch []*check, hook relay.Hook) ([]observation, error) {
	first, err := r.apply(ctx, dir, hook)
	if err != nil {
		return nil, err
	}
	seen := first.ofEach(batch)
	var silent []string
	for i, t := range batch {
		if seen[i].passed() {
			silent = append(silent, t.Address())
		}
	}
	if len(silent) == 0 {
		return seen, nil
	}
	// A change that was dropped shows in the next run.
	second, err := r.apply(ctx, dir, nil, targetFlags(silent)...)
	for i, t := range batch {
		seen[i].appliedLater = second.of(t.Address()).applied
	}
	return seen, err
}

func (end ending) ofEach(batch []*check) []observation {
	seen := make([]observation, len(batch))
	for i, t := range batch {
		seen[i] = end.of(t.Address())
	}
	return seen
}

func (end ending) of(address string) observation {
	isOthers := func(e enginelog.Error) bool { return e.Address != address }
	writes := func(c enginelog.Change) bool { return c.Address == address && c.Action != plan.Delete }
	return observation{
		errors:   slices.DeleteFunc(slices.Clone(end.Errors), isOthers),
		applied:  slices.ContainsFunc(end.Started, writes),
		applying: end.succeeded || len(end.Started) > 0, crashed: end.crashed,
	}
}

// conclusive reports whether the observation owes nothing to the rest of its batch.
func (s observation) conclusive() bool { return !s.crashed && (s.applying || len(s.errors) > 0) }

// isSound reports whether the engine got as far as applying the resource, or rightly found nothing to apply.
func (s observation) isSound() bool { return s.applied || s.passed() && !s.appliedLater }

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
