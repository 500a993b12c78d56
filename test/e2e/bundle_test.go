package e2e

import (
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/steadyplan/steadyplan/internal/tf/engine"
	"github.com/steadyplan/steadyplan/test/testkit"
)

// switchover is the steps that steadyplan bundle printed.
type switchover struct {
	*testkit.Workspace
	t *testing.T
	// The four indented blocks of the text.
	configuration, there, checksums, back string
	// original is the CLI configuration from before.
	original string
}

var indentedBlock = regexp.MustCompile(`(?m)(^    .*\n)+`)

// switchToBundle bundles all that is installed, with a copy of steadyplan that
// is gone afterwards, and does exactly what it is told.
func switchToBundle(t *testing.T, w *testkit.Workspace) switchover {
	t.Helper()
	maker := filepath.Join(w.Private, "maker")
	w.Run(w.Command("cp", testkit.Steadyplan(t), maker)).OK()
	printed := w.Run(w.Command(maker, "bundle", "--out", "../Bob's ${bundle}")).OK()
	w.Run(w.Command("rm", maker)).OK()
	blocks := indentedBlock.FindAllString(printed.Stdout, -1)
	if len(blocks) != 4 {
		t.Fatalf("want four blocks to copy, but %v", printed)
	}
	s := switchover{w, t, blocks[0], blocks[1], blocks[2], blocks[3], w.Env["TF_CLI_CONFIG_FILE"]}
	w.Write("../bundle.tfrc", s.configuration)
	w.Setenv("TF_CLI_CONFIG_FILE", w.Path("../bundle.tfrc"))
	w.Run(w.Command("sh", "-ec", s.there)).OK()
	s.wantInstalled(true)
	return s
}

func (s switchover) switchBack() {
	s.t.Helper()
	s.Setenv("TF_CLI_CONFIG_FILE", s.original)
	lock := s.Read(engine.LockFile)
	for line := range strings.Lines(s.checksums) {
		if !strings.Contains(lock, line) {
			s.t.Fatalf("the lock file lacks %s", line)
		}
		lock = strings.ReplaceAll(lock, line, "")
	}
	s.Write(engine.LockFile, lock)
	s.Run(s.Command("sh", "-ec", s.back)).OK()
	s.wantInstalled(false)
}

func (s switchover) wantInstalled(bundled bool) {
	s.t.Helper()
	packages, _ := filepath.Glob(s.Path(".terraform/providers/*/*/*/*/" + engine.Platform))
	if len(packages) == 0 {
		s.t.Fatal("no provider is installed")
	}
	for _, dir := range packages {
		if _, err := os.Stat(filepath.Join(dir, "steadyplan-bundle.json")); (err == nil) != bundled {
			s.t.Fatalf("%s: want a bundle to be installed: %v", dir, bundled)
		}
	}
}

// TestBundleCases runs the cases that need no command of ours under the plain
// engine. The full matrix has them all; otherwise one of each repair stands in.
func TestBundleCases(t *testing.T) {
	t.Parallel()
	eachCase(t, func(c caseSpec) bool {
		few := []string{"rancher/etcd-s3-endpoint", "rancher/harvester-cloud-config", "upstream/rke-client-cert"}
		return (c.Expect == "prevent" || c.Expect == "unchanged") && !strings.HasPrefix(c.name, "derived/") &&
			(fullCaseMatrix() || slices.Contains(few, c.name))
	}, checkBundledCase)
}

// filesMayBeReplaced lets a bundle, which cannot rehearse, repair the values that the cases' files read.
const filesMayBeReplaced = `replace_readers = ["local_file", "local_sensitive_file"]`

func checkBundledCase(t *testing.T, c caseSpec) {
	var steps switchover
	// The guard is off but for this tool, so that Plain is the official provider.
	run := startCase(t, c, func(w *testkit.Workspace, args ...string) testkit.Result {
		w.Setenv("STEADYPLAN_OFF", "")
		defer w.Setenv("STEADYPLAN_OFF", "1")
		result := w.Run(w.Command(w.Env["STEADYPLAN_ENGINE"], args...))
		if args[0] == "init" && result.Status == 0 {
			steps = switchToBundle(t, w)
		}
		return result
	}, filesMayBeReplaced)
	run.checkPlan()
	run.applyOnce().OK()
	steps.switchBack()
	run.checkSettled()
}

const bundledDerived = `
resource "terraform_data" "late" { input = "known late" }
resource "sdk_derived" "a" {
  input = terraform_data.late.output
}
`

const widenedWarning = "Warning: steadyplan widened this plan"

func bundled(t *testing.T, e testkit.Engine, config string) *testkit.Workspace {
	t.Helper()
	w := testkit.NewWorkspaceOn(t, e, testkit.Files{"main.tf": testkit.Require(testkit.SDK) + config})
	w.Init()
	switchToBundle(t, w)
	return w
}

func wantUnsaid(t *testing.T, result testkit.Result, phrase string) {
	t.Helper()
	if strings.Contains(result.Text(), phrase) {
		t.Errorf("want no %q in the output, but %v", phrase, result)
	}
}

func TestBundleStepsLeaveAPluginCacheAlone(t *testing.T) {
	t.Parallel()
	testkit.EachEngine(t, func(t *testing.T, e testkit.Engine) {
		w := testkit.NewWorkspaceOn(t, e, testkit.Files{
			"main.tf": testkit.Require(testkit.SDK), "../plugins/.keep": "",
		})
		w.Setenv("TF_PLUGIN_CACHE_DIR", w.Path("../plugins"))
		w.Init()
		cached := w.Path("../plugins/" + e.Registry() + "/steadyplan/sdk/1.0.0/" + engine.Platform)
		before, err := engine.HashDir(cached)
		lock := w.Read(engine.LockFile)

		steps := switchToBundle(t, w)
		if after, _ := engine.HashDir(cached); err != nil || after != before {
			t.Errorf("the cached package went from %q to %q (%v)", before, after, err)
		}
		steps.switchBack()
		if after := w.Read(engine.LockFile); after != lock {
			t.Errorf("the lock file went from\n%s\nto\n%s", lock, after)
		}
	})
}

func TestBundleGuardsOnce(t *testing.T) {
	t.Parallel()
	w := bundled(t, testkit.DefaultEngine(t), bundledDerived)
	w.Plain("plan").OK().Says(widenedWarning).Says("digest is planned as unknown")

	wantUnsaid(t, w.Guarded("plan").OK(), widenedWarning)
	if len(w.Report().Repairs) == 0 {
		t.Error("steadyplan over a bundle made no repair of its own")
	}
	w.Write(".steadyplan.hcl", `what_if_budget = "1ns"`)
	w.Plain("plan").OK().Says("raise what_if_budget")

	w.Write(".steadyplan.hcl", "")
	w.Setenv("STEADYPLAN_OFF", "1")
	w.Plain("apply", "-auto-approve").Exits(1).Says("inconsistent final plan")
}

func TestBundleReadsTheRules(t *testing.T) {
	t.Parallel()
	w := bundled(t, testkit.DefaultEngine(t), stepVariable+`
resource "sdk_volatile" "a" { value = "v${var.step}" }
resource "terraform_data" "reader" { input = [sdk_volatile.a.serial, var.step] }`)
	w.Plain("apply", "-auto-approve").OK()
	w.Plain("apply", "-auto-approve", "-var=step=2").Exits(1).Says("changed an attribute against its plan")

	const mayReplace = `replace_readers = ["terraform_data"]` + "\n" // or the cautious choice withholds the rule
	w.Write("../.steadyplan.hcl", mayReplace+serialRule+strings.ReplaceAll(serialRule, `"serial"`, `"cereal"`))
	elsewhere := w.Command(w.Engine.Path, "-chdir="+w.Dir, "apply", "-auto-approve", "-var=step=3")
	elsewhere.Dir = "/"
	w.Run(elsewhere).OK().Says("serial is planned as unknown").Says("rule can never apply")

	w.Write("../.steadyplan.hcl", "rule {")
	w.Plain("plan").Exits(1).Says("steadyplan could not read its rules").Says(".steadyplan.hcl:1")
}

// Only OpenTofu reads a .tofu file, so only there does its count forbid the repair.
func TestBundleKnowsItsEngine(t *testing.T) {
	t.Parallel()
	testkit.EachEngine(t, func(t *testing.T, e testkit.Engine) {
		w := bundled(t, e, bundledDerived)
		w.Write("count.tofu", `resource "terraform_data" "each" { count = length(sdk_derived.a.digest) }`)
		if plan := w.Plain("plan").OK(); e.IsTofu() {
			plan.Says("steadyplan withheld a repair")
		} else {
			wantUnsaid(t, plan, "withheld")
		}
	})
}

func TestBundleHeedsTestFilesOnlyInATest(t *testing.T) {
	t.Parallel()
	if runtime.GOOS != "linux" || testkit.DefaultEngine(t).Name == "terraform-1.5" {
		t.Skip("needs the engine's command line, and a test command")
	}
	w := bundled(t, testkit.DefaultEngine(t), bundledDerived)
	w.Write("main.tftest.hcl", `
run "planned" {
  command = plan
  assert {
    condition     = sdk_derived.a.digest != ""
    error_message = "No digest."
  }
}`)
	w.Plain("test").OK()
	w.Plain("plan").OK().Says(widenedWarning)
}

func TestBundlePassesOnLogsAndCrashes(t *testing.T) {
	t.Parallel()
	crashing := strings.Replace(bundledDerived, "late.output", "late.output\n  quirk = \"crash\"", 1)
	w := bundled(t, testkit.DefaultEngine(t), crashing+`
resource "terraform_data" "failure" {
  lifecycle {
    precondition {
      condition     = path.module == ""
      error_message = "Engines show traces only after an error."
    }
  }
}`)
	w.Setenv("TF_LOG_PROVIDER", "trace")
	plan := w.Plain("plan").Exits(1).Says("tf_rpc=PlanResourceChange")
	wantUnsaid(t, plan, "Stack trace") // that crash came from a sample value of ours

	w.Setenv("TF_LOG_PROVIDER", "")
	ownCrash := strings.Replace(crashing, "terraform_data.late.output", `"own.invalid"`, 1)
	w.Write("main.tf", testkit.Require(testkit.SDK)+ownCrash)
	plan = w.Plain("plan").Exits(1).Says("Stack trace from the terraform-provider-sdk").Says("panic: a made-up input")
	wantUnsaid(t, plan, "tf_rpc")
}

func TestBundleServesProtocol6FromAnImpliedMirror(t *testing.T) {
	t.Parallel()
	w := testkit.NewWorkspace(t, testkit.Files{
		"main.tf":       testkit.Require(testkit.Framework) + `resource "framework_thing" "a" { name = "a" }`,
		"../empty.tfrc": "",
	})
	w.Init()
	w.Guarded("bundle", "framework", "--out", "terraform.d/plugins").OK()
	w.Setenv("TF_CLI_CONFIG_FILE", w.Path("../empty.tfrc"))
	w.Plain("providers", "lock", "-fs-mirror=terraform.d/plugins").OK()
	w.Run(w.Command("rm", "-r", ".terraform")).OK()
	w.Init()
	switchover{Workspace: w, t: t}.wantInstalled(true)
	w.Plain("apply", "-auto-approve").OK()
	w.Plain("plan", "-detailed-exitcode").OK()
}
