package run

import (
	"strings"
	"testing"

	"github.com/steadyplan/steadyplan/internal/report"
	"github.com/steadyplan/steadyplan/internal/tf/engine"
)

func TestChooseRoute(t *testing.T) {
	usual := situation{guards: true, hasGraph: true}
	for _, c := range []struct {
		line string
		situation
		want route
	}{
		{"plan -out=p", usual, rehearsed},
		{"apply -auto-approve -flag-of-the-future", usual, rehearsed},
		{"apply p", usual, saved},
		{"apply p", situation{guards: true}, saved},
		{"apply p", situation{remote: true}, cautious},
		{"apply one two", usual, cautious},
		{"destroy", usual, unrepaired},
		{"apply -destroy", usual, unrepaired},
		{"plan -refresh-only", usual, unrepaired},
		{"apply -invoke action.a.b", usual, unrepaired},
		{"apply -destroy=false", usual, rehearsed},
		{"test", usual, cautious},
		{"apply", situation{hasGraph: true}, cautious},
		{"apply", situation{hasGraph: true, goesOn: true}, rehearsed},
		{"apply", situation{goesOn: true}, cautious},
	} {
		line := engine.ParseCommandLine(strings.Fields(c.line), engine.Env{}.Get)
		if got := chooseRoute(line, c.situation); got != c.want {
			t.Errorf("%q in %+v: got route %d, want %d", c.line, c.situation, got, c.want)
		}
	}
}

func TestAPanicInSummingUpBecomesAWarningWithoutItsValue(t *testing.T) {
	t.Parallel()
	r := withoutPanic(func() report.Report { panic("hunter2") })
	if len(r.Warnings) != 1 || strings.Contains(r.Warnings[0], "hunter2") {
		t.Errorf("got %q", r.Warnings)
	}
}
