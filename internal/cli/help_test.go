package cli_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/steadyplan/steadyplan/test/testkit"
)

func TestHelpIsOursAndThenTheEngines(t *testing.T) {
	t.Parallel()
	w := testkit.NewWorkspace(t, nil)
	for _, c := range []struct {
		ours      string
		engines   []string
		spellings []string
	}{
		{"Usage: steadyplan", nil, []string{"", "help", "-h", "-help", "--help", "help help", "-chdir=. help"}},
		{"steadyplan adds two options", []string{"apply"}, []string{"help apply", "-help apply", "apply -finish -h"}},
		{"steadyplan adds one option", []string{"plan"}, []string{"help plan", "plan -help", "--help plan"}},
		{"", []string{"init"}, []string{"help init", "init -help", "--help init"}},
		{"", []string{"state", "mv"}, []string{"help state mv"}},
	} {
		engines := w.Plain(append(c.engines, "-help")...).OK().Stdout
		for _, spelling := range c.spellings {
			got := w.Guarded(strings.Fields(spelling)...).OK().Stdout
			before, endsWell := strings.CutSuffix(got, engines)
			if !endsWell || !strings.HasPrefix(before, c.ours) || (before == "") != (c.ours == "") {
				t.Errorf("%q: want %q and then the engine's help, got:\n%s", spelling, c.ours, got)
			}
		}
	}
}

func TestEveryListedCommandHasHelp(t *testing.T) {
	t.Parallel()
	w := testkit.NewWorkspace(t, nil)
	_, list, _ := strings.Cut(w.Guarded("help").OK().Stdout, "Its own commands")
	list, _, _ = strings.Cut(list, "  help ")
	commands := regexp.MustCompile(`(?m)^  (\w+)`).FindAllStringSubmatch(list, -1)
	if len(commands) < 7 {
		t.Fatalf("too few commands in:\n%s", list)
	}
	for _, match := range commands {
		name := match[1]
		want := w.Guarded("help", name).OK().Says("Usage: steadyplan " + name).Stdout
		for _, args := range [][]string{{name, "-h"}, {name, "-help"}, {name, "--help"}, {"-help", name}} {
			if got := w.Guarded(args...).OK().Stdout; got != want {
				t.Errorf("%q printed:\n%s\nwant:\n%s", args, got, want)
			}
		}
	}
}

func TestHelpWithoutAnEngineOrSwitchedOff(t *testing.T) {
	t.Parallel()
	w := testkit.NewWorkspace(t, nil)
	w.Setenv("STEADYPLAN_OFF", "1")
	if got, want := w.Guarded("-help").OK().Stdout, w.Plain("-help").Stdout; got != want {
		t.Errorf("switched off, -help printed:\n%s", got)
	}
	w.Setenv("STEADYPLAN_ENGINE", "")
	w.Setenv("PATH", w.Dir)
	w.Guarded("help").OK().Says("Usage: steadyplan").Says("found neither terraform nor tofu")
	w.Guarded("help", "init").Exits(1).Says("found neither terraform nor tofu")
}

func TestFlagsTakeOneDashOrTwo(t *testing.T) {
	t.Parallel()
	w := testkit.NewWorkspace(t, testkit.Files{"-dashed/-log": "nothing", "-dashed/apply.log": "nothing"})
	for _, line := range []string{
		"explain -json -chdir=-dashed apply.log",
		"explain --json=true -chdir -dashed apply.log",
		"-chdir=-dashed explain apply.log -json",
		"--chdir=-dashed explain -json -- -log",
		"explain -json -",
	} {
		w.Guarded(strings.Fields(line)...).OK().Says(`"version": 1`)
	}
	w.Guarded("explain", "-jsno").Exits(1).Says(`unknown flag: --jsno; "steadyplan explain -help" lists the flags`)
}
