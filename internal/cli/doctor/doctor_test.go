package doctor_test

import (
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/steadyplan/steadyplan/internal/cli/doctor"
	"github.com/steadyplan/steadyplan/internal/tf/engine"
	"github.com/steadyplan/steadyplan/test/testkit"
)

// faulty needs a repair, so the report of a plan shows whether that was guarded.
var faulty = testkit.Require(testkit.SDK) + `
resource "terraform_data" "late" { input = "known late" }
resource "sdk_derived" "a" { input = terraform_data.late.output }
`

const serialRule = `
rule "serial" {
  provider   = "steadyplan/sdk"
  resource   = "sdk_volatile"
  attributes = ["cereal"]
}`

// ask runs the doctor, and holds its exit status against its verdict.
func ask(t *testing.T, w *testkit.Workspace) doctor.Checkup {
	t.Helper()
	result := w.Guarded("doctor", "-json")
	var checkup doctor.Checkup
	if err := json.Unmarshal([]byte(result.Stdout), &checkup); err != nil {
		t.Fatalf("%v: %v", err, result)
	}
	if (checkup.Verdict == doctor.Guarded) != (result.Status == 0) {
		t.Errorf("the verdict is %s, but %v", checkup.Verdict, result)
	}
	return checkup
}

// kinds lists the directory's obstacles and then the providers'.
func kinds(checkup doctor.Checkup) string {
	var all []string
	for _, obstacle := range checkup.Obstacles {
		all = append(all, obstacle.Kind)
	}
	for _, p := range checkup.Providers {
		if p.Obstacle != nil {
			all = append(all, p.Obstacle.Kind)
		}
	}
	return strings.Join(all, " ")
}

// planIsRepaired tells whether a real plan goes through the guard.
func planIsRepaired(w *testkit.Workspace) bool {
	w.Guarded("plan")
	_, err := os.Stat(w.Env["STEADYPLAN_REPORT"])
	return err == nil && len(w.Report().Repairs) > 0
}

func TestVerdictAgreesWithARealPlan(t *testing.T) {
	t.Parallel()
	installed := func(w *testkit.Workspace) string {
		return ".terraform/providers/" + w.Engine.Registry() + "/steadyplan/sdk/1.0.0/" + engine.Platform
	}
	for name, c := range map[string]struct {
		arrange   func(*testkit.Workspace)
		obstacles string
	}{
		"as init leaves it": {func(*testkit.Workspace) {}, ""},
		"a bundle":          {func(w *testkit.Workspace) { w.Guarded("bundle", "-install").OK() }, ""},
		"no init":           {func(w *testkit.Workspace) { w.Setenv("TF_DATA_DIR", "new") }, "not-installed"},
		"no configuration":  {func(w *testkit.Workspace) { w.Write("main.tf", "") }, "no-provider"},
		"no engine":         {func(w *testkit.Workspace) { w.Setenv("STEADYPLAN_ENGINE", "none") }, "no-engine"},
		"off":               {func(w *testkit.Workspace) { w.Setenv("STEADYPLAN_OFF", "1") }, "switched-off"},
		"broken settings":   {func(w *testkit.Workspace) { w.Write(".steadyplan.hcl", "rule {") }, "settings"},
		"broken lock file":  {func(w *testkit.Workspace) { w.Write(engine.LockFile, "{") }, "installation"},
		"broken main.tf":    {func(w *testkit.Workspace) { w.Write("main.tf", faulty+"{") }, "configuration"},
		"no repairs": {
			func(w *testkit.Workspace) { w.Setenv("STEADYPLAN_DISABLE", "restore,rules,what-if,drift") },
			"switched-off",
		},
		"a newer constraint": {
			func(w *testkit.Workspace) { w.Write("main.tf", strings.Replace(faulty, "1.0.0", "2.0.0", 1)) },
			"wrong-version",
		},
		"another checksum": {
			func(w *testkit.Workspace) {
				w.Write(engine.LockFile, strings.ReplaceAll(w.Read(engine.LockFile), `"h1:`, `"h1:x`))
			},
			"checksum",
		},
		"another platform's": {
			func(w *testkit.Workspace) { _ = os.Rename(w.Path(installed(w)), w.Path(installed(w)+"be")) },
			"not-installed",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := testkit.NewWorkspace(t, testkit.Files{"main.tf": faulty})
			w.Init()
			c.arrange(w)
			checkup := ask(t, w)
			if kinds(checkup) != c.obstacles {
				t.Errorf("want the obstacles %q, got %+v", c.obstacles, checkup)
			}
			if repaired := planIsRepaired(w); repaired != (checkup.Verdict == doctor.Guarded) {
				t.Errorf("the verdict is %s, and a plan was repaired: %v", checkup.Verdict, repaired)
			}
		})
	}
}

func TestNamesEngineProvidersAndRules(t *testing.T) {
	t.Parallel()
	testkit.EachEngine(t, func(t *testing.T, e testkit.Engine) {
		w := testkit.NewWorkspaceOn(t, e, testkit.Files{
			"main.tf":            testkit.Require(testkit.SDK, testkit.RKE),
			"../.steadyplan.hcl": "disable = [\"rke/hosts\", \"what-if\"]\nreplace_readers = [\"tls_*\"]" + serialRule,
		})
		w.Init()
		checkup := ask(t, w)
		rke, sdk := checkup.Providers[0], checkup.Providers[1]
		if !slices.Contains(rke.Rules, "rke/authority") || slices.Contains(rke.Rules, "rke/hosts") {
			t.Errorf("got %+v", rke)
		}
		if sdk.Version != "1.0.0" || !slices.Equal(sdk.Rules, []string{"serial"}) {
			t.Errorf("got %+v", sdk)
		}
		version, _, _ := strings.Cut(w.Plain("version").Stdout, "\n")
		w.Guarded("doctor").OK().Says("This directory is guarded.").Says(version).
			Says("Repairs: restore, rules, drift Replaces: tls_*").Says("cereal")
	})
}

func TestWhatOnlyARunCanTell(t *testing.T) {
	t.Parallel()
	w := testkit.NewWorkspace(t, testkit.Files{"main.tf": testkit.Require(testkit.SDK, testkit.RKE)})
	w.Init()
	want := func(verdict doctor.Verdict, obstacles string) {
		t.Helper()
		if got := ask(t, w); got.Verdict != verdict || kinds(got) != obstacles {
			t.Errorf("want %s with %q, got %+v", verdict, obstacles, got)
		}
	}
	w.Write(".terraform/terraform.tfstate", `{"backend": {"type": "cloud"}}`)
	want(doctor.Unsure, "remote-backend")
	w.Guarded("doctor").Exits(1).Says("may not be guarded").Says("To do: Set the workspace to local execution")
	w.Setenv("TF_FORCE_LOCAL_BACKEND", "1")
	want(doctor.Guarded, "")
	w.Setenv("TF_REATTACH_PROVIDERS",
		`{"rancher/rke": {"Protocol": "grpc", "Addr": {"Network": "unix", "String": "own"}}}`)
	want(doctor.Partly, "reattached")
}

func TestALauncherIsNamedAndNotRun(t *testing.T) {
	t.Parallel()
	w := testkit.NewWorkspace(t, testkit.Files{"main.tf": faulty})
	w.Init()
	w.WriteProgram(w.Path("wrapper.cmd"), "#!/bin/sh\necho >ran\n") // Windows goes by the name's ending
	w.Setenv("STEADYPLAN_ENGINE", w.Path("wrapper.cmd"))
	checkup := ask(t, w)
	// Whether it can be followed depends on the system.
	explained := kinds(checkup) == "launcher" || strings.Contains(strings.Join(checkup.Notes, " "), "launcher")
	if !checkup.Engine.Launcher || !explained {
		t.Errorf("got %+v", checkup)
	}
	if _, err := os.Stat(w.Path("ran")); err == nil {
		t.Error("the launcher was run")
	}
}

func TestNoticesABundleThatIsNotInUse(t *testing.T) {
	t.Parallel()
	w := testkit.NewWorkspace(t, testkit.Files{"main.tf": faulty})
	w.Init()
	w.Guarded("bundle", "--out", engine.LocalMirror).OK()
	w.Guarded("doctor").OK().Says("the official package is installed")
	w.Guarded("bundle", "--install").OK()
	w.Guarded("doctor").OK().Says("a bundle: guarded under the plain engine too")
}
