package e2e

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/steadyplan/steadyplan/test/testkit"
)

const serialRule = `
rule "serial" {
  provider   = "steadyplan/sdk"
  resource   = "sdk_volatile"
  attributes = ["serial"]
}
`

const stepVariable = `variable "step" { default = 1 }` + "\n"

// atStepTwo returns a workspace whose configuration has been applied with step
// = 1, and whose later commands see step = 2.
func atStepTwo(t *testing.T, engine testkit.Engine, rules, config string) *testkit.Workspace {
	t.Helper()
	source := testkit.SDK
	if strings.Contains(config, `"framework_`) {
		source = testkit.Framework
	}
	w := testkit.NewWorkspaceOn(
		t,
		engine,
		testkit.Files{"main.tf": testkit.Require(source) + stepVariable + config, ".steadyplan.hcl": rules},
	)
	w.Init()
	w.Plain("apply", "-auto-approve").OK()
	w.Setenv("TF_VAR_step", "2")
	w.ClearJournal()
	return w
}

type applier func(*testkit.Workspace) testkit.Result

// ways runs a test with and without a saved plan.
func ways(t *testing.T, test func(*testing.T, applier)) {
	t.Parallel()
	t.Run("direct", func(t *testing.T) {
		t.Parallel()
		test(t, func(w *testkit.Workspace) testkit.Result { return w.Guarded("apply", "-auto-approve") })
	})
	t.Run("saved", func(t *testing.T) {
		t.Parallel()
		test(t, func(w *testkit.Workspace) testkit.Result {
			w.Guarded("plan", "-out=p").OK()
			return w.Guarded("apply", "p")
		})
	})
}

// allWays adds a bundle, which cannot tell where the apply begins: it widens
// final plans too, and has to undo that.
func allWays(t *testing.T, test func(*testing.T, applier)) {
	ways(t, test)
	t.Run("bundled", func(t *testing.T) {
		t.Parallel()
		test(t, func(w *testkit.Workspace) testkit.Result {
			// A bundle cannot tell whether a reader would be replaced, so it has to be given leave.
			w.Write(".steadyplan.hcl", w.Read(".steadyplan.hcl")+`replace_readers = ["terraform_data"]`)
			switchToBundle(t, w)
			return w.Plain("apply", "-auto-approve").Says("steadyplan widened this plan")
		})
	})
}

func noted(w *testkit.Workspace, call string) (all []map[string]string) {
	for _, entry := range w.Journal() {
		if entry.Call == call {
			all = append(all, entry.Values)
		}
	}
	return all
}

func stateValue(t *testing.T, w *testkit.Workspace, address, attribute string) any {
	t.Helper()
	for _, resource := range w.ShowState().Values.RootModule.Resources {
		if resource.Address == address {
			return resource.AttributeValues[attribute]
		}
	}
	t.Fatalf("%s is not in the state", address)
	return nil
}

func repaired(w *testkit.Workspace) (all []string) {
	for _, repair := range w.Report().Repairs {
		all = append(all, repair.Repair+" "+repair.Path)
	}
	return all
}

func TestPromise2WidenedAttributeLeftAloneKeepsItsValue(t *testing.T) {
	allWays(t, func(t *testing.T, apply applier) {
		w := atStepTwo(t, testkit.DefaultEngine(t), serialRule, `
			resource "sdk_volatile" "a" {
			  value = "kept"
			  size  = var.step
			  note  = "note ${var.step}"
			  lifecycle { ignore_changes = [note] }
			}
			resource "terraform_data" "reader" { input = sdk_volatile.a.serial }`)
		w.Write("plain.tfstate", w.Read("terraform.tfstate"))
		w.Plain("apply", "-auto-approve", "-state=plain.tfstate").OK()
		want := noted(w, "update")
		w.ClearJournal()

		apply(w).OK()
		if got := noted(
			w,
			"update",
		); len(got) != 1 || !maps.Equal(got[0], want[0]) ||
			strings.Contains(got[0]["note"], "2") {
			t.Errorf("the provider applied %v, and without the guard %v", got, want)
		}
		if serial := stateValue(t, w, "sdk_volatile.a", "serial"); serial != "kept" {
			t.Errorf("the state has serial %q", serial)
		}
		object := func(file string) string {
			return regexp.MustCompile(`(?s)"type": "sdk_volatile".*?\n    }`).FindString(w.Read(file))
		}
		if got, want := object("terraform.tfstate"), object("plain.tfstate"); got != want || got == "" {
			t.Errorf("promise 1: the state has\n%s\nand without the guard\n%s", got, want)
		}
	})
}

func TestPromise2TwinsKeepTheirOwnValues(t *testing.T) {
	allWays(t, func(t *testing.T, apply applier) {
		w := atStepTwo(t, testkit.DefaultEngine(t), serialRule, `
			resource "sdk_volatile" "twin" {
			  count = 6
			  value = var.step == 1 ? "born${count.index % 3}" : "same"
			}
			resource "terraform_data" "reader" { input = "${var.step} ${join(" ", sdk_volatile.twin[*].serial)}" }`)
		apply(w).OK()
		if got := stateValue(
			t,
			w,
			"terraform_data.reader",
			"output",
		); got != "2"+strings.Repeat(
			" born0+same born1+same born2+same",
			2,
		) {
			t.Errorf("the serials are %q", got)
		}
	})
}

func TestRuleOnAStrictlyCheckedProvider(t *testing.T) {
	allWays(t, func(t *testing.T, apply applier) {
		rule := strings.NewReplacer(
			"sdk_volatile",
			"framework_derived",
			"sdk",
			"framework",
			`["serial"]`,
			`["revision"]`,
		).Replace(
			serialRule,
		)
		w := atStepTwo(t, testkit.DefaultEngine(t), rule, `
			resource "framework_derived" "a" {
			  input = var.step
			  quirk = "bump"
			}`)
		apply(w).OK()
		if got := stateValue(t, w, "framework_derived.a", "revision"); got != "r+" {
			t.Errorf("the revision is %q", got)
		}
	})
}

func TestPromise4IgnoredChangeStaysNoChange(t *testing.T) {
	testkit.EachEngine(t, func(t *testing.T, engine testkit.Engine) {
		w := atStepTwo(t, engine, serialRule, `
			resource "sdk_volatile" "still" { value = "kept" }
			resource "sdk_volatile" "ignoring" {
			  value = "kept"
			  note  = "note ${var.step}"
			  lifecycle { ignore_changes = [note] }
			}
			resource "terraform_data" "reader" { input = [sdk_volatile.still.serial, sdk_volatile.ignoring.serial] }`)
		if got := w.Guarded("plan", "-detailed-exitcode").Exits(0); got.Stderr != "" {
			t.Errorf("printed %q", got.Stderr)
		}
	})
}

func TestPlanSavedWithoutTheGuardAppliesUnderIt(t *testing.T) {
	testkit.EachEngine(t, func(t *testing.T, engine testkit.Engine) {
		w := atStepTwo(t, engine, serialRule, `
			resource "sdk_volatile" "a" {
			  value = "kept"
			  size  = var.step
			}
			resource "terraform_data" "reader" { input = "${var.step} ${sdk_volatile.a.serial}" }`)
		w.Plain("plan", "-out=p").OK()
		w.Guarded("apply", "p").OK()
		w.Plain("plan", "-detailed-exitcode").Exits(0)
	})
}

func TestPromise5WithheldWhereItWouldBreakTheRun(t *testing.T) {
	t.Parallel()
	const set = `sdk_volatile.a.serial != ""`
	for name, reader := range map[string]string{
		"count": `resource "terraform_data" "r" { count = var.step == 1 ? 1 : ` + set + ` ? 1 : 0 }`,
		"prevent_destroy": "resource \"terraform_data\" \"r\" {\n triggers_replace = " + set +
			"\n lifecycle { prevent_destroy = true }\n}",
		"for_each": `resource "terraform_data" "between" { input = ` + set + ` }
			resource "terraform_data" "r" {
				for_each = toset(var.step == 1 ? ["true"] : [tostring(terraform_data.between.output)])
			}`,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := atStepTwo(
				t,
				testkit.DefaultEngine(t),
				serialRule,
				`resource "sdk_volatile" "a" { value = var.step }`+"\n"+reader,
			)
			w.Guarded("apply", "-auto-approve").OK().Says("-finish")
			if got := w.Report(); len(got.Repairs) > 0 || len(got.Withheld) != 1 ||
				!strings.Contains(got.Withheld[0].Because, name) {
				t.Errorf("the report is %+v", got)
			}
		})
	}
}

func TestNoNewRuleIsAdvisedWhereOneWasWithheld(t *testing.T) {
	ways(t, func(t *testing.T, apply applier) {
		w := atStepTwo(t, testkit.DefaultEngine(t), serialRule, `
			resource "sdk_volatile" "a" { value = var.step }
			resource "terraform_data" "counted" { count = var.step == 1 ? 1 : sdk_volatile.a.serial != "" ? 1 : 0 }
			resource "terraform_data" "reader" { input = "${var.step} ${sdk_volatile.a.serial}" }`)
		failed := apply(w).Exits(1).Says("innocent")
		wantUnsaid(t, failed, "steadyplan learn")
	})
}

func TestSummaryNamesTheReadersThatAreReplaced(t *testing.T) {
	t.Parallel()
	w := atStepTwo(t, testkit.DefaultEngine(t), serialRule+`replace_readers = ["*"]`, `
		resource "sdk_volatile" "a" { value = var.step }
		resource "sdk_thing" "replaced" {
		  count = 1
		  name  = sdk_volatile.a.serial
		}
		resource "sdk_thing" "updated" {
		  name  = "updated"
		  value = sdk_volatile.a.serial
		}
		resource "sdk_thing" "unrelated" { name = "${var.step}${sdk_volatile.a.fixed}" }`)
	w.Guarded("plan").OK().Says("sdk_thing.replaced[0] will be replaced. Without steadyplan: no change.")
	if got := w.Report().Repairs; len(got) != 1 || !slices.Equal(got[0].Replaces, []string{"sdk_thing.replaced[0]"}) {
		t.Errorf("the repairs are %+v", got)
	}
}

func TestWhatNothingReadsIsNeitherWidenedNorBlamed(t *testing.T) {
	t.Parallel()
	w := atStepTwo(t, testkit.DefaultEngine(t), serialRule, `
		resource "sdk_volatile" "a" { value = var.step }
		resource "terraform_data" "reader" { input = sdk_volatile.a.fixed }`)
	if got := w.Guarded("apply", "-auto-approve").OK(); got.Stderr != "" {
		t.Errorf("printed %q", got.Stderr)
	}
}

func TestBlameNamesTheInstanceAndTheStaleReader(t *testing.T) {
	ways(t, func(t *testing.T, apply applier) {
		w := atStepTwo(t, testkit.DefaultEngine(t), "", `
			resource "sdk_volatile" "a" {
			  for_each = { east = 1, "we st" = var.step }
			  value    = each.value
			  size     = var.step
			}
			locals { serials = join(",", [for a in sdk_volatile.a : a.serial]) }
			resource "terraform_data" "broken" { input = "${var.step} ${local.serials}" }
			resource "terraform_data" "stale" { input = local.serials }`)
		apply(w).Exits(1).Says("innocent")
		var affected []string
		for _, finding := range w.Report().Findings {
			if affected = append(
				affected,
				finding.Affected...); finding.Culprit != `sdk_volatile.a["we st"]` ||
				finding.Path != "serial" {
				t.Errorf("blamed %s of %s", finding.Path, finding.Culprit)
			}
		}
		if !slices.Equal(affected, []string{"terraform_data.broken", "terraform_data.stale"}) {
			t.Errorf("affected: %v", affected)
		}
	})
}

func TestOneLessonCoversOtherUpdatesAndAddsNoActionToThem(t *testing.T) {
	ways(t, func(t *testing.T, apply applier) {
		w := atStepTwo(t, testkit.DefaultEngine(t), "", `
			variable "size" { default = 1 }
			variable "note" { default = 1 }
			resource "sdk_volatile" "a" {
			  value = var.step
			  size  = var.size
			}
			resource "terraform_data" "reader" { input = "${var.step} ${var.note} ${sdk_volatile.a.serial}" }`)
		apply(w).Exits(1)
		w.Guarded("learn").OK().Says(`changed = ["value"]`)
		apply(w).OK()

		w.Setenv("TF_VAR_size", "2")
		w.Guarded("plan").OK().Says("0 to add, 1 to change")
		if got := w.Report(); len(got.Repairs)+len(got.Withheld) > 0 {
			t.Errorf("no reader has a change, but the report is %+v", got)
		}
		w.Setenv("TF_VAR_note", "2")
		w.Guarded("plan").OK()
		if got := w.Report().Repairs; len(got) != 1 || got[0].Rule != "sdk_volatile.serial" {
			t.Errorf("the repairs are %+v", got)
		}
		apply(w).OK()
	})
}

func TestRuleForNoRealAttributeIsReported(t *testing.T) {
	t.Parallel()
	w := atStepTwo(
		t,
		testkit.DefaultEngine(t),
		strings.ReplaceAll(serialRule, `["serial"]`, `["seriall"]`),
		`resource "sdk_volatile" "a" { value = 1 }`,
	)
	w.Guarded("plan").OK().Says(".steadyplan.hcl:").Says(`"serial"`)
}
