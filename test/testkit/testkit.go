// Package testkit runs real engines, real providers and the built steadyplan
// binary from tests. What they need is installed or built on first use.
//
//	func TestSomething(t *testing.T) {
//		testkit.EachEngine(t, func(t *testing.T, engine testkit.Engine) {
//			w := testkit.NewWorkspaceOn(t, engine, testkit.Files{
//				"main.tf": testkit.Require(testkit.SDK) + `resource "sdk_thing" "a" { name = "a" }`,
//			})
//			w.Init()
//			w.Guarded("plan", "-out=p").OK()             // Stdout, Stderr and Status
//			plan := w.ShowPlan("p")                      // show -json
//			w.Setenv("STEADYPLAN_OFF", "1")
//			w.Guarded("apply", "p").OK()
//			w.Plain("plan", "-detailed-exitcode").Exits(0)
//			repairs, calls := w.Report().Repairs, w.Journal()
//		})
//	}
//
// NewWorkspace does the same on one engine. To start from a case:
//
//	w := testkit.NewWorkspace(t, testkit.Case(t, "rancher/etcd-s3-endpoint"))
//	standIn := w.ServeRancher() // on a free port, in place of 127.0.0.1:8443
//
// Workspace.Command gives the exec.Cmd, for signals, terminals and input.
// Steadyplan and ProviderPath give executables. The test providers are in
// ./providers, where a new resource is a new file; Workspace.Script drives the
// scripted ones.
//
// A test of a cloud provider starts with Field, and runs under `make test-field`.
// To run tests by hand with only loopback in reach:
//
//	make tools
//	scripts/isolate go test ./test/e2e -run TestSomething
//	STEADYPLAN_TEST_FIELD=1 scripts/isolate go test ./test/e2e -run TestCloudy
package testkit

import (
	"errors"
	"os"
	"runtime/debug"
	"slices"
	"testing"

	"github.com/steadyplan/steadyplan/test/testkit/toolbox"
)

// The sources of the test providers.
const (
	SDK       = "steadyplan/sdk"
	Framework = "steadyplan/framework"
	Legacy    = "steadyplan/legacy"
	Strict    = "steadyplan/strict"
	Scripted5 = "steadyplan/scripted5"
	Scripted6 = "steadyplan/scripted6"
	RKE       = "rancher/rke"
)

// Engine is an installed terraform or tofu.
type Engine = toolbox.Engine

// Root returns the top of the repository.
func Root() string { return toolbox.Root() }

// check ends the test on an error: with a skip if a tool cannot be had, unless
// this is CI.
func check(t testing.TB, err error) {
	t.Helper()
	missing := errors.Is(err, toolbox.ErrNoEngine) || errors.Is(err, toolbox.ErrNoConda)
	if missing && os.Getenv("CI") != "true" {
		t.Skip(err)
	}
	if err != nil {
		t.Fatal(err)
	}
}

// DefaultEngine returns the first engine of STEADYPLAN_TEST_ENGINES that can be
// had: terraform, ordinarily.
func DefaultEngine(t testing.TB) Engine {
	t.Helper()
	engine, err := toolbox.FirstEngine(toolbox.SelectedEngines()...)
	check(t, err)
	return engine
}

// NamedEngine returns terraform or tofu, whatever is selected. The older
// terraform-1.10 and terraform-1.5 are installed beforehand only if selected.
func NamedEngine(t testing.TB, name string) Engine {
	t.Helper()
	engine, err := toolbox.FindEngine(name)
	check(t, err)
	return engine
}

// EachEngine runs a parallel subtest on each engine of STEADYPLAN_TEST_ENGINES:
// terraform and tofu, ordinarily.
func EachEngine(t *testing.T, test func(*testing.T, Engine)) {
	t.Helper()
	for _, name := range toolbox.SelectedEngines() {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, NamedEngine(t, name))
		})
	}
}

// Tool returns the executable that one of toolbox's functions installs, such as toolbox.Mise.
func Tool(t testing.TB, install func() (string, error)) string {
	t.Helper()
	path, err := install()
	check(t, err)
	return path
}

// InField reports whether this is a run of `make test-field`.
func InField() bool { return os.Getenv("STEADYPLAN_TEST_FIELD") == "1" }

// Field skips the test outside `make test-field`, and fails it if more than
// loopback is in reach. Asking for a cloud provider or its server implies it.
func Field(t testing.TB) {
	t.Helper()
	if !InField() {
		t.Skip("needs a cloud provider: run `make test-field`")
	}
	if !toolbox.Isolated() {
		t.Fatal("cloud providers must run with only loopback in reach: use `make test-field` or scripts/isolate")
	}
}

// PIDNamespace skips the test unless scripts/isolate has given it a PID
// namespace, out of which no signal can stray.
func PIDNamespace(t testing.TB) {
	t.Helper()
	if os.Getenv("STEADYPLAN_TEST_PID_NAMESPACE") != "1" {
		t.Skip("sends signals, so it needs a PID namespace: use `make test` or scripts/isolate")
	}
}

// Steadyplan returns the built binary. It has the race detector if the test has.
func Steadyplan(t testing.TB) string {
	t.Helper()
	binary, err := toolbox.Build("./cmd/steadyplan", raceEnabled())
	check(t, err)
	return binary
}

func raceEnabled() bool {
	info, ok := debug.ReadBuildInfo()
	return ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
}

// ProviderPath returns a provider's executable, which is shared and must not be
// changed. An empty version stands for the default in toolbox.Providers.
func ProviderPath(t testing.TB, source, version string) string {
	t.Helper()
	provider, ok := toolbox.FindProvider(source, version)
	if !ok {
		t.Fatalf("%s %s is not pinned: add it to toolbox.Providers", source, version)
	}
	if provider.Origin == toolbox.Cloud {
		Field(t)
	}
	_, binary, err := provider.Install()
	check(t, err)
	return binary
}

// Require returns a terraform block that requires the pinned providers with
// these sources.
func Require(sources ...string) string {
	providers := make([]toolbox.Provider, len(sources))
	for i, source := range sources {
		provider, ok := toolbox.FindProvider(source, "")
		if !ok {
			panic(source + " is not pinned: add it to toolbox.Providers")
		}
		providers[i] = provider
	}
	return toolbox.Requirements(providers...)
}
