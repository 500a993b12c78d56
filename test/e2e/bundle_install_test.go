package e2e

import (
	"os"
	"testing"

	"github.com/steadyplan/steadyplan/internal/tf/engine"
	"github.com/steadyplan/steadyplan/test/testkit"
)

func TestBundleInOneCommandAndBack(t *testing.T) {
	t.Parallel()
	testkit.EachEngine(t, func(t *testing.T, e testkit.Engine) {
		w := testkit.NewWorkspaceOn(t, e, testkit.Files{
			"main.tf": testkit.Require(testkit.SDK) + bundledDerived, "../plugins/.keep": "", "../empty.tfrc": "",
		})
		here := switchover{Workspace: w, t: t}
		w.Setenv("TF_PLUGIN_CACHE_DIR", w.Path("../plugins"))
		w.Init()
		officialLock := w.Read(engine.LockFile)

		w.Guarded("bundle", "-install").OK().Says("has a provider_installation block").Says("plugin cache is on")
		bundledLock := w.Read(engine.LockFile)
		w.Plain("plan").OK().Says(widenedWarning)
		w.Init()
		here.wantInstalled(true)

		// A new checkout, on a machine with no CLI configuration.
		ownConfiguration := w.Env["TF_CLI_CONFIG_FILE"]
		w.Setenv("TF_CLI_CONFIG_FILE", w.Path("../empty.tfrc"))
		w.Setenv("TF_PLUGIN_CACHE_DIR", "")
		if err := os.RemoveAll(w.Path(".terraform")); err != nil {
			t.Fatal(err)
		}
		w.Init()
		if got := w.Read(engine.LockFile); got != bundledLock {
			t.Errorf("init changed the lock file from\n%s\nto\n%s", bundledLock, got)
		}
		w.Plain("apply", "-auto-approve").OK()

		w.Guarded("bundle", "-uninstall").OK().Says("steadyplan/sdk")
		here.wantInstalled(false)
		w.Plain("plan", "-detailed-exitcode").OK()
		w.Setenv("TF_CLI_CONFIG_FILE", ownConfiguration)
		w.Init()
		if got := w.Read(engine.LockFile); got != officialLock {
			t.Errorf("the lock file went from\n%s\nto\n%s", officialLock, got)
		}
	})
}

func TestBundleSwitchedByHandIsUninstalledToo(t *testing.T) {
	t.Parallel()
	w := testkit.NewWorkspace(t, testkit.Files{"main.tf": testkit.Require(testkit.SDK) + bundledDerived})
	w.Init()
	lock := w.Read(engine.LockFile)
	steps := switchToBundle(t, w)

	w.Guarded("bundle", "--uninstall", "--out=x").Exits(1).Says("takes no --out")
	w.Guarded("bundle", "--uninstall").OK().Says("Take it out of your CLI configuration")
	steps.wantInstalled(false)
	if got := w.Read(engine.LockFile); got != lock {
		t.Errorf("the lock file went from\n%s\nto\n%s", lock, got)
	}
	w.Guarded("bundle", "--uninstall").OK().Says("No bundle is installed")
}

// A bundle cannot rehearse, so any resource that reads a value might be replaced for it.
func TestBundleWithholdsWhatAnotherResourceReads(t *testing.T) {
	t.Parallel()
	reader := `resource "terraform_data" "reader" { input = sdk_derived.a.digest }`
	w := testkit.NewWorkspace(t, testkit.Files{"main.tf": testkit.Require(testkit.SDK) + bundledDerived + reader})
	w.Init()
	w.Guarded("bundle", "-install").OK()
	wantUnsaid(t, w.Plain("plan").OK().Says("could replace terraform_data.reader"), widenedWarning)

	w.Write(".steadyplan.hcl", `replace_readers = ["terraform_data"]`)
	w.Plain("apply", "-auto-approve").OK().Says(widenedWarning)
}

func TestBundleGivesTheSettingThatAFileNeeds(t *testing.T) {
	t.Parallel()
	const setting = `replace_readers = ["local_file"]`
	w := testkit.NewWorkspace(t, testkit.Case(t, "upstream/rke-client-cert"))
	w.Init()
	w.Plain("apply", "-auto-approve").OK()
	w.Guarded("bundle", "-install", "rancher/rke").OK().Says("local_file.client_cert").Says(setting)
	w.Plain("plan", "-var", "step=2").OK().Says("could replace local_file.")

	w.Write(".steadyplan.hcl", setting)
	wantUnsaid(t, w.Guarded("bundle", "-install", "rancher/rke").OK(), "replace_readers")
	w.Plain("apply", "-auto-approve", "-var", "step=2").OK()
}
