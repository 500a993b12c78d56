package report

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestLinesWrapBelowTheirStart(t *testing.T) {
	t.Parallel()
	lines := &text{width: 30}
	lines.line("  één two three four five six seven")
	lines.field("next", "one two three four five")
	want := "  één two three four five six\n    seven\n  next:        one two three\n               four five\n"
	if diff := cmp.Diff(want, lines.String()); diff != "" {
		t.Errorf("(-want +got)\n%s", diff)
	}
}

func TestWrappingBreaksNoCommandAndNoAddress(t *testing.T) {
	t.Parallel()
	const address = "t.a[\"b ` \\\"  c\"]"
	command := func(verb string) string { return "steadyplan " + verb + " '" + address + "' -x" }
	r := Report{
		Warnings:          []string{`see "steadyplan help bundle" for more`},
		TaintReplacements: []TaintReplacement{{Untaint: command("untaint")}},
		LateReplacements:  []LateReplacement{{Replace: command("replace"), ApplySources: command("sources")}},
		Findings: []Finding{{
			Culprit: address, Advice: "Run `" + command("advice") + "` now.", Commands: []string{command("more")},
		}},
		Finish: &Finish{Review: command("review"), Apply: command("apply")},
	}
	whole := []string{`"steadyplan help bundle"`, " " + address + "\n"}
	for _, verb := range []string{"untaint", "replace", "sources", "advice", "more", "review", "apply"} {
		whole = append(whole, command(verb))
	}
	for width := 1; width < 80; width++ {
		lines := &text{width: width}
		lines.summary(r)
		lines.outcome(r)
		for _, want := range whole {
			if !strings.Contains(lines.String(), want) {
				t.Fatalf("%q is broken at %d columns:\n%s", want, width, lines.String())
			}
		}
	}
}
