package report_test

import (
	"strings"
	"testing"

	"github.com/steadyplan/steadyplan/internal/report"
)

func TestStagesInWords(t *testing.T) {
	first := report.Stage{
		Number: 1, Targets: []string{"t.a"}, Applies: []string{"t.a"}, Applied: true,
		Waits: []report.Wait{{Addresses: []string{"t.b"}, For: []string{"t.a"}, Reason: report.CannotPlanYet}},
	}
	whole := report.Stage{Number: 2, Applies: []string{"t.b", "t.c"}, Applied: true}
	half := report.Stage{Number: 2, Applies: []string{"t.b", "t.c"}, Done: []string{"t.b"}}
	const one = "Stage 1 applies 1 change: t.a t.b waits for t.a: its provider cannot plan it yet. " +
		"Later stages have not been planned yet, and may replace things."
	const two, carryOn = one + " Stage 2 applies 2 changes: t.b, t.c", " The same command carries on from here."
	for _, c := range []struct {
		stages report.Stages
		want   string
	}{
		{report.Stages{List: []report.Stage{{Number: 1, Applies: []string{"t.a"}, Applied: true}}}, ""},
		{report.Stages{List: []report.Stage{first}, More: true}, one},
		{report.Stages{List: []report.Stage{first, whole}}, two + " steadyplan: finished in 2 stages."},
		{report.Stages{List: []report.Stage{first}, Stopped: "why"},
			one + " steadyplan: stopped after 1 whole stage: why. applied: t.a left: t.b" + carryOn},
		{report.Stages{List: []report.Stage{first, half}, Stopped: "why"},
			two + " steadyplan: stopped after 1 whole stage: why. applied: t.a, t.b left: t.c" + carryOn},
	} {
		var text strings.Builder
		if err := (report.Report{Stages: &c.stages}).WriteText(&text); err != nil {
			t.Fatal(err)
		}
		if got := strings.Join(strings.Fields(text.String()), " "); got != c.want {
			t.Errorf("got  %s\nwant %s", got, c.want)
		}
	}
}
