package e2e

import (
	"slices"
	"strings"

	"github.com/steadyplan/steadyplan/internal/report"
	"github.com/steadyplan/steadyplan/test/testkit"
)

// This file runs the cases that expect stages, stops or recurs.

// applyInStages is one command or, with saved plans, a pipeline's loop. That cannot tell a change that recurs.
func (r *caseRun) applyInStages() testkit.Result {
	if !r.spec.saved || r.spec.Expect == "recurs" {
		return r.Guarded(r.withVars("apply", "-stages", "-auto-approve")...)
	}
	for range 6 {
		planned := r.Guarded(r.withVars("plan", "-stages", "-detailed-exitcode", "-out=saved.plan")...)
		if planned.Status != 2 {
			return planned
		}
		r.Guarded("apply", "saved.plan").OK()
	}
	r.t.Fatal("six stages are not enough")
	return testkit.Result{}
}

// checkStops wants the engine's error, and nothing applied.
func (r *caseRun) checkStops() {
	before := r.Plain("state", "list").Stdout
	failed := r.applyInStages()
	r.checkError(failed)
	r.checkClass(r.Report().Findings, failed)
	if after := r.Plain("state", "list").Stdout; after != before {
		r.t.Errorf("no stage can cure the error, but the state went from %q to %q", before, after)
	}
}

func (r *caseRun) checkRecurs() {
	applied := r.applyInStages().OK()
	namesCulprit := func(f report.Finding) bool {
		return f.Class == "recurring-change" && slices.Contains(f.Affected, r.spec.Culprit)
	}
	if findings := r.Report().Findings; !slices.ContainsFunc(findings, namesCulprit) {
		r.t.Errorf("want %s named as recurring, got %+v after %v", r.spec.Culprit, findings, applied)
	}
}

// checkByHand makes sure that a case asks no more of stages than -target achieves.
func (r *caseRun) checkByHand() {
	for _, stage := range r.spec.First {
		args := r.withVars("apply", "-auto-approve")
		for target := range strings.FieldsSeq(stage) {
			args = append(args, "-target="+target)
		}
		r.Plain(args...).OK()
	}
	r.apply().OK()
	r.checkSettled()
}
