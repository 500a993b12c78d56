//go:build unix

package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/steadyplan/steadyplan/test/testkit"
)

// This file tests what goes into which stage, and how a command says so.

// sizeThenNode takes two stages: the number of nodes is not known until size has been applied.
const sizeThenNode = `
resource "terraform_data" "size" { input = 1 }
resource "terraform_data" "node" { count = terraform_data.size.output }
`

// stagesSite runs a test on one engine in turn. A configuration that names the sdk provider gets it.
func stagesSite(t *testing.T, turn int, config string, test func(site)) {
	finishEngine(t, turn, func(t *testing.T, engine testkit.Engine) {
		if strings.Contains(config, `"sdk`) {
			test(newSiteOn(t, engine, config))
		} else {
			test(bareSite(t, engine, testkit.Files{"main.tf": config}))
		}
	})
}

func (s site) applyInStages(flags ...string) testkit.Result {
	s.t.Helper()
	return s.Guarded(append([]string{"apply", "-stages", "-auto-approve"}, flags...)...)
}

// checkStages compares what each stage of the last command has planned: sorted addresses, joined by spaces.
func (s site) checkStages(want ...string) {
	s.t.Helper()
	var got []string
	if stages := s.Report().Stages; stages != nil {
		for _, stage := range stages.List {
			got = append(got, strings.Join(slices.Sorted(slices.Values(stage.Applies)), " "))
		}
	}
	if !slices.Equal(got, want) {
		s.t.Errorf("the stages are %q, want %q", got, want)
	}
}

// checkInOrder looks for phrases, each after the one before.
func checkInOrder(t *testing.T, text string, phrases ...string) {
	t.Helper()
	rest := strings.Join(strings.Fields(text), " ")
	for _, phrase := range phrases {
		var found bool
		if _, rest, found = strings.Cut(rest, phrase); !found {
			t.Fatalf("want %q next in:\n%s", phrase, text)
		}
	}
}

func TestStagesAreAnnouncedBeforeEachQuestionAndReported(t *testing.T) {
	stagesSite(t, 0, sizeThenNode, func(s site) {
		delete(s.Env, "TF_INPUT")
		s.Setenv("STEADYPLAN_MARKDOWN", s.Path("comment.md"))
		text := converse(s.t, s.Workspace, []string{"apply"}, 0, "yes\n", "yes\n")
		first := []string{
			"Stage 1 applies 1 change: terraform_data.size", "terraform_data.node waits for terraform_data.size",
			"Later stages have not been planned yet, and may replace things",
		}
		const second, question = "Stage 2 applies 1 change: terraform_data.node[0]", "Enter a value"
		checkInOrder(s.t, text, slices.Concat(first, []string{question, second, question, "finished in 2 stages"})...)
		checkInOrder(s.t, s.Read("comment.md"), append(first, second)...)
		s.checkStages("terraform_data.size", "terraform_data.node[0]")
		s.checkState("terraform_data.node", "terraform_data.size")
	})
}

func TestStagesKeepStatus0WhenAFollowUpIsNotMade(t *testing.T) {
	finishEngine(t, 1, func(t *testing.T, engine testkit.Engine) {
		w := testkit.NewWorkspaceOn(t, engine, testkit.Files{"main.tf": testkit.Require(testkit.RKE) + `
			variable "name" {}
			resource "rke_cluster" "main" { cluster_name = var.name }
			resource "terraform_data" "reader" { input = rke_cluster.main.client_cert }`})
		w.Setenv("STEADYPLAN_DISABLE", "builtin-rules")
		w.Init()
		w.Plain("apply", "-auto-approve", "-var=name=1").OK()
		delete(w.Env, "TF_INPUT")
		before := stateOf(t, w, stateFile)["reader"]
		converse(t, w, []string{"apply", "-var=name=2"}, 0, "yes\n", "no\n")
		if stateOf(t, w, stateFile)["reader"] != before || !w.Report().Stages.More {
			t.Fatalf("want the reader left for later, got %+v", w.Report().Stages)
		}
		w.Plain("apply", "-auto-approve", "-var=name=2").OK()
		converse(t, w, []string{"apply", "-var=name=3"}, 0, "yes\n", "yes\n")
		w.Plain("plan", "-detailed-exitcode", "-var=name=3").OK()

		// After an edit there is no follow-up to offer.
		w.Write("edit.tf", `resource "terraform_data" "edit" {
			  provisioner "local-exec" { command = "echo 'locals {}' >new.tf" }
			}`)
		converse(t, w, []string{"apply", "-var=name=4"}, 0, "yes\n")
	})
}

func TestStagesAreOnlyAdvisedUnlessAskedFor(t *testing.T) {
	stagesSite(t, 1, sizeThenNode, func(s site) {
		const cause, command = "terraform_data.node waits for terraform_data.size", "steadyplan apply -stages"
		failed := s.Guarded("apply", "-auto-approve").Exits(1)
		checkInOrder(s.t, failed.Stderr, "Invalid count argument", cause, command)
		s.Write("apply.log", s.Plain("apply", "-auto-approve").Exits(1).Stderr)
		s.Guarded("explain", "apply.log").Says(cause).Says(command)

		delete(s.Env, "TF_INPUT")
		s.Write(".steadyplan.hcl", "stages = true")
		converse(s.t, s.Workspace, []string{"apply", "-stages=false"}, 1)
		s.checkState()

		s.Guarded("apply", "-auto-approve").OK()
		s.checkStages("terraform_data.size", "terraform_data.node[0]")
	})
}

func TestStagesAreOneWhenNothingWaits(t *testing.T) {
	stagesSite(t, 0, `resource "terraform_data" "a" {}`, func(s site) {
		result := s.applyInStages().OK()
		if text := strings.ToLower(result.Text()); strings.Contains(text, "target") || strings.Contains(text, "stage") {
			s.t.Errorf("want an ordinary apply, but %v", result)
		}
		s.checkStages("terraform_data.a")
	})
}

func TestStagesFindWhatIsWaitedFor(t *testing.T) {
	t.Parallel()
	for turn, c := range []struct {
		name, config string
		stages       []string
	}{
		{"independent waits share a stage", sizeThenNode + `
			resource "terraform_data" "bystander" {}
			resource "terraform_data" "keys" { input = ["k"] }
			locals { keys = toset(terraform_data.keys.output) }
			resource "terraform_data" "keyed" { for_each = local.keys }`, []string{
			"terraform_data.keys terraform_data.size",
			`terraform_data.bystander terraform_data.keyed["k"] terraform_data.node[0]`,
		}},
		{"modules", `
			resource "terraform_data" "size" { input = 1 }
			module "counted" {
			  source = "./pool"
			  count  = terraform_data.size.output
			}
			module "keyed" {
			  source   = "./pool"
			  for_each = toset(["k"])
			}`, []string{
			`module.keyed["k"].terraform_data.size terraform_data.size`,
			"module.counted[0].terraform_data.size",
			`module.counted[0].terraform_data.node[0] module.keyed["k"].terraform_data.node[0]`,
		}},
		{"a data source", `
			resource "terraform_data" "first" {}
			data "sdk_fresh" "later" { depends_on = [terraform_data.first] }
			resource "terraform_data" "node" { count = data.sdk_fresh.later.value == "" ? 0 : 1 }`,
			[]string{"terraform_data.first", "terraform_data.node[0]"}},
		{"a provider that cannot plan yet", `
			resource "sdk_errand" "kind" { on_create = "touch kind" }
			resource "sdk_errand" "object" {
			  on_plan    = "test -e kind"
			  depends_on = [sdk_errand.kind]
			}`, []string{"sdk_errand.kind", "sdk_errand.object"}},
		{"an import", `
			resource "terraform_data" "name" { input = "found" }
			import {
			  to = terraform_data.adopted
			  id = terraform_data.name.output
			}
			resource "terraform_data" "adopted" {}`, []string{"terraform_data.name", "terraform_data.adopted"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			stagesSite(t, turn, c.config, func(s site) {
				if c.name == "an import" && s.Engine.Name == "terraform-1.5" {
					s.t.Skip("an import's id must be a literal")
				}
				if strings.Contains(c.config, "./pool") {
					s.Write("pool/main.tf", sizeThenNode)
					s.Init()
				}
				s.applyInStages().OK()
				s.checkStages(c.stages...)
			})
		})
	}
}

func TestStagesTakePendingMovesAlong(t *testing.T) {
	stagesSite(t, 0, `
		resource "terraform_data" "old" {}
		resource "terraform_data" "member" { count = 1 }`, func(s site) {
		s.Plain("apply", "-auto-approve").OK()
		before := stateOf(s.t, s.Workspace, stateFile)
		const move = "moved {\nfrom = terraform_data.%s\nto = terraform_data.%s\n}\n"
		s.Write("main.tf", sizeThenNode+`resource "terraform_data" "new" {}`+"\n"+
			fmt.Sprintf(move, "old", "new")+fmt.Sprintf(move, "member", "node"))
		// The second move is behind the count that fails. No targets can get past it, by hand either.
		s.applyInStages().Exits(1).Says("leaves out a pending move (terraform_data.member, terraform_data.node)")
		s.checkState("terraform_data.member", "terraform_data.old")

		s.Plain("state", "mv", "terraform_data.member", "terraform_data.node").OK()
		s.applyInStages().OK()
		after := stateOf(s.t, s.Workspace, stateFile)
		if after["new"] != before["old"] || after["node"] != before["member"] {
			s.t.Errorf("the objects were %v, and are %v", before, after)
		}
		s.Plain("plan", "-detailed-exitcode").OK()
	})
}

func TestStagesComeBeforeAnObjectIsTakenForGone(t *testing.T) {
	stagesSite(t, 1, `
		variable "label" { default = "1" }
		resource "terraform_data" "cluster" { input = var.label }
		provider "sdk" {
		  alias = "cluster"
		  label = terraform_data.cluster.output
		}
		resource "sdk_stored" "release" {
		  provider = sdk.cluster
		  file     = "release"
		  value    = "v"
		}
		resource "sdk_stored" "elsewhere" {
		  file  = "elsewhere"
		  value = var.label
		}`, func(s site) {
		s.Plain("apply", "-auto-approve").OK()
		delete(s.Env, "TF_INPUT")
		text := converse(s.t, s.Workspace, []string{"apply", "-var=label=2"}, 1, "no\n")
		checkInOrder(s.t, text, "sdk_stored.release was reported gone", "apply -stages", "Enter a value")

		s.applyInStages("-var=label=2").OK().Says("sdk_stored.release waits for terraform_data.cluster")
		s.checkStages("terraform_data.cluster", "sdk_stored.elsewhere")
	})
}

func TestStagesAsSavedPlans(t *testing.T) {
	stagesSite(t, 1, sizeThenNode, func(s site) {
		for _, stage := range []struct {
			applies string
			more    bool
		}{{"terraform_data.size", true}, {"terraform_data.node[0]", false}} {
			s.Guarded("plan", "-stages", "-detailed-exitcode", "-out=p").Exits(2)
			s.checkStages(stage.applies)
			if more := s.Report().Stages.More; more != stage.more {
				s.t.Errorf("after %s, more is %v", stage.applies, more)
			}
			s.Guarded("apply", "p").OK().Says("1 added")
		}
		s.Guarded("plan", "-stages", "-detailed-exitcode").OK()
	})
}

func TestStagesReadAPipedVariableFileOnce(t *testing.T) {
	stagesSite(t, 0, sizeThenNode+`
		variable "v" {}
		resource "terraform_data" "user" { input = var.v }`, func(s site) {
		const script = `"$0" apply -stages -auto-approve -var-file=<(echo 'v = "piped"')`
		s.Run(s.Command("bash", "-c", script, testkit.Steadyplan(s.t))).OK().Says("finished in 2 stages")
		if user := stateOf(s.t, s.Workspace, stateFile)["user"]; !strings.Contains(user, "piped") {
			s.t.Errorf("the state has %s", user)
		}
	})
}

func TestStagesWithJSONAndStateFlags(t *testing.T) {
	stagesSite(t, 1, `resource "terraform_data" "old" {}`, func(s site) {
		s.Plain("apply", "-auto-approve", "-state=in.tfstate").OK()
		before := s.Read("in.tfstate")
		s.Write("more.tf", sizeThenNode)
		result := s.applyInStages("-json", "-state=in.tfstate", "-state-out=out.tfstate").OK()
		for line := range strings.Lines(result.Stdout) {
			if !json.Valid([]byte(line)) {
				s.t.Errorf("standard output has %q", line)
			}
		}
		s.checkStages("terraform_data.size", "terraform_data.node[0]")
		if s.Read("in.tfstate") != before || len(s.stored("out.tfstate")) != 3 || s.has(stateFile) {
			s.t.Errorf("the states are %v and %v", s.stored("in.tfstate"), s.stored("out.tfstate"))
		}
	})
}

func TestStagesThroughALauncher(t *testing.T) {
	t.Parallel()
	eachWayIn(t, sizeThenNode+oneErrand, func(s site, engine string) {
		log := filepath.Join(s.Private, "launched")
		s.useLauncher(engine, fmt.Sprintf(`echo "$*" >>%q; exec ENGINE "$@"`, log))
		s.applyInStages().OK().Says("finished in 2 stages")
		s.checkGuarded(true)
		if launched, _ := os.ReadFile(log); string(launched) != "apply -auto-approve\n" {
			s.t.Errorf("the launcher was given %q", launched)
		}
	})
}
