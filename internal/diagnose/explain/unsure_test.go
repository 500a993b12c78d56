package explain_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/steadyplan/steadyplan/internal/diagnose/explain"
	"github.com/steadyplan/steadyplan/internal/report"
)

func invalid(fault string) string {
	return `Provider "shop" planned an invalid value for reader_file.cert.content: ` + fault
}

func TestACauseIsSureOnlyWhereTheOthersAreRuledOut(t *testing.T) {
	t.Parallel()
	const (
		retyped  = "wrong final value type: incorrect object attributes"
		replaced = "changed the planned action from Update to DeleteThenCreate"
	)
	logged, guarded := explain.Facts{Graph: shop(t)}, explain.Facts{Graph: shop(t), Guarded: true}
	saved, off, sawCert, sawNewKey := guarded, guarded, guarded, guarded
	saved.SavedPlan, off.Off = "p", []string{"what-if"}
	sawCert.Contradictions = []explain.Contradiction{seen("shop_key.main", "cert")}
	sawNewKey.Contradictions = []explain.Contradiction{seen("shop_key.main", "cert")}
	sawNewKey.Contradictions[0].Configured, sawNewKey.Contradictions[0].Extended = true, true
	pending := willUpdate("reader_file.cert") + updated("shop_key.main")
	derived := pending + failure("reader_file.cert", "manifest", changed)

	for name, c := range map[string]struct {
		facts            explain.Facts
		log, class       string
		unsure           bool
		says, doesNotSay string
	}{
		"an input was unknown": {guarded, derived, explain.DerivedFromUnknown, true, "not certain", "pin"},
		"in a saved plan":      {saved, derived, explain.DerivedFromUnknown, true, "steadyplan plan -out=p`", "pin"},
		"with a repair off":    {off, derived, explain.DerivedFromUnknown, true, "that are off: what-if", "pin"},
		"no input changed": {
			guarded, willUpdate("reader_file.cert") + failure("reader_file.cert", "manifest", changed),
			explain.ImpurePlan, false, "pin", "not certain",
		},
		"a log may lack part of the plan": {
			logged, willUpdate("reader_file.cert") + failure("reader_file.cert", "manifest", changed),
			explain.ImpurePlan, true, "not certain", "steadyplan prevents",
		},
		"an argument changed for no known reason": {
			logged, failure("reader_file.fixed", "digest", changed) + failure("reader_file.fixed", "content", changed),
			explain.ImpurePlan, true, "not certain", "steadyplan prevents",
		},
		"a type changed with no input": {
			logged, failure("shop_key.main", "object", retyped), explain.SchemaChanged, false,
			"steadyplan cannot prevent", "steadyplan prevents",
		},
		"a type changed, by the text alone": {
			explain.Facts{}, failure("shop_key.main", "object", retyped), explain.SchemaChanged, true,
			"-finish", "prevent this",
		},
		"an empty value, by the text alone": {
			explain.Facts{}, failure("t.a", "x", fromEmpty), explain.UnknownLost, true,
			"-finish", "steadyplan prevents",
		},
		"a placeholder": {
			explain.Facts{}, failure("t.a", "x", `was cty.StringVal("<computed>"), but now cty.StringVal("a")`),
			explain.UnknownLost, false, "steadyplan prevents", "not certain",
		},
		"a key was added": {
			sawNewKey, pending + failure("reader_file.cert", "content", `new element "a" has appeared`),
			explain.UpstreamNormalised, false, "steadyplan learn", "configure",
		},
		"a stale value calls for a replacement": {
			sawCert,
			pending + expanding("reader_file.cert", replaced) + failure("reader_file.cert", "content", changed),
			explain.UpstreamStale, false, "shop_key.main changed cert", "inputs were known",
		},
		"a change upstream that may not have reached the attribute": {
			sawCert, derived, explain.UpstreamStale, true, "is then innocent", "blames, is innocent",
		},
		"a discarded argument": {
			logged, invalid(`planned value cty.NullVal(cty.String) does not match config value cty.StringVal("a").`),
			explain.InvalidPlan, false, "Remove the argument", "Set the argument",
		},
		"an argument that was filled in": {
			logged, invalid(`planned value cty.StringVal("a") for a non-computed attribute.`),
			explain.InvalidPlan, false, "Set the argument", "Remove the argument",
		},
		"an invalid plan of an unknown": {
			logged, invalid(`planned value cty.StringVal("") does not match config value cty.UnknownVal(cty.String).`),
			explain.InvalidPlan, false, "steadyplan prevents", "cannot prevent",
		},
	} {
		t.Run(name, func(t *testing.T) {
			in, printed := c.facts, factsOf(t, c.log)
			in.Planned, in.Started, in.Completed = printed.Planned, printed.Started, printed.Completed
			in.Errors = printed.Errors
			findings := explain.Diagnose(in).Findings
			if len(findings) != 1 {
				t.Fatalf("got %+v", findings)
			}
			f := findings[0]
			text := f.Summary + " " + f.Advice
			if f.Class != c.class || f.Unsure != c.unsure ||
				!strings.Contains(text, c.says) || strings.Contains(text, c.doesNotSay) {
				t.Errorf("got %+v", f)
			}
		})
	}
}

func TestEveryAttributeThatFailedIsNamed(t *testing.T) {
	t.Parallel()
	log := failure("t.a", "d", fromEmpty) + failure("t.a", "b", changed) + failure("t.a", "c", sensitive) +
		failure("t.a", "a", fromEmpty)
	r := report.Report{Findings: explain.Diagnose(factsOf(t, log)).Findings}
	if got := slices.Sorted(slices.Values(r.Findings[0].Paths)); !slices.Equal(got, []string{"a", "b", "c", "d"}) {
		t.Errorf("the paths are %q", got)
	}
	var text strings.Builder
	_ = r.WriteText(&text)
	if strings.Count(text.String(), "a, b, c, d") != 2 {
		t.Errorf("the summary or the culprit lacks one:\n%s", text.String())
	}
}

func TestAdvisedCommandsActWhereTheRunDid(t *testing.T) {
	t.Parallel()
	facts := factsOf(t, updated("shop_key.main")+failure("reader_file.cert", "content", changed))
	facts.Graph, facts.Guarded = shop(t), true
	facts.Contradictions = []explain.Contradiction{seen("shop_key.main", "cert")}
	facts.Commands = report.Commands{Global: []string{"-chdir=a"}, VarFileFlags: []string{"-var-file=b"}}
	var got []string
	for _, command := range explain.Diagnose(facts).Findings[0].Run {
		got = append(got, fmt.Sprint(command.Use, command.Args))
	}
	want := []string{
		"next[-chdir=a learn]", "next[-chdir=a apply -var-file=b]", "instead[-chdir=a apply -finish -var-file=b]",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got)\n%s", diff)
	}
}
