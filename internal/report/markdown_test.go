package report_test

import (
	"strings"
	"testing"

	"github.com/steadyplan/steadyplan/internal/report"
)

var planInRoot = report.Run{Command: "plan", Directory: "."}

func TestMarkdownKeepsTextInsideItsCodeBlock(t *testing.T) {
	for _, hostile := range []string{"```", "\n```\n# [x](y) @all <img>", "\r````````\r", strings.Repeat("`", 5000)} {
		r := report.Report{
			Repairs:  []report.Repair{{Path: "p", Reason: hostile, Addresses: []string{hostile}}},
			Findings: []report.Finding{{Culprit: hostile, Advice: hostile}},
			Warnings: []string{hostile},
		}
		out := r.Markdown(planInRoot, report.MaxCommentSize)
		rest, headed := strings.CutPrefix(out, "\n### steadyplan: plan in `.`\n\n1 finding, 1 repair.\n\n")
		fence, body, _ := strings.Cut(rest, "text\n")
		body, closed := strings.CutSuffix(body, "\n"+fence+"\n")
		if !headed || !closed || strings.Trim(fence, "`") != "" || strings.Contains(body, fence) {
			t.Errorf("%.40q gives %.400q", hostile, out)
		}
	}
}

func TestMarkdownKeepsWithinItsLimit(t *testing.T) {
	r := report.Report{Warnings: []string{strings.Repeat("é", 900)}}
	for _, limit := range []int{200, 201, 1000} {
		out := r.Markdown(planInRoot, limit)
		if len(out) > limit || !strings.Contains(out, "cut off") || !strings.HasSuffix(out, "\n```\n") {
			t.Errorf("%d: got %q", limit, out)
		}
	}
	if out := r.Markdown(planInRoot, 50); out != "" {
		t.Errorf("got %q where nothing fits", out)
	}
}

func TestMarkdownOfNothingIsEmptyUnlessTheRunWasNotGuarded(t *testing.T) {
	for verdict, speaks := range map[report.Verdict]bool{
		"": false, report.Guarded: false, report.NothingToCheck: false,
		report.PartlyGuarded: true, report.NotGuarded: true,
	} {
		run := report.Run{Coverage: report.Coverage{Verdict: verdict}}
		if out := (report.Report{}).Markdown(run, report.MaxCommentSize); (out != "") != speaks {
			t.Errorf("%q: got %q", verdict, out)
		}
	}
}

func TestMarkdownsHeadingNamesTheRunAndWhatWasChecked(t *testing.T) {
	run := report.Run{Command: "plan", Directory: "`@all\n", Workspace: "blue", Coverage: report.Coverage{
		Verdict: report.PartlyGuarded, PlansChecked: 3, Unguarded: []string{"a/c"},
		Providers: []report.CheckedProvider{{Source: "a/b", Version: "1.0.0", PlansChecked: 3}},
	}}
	const want = "\n### steadyplan: plan in `` `@all\\n ``, workspace `blue`: only partly guarded\n\n" +
		"0 findings, 0 repairs. Checked 3 plans of `a/b 1.0.0`. Not guarded: `a/c`.\n"
	if out := (report.Report{}).Markdown(run, report.MaxCommentSize); out != want {
		t.Errorf("got %q, want %q", out, want)
	}
}
