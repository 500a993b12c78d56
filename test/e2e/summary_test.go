//go:build unix

package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/steadyplan/steadyplan/test/testkit"
)

// twoCauses has one resource wait for a new source, and a fleet for another. Both also read a settled one.
const twoCauses = `
resource "terraform_data" "settled" { input = "hunter2" }
resource "terraform_data" "first" {}
resource "terraform_data" "second" { count = 2 }
resource "sdk_derived" "a" { input = "${terraform_data.settled.output} ${terraform_data.first.id}" }
resource "sdk_derived" "fleet" {
  count = 5
  input = "${terraform_data.settled.output} ${terraform_data.second[1].id}"
}`

func TestTheSummaryLeadsFromEachRepairToItsSource(t *testing.T) {
	t.Parallel()
	w := testkit.NewWorkspace(t, testkit.Files{"main.tf": testkit.Require(testkit.SDK) + twoCauses})
	w.Init()
	w.Plain("apply", "-auto-approve", "-target=terraform_data.settled").OK()
	for _, args := range [][]string{{"plan"}, {"apply", "-auto-approve"}} {
		shown := w.Guarded(args...).OK().Stderr
		checkInOrder(t, shown,
			"sdk_derived.a digest is now known", "unknown: input waits for: terraform_data.first 5 instances of",
			"sdk_derived.fleet digest is now known", "unknown: input waits for: terraform_data.second[1]")
		if strings.Contains(shown, "settled") || strings.Contains(shown, "hunter2") {
			t.Errorf("%s shows what nothing waits for:\n%s", args[0], shown)
		}
		if got := fmt.Sprint(w.Report().Repairs[0].Origin); got != "{[input] [terraform_data.first]}" {
			t.Errorf("%s reports %s", args[0], got)
		}
	}
}

func TestTheSummaryNamesTheUnknownThatARuleWaitsFor(t *testing.T) {
	t.Parallel()
	w := testkit.NewWorkspace(t, testkit.Files{
		"main.tf": testkit.Require(testkit.SDK) + `
			resource "terraform_data" "late" {}
			resource "sdk_derived" "a" { input = terraform_data.late.id }
			output "digest" { value = sdk_derived.a.digest }`,
		".steadyplan.hcl": `
			what_if = false
			rule "digest" {
			  provider   = "steadyplan/sdk"
			  resource   = "sdk_derived"
			  attributes = ["digest"]
			  on         = ["create"]
			  when { equals = { input = "a" } }
			}`,
	})
	w.Init()
	w.Guarded("plan").OK().Says("rule digest unknown: input waits for: terraform_data.late")
}

func TestTheSummaryHasColoursWhereTheEngineHas(t *testing.T) {
	t.Parallel()
	w := testkit.NewWorkspace(t, testkit.Files{"main.tf": pipelineFault})
	w.Init()
	for _, c := range []struct{ all, plan, typed string }{
		{typed: "-lock"}, {typed: "-no-color"}, {typed: "-json"},
		{all: "-no-color", typed: "-lock"}, {plan: "-no-color", typed: "-lock"},
	} {
		w.Setenv("TF_CLI_ARGS", c.all)
		w.Setenv("TF_CLI_ARGS_plan", c.plan)
		got := w.Guarded("plan", c.typed).OK().Says("What steadyplan changed")
		if strings.Contains(got.Stdout, "\x1b[") != strings.Contains(got.Stderr, "\x1b[") {
			t.Errorf("%+v: only one of them has colours: %v", c, got)
		}
	}
}

func TestTheSummaryFitsTheTerminal(t *testing.T) {
	t.Parallel()
	const columns = 44
	s := newSite(t, twoCauses)
	j := s.startAtTerminal(s.steadyplan("plan"), columns)
	j.endsWith(0)
	_, summary, _ := strings.Cut(j.text(), "What steadyplan changed")
	checkInOrder(t, summary, "the provider's plan depends on an unknown value")
	for line := range strings.Lines(summary) {
		if len(strings.TrimRight(line, "\r\n")) >= columns {
			t.Errorf("too long: %q", line)
		}
	}
}
