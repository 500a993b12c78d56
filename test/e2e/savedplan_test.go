package e2e

import (
	"strings"
	"testing"

	"github.com/steadyplan/steadyplan/internal/diagnose/explain"
)

func TestAPlanThatWasSavedWithoutSteadyplanIsNamedBeforeItsApply(t *testing.T) {
	t.Parallel()
	wanted := map[string]struct{ class, says string }{
		"rancher/etcd-s3-endpoint":         {explain.UnknownLost, "was made without steadyplan's repairs"},
		"unseen/helm-unknown-values":       {explain.DerivedFromUnknown, "was made without steadyplan's repairs"},
		"upstream/secret-resource-version": {explain.UpstreamStale, "was made without steadyplan, unless"},
	}
	eachCase(t, func(c caseSpec) bool { return wanted[c.name].class != "" }, func(t *testing.T, c caseSpec) {
		want := wanted[c.name]
		c.saved = true
		run := startCase(t, c, guardedTool, "")
		run.Plain(run.withVars("plan", "-out=saved.plan")...).OK()
		failed := run.Guarded("apply", "saved.plan").Exits(1)
		if first, _, _ := strings.Cut(failed.Stderr, "\n"); !strings.Contains(first, "this plan "+want.says) {
			t.Errorf("no warning comes first: %v", failed)
		}
		findings := run.Report().Findings
		if f := findings[0]; f.Class != want.class || !strings.Contains(f.Advice, want.says) {
			t.Errorf("the finding is %+v", f)
		}
		run.followAdvice(findings)
		run.followAdviceAnotherTime(findings)
	})
}
