//go:build unix

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/steadyplan/steadyplan/test/testkit"
)

// In these tests an update changes the serial of an sdk_volatile against its plan, and a rule says so.

const (
	changingSerial = `resource "sdk_volatile" "a" { value = var.step }` + "\n"
	// stablePart reads the serial, and stays the same when that changes.
	stablePart = `substr(sdk_volatile.a.serial, 0, 1)`
	// needsSerial fails in the apply unless the serial is widened.
	needsSerial = `resource "terraform_data" "needy" { input = "${var.step} ${sdk_volatile.a.serial}" }` + "\n"
)

// decisions lists what the last report says of each address.
func decisions(w *testkit.Workspace) []string {
	var all []string
	r := w.Report()
	for _, repair := range r.Repairs {
		for _, address := range repair.Addresses {
			all = append(all, "widened "+address)
		}
	}
	for _, withheld := range r.Withheld {
		for _, address := range withheld.Addresses {
			all = append(all, "withheld "+address+" for "+withheld.Reader)
		}
	}
	for _, shielded := range r.Shielded {
		all = append(all, "shielded "+shielded.Address)
	}
	for _, action := range r.Actions {
		all = append(all, fmt.Sprint(action.Guarded, " ", action.Address))
	}
	slices.Sort(all)
	return all
}

func checkDecisions(t *testing.T, w *testkit.Workspace, want ...string) {
	t.Helper()
	slices.Sort(want)
	if diff := cmp.Diff(want, decisions(w)); diff != "" {
		t.Errorf("the report differs (-want +got):\n%s", diff)
	}
}

func TestRehearsalDecidesForEachInstance(t *testing.T) {
	t.Parallel()
	const pair = `resource "sdk_volatile" "pair" {
	  count = 2
	  value = "${count.index}-${var.step}"
	}
	resource "terraform_data" "needy" { input = "${var.step} ${sdk_volatile.pair[0].serial}" }
	`
	for name, c := range map[string]struct {
		config, settings string
		want             []string
	}{
		"a reader that would be replaced is shielded": {
			config: changingSerial + needsSerial + `resource "sdk_thing" "r" { name = ` + stablePart + ` }`,
			want:   []string{"widened sdk_volatile.a", "shielded sdk_thing.r"},
		},
		"so is one with an update of its own": {
			config: changingSerial + needsSerial + `resource "sdk_thing" "r" {
			  name  = ` + stablePart + `
			  value = var.step
			}`,
			want: []string{"widened sdk_volatile.a", "shielded sdk_thing.r"},
		},
		"an added update is announced": {
			config: changingSerial + `resource "sdk_thing" "r" {
			  name  = "r"
			  value = sdk_volatile.a.serial
			}`,
			want: []string{"widened sdk_volatile.a", "update sdk_thing.r"},
		},
		"a listed type is replaced": {
			config:   changingSerial + `resource "sdk_thing" "r" { name = sdk_volatile.a.serial }`,
			settings: `replace_readers = ["sdk_thing"]`,
			want:     []string{"widened sdk_volatile.a", "replace sdk_thing.r"},
		},
		"unless it prevents that": {
			config: changingSerial + needsSerial + `resource "sdk_thing" "r" {
			  name = ` + stablePart + `
			  lifecycle { prevent_destroy = true }
			}`,
			settings: `replace_readers = ["*"]`,
			want:     []string{"widened sdk_volatile.a", "shielded sdk_thing.r"},
		},
		"a reader on the way to a trigger is shielded": {
			config: changingSerial + needsSerial + `resource "sdk_thing" "between" {
			  name  = "between"
			  value = ` + stablePart + `
			}
			resource "sdk_thing" "r" {
			  name = "r"
			  lifecycle { replace_triggered_by = [sdk_thing.between] }
			}`,
			want: []string{"widened sdk_volatile.a", "shielded sdk_thing.between"},
		},
		"what cannot be shielded costs one instance its repair": {
			config: pair + `resource "terraform_data" "r" { triggers_replace = sdk_volatile.pair[1].serial != "" }`,
			want:   []string{"widened sdk_volatile.pair[0]", "withheld sdk_volatile.pair[1] for terraform_data.r"},
		},
		"a reader of a withheld value gains no change": {
			config: pair + `resource "terraform_data" "r" { triggers_replace = sdk_volatile.pair[1].serial != "" }
			resource "sdk_thing" "both" {
			  name  = substr(sdk_volatile.pair[1].serial, 0, 1)
			  value = substr(sdk_volatile.pair[0].serial, 0, 1)
			}`,
			want: []string{
				"widened sdk_volatile.pair[0]", "withheld sdk_volatile.pair[1] for terraform_data.r",
				"shielded sdk_thing.both",
			},
		},
		"also where the references do not tell which": {
			config: pair + `locals { serials = sdk_volatile.pair[*].serial }
			resource "terraform_data" "r" { count = var.step == 1 ? 1 : signum(length(element(local.serials, 3))) }`,
			want: []string{"widened sdk_volatile.pair[0]", "withheld sdk_volatile.pair[1] for terraform_data.r"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := atStepTwo(t, testkit.DefaultEngine(t), serialRule+c.settings, c.config)
			w.Guarded("apply", "-auto-approve").OK().Says("What steadyplan changed")
			checkDecisions(t, w, c.want...)
			if deleted := noted(w, "delete"); len(deleted) > 0 && !slices.Contains(c.want, "replace sdk_thing.r") {
				t.Errorf("promise 3: deleted %v", deleted)
			}
			w.Plain("plan", "-detailed-exitcode").Exits(0)
		})
	}
}

func TestRehearsalNeverConfiguresAProviderWithOurUnknown(t *testing.T) {
	t.Parallel()
	testkit.EachEngine(t, func(t *testing.T, engine testkit.Engine) {
		// Once both labels are unknown, only their objects tell the two aliases apart.
		config := changingSerial + needsSerial
		for _, alias := range []string{"x", "y"} {
			config += fmt.Sprintf(`
			provider "sdk" {
			  alias = "%[1]s"
			  label = "%[1]s${%[2]s}"
			}
			resource "sdk_thing" "%[1]s" {
			  provider = sdk.%[1]s
			  name     = "%[1]s"
			}
			`, alias, stablePart)
		}
		w := atStepTwo(t, engine, serialRule, config)
		w.Guarded("plan", "-out=p").OK()
		checkDecisions(t, w, "widened sdk_volatile.a")
		var calls []string
		for _, entry := range w.Journal() {
			calls = append(calls, entry.Call+" "+entry.Label)
		}
		slices.Sort(calls)
		want := []string{"configure ", "configure x1", "configure y1", "read x1", "read y1"}
		if diff := cmp.Diff(want, calls); diff != "" {
			t.Errorf("the providers' calls differ from one plain plan's (-want +got):\n%s", diff)
		}
		w.Guarded("apply", "p").OK()
	})
}

func TestRehearsalLooksLikeOnePlanAndLeavesNoFile(t *testing.T) {
	t.Parallel()
	testkit.EachEngine(t, func(t *testing.T, engine testkit.Engine) {
		w := atStepTwo(t, engine, serialRule, changingSerial+needsSerial)
		delete(w.Env, "TF_IN_AUTOMATION")
		before := testkit.ReadFiles(t, w.Dir)
		for _, args := range [][]string{{"plan"}, {"plan", "-out=p"}} {
			plain, guarded := w.Plain(args...).OK().Stdout, w.Guarded(args...).OK().Stdout
			checkSameOutput(t, "the plan", planBody.ReplaceAllString(plain, ""), planBody.ReplaceAllString(guarded, ""))
		}
		before["p"] = w.Read("p")
		if diff := cmp.Diff(before, testkit.ReadFiles(t, w.Dir)); diff != "" {
			t.Errorf("the directory has changed:\n%s", diff)
		}
		if left, _ := filepath.Glob(filepath.Join(w.Env["TMPDIR"], "*", "*.tfplan")); len(left) > 0 {
			t.Errorf("promise 7: left %v", left)
		}

		stream := w.Guarded("apply", "-auto-approve", "-json").OK().Stdout
		counts := map[string]int{"version": 1, "refresh_start": 2, "planned_change": 2, "change_summary": 2}
		for kind, want := range counts {
			if got := strings.Count(stream, `"type":"`+kind+`"`); got != want {
				t.Errorf("%d messages of type %s, want %d, in\n%s", got, kind, want, stream)
			}
		}
	})
}

// planBody matches the attributes in a printed plan, which are what a widening changes.
var planBody = regexp.MustCompile(`(?m)^      .*\n`)

func TestATypedVariableIsAskedForOnceAndMakesTheRunCautious(t *testing.T) {
	t.Parallel()
	testkit.EachEngine(t, func(t *testing.T, engine testkit.Engine) {
		w := atStepTwo(t, engine, serialRule, changingSerial+`resource "sdk_thing" "r" { name = `+stablePart+` }`)
		w.Write("word.tf", `variable "word" { type = list(number) }`+"\n"+`output "word" { value = var.word[0] }`)
		delete(w.Env, "TF_INPUT")
		command := w.Command(testkit.Steadyplan(t), "apply", "-auto-approve")
		command.Stdin = strings.NewReader("[0.1]\n")
		got := w.Run(command).OK().Says("word = 0.1").Says("could not rehearse").Says("typed at a prompt")
		if asked := strings.Count(got.Stdout, "Enter a value"); asked != 1 {
			t.Errorf("asked %d times: %v", asked, got)
		}
		checkDecisions(t, w, "withheld sdk_volatile.a for sdk_thing.r")
	})
}

func TestARunThatCannotBeRehearsedIsCautious(t *testing.T) {
	t.Parallel()
	w := atStepTwo(t, testkit.DefaultEngine(t), serialRule,
		changingSerial+`resource "sdk_thing" "r" { name = `+stablePart+` }`)
	w.Guarded("plan", "-generate-config-out=new.tf").OK().Says("0 to add, 1 to change, 0 to destroy").
		Says("-generate-config-out may not bear repeating")
	checkDecisions(t, w, "withheld sdk_volatile.a for sdk_thing.r")
}

func TestAFailedCountIsTracedToTheInstancesThatItReads(t *testing.T) {
	t.Parallel()
	w := atStepTwo(t, testkit.DefaultEngine(t), serialRule, `
		resource "sdk_volatile" "many" {
		  count = 30
		  value = "${count.index}-${var.step}"
		}
		locals { even = [for i, v in sdk_volatile.many : v.serial if i % 2 == 0] }
		resource "terraform_data" "r" { count = var.step == 1 ? 1 : min(1, length(join("", local.even))) }
		output "all" { value = sdk_volatile.many[*].serial }`)
	w.Guarded("plan").OK()
	var want []string
	for i := 0; i < 30; i += 2 {
		want = append(want,
			fmt.Sprintf("withheld sdk_volatile.many[%d] for terraform_data.r", i),
			fmt.Sprintf("widened sdk_volatile.many[%d]", i+1))
	}
	checkDecisions(t, w, want...)
}

func TestAStaleReaderIsNamedOnlyIfItsValueHasChanged(t *testing.T) {
	t.Parallel()
	testkit.EachEngine(t, func(t *testing.T, engine testkit.Engine) {
		for _, saved := range []bool{false, true} {
			w := atStepTwo(t, engine, serialRule, changingSerial+`
				resource "sdk_thing" "steady" { name = `+stablePart+` }
				resource "sdk_thing" "stale" { name = sdk_volatile.a.serial }
				resource "sdk_thing" "absent" {
				  count = 0
				  name  = sdk_volatile.a.serial
				}`)
			apply := []string{"apply", "-auto-approve"}
			if saved {
				w.Guarded("plan", "-out=p").OK()
				apply = []string{"apply", "p"}
			}
			w.Guarded(apply...).OK().Says("Run `steadyplan apply` again")
			if found := w.Report().Findings; len(found) != 1 || fmt.Sprint(found[0].Affected) != "[sdk_thing.stale]" {
				t.Errorf("saved %v: found %+v", saved, found)
			}
			if reads := noted(w, "read"); len(reads) != 2 {
				t.Errorf("saved %v: refreshed %v", saved, reads)
			}
		}
	})
}

func TestMarkdownIsWrittenOnRequest(t *testing.T) {
	t.Parallel()
	w := atStepTwo(t, testkit.DefaultEngine(t), serialRule, changingSerial+needsSerial)
	w.Setenv("STEADYPLAN_MARKDOWN", w.Path("comment.md"))
	shown := strings.Join(strings.Fields(w.Guarded("plan").OK().Stderr), " ")
	checkInOrder(t, shown, "sdk_volatile.a")
	checkInOrder(t, w.Read("comment.md"), shown)
}

func TestAReportNeverOutlivesItsRun(t *testing.T) {
	t.Parallel()
	w := atStepTwo(t, testkit.DefaultEngine(t), serialRule, changingSerial)
	for name, spoil := range map[string]func(){
		"settings": func() { w.Write(".steadyplan.hcl", "rule {") },
		"engine":   func() { w.Setenv("STEADYPLAN_ENGINE", "no-such-engine") },
	} {
		if err := os.WriteFile(w.Env["STEADYPLAN_REPORT"], []byte("{}"), 0o600); err != nil {
			t.Fatal(err)
		}
		spoil()
		if got := w.Guarded("plan"); got.Status == 0 {
			t.Fatalf("%s: %v", name, got)
		}
		if _, err := os.Stat(w.Env["STEADYPLAN_REPORT"]); err == nil {
			t.Errorf("%s: the earlier report is still there", name)
		}
	}
}

func TestRehearsalTellsAWidenedAliasFromOneThatWasUnknownAnyway(t *testing.T) {
	t.Parallel()
	w := atStepTwo(t, testkit.DefaultEngine(t), serialRule, changingSerial+needsSerial+late+`
		provider "sdk" {
		  alias = "widened"
		  label = `+stablePart+`
		}
		provider "sdk" {
		  alias = "unknown"
		  label = substr(terraform_data.late.output, 0, 1)
		}
		resource "sdk_thing" "x" {
		  provider = sdk.widened
		  name     = "x"
		}
		resource "sdk_thing" "y" {
		  provider = sdk.unknown
		  name     = "y"
		}`)
	w.Guarded("plan").OK()
	checkDecisions(t, w, "widened sdk_volatile.a")
	var readers []string
	for _, entry := range w.Journal() {
		if entry.Call == "read" {
			readers = append(readers, entry.Label)
		}
	}
	slices.Sort(readers)
	if diff := cmp.Diff([]string{"", "1"}, readers); diff != "" {
		t.Errorf("want each object read once, by its own alias (-want +got):\n%s", diff)
	}
}

func TestRehearsalNamesTheNewValuesThatAReaderNoLongerShows(t *testing.T) {
	t.Parallel()
	w := atStepTwo(t, testkit.DefaultEngine(t), serialRule, changingSerial+needsSerial)
	w.Guarded("plan").OK().Says("no longer shows the new input.")
	if got := fmt.Sprint(w.Report().Readers); got != "[{terraform_data.needy [input]}]" {
		t.Errorf("the report's readers are %s", got)
	}
}

// Terraform 1.5 plans an update of this reader, because the unknown has lost its sensitivity.
func TestAShieldHoldsForAReaderOfASensitiveValueThatChanges(t *testing.T) {
	t.Parallel()
	testkit.EachEngine(t, func(t *testing.T, engine testkit.Engine) {
		const reader = `resource "sdk_thing" "r" { name = upper(sensitive(sdk_volatile.a.serial)) }`
		w := atStepTwo(t, engine, serialRule, changingSerial+needsSerial+reader)
		w.Guarded("apply", "-auto-approve").OK().Says("is left alone")
		if applied := slices.Concat(noted(w, "delete"), noted(w, "create")); len(applied) > 0 {
			t.Errorf("the provider was asked to apply %v", applied)
		}
		w.Plain("plan").OK().Says("sdk_thing.r must be replaced")
	})
}

// Some configurations refuse a plan without a precondition, by an expression or a read that fails.
func TestPromise5AnErrorThatAnUnknownWouldHideStillRefusesThePlan(t *testing.T) {
	t.Parallel()
	const approved = `locals { approved = var.step == 1 || sdk_volatile.a.serial == "migrated" }` + "\n"
	for name, c := range map[string]struct{ config, input string }{
		"an output": {config: `output "gate" { value = local.approved ? true : tobool("not migrated") }`},
		"a local": {config: `locals { gate = { true = "go" }[local.approved] }
			output "serial" { value = sdk_volatile.a.serial }`},
		"a read, where nothing can be rehearsed": {
			config: `data "terraform_remote_state" "gate" { backend = local.approved ? "local" : "none" }`,
			input:  "typed\n",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newSite(t, stepVariable+changingSerial)
			w.Write(".steadyplan.hcl", serialRule)
			w.Plain("apply", "-auto-approve").OK()
			w.Write("gate.tf", approved+c.config)
			if c.input != "" {
				w.Write("word.tf", `variable "word" {}`)
				delete(w.Env, "TF_INPUT")
			}
			command := w.steadyplan("apply", "-auto-approve", "-var=step=2")
			command.Stdin = strings.NewReader(c.input)
			w.Run(command).Exits(1)
			if value := stateValue(t, w.Workspace, "sdk_volatile.a", "value"); value != "1" {
				t.Errorf("a plan that the plain engine refuses set the value to %v", value)
			}
		})
	}
}

func TestTheTimeOfThePlanInAProvidersSettingsCostsNoRefresh(t *testing.T) {
	t.Parallel()
	w := atStepTwo(t, testkit.DefaultEngine(t), serialRule, changingSerial+needsSerial+`
		provider "sdk" { label = plantimestamp() }
		resource "sdk_errand" "slow" { on_plan = var.step == 1 ? "" : "sleep 1" }
		resource "sdk_thing" "r" { name = "r" }`)
	w.Guarded("plan").OK()
	checkDecisions(t, w, "widened sdk_volatile.a")
	if reads := noted(w, "read"); len(reads) != 1 {
		t.Errorf("refreshed %v", reads)
	}
}
