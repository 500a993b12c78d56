package e2e

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	tfjson "github.com/hashicorp/terraform-json"

	"github.com/steadyplan/steadyplan/internal/report"
	"github.com/steadyplan/steadyplan/test/testkit"
	"github.com/steadyplan/steadyplan/test/testkit/rancher"
)

// caseTool runs either steadyplan or the engine.
type caseTool func(*testkit.Workspace, ...string) testkit.Result

var guardedTool, plainTool caseTool = (*testkit.Workspace).Guarded, (*testkit.Workspace).Plain

// caseRun is one copy of a case, with servers of its own.
type caseRun struct {
	*testkit.Workspace
	t       *testing.T
	spec    caseSpec
	tool    caseTool
	rancher *rancher.StandIn
	calls   string // a file with a line for each time that steadyplan ran the engine
}

// startCase brings a case up to just before its last apply.
func startCase(t *testing.T, c caseSpec, tool caseTool, rules string) *caseRun {
	w := testkit.NewWorkspaceOn(t, testkit.NamedEngine(t, c.engine), testkit.Case(t, c.name))
	run := &caseRun{Workspace: w, t: t, spec: c, tool: tool, calls: filepath.Join(w.Private, "calls")}
	switch c.Service {
	case "rancher":
		run.rancher = w.ServeRancher()
		w.ServeRancherFor(testkit.SecondRancherAddress)
	case "aws":
		w.ServeAWS()
	case "kube":
		w.ServeKube()
	case "none":
	default:
		t.Fatalf("unknown service %q", c.Service)
	}
	if rules != "" {
		w.Write(".steadyplan.hcl", rules)
	}
	counter := filepath.Join(w.Private, "counter", filepath.Base(w.Engine.Path))
	w.WriteProgram(counter, fmt.Sprintf("#!/bin/sh\necho \"$*\" >>%q\nexec %q \"$@\"\n", run.calls, w.Engine.Path))
	w.Setenv("STEADYPLAN_ENGINE", counter)
	w.Setenv("STEADYPLAN_DISABLE", c.disable)

	tool(w, "init").OK()
	if c.Steps == 2 {
		tool(w, "apply", "-auto-approve").OK()
	}
	return run
}

func (r *caseRun) withVars(args ...string) []string {
	if r.spec.Steps == 2 {
		return append(args, "-var", "step=2")
	}
	return args
}

func (r *caseRun) apply(flags ...string) testkit.Result {
	if !r.spec.saved {
		return r.tool(r.Workspace, r.withVars(slices.Concat([]string{"apply", "-auto-approve"}, flags)...)...)
	}
	planned := r.tool(r.Workspace, r.withVars("plan", "-out=saved.plan")...)
	if planned.Status != 0 {
		return planned
	}
	applied := r.tool(r.Workspace, slices.Concat([]string{"apply"}, flags, []string{"saved.plan"})...)
	if strings.Contains(applied.Stderr, "this plan was made without steadyplan") {
		r.t.Errorf("steadyplan does not know its own plan: %v", applied)
	}
	return applied
}

// applyOnce makes sure that a success does not come from a silent second apply.
func (r *caseRun) applyOnce() testkit.Result {
	if err := os.WriteFile(r.calls, nil, 0o600); err != nil {
		r.t.Fatal(err)
	}
	result := r.apply()
	calls, err := os.ReadFile(r.calls)
	if err != nil {
		r.t.Fatal(err)
	}
	applies := 0
	for line := range strings.Lines(string(calls)) {
		if slices.Contains(strings.Fields(line), "apply") {
			applies++
		}
	}
	if applies > 1 || applies == 0 && result.Status == 0 {
		r.t.Fatalf("the engine was run to apply %d times:\n%s", applies, calls)
	}
	return result
}

func (r *caseRun) changes(tool caseTool) map[string]*tfjson.Change {
	tool(r.Workspace, r.withVars("plan", "-out=compare.plan")...).OK()
	changes := map[string]*tfjson.Change{}
	for _, change := range r.ShowPlan("compare.plan").ResourceChanges {
		changes[change.Address] = change.Change
	}
	return changes
}

// checkPlan finds widening that has nothing to do with the fault.
func (r *caseRun) checkPlan() {
	comparesActions := r.spec.Expect == "unchanged" || len(r.spec.SameActions) > 0
	if !comparesActions && len(r.spec.StaysKnown) == 0 {
		return
	}
	guarded := r.changes(r.tool)
	if comparesActions {
		want, got := r.comparedActions(r.changes(plainTool)), r.comparedActions(guarded)
		if diff := cmp.Diff(want, got); diff != "" {
			r.t.Errorf("the guard changes the planned actions (-plain +guarded):\n%s", diff)
		}
	}
	for address, paths := range r.spec.StaysKnown {
		change := r.changeAt(guarded, address)
		for _, path := range paths {
			if plannedUnknownAt(change.AfterUnknown, path) {
				r.t.Errorf("%s.%s is widened needlessly", address, path)
			}
		}
	}
}

// comparedActions returns the actions at same_actions or, without that field, at every address.
func (r *caseRun) comparedActions(changes map[string]*tfjson.Change) map[string]tfjson.Actions {
	addresses := r.spec.SameActions
	if len(addresses) == 0 {
		addresses = slices.Collect(maps.Keys(changes))
	}
	actions := map[string]tfjson.Actions{}
	for _, address := range addresses {
		actions[address] = r.changeAt(changes, address).Actions
	}
	return actions
}

func (r *caseRun) changeAt(changes map[string]*tfjson.Change, address string) *tfjson.Change {
	if changes[address] == nil {
		r.t.Fatalf("%s is not in the plan", address)
	}
	return changes[address]
}

// plannedUnknownAt follows a path such as a.0.b through after_unknown.
func plannedUnknownAt(unknown any, path string) bool {
	for step := range strings.SplitSeq(path, ".") {
		switch holder := unknown.(type) {
		case map[string]any:
			unknown = holder[step]
		case []any:
			index, err := strconv.Atoi(step)
			if err != nil || index >= len(holder) {
				return false
			}
			unknown = holder[index]
		}
	}
	return unknown == true
}

// checkSettled has the plain engine open the state, and find nothing left to do.
func (r *caseRun) checkSettled() {
	plan := []string{"plan"}
	if r.spec.Settles {
		plan = append(plan, "-detailed-exitcode")
	}
	r.Plain(r.withVars(plan...)...).OK()
}

func (r *caseRun) checkBlame(applied testkit.Result) []report.Finding {
	findings := r.Report().Findings
	if len(findings) == 0 || findings[0].Culprit != r.spec.Culprit {
		r.t.Fatalf("want the first finding to blame %s, got %+v after %v", r.spec.Culprit, findings, applied)
	}
	r.checkClass(findings, applied)
	return findings
}

func (r *caseRun) checkError(applied testkit.Result) {
	if applied.Status == 0 || !regexp.MustCompile(r.spec.Error).MatchString(applied.Text()) {
		r.t.Fatalf("want an error that matches %s, but %v", r.spec.Error, applied)
	}
}
