package manual

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/steadyplan/steadyplan/test/testkit"
	"github.com/steadyplan/steadyplan/test/testkit/toolbox"
)

// toolVersions pins other projects' tools. conda-forge has no later Atlantis.
var toolVersions = map[string]string{
	"act": "0.2.87", "atlantis": "0.9.0", "shellcheck": "0.11.0",
}

// forRelease skips the test outside "make test-release".
func forRelease(t *testing.T) {
	t.Helper()
	if os.Getenv("STEADYPLAN_TEST_RELEASE") != "1" {
		t.Skip("needs other projects' tools or a release build: run `make test-release`")
	}
}

// offline is forRelease for a test whose tool would listen on, or reach for, the network.
func offline(t *testing.T) {
	t.Helper()
	forRelease(t)
	if !toolbox.Isolated() {
		t.Fatal("this must run with only loopback in reach: use `make test-release` or scripts/isolate")
	}
}

// tool returns the executable of a pinned tool.
func tool(t *testing.T, name string) string {
	t.Helper()
	bin, err := toolbox.Conda(name + "=" + toolVersions[name])
	check(t, err)
	return filepath.Join(bin, name)
}

// TestToolsInstall runs by itself first, while there is a network.
func TestToolsInstall(t *testing.T) {
	forRelease(t)
	for name := range toolVersions {
		_, err := os.Stat(tool(t, name))
		check(t, err)
	}
}

func TestWorkflowsPassTheirLinter(t *testing.T) {
	t.Parallel()
	w := testkit.NewWorkspace(t, nil)
	w.Setenv("ACTIONLINT", testkit.Tool(t, toolbox.Actionlint))
	w.Setenv("ROOT", testkit.Root())
	shell(w, lintWorkflows).OK()
}

const lintWorkflows = `
cd "$ROOT"
"$ACTIONLINT" .github/workflows/*.yml examples/pipelines/github.yml`

// With shellcheck on PATH, actionlint also checks the scripts inside the workflows.
func TestLinters(t *testing.T) {
	t.Parallel()
	forRelease(t)
	w := testkit.NewWorkspace(t, nil)
	w.Setenv("ACTIONLINT", testkit.Tool(t, toolbox.Actionlint))
	putFirstOnPath(w, filepath.Dir(tool(t, "shellcheck")))
	w.Setenv("ROOT", testkit.Root())
	shell(w, lintWorkflows+`
shellcheck scripts/* .ci/run examples/pipelines/atlantis/guard-*`).OK()
}

// faulty stops a plain apply, so a run that gets through it was guarded.
var faulty = testkit.Require(testkit.SDK) + `
variable "region" { default = "nowhere" }
variable "word" { default = "nothing" }
resource "terraform_data" "late" { input = "${var.word} for ${terraform.workspace} in ${var.region}" }
resource "sdk_derived" "a" { input = terraform_data.late.output }
output "digest" { value = sdk_derived.a.digest }
`

// commitAll makes the working directory a git repository, with one commit on main.
func commitAll(w *testkit.Workspace) {
	shell(w, `
git init -q -b main
git add -A
git -c user.name=test -c user.email=test@example.com commit -qm test`).OK()
}
