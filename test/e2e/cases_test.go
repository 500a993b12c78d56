package e2e

import (
	"slices"
	"strings"
	"testing"

	"github.com/steadyplan/steadyplan/test/testkit"
)

// TestCases holds the guard to what each case in test/cases expects.
func TestCases(t *testing.T) {
	t.Parallel()
	eachCase(t, everyCase, checkGuardedCase)
}

// TestCasesShowTheirFault proves, for each case, that the guard has something to do.
func TestCasesShowTheirFault(t *testing.T) {
	t.Parallel()
	eachCase(t, everyCase, checkPlainCase)
}

// TestCasesAreLearnedWithoutBuiltInRules takes cases that a built-in rule
// prevents, and has steadyplan find that rule by itself.
func TestCasesAreLearnedWithoutBuiltInRules(t *testing.T) {
	t.Parallel()
	culprits := map[string]string{
		"upstream/rke-client-cert":         "rke_cluster.main",
		"upstream/secret-resource-version": "rancher2_secret_v2.login",
	}
	eachCase(t, func(c caseSpec) bool { return culprits[c.name] != "" }, func(t *testing.T, c caseSpec) {
		c.disable = "builtin-rules"
		c.Expect = "learn"
		c.MustFail = true
		c.Culprit = culprits[c.name]
		checkGuardedCase(t, c)
	})
}

// TestClusterGetsTheRealValues looks at the server, and not at the state: a
// widened plan that reached the provider would write empty values there. The
// plan is applied by the guard, and as a saved plan by the plain engine.
func TestClusterGetsTheRealValues(t *testing.T) {
	t.Parallel()
	for name, wanted := range map[string][]string{
		"rancher/etcd-s3-endpoint":       {`"endpoint":"https://192.0.2.10:9000"`, `"bucket":"snapshots"`},
		"rancher/harvester-cloud-config": {`"cloud-provider-name":"harvester"`, `token: \"account-guests-demo\"`},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			isThis := func(c caseSpec) bool { return c.name == name }
			for _, c := range caseVariants(t, isThis, true) {
				t.Run(c.variant(), func(t *testing.T) {
					t.Parallel()
					checkStoredCluster(t, c, wanted)
				})
			}
		})
	}
}

// TestRehearsalMakesNoExtraRequests counts what reaches the server in a plan
// whose widenings have readers, and so are rehearsed. What-ifs are switched off,
// since they may ask the API on purpose.
func TestRehearsalMakesNoExtraRequests(t *testing.T) {
	t.Parallel()
	rehearsed := []string{"restraint/cert-file-and-provider", "restraint/other-secret-feeds-count"}
	eachCase(t, func(c caseSpec) bool { return slices.Contains(rehearsed, c.name) }, func(t *testing.T, c caseSpec) {
		c.disable = "what-if"
		run := startCase(t, c, guardedTool, "")
		requestsOf := func(tool caseTool) int {
			before := run.rancher.Requests()
			tool(run.Workspace, run.withVars("plan")...).OK()
			return run.rancher.Requests() - before
		}
		plain, guarded := requestsOf(plainTool), requestsOf(guardedTool)
		if len(run.Report().Repairs) == 0 {
			t.Fatal("nothing was widened, so the count says nothing about a rehearsal")
		}
		if plain == 0 || guarded > plain {
			t.Errorf("the plain plan makes %d requests, and the guarded one %d", plain, guarded)
		}
	})
}

func checkStoredCluster(t *testing.T, c caseSpec, wanted []string) {
	run := startCase(t, c, guardedTool, "")
	if c.saved {
		run.Guarded("plan", "-out=saved.plan").OK()
		run.Plain("apply", "saved.plan").OK()
	} else {
		run.applyOnce().OK()
	}
	cluster, err := run.rancher.Get("/v1/provisioning.cattle.io.cluster/fleet-default/demo")
	if err != nil {
		t.Fatal(err)
	}
	for _, want := range wanted {
		if !strings.Contains(string(cluster), want) {
			t.Errorf("the stored cluster lacks %s:\n%s", want, cluster)
		}
	}
}

func checkGuardedCase(t *testing.T, c caseSpec) {
	run := startCase(t, c, guardedTool, "")
	run.checkPlan()
	var applied testkit.Result
	switch c.Expect {
	case "finish":
		applied = run.apply("-finish")
	case "stages":
		applied = run.applyInStages()
	case "stops":
		run.checkStops()
		return
	case "recurs":
		run.checkRecurs()
		return
	case "prevent", "unchanged", "learn", "explain":
		applied = run.applyOnce()
	default:
		t.Fatalf("unknown expectation %q", c.Expect)
	}
	if c.MustFail {
		applied.Exits(1)
	}
	switch {
	case applied.Status != 0 && c.Expect == "explain":
		findings := run.checkBlame(applied)
		run.followAdvice(findings)
		run.followAdviceAnotherTime(findings)
	case applied.Status != 0 && c.Expect == "learn":
		run.followAdvice(run.checkBlame(applied))
		again := startCase(t, c, guardedTool, run.Read(".steadyplan.hcl"))
		again.applyOnce().OK()
		again.checkSettled()
	default:
		applied.OK()
		run.checkSettled()
	}
}

func checkPlainCase(t *testing.T, c caseSpec) {
	run := startCase(t, c, plainTool, "")
	applied := run.apply()
	switch {
	case c.Expect == "unchanged":
		applied.OK()
		run.checkSettled()
		return
	case c.Error == "":
		applied.OK()
		run.Plain(run.withVars("plan", "-detailed-exitcode")...).Exits(2) // the change was dropped
	default:
		run.checkError(applied)
		run.checkExplained(applied)
	}
	if c.Expect == "recurs" {
		run.apply().OK()
		run.Plain(run.withVars("plan", "-detailed-exitcode")...).Exits(2)
		return
	}
	if !fullCaseMatrix() || c.Expect == "explain" || c.Expect == "stops" {
		return
	}
	if len(c.First) > 0 {
		startCase(t, c, plainTool, "").checkByHand()
		return
	}
	// A case may ask no more of the guard than applying twice achieves.
	if second := run.apply(); second.Status == 0 {
		run.checkSettled()
	}
}
