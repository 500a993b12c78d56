//go:build unix

package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/steadyplan/steadyplan/internal/report"
	"github.com/steadyplan/steadyplan/test/testkit"
)

const twoQuietThings = `
resource "sdk_thing" "a" {
  count = 2
  name  = "a"
}
resource "terraform_data" "builtin" {}
`

func wantVerdict(t *testing.T, w *testkit.Workspace, verdict report.Verdict, plans int) {
	t.Helper()
	if run := w.Report().Run; run.Verdict != verdict || run.PlansChecked != plans {
		t.Errorf("want %s with %d plans, got %+v", verdict, plans, run)
	}
}

func TestAQuietRunProvesInItsReportAloneThatItWasGuarded(t *testing.T) {
	t.Parallel()
	w := testkit.NewWorkspace(t, testkit.Files{"main.tf": testkit.Require(testkit.SDK) + twoQuietThings})
	w.Setenv("STEADYPLAN_MARKDOWN", w.Path("../comment.md"))
	w.Init()
	w.Plain("workspace", "new", "blue").OK()
	for _, args := range [][]string{{"plan", "-out=p"}, {"apply", "p"}} {
		if said := w.Guarded(args...).OK().Stderr + w.Read("../comment.md"); said != "" {
			t.Errorf("%s said %q", args[0], said)
		}
		wantVerdict(t, w, report.Guarded, 2)
		run := w.Report().Run
		if got := fmt.Sprint(run.Command, " ", run.Directory, " ", run.Workspace); got != args[0]+" work blue" ||
			len(run.Providers) != 1 || !strings.HasSuffix(run.Providers[0].Source, "/sdk") {
			t.Errorf("got %+v", run)
		}
	}
	w.Guarded("plan", "-target=terraform_data.builtin").OK()
	wantVerdict(t, w, report.NothingToCheck, 0)

	w.Setenv("STEADYPLAN_DISABLE", "restore,rules,what-if,drift")
	w.Guarded("plan").OK()
	wantVerdict(t, w, report.NotGuarded, 0)
	checkInOrder(t, w.Read("../comment.md"), "workspace `blue`: NOT guarded")
}
