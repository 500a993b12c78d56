package e2e

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/steadyplan/steadyplan/test/testkit"
)

const inconsistentResult = "Provider produced inconsistent result after apply"

var (
	emptied  = wrongResult{name: "emptied", config: `list=[]`, result: `text=""`}
	recased  = wrongResult{name: "recased", config: `text="hunter2"`, result: `text="HUNTER2"`}
	recasing = tolerating(recased, "text")
)

func tolerating(c wrongResult, attribute string) string {
	return fmt.Sprintf("tolerate %q {\nprovider = %q\nresource = %q\nattributes = [%q]\n}\n",
		c.name, testkit.Scripted6, c.resourceType(), attribute)
}

func TestAnAcceptedResultIsTheProvidersOwnAndWarnsOnce(t *testing.T) {
	ways(t, func(t *testing.T, apply applier) {
		w := withWrongResults(t, testkit.DefaultEngine(t), "", emptied, recased)
		w.Write(".steadyplan.hcl", recasing)
		applied := apply(w).OK().Says(`steadyplan tolerated a different result (tolerate "recased")`)
		if count := strings.Count(applied.Text(), "steadyplan accepted null"); count != 1 {
			t.Errorf("%d warnings about null: %v", count, applied)
		}
		if tolerated := fmt.Sprint(w.Report().Tolerated); !strings.Contains(tolerated, "[list text]") {
			t.Errorf("the report tolerates %s", tolerated)
		}
		state := map[string]string{}
		for _, resource := range w.ShowState().Values.RootModule.Resources {
			values := resource.AttributeValues
			state[resource.Type] = fmt.Sprintf("%q %v %v", values["text"], values["list"], resource.Tainted)
		}
		want := `map[scripted6_emptied:"" <nil> false scripted6_recased:"HUNTER2" <nil> false]`
		if fmt.Sprint(state) != want {
			t.Errorf("the state is %v", state)
		}
		// The configuration still differs from the state, so this is an update.
		apply(w).OK().Says("steadyplan tolerated a different result")
	})
}

func TestWhatIsNeverTolerated(t *testing.T) {
	t.Parallel()
	cases := []wrongResult{
		{name: "absent", config: `text="a"`},
		{name: "unknown", plan: `stamp=U`, result: `stamp=U`},
		{name: "retyped", config: `given=1`, result: `given="1"`},
		{name: "beside", config: "text=\"a\"\nflag=true", result: `text="A", flag=false`},
		emptied,
	}
	w := withWrongResults(t, testkit.DefaultEngine(t), "", cases...)
	w.Write(".steadyplan.hcl", "tolerate_empty = false\n"+
		tolerating(cases[0], "text")+tolerating(cases[1], "stamp")+
		tolerating(cases[2], "given")+tolerating(cases[3], "text"))
	applied := w.Guarded("apply", "-auto-approve").Exits(1)
	tainted := taints(w)
	for _, c := range cases {
		if isTainted, exists := tainted[c.address()]; exists && !isTainted {
			t.Errorf("%s was accepted: %v", c.name, applied)
		}
	}
	if strings.Contains(applied.Text(), "steadyplan tolerated") {
		t.Errorf("a refused result is said to be tolerated: %v", applied)
	}
}

func TestTheTaintLoopIsBroken(t *testing.T) {
	t.Parallel()
	keyed := recased
	keyed.config += "\nfor_each = toset([\"it's\"])"
	const address = `scripted6_recased.a["it's"]`
	w := withWrongResults(t, testkit.DefaultEngine(t), "", keyed)
	w.Guarded("apply", "-auto-approve").Exits(1).Says(inconsistentResult).
		Says("The object exists, but is now tainted: the next apply will destroy it")
	finding := w.Report().Findings[0]
	if !slices.Equal(finding.Tainted, []string{address}) || strings.Contains(fmt.Sprint(finding), "hunter2") {
		t.Fatalf("the finding is %+v", finding)
	}

	planned := w.Guarded("plan").OK().Says(address + " will be destroyed and created again").
		Says("It was created in full")
	if !strings.Contains(planned.Stderr, `steadyplan untaint 'scripted6_recased.a["it'\''s"]'`) {
		t.Errorf("no untaint command: %v", planned)
	}
	w.Guarded("plan", "-replace="+address).OK()
	if asked := w.Report().TaintReplacements; len(asked) > 0 {
		t.Errorf("a replacement that was asked for is put down to the taint: %+v", asked)
	}

	w.Guarded("learn").OK().Says("No rule added").Says(`tolerate "scripted6_recased.text"`).Says("learn --tolerate")
	w.Guarded("rules").OK().Says("no .steadyplan.hcl")

	untaint := regexp.MustCompile("`steadyplan (untaint [^`]+)`").FindStringSubmatch(finding.Advice)
	if untaint == nil {
		t.Fatalf("no command in %q", finding.Advice)
	}
	w.Run(w.Command("sh", "-c", `"$0" `+untaint[1], testkit.Steadyplan(t))).OK()
	if taints(w)[address] {
		t.Errorf("%s left the object tainted", untaint[0])
	}
}

func TestAReaderOfAnAcceptedResult(t *testing.T) {
	t.Parallel()
	const readers = `
		resource "sdk_thing" "reader" {
		  name  = "reader"
		  value = "is ${scripted6_recased.a.text}"
		}
		resource "sdk_thing" "bystander" {
		  name       = "bystander"
		  value      = "known"
		  depends_on = [scripted6_recased.a]
		}
		resource "terraform_data" "strict" { input = scripted6_emptied.a.list }
		resource "terraform_data" "of_computed" { input = scripted6_computed.a.stamp }`
	computed := wrongResult{name: "computed", plan: `stamp=""`}
	w := withWrongResults(t, testkit.DefaultEngine(t), readers, emptied, recased, computed)
	w.Write(".steadyplan.hcl", recasing)
	w.Guarded("plan", "-out=p").OK().Says(`"known"`)
	w.Guarded("apply", "p").Exits(1).Says("Provider produced inconsistent final plan")
	if got := stateValue(t, w, "sdk_thing.reader", "value"); got != "is HUNTER2" {
		t.Errorf("the reader on the legacy SDK has %v", got)
	}
	var blamed []string
	for _, finding := range w.Report().Findings {
		blamed = append(blamed, fmt.Sprint(finding.Culprit, ".", finding.Path, finding.Affected))
	}
	slices.Sort(blamed)
	want := []string{
		"scripted6_computed.a.stamp[terraform_data.of_computed]", "scripted6_emptied.a.list[terraform_data.strict]",
	}
	if !slices.Equal(blamed, want) {
		t.Errorf("blamed %q, want %q", blamed, want)
	}

	w.Guarded("learn").OK().Says("Added 1 rule")
	w.Write("terraform.tfstate", "")
	w.Guarded("apply", "-auto-approve", "-target=terraform_data.of_computed").OK()
}

func TestNoNewRuleIsAdvisedForAResultThatARuleCovers(t *testing.T) {
	t.Parallel()
	const reader = `resource "terraform_data" "reader" { input = scripted6_computed.a.stamp }`
	computed := wrongResult{name: "computed", plan: `stamp="1"`, result: `stamp="2"`}
	w := withWrongResults(t, testkit.DefaultEngine(t), reader, computed)
	w.Write(".steadyplan.hcl", fmt.Sprintf(`rule "stamp" {
		  provider   = %q
		  resource   = "scripted6_computed"
		  attributes = ["stamp"]
		  on         = ["create"]
		}`, testkit.Scripted6))
	w.Plain("plan", "-out=p").OK()
	failed := w.Guarded("apply", "p").Exits(1).Says("A rule already covers")
	wantUnsaid(t, failed, "steadyplan learn")
}

func TestALateReplacementIsNamedWithItsSafeCommands(t *testing.T) {
	t.Parallel()
	const config = `
		resource "terraform_data" "script" { input = "release ${var.step}" }
		resource "sdk_derived" "a" {
		  for_each = toset(["it's"])
		  input    = terraform_data.script.output
		  quirk    = "replace"
		}`
	w := testkit.NewWorkspace(t, testkit.Files{
		"main.tf":         testkit.Require(testkit.SDK) + stepVariable + config,
		".steadyplan.hcl": "refuse_late_replacements = true",
	})
	w.Init()
	w.Guarded("apply", "-auto-approve").OK()
	w.Setenv("TF_VAR_step", "2")
	before := w.Read("terraform.tfstate")
	w.Guarded("plan", "-out=refused.plan").Exits(1).Says("refuse_late_replacements").
		Says(`sdk_derived.a["it's"] is planned as an update, but may turn into a replacement. That depends on input`)
	if _, err := os.Stat(w.Path("refused.plan")); err == nil {
		t.Error("the refused plan was saved")
	}
	w.Guarded("apply", "-auto-approve").Exits(1)
	if w.Read("terraform.tfstate") != before {
		t.Fatal("the refused plan was applied")
	}

	late := w.Report().LateReplacements[0]
	run := func(command string) {
		arguments := strings.TrimPrefix(command, "steadyplan")
		w.Run(w.Command("sh", "-c", `"$0"`+arguments+" -auto-approve", testkit.Steadyplan(t))).OK()
	}
	run(late.Replace)
	w.Write("terraform.tfstate", before)
	run(late.ApplySources)
	w.Guarded("apply", "-auto-approve").OK().Says("must be replaced")
}
