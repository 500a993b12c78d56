package e2e

import (
	"bytes"
	"encoding/json"
	"errors"
	"maps"
	"os"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-exec/tfexec"

	"github.com/steadyplan/steadyplan/internal/report"
	"github.com/steadyplan/steadyplan/internal/tf/engine"
	"github.com/steadyplan/steadyplan/test/testkit"
	"github.com/steadyplan/steadyplan/test/testkit/toolbox"
)

// pipelineFault stops a plain apply, so a run that gets through it was guarded.
var pipelineFault = testkit.Require(testkit.SDK) + `
variable "word" { default = "late" }
resource "terraform_data" "late" { input = "${var.word} in ${terraform.workspace}" }
resource "sdk_derived" "a" { input = terraform_data.late.output }
output "digest" { value = sdk_derived.a.digest }
`

// pipelineChecks returns a function that ends the test on an error.
func pipelineChecks(t *testing.T) func(error) {
	return func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
}

func needTerragrunt(t *testing.T) string {
	t.Helper()
	terragrunt, err := toolbox.Terragrunt()
	if errors.Is(err, toolbox.ErrNoConda) {
		t.Skip(err)
	}
	pipelineChecks(t)(err)
	return terragrunt
}

func TestPipelineTerragrunt(t *testing.T) {
	t.Parallel()
	terragrunt := needTerragrunt(t)
	const source = `terraform { source = "../../module" }` + "\n"
	testkit.EachEngine(t, func(t *testing.T, e testkit.Engine) {
		w := testkit.NewWorkspaceOn(t, e, testkit.Files{
			"module/main.tf":            pipelineFault,
			"live/first/terragrunt.hcl": source,
			"live/second/terragrunt.hcl": source + `
dependency "first" { config_path = "../first" }
inputs = { word = dependency.first.outputs.digest }`,
			"live/.steadyplan.hcl": strings.ReplaceAll(serialRule, `"serial"`, `"cereal"`),
		})
		w.Setenv("TG_TF_PATH", testkit.Steadyplan(t))
		w.Setenv("TG_NON_INTERACTIVE", "true")
		w.Setenv("TG_NO_COLOR", "true")
		// The warning shows that the rules are found from inside Terragrunt's cache.
		w.Run(w.Command(terragrunt, "run", "--all", "--working-dir", "live", "apply")).OK().Says("cereal")
		outputs := w.Run(w.Command(terragrunt, "output", "--working-dir", "live/second"))
		outputs.OK().Says(`"of of late in default in default"`)
	})
}

// unitInWorkspace waits, before its plan, until the other unit has come as far. So the two run in parallel.
const unitInWorkspace = `
terraform {
  source = "../../module"
  extra_arguments "workspace" {
    commands = ["plan"]
    env_vars = { TF_WORKSPACE = "NAME" }
  }
  before_hook "meet" {
    commands = ["plan"]
    execute  = ["sh", "-c", "cd \"$MEET\"; touch NAME; until [ -e blue ] && [ -e green ]; do sleep 0.1; done"]
  }
}
inputs = { word = "hunter2" }`

func TestPipelineTerragruntNamesEachUnitAndWorkspace(t *testing.T) {
	t.Parallel()
	terragrunt := needTerragrunt(t)
	units := map[string]string{"live/dev": "blue", "live/prod": "green"}
	for name, flags := range map[string][]string{"cache in the unit": nil, "cache elsewhere": {"--download-dir"}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			files := testkit.Files{"module/main.tf": pipelineFault, ".git/HEAD": ""}
			for unit, workspace := range units {
				files[unit+"/terragrunt.hcl"] = strings.ReplaceAll(unitInWorkspace, "NAME", workspace)
			}
			w := testkit.NewWorkspace(t, files)
			for variable, value := range map[string]string{
				"TG_TF_PATH": testkit.Steadyplan(t), "TG_NON_INTERACTIVE": "true", "TG_NO_COLOR": "true",
				"STEADYPLAN_REPORT": w.Path("../reports") + "/", "STEADYPLAN_MARKDOWN": w.Path("../comment.md"),
				"MEET": t.TempDir(), "PWD": w.Dir,
			} {
				w.Setenv(variable, value)
			}
			args := append([]string{"run", "--all", "--working-dir", "live", "--parallelism", "2"}, flags...)
			if flags != nil {
				args = append(args, w.Path("../downloads"))
			}
			w.Run(w.Command(terragrunt, append(args, "--", "plan")...)).OK()
			checkUnitsAreNamed(t, w, units)
			// Terragrunt adds -no-color.
			w.Run(w.Command(terragrunt, append(args, "--", "doctor")...)).OK().Says("This directory is guarded")
		})
	}
}

func checkUnitsAreNamed(t *testing.T, w *testkit.Workspace, units map[string]string) {
	t.Helper()
	entries, err := os.ReadDir(w.Path("../reports"))
	pipelineChecks(t)(err)
	reported := map[string]string{}
	for _, entry := range entries {
		var r report.Report
		pipelineChecks(t)(json.Unmarshal([]byte(w.Read("../reports/"+entry.Name())), &r))
		if r.Run.Verdict != report.Guarded || len(r.Repairs) != 1 {
			t.Errorf("%s has %+v and %+v", entry.Name(), r.Run, r.Repairs)
		}
		reported[r.Run.Directory] = r.Run.Workspace
	}
	if len(entries) != len(units) || !maps.Equal(reported, units) {
		t.Errorf("the reports %v are of %v", entries, reported)
	}
	comment := w.Read("../comment.md")
	for unit, workspace := range units {
		_, section, _ := strings.Cut(comment, "plan in `"+unit+"`, workspace `"+workspace+"`: guarded\n")
		section, _, _ = strings.Cut(section, "###")
		if strings.Count(section, "digest is now known") != 1 || strings.Contains(comment, "hunter2") {
			t.Errorf("want a section of its own for %s, and no value, in:\n%s", unit, comment)
		}
	}
}

func TestPipelineTerraformExec(t *testing.T) {
	t.Parallel()
	w := testkit.NewWorkspace(t, testkit.Files{"main.tf": pipelineFault})
	ctx, must := t.Context(), pipelineChecks(t)
	tf, err := tfexec.NewTerraform(w.Dir, testkit.Steadyplan(t))
	must(err)
	must(tf.SetEnv(tfexec.CleanEnv(w.Env)))
	must(tf.Init(ctx))
	must(tf.WorkspaceNew(ctx, "blue"))

	changes, err := tf.Plan(ctx, tfexec.Out("saved.plan"), tfexec.Var("word=typed"))
	must(err)
	plan, err := tf.ShowPlanFile(ctx, "saved.plan")
	must(err)
	if !changes || !plannedUnknownAt(plan.ResourceChanges[0].Change.AfterUnknown, "digest") {
		t.Fatalf("want a change with an unknown digest, got %v and %+v", changes, plan.ResourceChanges[0].Change)
	}
	var events bytes.Buffer
	must(tf.ApplyJSON(ctx, &events, tfexec.DirOrPlan("saved.plan")))
	for line := range strings.Lines(events.String()) {
		if !strings.HasPrefix(line, `{"@level"`) {
			t.Errorf("among the engine's events: %s", line)
		}
	}
	outputs, err := tf.Output(ctx)
	must(err)
	if got := string(outputs["digest"].Value); got != `"of typed in blue"` {
		t.Errorf("the digest is %s", got)
	}
	changes, err = tf.Plan(ctx, tfexec.Var("word=typed"))
	if changes || err != nil {
		t.Errorf("the next plan has changes: %v (%v)", changes, err)
	}
	_, err = tf.Plan(ctx, tfexec.Var("undeclared=1"))
	if err == nil || !strings.Contains(err.Error(), "undeclared variable") {
		t.Errorf("want the engine's error, got %v", err)
	}
	must(tf.Destroy(ctx))
}

func TestPipelineTestCommand(t *testing.T) {
	t.Parallel()
	run := func(word string) string {
		return strings.ReplaceAll(`
run "WORD" {
  variables { word = "WORD" }
  assert {
    condition     = output.digest == "of WORD in default"
    error_message = "Wrong digest."
  }
}`, "WORD", word)
	}
	testkit.EachEngine(t, func(t *testing.T, e testkit.Engine) {
		if e.Name == "terraform-1.5" {
			t.Skip("has no test command")
		}
		w := testkit.NewWorkspaceOn(t, e, testkit.Files{
			"main.tf": pipelineFault, "main.tftest.hcl": run("create") + run("update"),
		})
		w.Init()
		w.Plain("test").Exits(1).Says("inconsistent final plan")
		w.Guarded("test").OK().Says("2 passed, 0 failed")
	})
}

func TestPipelineWorkspacesAndDestroy(t *testing.T) {
	t.Parallel()
	w := testkit.NewWorkspace(t, testkit.Files{"main.tf": pipelineFault})
	w.Guarded("init").OK()
	w.Guarded("workspace", "new", "blue").OK()
	w.Guarded("apply", "-auto-approve").OK().Says("of late in blue")
	w.Setenv("TF_WORKSPACE", "default")
	w.Guarded("apply", "-auto-approve").OK().Says("of late in default")
	w.Guarded("destroy", "-auto-approve").OK().Says("2 destroyed")
	w.Setenv("TF_WORKSPACE", "")
	w.Plain("plan", "-detailed-exitcode").OK() // blue is as it was
}

func TestPipelineImport(t *testing.T) {
	t.Parallel()
	const random = `
resource "random_integer" "by_command" {
  min = 1
  max = 9
}
resource "random_integer" "by_block" {
  min = 1
  max = 9
}
import {
  to = random_integer.by_block
  id = "7,1,9"
}
output "sum" { value = random_integer.by_command.result + random_integer.by_block.result }`
	w := testkit.NewWorkspace(t, testkit.Files{"main.tf": pipelineFault + random})
	w.Init()
	w.Guarded("import", "random_integer.by_command", "5,1,9").OK()
	w.Guarded("apply", "-auto-approve").OK().Says("1 imported, 2 added, 0 changed, 0 destroyed").Says("sum = 12")
	w.Plain("plan", "-detailed-exitcode").OK()
}

// The second workspace shares no directory with the first: not home, cache,
// temporary files or installed providers.
func TestPipelinePlanHereApplyThere(t *testing.T) {
	t.Parallel()
	testkit.EachEngine(t, func(t *testing.T, e testkit.Engine) {
		here := testkit.NewWorkspaceOn(t, e, testkit.Files{"main.tf": pipelineFault})
		here.Guarded("init").OK()
		here.Guarded("plan", "-out=saved.plan").OK()
		there := testkit.NewWorkspaceOn(t, e, testkit.Files{
			"main.tf": pipelineFault, engine.LockFile: here.Read(engine.LockFile),
			"saved.plan": here.Read("saved.plan"),
		})
		pipelineChecks(t)(os.RemoveAll(here.Private))
		there.Guarded("init").OK()
		there.Guarded("apply", "saved.plan").OK().Says("of late in default")
		there.Plain("plan", "-detailed-exitcode").OK()
	})
}

func TestPipelineStepSummary(t *testing.T) {
	t.Parallel()
	w := testkit.NewWorkspace(t, testkit.Files{"main.tf": pipelineFault, "../summary.md": "# Earlier\n"})
	w.Setenv("GITHUB_STEP_SUMMARY", w.Path("../summary.md"))
	w.Setenv("GITHUB_WORKSPACE", w.Private)
	w.Setenv("TF_VAR_word", "hunter2")
	w.Init()
	w.Setenv("STEADYPLAN_DISABLE", "what-if")
	w.Write("apply.log", w.Guarded("apply", "-auto-approve").Exits(1).Stderr)
	w.Guarded("explain", "apply.log").OK()
	summary := w.Read("../summary.md")
	wanted := []string{
		"# Earlier\n", "### steadyplan: apply in `work`", "1 finding", "explain in `work`\n", "sdk_derived.a",
	}
	for _, want := range wanted {
		if !strings.Contains(summary, want) || strings.Contains(summary, "hunter2") {
			t.Errorf("want %q and no value in the summary:\n%s", want, summary)
		}
	}

	w.Setenv("STEADYPLAN_DISABLE", "")
	w.Setenv("GITHUB_STEP_SUMMARY", w.Dir)
	w.Guarded("plan", "-var=word=other").OK().Says("could not write to GITHUB_STEP_SUMMARY")
}

func TestShellCompletion(t *testing.T) {
	t.Parallel()
	w := testkit.NewWorkspace(t, testkit.Files{
		engine.LockFile: `provider "example.com/rancher/rke" { version = "1.0.0" }`,
	})
	for _, shell := range []string{"bash", "zsh", "fish", "powershell"} {
		w.Guarded("completion", shell).OK().Says("__complete")
	}
	all := w.Guarded("__complete", "").OK()
	for _, name := range []string{"about", "bundle", "doctor", "explain", "learn", "probe", "rules"} {
		all.Says(name)
	}
	w.Guarded("__complete", "bundle", "--pl").OK().Says("--platform")
	w.Guarded("__complete", "bundle", "ran").OK().Says("rancher/rke")
}
