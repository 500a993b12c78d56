package run

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/steadyplan/steadyplan/internal/diagnose/enginelog"
	"github.com/steadyplan/steadyplan/internal/diagnose/foresee"
	"github.com/steadyplan/steadyplan/internal/guard"
	"github.com/steadyplan/steadyplan/internal/plugin/relay"
	"github.com/steadyplan/steadyplan/internal/report"
	"github.com/steadyplan/steadyplan/internal/run/memfile"
	"github.com/steadyplan/steadyplan/internal/run/rehearse"
	"github.com/steadyplan/steadyplan/internal/run/session"
	"github.com/steadyplan/steadyplan/internal/tf/addr"
	"github.com/steadyplan/steadyplan/internal/tf/plan"
)

// This file runs a plan, or an apply that makes its own, with a rehearsal at hand.

// rehearsedRun is one such run.
type rehearsedRun struct {
	*command
	*outcome
	guard     *guard.Guard
	rehearsal *rehearse.Rehearsal
	reads     *dataReads
}

func (c *command) runRehearsed(o *outcome, g *guard.Guard, reads *dataReads) error {
	r := &rehearsedRun{command: c, outcome: o, guard: g, reads: reads}
	applies := o.step.line.Command == "apply"
	r.rehearsal = c.newRehearsal(o.step, g, applies && c.Finish)
	defer r.endRehearsal()
	run := r.planOnly
	if applies {
		run = r.apply
	}
	if err := run(); err != nil {
		return err
	}
	r.surveyFailure()
	return nil
}

func (c *command) newRehearsal(s *step, g *guard.Guard, eager bool) *rehearse.Rehearsal {
	return rehearse.New(rehearse.Options{
		Guard: g, Options: c.GuardOptions, Eager: eager,
		SidePlan: func(ctx context.Context, hook relay.Hook) (rehearse.SidePlan, error) {
			return c.SidePlan(ctx, s.line, s.env, hook)
		},
		FilesUnchanged: func() bool { return c.Graph.Unchanged() && c.IsSameWorkspace() },
	})
}

func (r *rehearsedRun) endRehearsal() {
	r.report.Warnings = append(r.report.Warnings, r.rehearsal.End(r.Worker.Context())...)
}

func (r *rehearsedRun) apply() (err error) {
	// -finish needs to know the approved plan. Without a provider's call to hold the engine at, it is now or never.
	if r.Finish && !r.Guards() {
		r.rehearsal.Plan()
	}
	hook, unmet := r.withPrecondition(r.reads.recording(r.rehearsal.Hook))
	if r.unmet = unmet(); r.unmet != nil {
		r.status = session.Failure
		return nil
	}
	r.status, r.log, err = r.Run(session.Invocation{
		Line: r.step.line, Env: r.step.env, Hook: hook, Planned: r.beginApplying,
	})
	if r.unmet = unmet(); err != nil || r.unmet != nil {
		return err
	}
	// A plan that only changes outputs is applied without a further word.
	if !r.summarized && (r.status.OK() || r.rehearsal.Refused()) {
		r.summarize(nil, r.log)
	}
	return r.refusal()
}

// withPrecondition has the step's precondition checked at the first call to a provider, or at once if there
// will be none. unmet returns its error, once there is one.
func (r *rehearsedRun) withPrecondition(inner relay.Hook) (hook relay.Hook, unmet func() error) {
	var failure atomic.Pointer[error]
	unmet = func() error { return *cmp.Or(failure.Load(), new(error)) }
	if r.step.precondition == nil {
		return inner, unmet
	}
	check := sync.OnceValue(func() error {
		err := r.step.precondition()
		failure.Store(&err)
		return err
	})
	if !r.Guards() {
		_ = check() // unmet has it
	}
	return func(ctx context.Context, call relay.Call, next relay.Handler) ([]byte, error) {
		if err := check(); err != nil {
			return nil, err
		}
		return inner(ctx, call, next)
	}, unmet
}

// beginApplying comes between the engine's plan and its question. It returns the hook for the apply.
func (r *rehearsedRun) beginApplying(log enginelog.Log) relay.Hook {
	r.summarize(nil, log)
	if r.Finish {
		r.plan = r.rehearsal.Plan()
	}
	final := r.guard.Following(r.rehearsal.Changes()).WithAdded(r.rehearsal.AddedUpdates())
	hook := r.reads.recording(final.Hook)
	unforeseen := r.rehearsal.Unforeseen(log.Planned)
	if r.step.forbids != nil {
		unforeseen = report.Unique(unforeseen, r.step.forbids(log.Planned))
	}
	if len(unforeseen) > 0 {
		hook = r.distrustPlan(unforeseen, hook)
	}
	r.endRehearsal()
	r.guard.Forget()
	return hook
}

var errUnforeseen = errors.New("steadyplan has stopped this apply, whose plan is not the one that it rehearsed")

// distrustPlan deals with a plan that destroys what no side plan did. It stops one that nobody will review.
func (r *rehearsedRun) distrustPlan(unforeseen []string, hook relay.Hook) relay.Hook {
	r.warnFirst(unforeseenText(unforeseen))
	if !r.step.line.Bool("auto-approve") {
		return hook
	}
	r.Worker.Interrupt()
	return func(context.Context, relay.Call, relay.Handler) ([]byte, error) { return nil, errUnforeseen }
}

func unforeseenText(addresses []string) string {
	return fmt.Sprintf("this plan destroys or replaces %s, which it did not when steadyplan planned it on the side. "+
		"Something that it reads has changed meanwhile. Run the command again", report.Names(addresses, 5))
}

// planOnly has the plan saved into memory, unless the user saves it. That tells the address of each repair.
func (r *rehearsedRun) planOnly() (err error) {
	in := session.Invocation{Line: r.step.line, Env: r.step.env, Hook: r.rehearsal.Hook}
	userFile, saves := in.Line.Value("out")
	readPlan := func() (*plan.Plan, error) { return r.ReadPlanFile(userFile) }
	var sink *memfile.Sink
	if !saves {
		if sink, err = memfile.NewSink(r.Dir()); err != nil {
			r.status = session.Failure
			return err
		}
		// The engine would tell how to apply that file.
		in.Line, in.Env = in.Line.With("out", sink.Path), in.Env.With("TF_IN_AUTOMATION", "1")
		readPlan = func() (*plan.Plan, error) { return r.ReadPlan(r.planFile) }
	}
	r.status, r.log, err = r.Run(in)
	if sink != nil {
		r.planFile = sink.Take()
	}
	hasPlan := r.status.OK() || r.status.Code == hasChangesCode && r.step.line.Bool("detailed-exitcode")
	switch {
	case err != nil:
		return err
	case r.rehearsal.Refused():
		r.summarize(nil, r.log)
		return errors.Join(r.refusal(), r.removeRefusedPlan(userFile))
	case !hasPlan:
		return nil
	}
	// What cannot be read is left to a side plan.
	own := sync.OnceValue(func() *plan.Plan {
		p, _ := readPlan()
		return p
	})
	if sink != nil && !r.step.keepsPlan && r.log.OffersApply {
		r.Worker.Write(os.Stdout, []byte(unsavedPlanNote(r.Engine, r.step.line, r.step.env)))
	}
	r.summarize(own, r.log)
	if unforeseen := r.rehearsal.Unforeseen(r.log.Planned); len(unforeseen) > 0 {
		r.status = session.Failure
		return errors.Join(errors.New(unforeseenText(unforeseen)), r.removeRefusedPlan(userFile))
	}
	if r.step.keepsPlan {
		r.plan = own()
	}
	return nil
}

// hasChangesCode is the exit status of "plan -detailed-exitcode" for a plan with changes.
const hasChangesCode = 2

func (r *rehearsedRun) refusal() error {
	if !r.rehearsal.Refused() {
		return nil
	}
	return errors.New(report.RefusedPlan + ". Nothing was applied, and no plan was saved")
}

// removeRefusedPlan takes away the file that the engine has saved, as it does even of a failed plan.
func (r *rehearsedRun) removeRefusedPlan(file string) error {
	path := r.Workdir.Resolve(file)
	if info, err := os.Lstat(path); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	return os.Remove(path)
}

// summarize shows how the plan differs from the plain engine's, and what a reviewer would not expect of it.
// own, unless it is nil, reads the plan that the run has saved.
func (r *rehearsedRun) summarize(own func() *plan.Plan, log enginelog.Log) {
	r.summarized = true
	if own == nil {
		own = func() *plan.Plan { return nil }
	}
	changes := withoutPanic(func() report.Report {
		summary := r.rehearsal.Summarize(own, log.Planned)
		anyPlan := func() *plan.Plan {
			if p := own(); p != nil {
				return p
			}
			return r.rehearsal.Plan()
		}
		repaired := foresee.Input{Plan: printedPlan(log), Graph: r.Graph}.WithWaits(summary.Report)
		return report.Merge(repaired, r.foresee(anyPlan, log, summary.MayReplace))
	})
	shown := changes
	if r.step.stage != nil {
		stage := *r.step.stage
		stage.Applies = changedAddresses(log)
		shown.Stages = &report.Stages{List: []report.Stage{stage}}
	}
	r.showChanges(shown)
	// What kept steadyplan from rehearsing matters to whoever is about to approve.
	r.warnFirst(slices.Concat(changes.Warnings, r.goneWarnings(log))...)
	changes.Warnings = nil
	r.report = report.Merge(r.report, changes)
}

// foresee reports the replacements of tainted objects, and those that may only show during apply. Most
// plans have none, and then need not be read.
func (r *rehearsedRun) foresee(
	readPlan func() *plan.Plan, log enginelog.Log, mayReplace map[string][]string,
) report.Report {
	record := r.taintRecord()
	byResult := record.Addresses()
	isTainted := func(c enginelog.Change) bool { return c.Tainted }
	isRecorded := func(address string) bool { return slices.Contains(byResult, address) }
	if len(mayReplace) == 0 && !slices.ContainsFunc(log.Planned, isTainted) &&
		!slices.ContainsFunc(log.Refreshed, isRecorded) {
		return report.Report{}
	}
	made := readPlan()
	if made == nil {
		made = printedPlan(log)
	}
	var requested []string
	for _, text := range r.step.line.Values("replace") {
		address, _ := addr.Parse(text) // the engine has accepted it
		requested = append(requested, address.String())
	}
	in := foresee.Input{Plan: made, Graph: r.Graph, Commands: r.commands}
	foreseen := report.Report{
		TaintReplacements: in.TaintReplacements(byResult, requested),
		LateReplacements:  in.LateReplacements(mayReplace),
	}
	if err := record.DropUntainted(made); err != nil {
		foreseen.Warnings = []string{err.Error()}
	}
	return foreseen
}

// printedPlan is as much of a plan as the engine's output tells, which is no value.
func printedPlan(log enginelog.Log) *plan.Plan {
	printed := &plan.Plan{}
	for _, change := range log.Planned {
		address, err := addr.Parse(change.Address)
		if err != nil || change.Deposed {
			continue
		}
		c := &plan.Change{Address: address, Action: change.Action}
		if change.Tainted {
			c.Reason = plan.Tainted
		}
		printed.Changes = append(printed.Changes, c)
	}
	return printed
}

func (c *command) taintRecord() foresee.TaintRecord {
	return foresee.TaintRecord{DataDir: c.Workdir.DataDir, Workspace: c.Workspace}
}
