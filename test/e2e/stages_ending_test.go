//go:build unix

package e2e

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/steadyplan/steadyplan/test/testkit"
)

// This file tests how a command in stages ends, if not at an empty plan.

func TestStagesNameARecurringChange(t *testing.T) {
	t.Parallel()
	stored := func(name, value, more string) string {
		return fmt.Sprintf("resource \"sdk_stored\" %q {\nfile = \"f\"\nvalue = %s\n%s\n}\n", name, value, more)
	}
	for turn, c := range []struct{ name, config, because string }{
		{"timestamp", stored("a", `"secret-${lower(timestamp())}"`, ""), "calls timestamp() at main.tf"},
		{"a data source", "data \"sdk_fresh\" \"d\" {}\n" + stored("a", "data.sdk_fresh.d.value", ""),
			"It reads data.sdk_fresh.d"},
		{"the server", stored("a", `"secret-UPPER"`, ""), "the provider reads back another value"},
		{"each other", stored("a", `"secret-a"`, "") + stored("b", `"secret-b"`, "depends_on = [sdk_stored.a]"),
			"It held until sdk_stored.b was applied"},
	} {
		t.Run(c.name, func(t *testing.T) {
			stagesSite(t, turn, c.config, func(s site) {
				result := s.applyInStages().OK().Says(c.because).Says("ignore_changes = [value]")
				r := s.Report()
				if len(r.Findings) != 1 || r.Findings[0].Class != "recurring-change" ||
					r.Findings[0].Culprit != "sdk_stored.a" || r.Findings[0].Path != "value" {
					s.t.Errorf("got %+v", r.Findings)
				}
				if text, _ := json.Marshal(r); strings.Contains(result.Stderr+string(text), "secret-") {
					s.t.Errorf("a value is shown: %s\n%s", result.Stderr, text)
				}
			})
		})
	}
}

func TestStagesNeverReplaceWhatTheyCreated(t *testing.T) {
	stagesSite(t, 1, sizeThenNode+`resource "terraform_data" "restless" { triggers_replace = timestamp() }`,
		func(s site) {
			result := s.applyInStages().OK().Says("calls timestamp()")
			checkCreatedOnce(s.t, result.Stdout, "size", "node[0]", "restless")
		})
}

func TestStagesWriteTheOutputsBesideARecurringChange(t *testing.T) {
	t.Parallel()
	const config = sizeThenNode + `
		resource "terraform_data" "restless" { triggers_replace = timestamp() }
		resource "terraform_data" "zero" {
		  input      = 0
		  depends_on = [terraform_data.restless]
		}
		resource "terraform_data" "never" { count = terraform_data.zero.output }
		output "both" { value = "${terraform_data.restless.id != ""} ${length(terraform_data.node)}" }`
	for turn := range 2 {
		t.Run(fmt.Sprint(turn), func(t *testing.T) {
			stagesSite(t, turn, config, func(s site) {
				result := s.applyInStages().OK().Says("with -refresh-only").Says("calls timestamp()")
				checkCreatedOnce(s.t, result.Stdout, "restless")
				s.Plain("output", "both").OK().Says("true 1")
			})
		})
	}
}

// secondStage has two errands in a row wait for size. The second one's is %s.
const secondStage = `
resource "terraform_data" "size" { input = 1 }
resource "sdk_errand" "early" { count = terraform_data.size.output }
resource "sdk_errand" "late" {
  on_create  = "%s"
  depends_on = [sdk_errand.early]
}
resource "sdk_errand" "last" { depends_on = [sdk_errand.late] }
`

func (s site) checkCarriesOn() {
	s.t.Helper()
	s.applyInStages().OK()
	s.checkState("sdk_errand.early", "sdk_errand.last", "sdk_errand.late", "terraform_data.size")
}

func TestStagesStopAtAFailure(t *testing.T) {
	stagesSite(t, 0, fmt.Sprintf(secondStage, "test -e mended"), func(s site) {
		checkInOrder(s.t, s.applyInStages().Exits(1).Stderr, "stopped after 1 whole stage: stage 2 has failed",
			"applied", "sdk_errand.early[0]", "left", "sdk_errand.last", "The same command carries on")
		s.checkState("sdk_errand.early", "sdk_errand.late tainted", "terraform_data.size")
		s.Write("mended", "")
		s.checkCarriesOn()
	})
}

func TestStagesStopAtANo(t *testing.T) {
	stagesSite(t, 1, fmt.Sprintf(secondStage, ""), func(s site) {
		delete(s.Env, "TF_INPUT")
		text := converse(s.t, s.Workspace, []string{"apply", "-stages"}, 1, "yes\n", "no\n")
		checkInOrder(s.t, text, "stage 2 was not approved",
			"applied", "terraform_data.size", "left", "sdk_errand.early")
		s.checkState("terraform_data.size")
		s.checkCarriesOn()
	})
}

func TestStagesStopAtASignal(t *testing.T) {
	testkit.PIDNamespace(t)
	stagesSite(t, 0, fmt.Sprintf(secondStage, "wait"), func(s site) {
		got, text := s.interrupted(testkit.Steadyplan(s.t), "apply -stages -auto-approve", s.once(pressCtrlC))
		want := interruption{status: 1, interrupts: 1, state: "sdk_errand.early sdk_errand.late terraform_data.size"}
		if got != want {
			s.t.Errorf("got %+v, want %+v:\n%s", got, want, text)
		}
		checkInOrder(s.t, text, "the run was interrupted", "terraform_data.size", "left", "sdk_errand.last")
		s.checkCarriesOn()
	})
}

func TestStagesStopWhenAnotherRunHasChangedTheState(t *testing.T) {
	// No lock is held while the second stage is being chosen, which is when the gate is first planned.
	stagesSite(t, 1, `
		resource "terraform_data" "size" { input = 1 }
		resource "sdk_errand" "gate" {
		  count   = terraform_data.size.output
		  on_plan = "wait"
		}
		resource "terraform_data" "other" {}`, func(s site) {
		j := s.start(s.steadyplan("apply", "-stages", "-auto-approve"))
		s.await("waiting")
		s.Plain("apply", "-auto-approve", "-target=terraform_data.other").OK()
		s.release()
		if status := j.end(); status != 1 {
			s.t.Errorf("the status is %d", status)
		}
		checkInOrder(s.t, j.text(), "stopped after 1 whole stage: another run has changed the state",
			"applied", "terraform_data.size", "left", "sdk_errand.gate")
		s.checkState("terraform_data.other", "terraform_data.size")
	})
}

func TestStagesStopWhenTheConfigurationIsEdited(t *testing.T) {
	stagesSite(t, 0, `
		resource "terraform_data" "size" {
		  input = 1
		  provisioner "local-exec" { command = "mv new.txt new.tf" }
		}
		resource "terraform_data" "node" { count = terraform_data.size.output }`, func(s site) {
		s.Write("new.txt", `resource "terraform_data" "new" {}`)
		s.applyInStages().Exits(1).Says("stopped after 1 whole stage")
		s.checkState("terraform_data.size")
	})
}

func TestStagesHaveALimit(t *testing.T) {
	if !fullCaseMatrix() {
		t.Skip("takes over forty runs of the engine; runs with STEADYPLAN_TEST_MATRIX=full")
	}
	config := "resource \"terraform_data\" \"link0\" {\ncount = 1\ninput = 1\n}\n"
	for i := range 20 {
		config += fmt.Sprintf("resource \"terraform_data\" \"link%d\" {\n"+
			"count = terraform_data.link%d[0].output\ninput = 1\n}\n", i+1, i)
	}
	stagesSite(t, 0, config, func(s site) {
		s.applyInStages().Exits(1).Says("stopped after 20 whole stages").Says("left: terraform_data.link20")
		s.applyInStages().OK()
		s.checkStages("terraform_data.link20[0]")
	})
}
