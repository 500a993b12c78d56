package finish

import (
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/steadyplan/steadyplan/internal/diagnose/enginelog"
	"github.com/steadyplan/steadyplan/internal/diagnose/explain"
	"github.com/steadyplan/steadyplan/internal/guard"
	"github.com/steadyplan/steadyplan/internal/report"
	"github.com/steadyplan/steadyplan/internal/run/session"
	"github.com/steadyplan/steadyplan/internal/tf/engine"
)

// round plans again and applies the result, or returns the reason not to.
func (r *run) round() (reason string) {
	if reason := r.hindrance(); reason != "" {
		return reason
	}
	done, err := r.last.Done()
	if err != nil {
		return "what was done is not known for certain: " + err.Error()
	}
	r.bounds.record(done, r.last.Log.Errors, r.last.Harmful)

	r.say("planning again, to see whether the rest lies within the approved plan.")
	next, err := r.planAgain()
	if err != nil {
		return "there is no new plan: " + err.Error()
	}
	verdict := r.bounds.check(next.Plan)
	if reason := r.judge(next, verdict); reason != "" {
		r.result.Objections = verdict.objections
		r.saveForReview(next)
		return reason
	}
	if !next.ChangesAnything() {
		r.last = session.Outcome{} // the readers were not stale after all, or nothing is left
		return ""
	}
	r.result.Rounds++
	r.result.Differences = report.Unique(r.result.Differences, verdict.differences)
	r.announce(verdict)
	if err := r.apply(next); err != nil {
		return "the new plan was not applied: " + err.Error()
	}
	return ""
}

// hindrance says why not even a new plan should be made, if so.
func (r *run) hindrance() string {
	status, log := r.last.Status, r.last.Log
	unexplained := status.Code > 1 || !status.OK() && len(log.Errors) == 0
	otherError := slices.ContainsFunc(log.Errors, func(e enginelog.Error) bool { return !e.BreaksPlan() })
	switch {
	case r.Worker.Context().Err() != nil || status.Signal != 0:
		return "the run was interrupted"
	case log.Truncated:
		return "the engine printed more than steadyplan keeps, so what went wrong is not known for certain"
	case unexplained || otherError || r.last.ProviderFailed():
		return "the apply also failed for another reason than an inconsistent plan"
	case r.approved.File != nil && r.approved.File.OnlyDestroysOrRefreshes:
		return "the approved plan only destroys or refreshes"
	}
	return ""
}

// planAgain plans with the approved plan's variables, targets and options, and shows the user the result.
func (r *run) planAgain() (*readPlan, error) {
	line := r.laterLine()
	if file := r.approved.File; file != nil {
		line = line.Without(session.TargetFlags...).With("target", file.Targets...).With("exclude", file.Excludes...)
	}
	line = line.Without("replace").With("replace", r.bounds.requestedReplacements()...)
	line, err := r.WithVariablesOf(r.approved.Plan, line)
	if err != nil {
		return nil, err
	}
	planned, err := r.Plan(session.Planning(line))
	_ = planned.Report.WriteChanges(os.Stderr) // there is nowhere else to say it
	r.status = planned.Status
	r.report = report.Merge(r.report, planned.Report)
	if err != nil {
		return nil, err
	}
	if planned.Saved == nil {
		return nil, errors.New("planning failed")
	}
	next, err := r.read(planned.Saved)
	if err != nil {
		return nil, err
	}
	next.line = r.Applying(line, planned.Saved)
	return next, nil
}

// laterLine is the user's command line as it must be once the state has changed.
func (r *run) laterLine() engine.CommandLine {
	line := r.Line
	if out, _ := line.Value("state-out"); out != "" {
		line = line.Without("state", "state-out").With("state", out)
	}
	// The backup is to stay that of the state before the whole run.
	return line.Without("backup").With("backup", "-")
}

// judge returns the reason not to apply a new plan. If the user approves that plan instead, it takes
// the place of the old one.
func (r *run) judge(next *readPlan, v verdict) (reason string) {
	if changed := r.changedGround(next); changed != "" {
		return changed
	}
	switch {
	case len(v.objections) > 0 && !v.onlyStale() && r.approved.File == nil:
		return "the new plan goes beyond the approved one. If that was saved with -target or -exclude, " +
			"its encryption hides them"
	case len(v.objections) > 0 && !v.onlyStale():
		return "the new plan goes beyond the approved one"
	case r.result.Rounds == MaxRounds && next.ChangesAnything():
		return fmt.Sprintf("the plan was still inconsistent after %d rounds", MaxRounds)
	case len(v.objections) == 0:
		return ""
	}
	const stale = "bringing the stale readers up to date is not part of the approved plan"
	if !r.Prompt().AtTerminal() {
		return stale
	}
	r.say(stale + ":")
	r.list(v.objections)
	if err := r.Prompt().Approve(); err != nil {
		return stale + ", and " + err.Error()
	}
	r.approve(next)
	return ""
}

func (r *run) apply(p *readPlan) error {
	outcome, err := r.Run(session.Step{Line: p.line, Phase: guard.FinalPlans, Saved: p.saved, Shown: true})
	r.last, r.status = outcome, outcome.Status
	if err != nil {
		return err
	}
	progress := addProgress(r.report.Progress, explain.Progress(outcome.Facts()))
	r.report = report.Merge(r.report, outcome.Report)
	r.report.Progress = progress
	return nil
}

// addProgress keeps the account of what was applied true over several applies.
func addProgress(earlier, latest *report.Progress) *report.Progress {
	if latest == nil {
		return earlier
	}
	if earlier == nil {
		return latest
	}
	createdSince := func(address string) bool { return !slices.Contains(latest.NotApplied, address) }
	return &report.Progress{
		Applied:    report.Unique(earlier.Applied, latest.Applied),
		NotApplied: latest.NotApplied,
		Destroyed:  report.Unique(slices.DeleteFunc(earlier.Destroyed, createdSince), latest.Destroyed),
	}
}
