package verify

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/steadyplan/steadyplan/internal/guard"
	"github.com/steadyplan/steadyplan/internal/plugin/relay"
	"github.com/steadyplan/steadyplan/internal/report"
	"github.com/steadyplan/steadyplan/internal/run/rehearse"
	"github.com/steadyplan/steadyplan/internal/run/stage"
	"github.com/steadyplan/steadyplan/internal/tf/plan"
)

// This file applies a batch in stages. Packages rehearse and stage choose them, as they do for `apply -stages`.

// observeStages applies what the resources wait for, until nothing waits, and then the rest.
// That ends, since each stage applies at least one of the sources, and a source is applied only once.
func (r *runner) observeStages(ctx context.Context, dir string, batch []*check) ([]observation, error) {
	options, err := r.guardOptions(dir)
	if err != nil {
		return nil, err
	}
	waited := map[string]report.WaitReason{}
	for {
		survey, crashed, err := r.survey(ctx, dir, options)
		if err != nil {
			return nil, err
		}
		choice := stage.Choose(stage.Input{
			Survey: survey, Graph: options.Graph, IsFile: options.Rules.IsFile,
			Resolve: func(name string) string { return filepath.Join(dir, name) },
		})
		if len(choice.Waits) == 0 && (survey.Failed || len(waited) == 0) {
			// No stage cures what is left, so nothing more is to be learned from an apply.
			end := ending{succeeded: !survey.Failed, crashed: crashed}
			end.Errors = choice.Unexplained
			return withWaits(end.ofEach(batch), batch, waited), nil
		}
		if len(choice.Waits) == 0 {
			seen, err := r.observeGuarded(ctx, dir, batch)
			return withWaits(seen, batch, waited), err
		}
		for _, wait := range choice.Waits {
			waited[wait.Address] = wait.Reason
		}
		end, err := r.apply(ctx, dir, nil, targetFlags(stage.Addresses(choice.Targets, survey.Plan, true))...)
		if err != nil || !end.succeeded || len(end.Completed) == 0 {
			return withWaits(ending{crashed: end.crashed}.ofEach(batch), batch, waited), err
		}
	}
}

func withWaits(seen []observation, batch []*check, waited map[string]report.WaitReason) []observation {
	for i := range seen {
		seen[i].waited = waited[batch[i].Address()]
	}
	return seen
}

// survey plans dir on the side. It also reports whether the provider died.
func (r *runner) survey(ctx context.Context, dir string, options guard.Options) (*rehearse.Survey, bool, error) {
	rehearsal := rehearse.New(rehearse.Options{
		Guard: guard.New(options), Options: options, FilesUnchanged: options.Graph.Unchanged,
		SidePlan: func(_ context.Context, hook relay.Hook) (rehearse.SidePlan, error) {
			return r.sidePlan(ctx, dir, hook)
		},
	})
	defer r.relay.Rest()
	defer rehearsal.End(ctx) // it warns only of ephemeral resources, and a reproducer has none
	survey, err := rehearsal.Survey()
	return survey, r.crashed.Load(), err
}

func (r *runner) sidePlan(ctx context.Context, dir string, hook relay.Hook) (rehearse.SidePlan, error) {
	file := filepath.Join(dir, "side.tfplan")
	defer os.Remove(file)
	end, err := r.run(ctx, dir, hook, "plan", "-out="+file)
	if err != nil {
		return rehearse.SidePlan{}, err
	}
	made, err := r.readPlan(ctx, dir, file)
	if !end.succeeded {
		// A plan that fails early leaves no file.
		return rehearse.SidePlan{Partial: made, Errors: end.Errors}, nil
	}
	return rehearse.SidePlan{Plan: made}, err
}

// readPlan asks the engine only for a file that package plan cannot read.
func (r *runner) readPlan(ctx context.Context, dir, file string) (*plan.Plan, error) {
	content, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	if made, err := plan.Parse(content); err == nil {
		return made, nil
	}
	r.hook.Store(nil)
	shown, err := r.command(ctx, dir, "show", "-json", file).Output()
	if err != nil {
		return nil, fmt.Errorf("%s cannot show its plan: %w", r.Engine.Path, err)
	}
	return plan.ParseShown(shown)
}
