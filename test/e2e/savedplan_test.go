package e2e

import (
	"strings"
	"testing"

	"github.com/steadyplan/steadyplan/internal/diagnose/explain"
)

func TestAPlanThatWasSavedWithoutSteadyplanIsNamedBeforeItsApply(t *testing.T) {
	t.Parallel()
	for name, want := range map[string]struct{ class, says string }{
		"rancher/etcd-s3-endpoint":         {explain.UnknownLost, "was made without steadyplan's repairs"},
		"upstream/secret-resource-version": {explain.UpstreamStale, "was made without steadyplan, unless"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := caseVariants(t, func(c caseSpec) bool { return c.name == name }, false)[0]
			c.saved = true
			run := startCase(t, c, guardedTool, "")
			run.Plain(run.withVars("plan", "-out=saved.plan")...).OK()
			failed := run.Guarded("apply", "saved.plan").Exits(1)
			if first, _, _ := strings.Cut(failed.Stderr, "\n"); !strings.Contains(first, "this plan "+want.says) {
				t.Errorf("no warning comes first: %v", failed)
			}
			findings := run.Report().Findings
			if f := findings[0]; f.Class != want.class || f.Unsure || !strings.Contains(f.Advice, want.says) {
				t.Errorf("the finding is %+v", f)
			}
			run.followAdvice(findings)
			run.followAdviceAnotherTime(findings)
		})
	}
}
