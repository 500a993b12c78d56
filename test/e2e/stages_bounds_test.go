//go:build unix

package e2e

import (
	"strings"
	"testing"

	"github.com/steadyplan/steadyplan/test/testkit"
)

// This file tests that stages do all that the command asks for, once, and no more.

func TestStagesApplyNothingBesideAnotherError(t *testing.T) {
	t.Parallel()
	for turn, c := range []struct{ name, lifecycle, says string }{
		{"a precondition", `precondition {
			  condition     = terraform_data.size.input == 0
			  error_message = "Frozen."
			}`, "Frozen."},
		{"prevent_destroy", "prevent_destroy = true", "cannot be destroyed"},
	} {
		t.Run(c.name, func(t *testing.T) {
			stagesSite(t, turn, `resource "terraform_data" "kept" {}`, func(s site) {
				s.Plain("apply", "-auto-approve").OK()
				s.Write("main.tf", sizeThenNode+`resource "terraform_data" "kept" {
					triggers_replace = 2
					lifecycle {
					  `+c.lifecycle+"\n}\n}")
				s.applyInStages().Exits(1).Says(c.says)
				s.checkState("terraform_data.kept")
			})
		})
	}
}

// diskThenSize has an instance, disk[1], that a target on size alone would bring in.
const diskThenSize = `
resource "terraform_data" "disk" { count = 2 }
resource "terraform_data" "size" { input = terraform_data.disk[0].id == "" ? 0 : 1 }
resource "terraform_data" "node" { count = terraform_data.size.output }
resource "terraform_data" "bystander" {}
`

func TestStagesStayWithinTheUsersTargets(t *testing.T) {
	stagesSite(t, 0, diskThenSize, func(s site) {
		s.applyInStages("-target=terraform_data.node", "-target=terraform_data.disk[0]").OK()
		s.checkStages("terraform_data.disk[0] terraform_data.size", "terraform_data.node[0]")
	})
}

func TestStagesLeaveOutWhatTheUserExcludes(t *testing.T) {
	t.Parallel()
	tofu := testkit.NamedEngine(t, "tofu")
	s := bareSite(t, tofu, testkit.Files{"main.tf": sizeThenNode + `resource "terraform_data" "bystander" {}`})
	s.applyInStages("-exclude=terraform_data.bystander").OK()
	s.checkStages("terraform_data.size", "terraform_data.node[0]")

	s = bareSite(t, tofu, testkit.Files{"main.tf": diskThenSize})
	result := s.applyInStages("-exclude=terraform_data.disk[1]").OK()
	if strings.Contains(result.Stdout, "disk[1]: Creating") {
		t.Errorf("an excluded instance was created: %v", result)
	}
}

func TestStagesAddNoMoveToTheUsersTargets(t *testing.T) {
	stagesSite(t, 1, `resource "terraform_data" "old" {}`, func(s site) {
		s.Plain("apply", "-auto-approve").OK()
		s.Write("main.tf", sizeThenNode+`
			resource "terraform_data" "new" {}
			moved {
			  from = terraform_data.old
			  to   = terraform_data.new
			}`)
		s.applyInStages("-target=terraform_data.node").Exits(1).Says("Moved resource instances excluded")
		s.checkState("terraform_data.old")
	})
}

// checkCreatedOnce counts creates, which a replacement is too.
func checkCreatedOnce(t *testing.T, output string, names ...string) {
	t.Helper()
	for _, name := range names {
		if n := strings.Count(output, "terraform_data."+name+": Creation complete"); n != 1 {
			t.Errorf("%s was created %d times:\n%s", name, n, output)
		}
	}
}

func TestStagesReplaceOnRequestOnce(t *testing.T) {
	t.Parallel()
	testkit.EachEngine(t, func(t *testing.T, engine testkit.Engine) {
		s := bareSite(t, engine, testkit.Files{"main.tf": sizeThenNode})
		s.applyInStages().OK()
		flags := []string{"-replace=terraform_data.size", "-replace=terraform_data.node[0]"}
		if engine.Name == "tofu" {
			flags = append(flags, "-concise") // steadyplan then has less output to go by
		}
		s.applyInStages(flags...).OK()
		s.checkStages("terraform_data.size", "terraform_data.node[0]")
	})
}

// triggered has an update of size trigger a resource that needs no stage, and one that no plan can reach yet.
const triggered = `
variable "v" { default = 1 }
resource "terraform_data" "size" { input = { nodes = 1, version = var.v } }
resource "terraform_data" "follower" {
  lifecycle { replace_triggered_by = [terraform_data.size] }
}
resource "terraform_data" "node" {
  count = terraform_data.size.output.nodes
  lifecycle { replace_triggered_by = [terraform_data.size.input] }
}
resource "terraform_data" "steady" {
  count = terraform_data.size.output.nodes
  lifecycle { replace_triggered_by = [terraform_data.size.id] }
}
`

func TestStagesLoseNoTrigger(t *testing.T) {
	stagesSite(t, 0, triggered, func(s site) {
		s.applyInStages().OK()
		result := s.applyInStages("-var=v=2").OK()
		checkCreatedOnce(s.t, result.Stdout, "follower", "node[0]")
		s.checkStages("terraform_data.size", "terraform_data.follower terraform_data.node[0]")
	})
}

func TestStagesSayWhatTheNextCommandMustReplace(t *testing.T) {
	stagesSite(t, 0, triggered, func(s site) {
		s.applyInStages().OK()
		delete(s.Env, "TF_INPUT")
		args := []string{"apply", "-stages", "-replace=terraform_data.size"}
		checkInOrder(s.t, converse(s.t, s.Workspace, args, 1, "yes\n", "no\n"),
			"the replace_triggered_by of terraform_data.follower, terraform_data.steady[0] fires",
			"a stage has seen to the -replace of terraform_data.size")
	})
}

func TestStagesNameATriggerThatASavedPlanUsesUp(t *testing.T) {
	stagesSite(t, 1, triggered, func(s site) {
		s.applyInStages().OK()
		s.Guarded("plan", "-stages", "-out=p", "-var=v=2").OK().Says("replace_triggered_by of terraform_data.node ")
		s.checkStages("terraform_data.follower terraform_data.size")
	})
}
