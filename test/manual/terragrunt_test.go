package manual

import (
	"errors"
	"regexp"
	"testing"

	"github.com/steadyplan/steadyplan/test/testkit"
	"github.com/steadyplan/steadyplan/test/testkit/toolbox"
)

// TestTerragruntsRetry holds what the manual says of it against the real Terragrunt.
func TestTerragruntsRetry(t *testing.T) {
	t.Parallel()
	terragrunt, err := toolbox.Terragrunt()
	if errors.Is(err, toolbox.ErrNoConda) {
		t.Skip(err)
	}
	check(t, err)
	files := testkit.ReadFiles(t, inRepository("examples/key-rotation"))
	state := `
generate "backend" {
  path      = "backend.tf"
  if_exists = "overwrite"
  contents  = "terraform {\n backend \"local\" { path = \"${get_terragrunt_dir()}/../state\" }\n}"
}`
	retry := regexp.MustCompile(`(?ms)^errors \{.*?^\}`).FindString(read(t, "docs/pipelines.md"))
	files["terragrunt.hcl"] = retry + state
	w := testkit.NewWorkspace(t, files)
	w.Setenv("TG_TF_PATH", w.Engine.Path)
	w.Setenv("TG_NO_COLOR", "true")
	run := func(args ...string) testkit.Result { return w.Run(w.Command(terragrunt, args...)) }

	run("apply", "-auto-approve").OK()
	run("apply", "-auto-approve", "-var=days=60").OK().Says("inconsistent final plan").Says("Apply complete")
	run("plan", "-var=days=90", "-out="+w.Path("../saved.plan")).OK()
	run("apply", w.Path("../saved.plan")).Exits(1).Says("Saved plan is stale")
}
