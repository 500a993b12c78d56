package manual

import (
	"errors"
	"path/filepath"
	"strings"
	"testing"

	"github.com/steadyplan/steadyplan/test/testkit"
	"github.com/steadyplan/steadyplan/test/testkit/toolbox"
)

// threeStages has a for_each that waits for a resource, and another that waits for the first.
const threeStages = `
variable "word" {}
resource "terraform_data" "first" { input = var.word }
resource "terraform_data" "second" {
  for_each = toset([terraform_data.first.output])
  input    = "${each.key}-2"
}
resource "terraform_data" "third" {
  for_each = toset([for second in terraform_data.second : second.output])
  input    = "${each.key}-3"
}
output "last" { value = one(values(terraform_data.third)).output }
`

func TestStagesLoop(t *testing.T) {
	t.Parallel()
	testkit.EachEngine(t, func(t *testing.T, e testkit.Engine) {
		w := testkit.NewWorkspaceOn(t, e, testkit.Files{"main.tf": threeStages})
		w.Init()
		putFirstOnPath(w, filepath.Dir(testkit.Steadyplan(t)))
		loop := func(args ...string) testkit.Result {
			return w.Run(w.Command(inRepository("examples/pipelines/apply-stages"), args...))
		}
		loop().Exits(1).Says("No value for required variable")
		done := loop("-var=word=a").OK().Says(`last = "a-2-3"`)
		if applies := strings.Count(done.Stdout, "Apply complete!"); applies != 3 {
			t.Errorf("want 3 applies, got %d:\n%s", applies, done)
		}
		w.Plain("plan", "-detailed-exitcode", "-var=word=a").OK()
		loop("-var=word=a").OK().Says("0 added, 0 changed, 0 destroyed")
	})
}

// TestStagesUnderTerragrunt has a unit read the output that another makes in its last stage.
func TestStagesUnderTerragrunt(t *testing.T) {
	t.Parallel()
	terragrunt, err := toolbox.Terragrunt()
	if errors.Is(err, toolbox.ErrNoConda) {
		t.Skip(err)
	}
	check(t, err)
	const source = `terraform { source = "../../module" }` + "\n"
	w := testkit.NewWorkspace(t, testkit.Files{
		"module/main.tf":            threeStages,
		"live/first/terragrunt.hcl": source + `inputs = { word = "a" }`,
		"live/second/terragrunt.hcl": source + `
dependency "first" { config_path = "../first" }
inputs = { word = dependency.first.outputs.last }`,
	})
	w.Setenv("TG_TF_PATH", testkit.Steadyplan(t))
	w.Setenv("TG_NON_INTERACTIVE", "true")
	w.Setenv("TG_NO_COLOR", "true")
	run := func(args ...string) testkit.Result { return w.Run(w.Command(terragrunt, args...)) }

	run("apply", "--working-dir", "live/first", "-auto-approve").Exits(1).Says("apply -stages")
	run("apply", "--working-dir", "live/first", "-auto-approve", "-stages").OK().Says("finished in 3 stages")
	w.Write("live/.steadyplan.hcl", "stages = true\n")
	run("run", "--all", "--working-dir", "live", "apply").OK().Says("finished in 3 stages")
	run("output", "--working-dir", "live/second").OK().Says(`"a-2-3-2-3"`)
}
