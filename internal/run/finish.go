package run

import (
	"cmp"
	"fmt"
	"os"
	"slices"

	"golang.org/x/mod/semver"

	"github.com/steadyplan/steadyplan/internal/diagnose/enginelog"
	"github.com/steadyplan/steadyplan/internal/diagnose/explain"
	"github.com/steadyplan/steadyplan/internal/guard"
	"github.com/steadyplan/steadyplan/internal/report"
	"github.com/steadyplan/steadyplan/internal/run/approval"
	"github.com/steadyplan/steadyplan/internal/run/memfile"
	"github.com/steadyplan/steadyplan/internal/run/session"
	"github.com/steadyplan/steadyplan/internal/tf/engine"
	"github.com/steadyplan/steadyplan/internal/tf/plan"
)

// This file is -finish. After an apply that stopped on an inconsistent plan, it approves a new plan, and
// then the apply of that very plan if it lies within what the user approved and is not yet done.

// maxRounds is how many new plans may be applied after the approved one. A round is a plan and its apply.
const maxRounds = 3

// finisher is the approver for -finish.
type finisher struct {
	onlyAsTyped
	// result is nil until an apply has met a fault.
	result *report.Finish
	// approved is nil until then too, and again when the user is asked to approve another plan.
	approved *approval.Bounds
	// progress covers all the applies.
	progress *report.Progress
	// line is the user's command, with what the approved plan adds.
	line engine.CommandLine
	// stored is the plan that is being applied.
	stored memfile.Stored
	// offered is the plan that the user is being asked about, and objections are its changes.
	offered    *outcome
	objections []report.Deviation
}

func (f *finisher) next(last *outcome) *step {
	decide := f.afterApply
	if last.step.keepsPlan {
		decide = f.afterPlan
	}
	next, reason := decide(last)
	if next != nil {
		return next
	}
	if f.result == nil {
		return f.onlyAsTyped.next(last)
	}
	if reason == "" && !f.ending.Status.OK() {
		reason = "the last apply failed for another reason than an inconsistent plan"
	}
	f.result.Finished, f.result.Reason = reason == "", reason
	f.ending.Report.Finish, f.ending.Report.Progress = f.result, f.progress
	if f.result.Finished {
		f.ending.Report.Progress = nil // it tells of an apply that stopped
	} else if f.ending.Status.OK() {
		f.ending.Status = session.Failure
	}
	return nil
}

// metFault reports whether an apply met a fault of the kind that -finish is for.
func metFault(o *outcome) bool {
	stopped := !o.status.OK() && slices.ContainsFunc(o.log.Errors, enginelog.Error.BreaksPlan)
	return stopped || slices.ContainsFunc(o.harmful, func(h explain.Harm) bool { return h.Stale })
}

// afterApply returns the new plan to make, or the reason not to. With neither, all is done.
func (f *finisher) afterApply(last *outcome) (*step, string) {
	if f.stored.Close != nil {
		f.stored.Close()
		f.stored = memfile.Stored{}
	}
	if offered := f.offered; offered != nil {
		f.offered = nil
		if isDeclined(last) {
			return f.refuse(offered, f.objections, staleReason+", and it was declined")
		}
		f.result.Rounds++
	}
	if !last.status.OK() {
		f.progress = addProgress(f.progress, explain.Progress(last.facts))
	}
	if !metFault(last) || last.step.route == unrepaired {
		return nil, ""
	}
	if f.result == nil {
		f.result = &report.Finish{}
	}
	if reason := f.takeIn(last); reason != "" {
		return nil, reason
	}
	say("planning again, to see whether the rest lies within the approved plan.")
	line := f.line.Without(engine.ApplyingFlags...).As("plan").With("input", "false")
	line = line.With("replace", f.approved.RequestedReplacements()...)
	return &step{line: line, env: f.Env.With("TF_WORKSPACE", f.Workspace), route: rehearsed, keepsPlan: true}, ""
}

// takeIn notes what an apply has done, or returns the reason why not even a new plan should be made.
func (f *finisher) takeIn(last *outcome) (reason string) {
	if reason := f.hindrance(last); reason != "" {
		return reason
	}
	if f.approved == nil {
		if reason := f.approve(last); reason != "" {
			return reason
		}
	}
	now, err := last.state()
	if err == nil {
		err = f.approved.Record(approval.Apply{
			Plan: last.plan, State: now, Calls: last.applied, Errors: last.log.Errors, Harmful: last.harmful,
		})
	}
	if err != nil {
		return "what was done is not known for certain: " + err.Error()
	}
	return ""
}

// failedOtherwise reports whether an apply has failed, also or only, for another reason than an inconsistent plan.
func failedOtherwise(o *outcome) bool {
	unexplained := o.status.Code > 1 || !o.status.OK() && len(o.log.Errors) == 0
	otherError := slices.ContainsFunc(o.log.Errors, func(e enginelog.Error) bool { return !e.BreaksPlan() })
	providerFailed := slices.ContainsFunc(o.applied, func(a guard.Applied) bool { return a.Failed })
	return unexplained || otherError || providerFailed
}

func (f *finisher) hindrance(last *outcome) string {
	switch {
	case f.Worker.Context().Err() != nil || last.status.Signal != 0:
		return "the run was interrupted"
	case last.log.Truncated:
		return "the engine printed more than steadyplan keeps, so what went wrong is not known for certain"
	case failedOtherwise(last):
		return "the apply also failed for another reason than an inconsistent plan"
	case f.Graph == nil:
		return "steadyplan could not read the configuration"
	}
	return ""
}

// approve makes the plan of an apply the one that all later ones are held against.
func (f *finisher) approve(last *outcome) (reason string) {
	switch {
	case last.step.route == saved && last.plan == nil:
		return "steadyplan could not read the saved plan"
	case last.plan == nil, last.step.route != saved && !approval.Matches(last.plan, last.log.Planned):
		return "steadyplan could not get a copy of the approved plan to hold a new one against, as happens if a " +
			"variable is typed at a prompt. Save a plan, and apply that file"
	case last.plan.File != nil && last.plan.File.OnlyDestroysOrRefreshes:
		return "the approved plan only destroys or refreshes"
	}
	// The backup is to stay that of the state before the whole command.
	line := withTargetsOf(last.plan, f.Line.Afterwards()).Without("replace", "backup").With("backup", "-")
	line, err := f.WithVariablesOf(last.plan, line)
	if err != nil {
		return "there is no new plan: " + err.Error()
	}
	f.line, f.approved = line, approval.New(last.plan, f.Graph, f.ResourceType)
	return ""
}

const staleReason = "bringing the stale readers up to date is not part of the approved plan"

// afterPlan returns the apply of a new plan, or the reason not to.
func (f *finisher) afterPlan(last *outcome) (*step, string) {
	switch {
	case !last.status.OK() || f.Worker.Context().Err() != nil:
		return nil, "there is no new plan: planning failed"
	case last.plan == nil:
		return nil, "steadyplan could not read the new plan"
	case !f.IsSameWorkspace():
		return nil, "another workspace has been selected meanwhile"
	}
	verdict := f.approved.Check(last.plan)
	switch {
	case verdict.Refusal != "":
		return f.refuse(last, verdict.Objections, verdict.Refusal)
	case !last.plan.ChangesAnything():
		return nil, "" // nothing is left
	case f.result.Rounds == maxRounds:
		reason := fmt.Sprintf("the plan was still inconsistent after %d rounds", maxRounds)
		return f.refuse(last, verdict.Objections, reason)
	case len(verdict.Objections) > 0:
		return f.offer(last, verdict.Objections)
	}
	return f.applyWithin(last, verdict.Differences)
}

// offer leaves the stale readers to an ordinary apply, at whose prompt the user can approve them.
func (f *finisher) offer(last *outcome, objections []report.Deviation) (*step, string) {
	if !f.isAtTerminal() {
		return f.refuse(last, objections, staleReason)
	}
	say(staleReason + ", so the engine will plan that and ask:")
	_ = report.WriteDeviations(os.Stderr, objections) // there is nowhere else to say it
	line := f.line.Without("auto-approve").As("apply").With("replace", f.approved.RequestedReplacements()...)
	f.offered, f.objections, f.approved = last, objections, nil
	return &step{line: line, env: f.Env, route: rehearsed}, ""
}

func (f *finisher) applyWithin(last *outcome, differences []report.Deviation) (*step, string) {
	var err error
	if f.stored, err = f.handOver(last); err != nil {
		return nil, "the new plan was not applied: " + err.Error()
	}
	f.result.Rounds++
	f.result.Differences = report.Unique(f.result.Differences, differences)
	text := fmt.Sprintf("the new plan lies within the approved one. Applying it (round %d of at most %d).",
		f.result.Rounds, maxRounds)
	if len(differences) > 0 {
		text += " It differs in:"
	}
	say(text)
	_ = report.WriteDeviations(os.Stderr, differences) // there is nowhere else to say it

	line := f.line.Without(engine.PlanningFlags...).As("apply", f.stored.Path)
	if !takesVariablesBesidePlan(f.Engine, last.plan) {
		line = line.Without(engine.VariableFlags...)
	}
	return &step{line: line, env: f.Env, route: saved, saved: last.plan}, ""
}

// handOver gives a plan a name that the engine can open. OpenTofu reads it from start to end, since it may have to
// decrypt it, so a pipe will do. Terraform seeks in it, and only Linux has such files in memory.
func (f *finisher) handOver(planned *outcome) (memfile.Stored, error) {
	if !f.Engine.Tofu || !isMadeSince(planned.plan, "v1.7") {
		return memfile.Store(f.Dir(), planned.planFile)
	}
	path, err := memfile.Offer(f.Dir(), "plan", planned.planFile)
	return memfile.Stored{Path: path}, err
}

// takesVariablesBesidePlan is true of the engines that may need them: a plan file holds no ephemeral values,
// and OpenTofu may have to decrypt it. They compare the others with the plan's, and older ones reject them all.
func takesVariablesBesidePlan(e engine.Engine, p *plan.Plan) bool {
	since := "v1.10"
	if e.Tofu {
		since = "v1.9"
	}
	return isMadeSince(p, since)
}

// isMadeSince reports whether an engine of at least that version made the plan. One that we could not read
// ourselves is taken to be new.
func isMadeSince(p *plan.Plan, version string) bool {
	return p.File == nil || semver.Compare(semver.MajorMinor("v"+p.EngineVersion), version) >= 0
}

// addProgress keeps the account of what was applied true over several applies.
func addProgress(earlier, latest *report.Progress) *report.Progress {
	if latest == nil || earlier == nil {
		return cmp.Or(latest, earlier)
	}
	createdSince := func(address string) bool { return !slices.Contains(latest.NotApplied, address) }
	return &report.Progress{
		Applied:    report.Unique(earlier.Applied, latest.Applied),
		NotApplied: latest.NotApplied,
		Destroyed:  report.Unique(slices.DeleteFunc(earlier.Destroyed, createdSince), latest.Destroyed),
	}
}
