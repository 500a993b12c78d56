//go:build unix

package e2e

import (
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/steadyplan/steadyplan/internal/tf/plan"
	"github.com/steadyplan/steadyplan/internal/tf/state"
	"github.com/steadyplan/steadyplan/internal/tf/untyped"
	"github.com/steadyplan/steadyplan/test/testkit"
)

// These tests are about an apply being the engine's own, from its lock to its question.

func TestPromise9AnApplyIsTheEnginesOwn(t *testing.T) {
	t.Parallel()
	testkit.EachEngine(t, func(t *testing.T, engine testkit.Engine) {
		s := newSiteOn(t, engine, oneErrand+`
			variable "word" {}
			output "word" { value = var.word }`)
		s.Write("terraform.tfvars", `word = "file"`)
		s.Setenv("TF_VAR_word", "environment")
		s.Setenv("TF_CLI_ARGS_apply", "-var=word=flag")
		s.Setenv("TF_CLI_ARGS_plan", "-destroy")
		s.Setenv("TF_WORKSPACE", "other")
		delete(s.Env, "TF_IN_AUTOMATION")
		for _, c := range []struct{ args, input string }{
			{"apply", "no\n"}, {"apply", "yes\n"}, {"apply -auto-approve -json", ""}, {"apply -json", ""},
		} {
			run := func(program string) testkit.Result {
				s.must(os.RemoveAll(s.Path("terraform.tfstate.d")))
				command := s.Command(program, strings.Fields(c.args)...)
				command.Stdin = strings.NewReader(c.input)
				return s.Run(command)
			}
			plain := run(engine.Path)
			guarded := run(testkit.Steadyplan(t)).Exits(plain.Status)
			checkSameOutput(t, c.args+": standard output", plain.Stdout, guarded.Stdout)
			checkSameOutput(t, c.args+": standard error", plain.Stderr, guarded.Stderr)
		}
		s.forget()
	})
}

func TestChangesAreShownBeforeThePromptAtATerminal(t *testing.T) {
	t.Parallel()
	s := newSite(t, stepVariable+changingSerial+needsSerial)
	s.Write(".steadyplan.hcl", serialRule)
	s.Plain("apply", "-auto-approve").OK()
	j := s.startAtTerminal(s.steadyplan("apply", "-var=step=2"), 80)
	j.awaitText("Enter a value:")
	rest := j.text()
	inOrder := []string{"Plan: 0 to add, 2 to change", "What steadyplan changed", "sdk_volatile.a", "Do you want"}
	for _, next := range inOrder {
		var found bool
		if _, rest, found = strings.Cut(rest, next); !found {
			t.Fatalf("%q is missing or out of order in\n%s", next, j.text())
		}
	}
	j.press("yes\n")
	j.endsWith(0)
}

func TestPromise9TheLockIsHeldThroughARehearsalAndAtThePrompt(t *testing.T) {
	t.Parallel()
	s := newSite(t, stepVariable+changingSerial+needsSerial)
	s.Write(".steadyplan.hcl", serialRule)
	s.Plain("apply", "-auto-approve").OK()
	j := s.startAtTerminal(s.steadyplan("apply", "-var=step=2"), 80)
	j.awaitText("Enter a value:")
	s.Plain("apply", "-auto-approve", "-var=step=3").Exits(1).Says("Error acquiring the state lock")
	j.press("yes\n")
	j.endsWith(0)
	if value := stateValue(t, s.Workspace, "sdk_volatile.a", "value"); value != "2" {
		t.Errorf("the value is %v", value)
	}
}

// The format of a plan file is no published interface, so this is what holds our reader to it.
func TestAPlanFileReadsAsTheEngineShowsIt(t *testing.T) {
	t.Parallel()
	testkit.EachEngine(t, func(t *testing.T, engine testkit.Engine) {
		w := atStepTwo(t, engine, "", `
			variable "any" { default = null }
			resource "terraform_data" "same" {
				input = { n = 0.1, big = 12345678901234567890, set = toset(["b", "a"]) }
			}
			resource "sdk_thing" "updated" {
			  name  = "u"
			  value = var.step
			}
			resource "sdk_thing" "keyed" {
			  for_each = toset(["a\"].b${var.step}"])
			  name     = each.key
			}
			resource "sdk_thing" "swapped" {
			  name = var.step
			  lifecycle { create_before_destroy = true }
			}
			resource "terraform_data" "triggered" {
			  lifecycle { replace_triggered_by = [sdk_thing.updated] }
			}
			resource "terraform_data" "tainted" {}
			resource "terraform_data" "asked" {}
			output "step" { value = var.step }`)
		w.Write("more.tf", `
			resource "terraform_data" "imported" {}
			import {
			  to = terraform_data.imported
			  id = "x"
			}`)
		w.Plain("taint", "terraform_data.tainted").OK()
		w.Plain("plan", "-out=p", "-replace=terraform_data.asked", "-var=any=text").OK()

		read, err := plan.Parse([]byte(w.Read("p")))
		if err != nil {
			t.Fatal(err)
		}
		shown, err := plan.ParseShown([]byte(w.Plain("show", "-json", "p").OK().Stdout))
		if err != nil {
			t.Fatal(err)
		}
		byFingerprint := cmp.Transformer("fingerprint", untyped.Value.Fingerprint)
		if diff := cmp.Diff(shown.ByAddress(), read.ByAddress(), byFingerprint); diff != "" || len(read.Changes) != 9 {
			t.Errorf("%d changes, which differ (-shown +read):\n%s", len(read.Changes), diff)
		}
		if !read.ChangesOutputs || string(read.Variables["any"]) != `"text"` ||
			read.EngineVersion != shown.EngineVersion {
			t.Errorf("read %+v", read)
		}

		stored, err := state.Parse([]byte(w.Read(stateFile)))
		if err != nil {
			t.Fatal(err)
		}
		for _, object := range stored.Objects {
			if read.ByAddress()[object.Address.String()].Before.Fingerprint() != object.Value.Fingerprint() {
				t.Errorf("the state and the plan disagree about %s", object.Address)
			}
		}
	})
}
