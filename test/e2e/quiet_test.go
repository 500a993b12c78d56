package e2e

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/steadyplan/steadyplan/internal/report"
	"github.com/steadyplan/steadyplan/test/testkit"
)

// TestOrdinaryModulesStayQuiet takes modules without a fault through their creation and some everyday updates.
// steadyplan must have nothing to say, and the engine must show the plan that it shows by itself.
func TestOrdinaryModulesStayQuiet(t *testing.T) {
	t.Parallel()
	for _, module := range []struct {
		name  string
		steps int
		field bool
		serve func(*testkit.Workspace)
	}{
		{"aws", 3, true, func(w *testkit.Workspace) { w.ServeAWS() }},
		{"kubernetes", 4, true, func(w *testkit.Workspace) { w.ServeKube() }},
		{"rancher2", 4, false, func(w *testkit.Workspace) { w.ServeRancher() }},
	} {
		t.Run(module.name, func(t *testing.T) {
			if module.field {
				testkit.Field(t)
			} else if testkit.InField() {
				t.Skip("runs under `make test`")
			}
			t.Parallel()
			w := testkit.NewWorkspace(t, testkit.ReadFiles(t, filepath.Join("testdata", "quiet", module.name)))
			module.serve(w)
			w.Init()
			for step := 1; step <= module.steps; step++ {
				checkQuietStep(t, w, step)
			}
		})
	}
}

// shownChanges matches the part of the engine's output that lists the planned changes.
var shownChanges = regexp.MustCompile(`(?s)will perform the following actions:.*\nPlan: [^\n]*`)

func checkQuietStep(t *testing.T, w *testkit.Workspace, step int) {
	variable := fmt.Sprintf("-var=step=%d", step)
	plain := w.Plain("plan", "-detailed-exitcode", variable).Exits(2)
	guarded := w.Guarded("apply", "-auto-approve", variable).OK()

	want, got := shownChanges.FindString(plain.Stdout), shownChanges.FindString(guarded.Stdout)
	if want == "" {
		t.Fatalf("step %d: found no changes in %v", step, plain)
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("step %d shows another plan (-plain +guarded):\n%s", step, diff)
	}
	said := w.Report()
	if said.Run.Verdict != report.Guarded {
		t.Errorf("step %d is quiet only for being %s", step, said.Run.Verdict)
	}
	said.Run = nil
	if diff := cmp.Diff(report.Report{}.Normalized(), said); diff != "" {
		t.Errorf("step %d has something to report:\n%s", step, diff)
	}
	if strings.Contains(guarded.Text(), "steadyplan") {
		t.Errorf("step %d is not quiet: %v", step, guarded)
	}
}
