package report_test

import (
	"os/exec"
	"runtime"
	"testing"

	"github.com/steadyplan/steadyplan/internal/report"
)

func TestCommandsAreQuotedForEachShell(t *testing.T) {
	for _, c := range []struct {
		shell      report.Shell
		word, want string
	}{
		{report.POSIX, `-replace=a.b`, `x -replace=a.b`},
		{report.POSIX, `a.b["it's"]`, `x 'a.b["it'\''s"]'`},
		{report.Fish, `a.b["it's\\"]`, `x 'a.b["it\'s\\\\"]'`},
		{report.PowerShell, `-replace=a.b`, `x '-replace=a.b'`},
		{report.PowerShell, `a.b["it's ’"]`, `x 'a.b["it''s ’’"]'`},
		{report.WindowsPowerShell, `a.b[0]`, `x 'a.b[0]'`},
		{report.WindowsPowerShell, `a.b["k"]`, `x --% "a.b[\"k\"]"`},
		{report.WindowsPowerShell, `a.b["k|l"]`, `x 'a.b["k|l"]'`},
		{report.CommandPrompt, `a.b["k \"l\""]`, `x "a.b[\"k \\\"l\\\"\"]"`},
		{report.CommandPrompt, `-chdir=C:\a b\`, `x "-chdir=C:\a b\\"`},
		{report.CommandPrompt, `a.b["k&l"]`, `x ^"a.b[\^"k^&l\^"]^"`},
	} {
		if got := c.shell.Command("x", c.word); got != c.want {
			t.Errorf("shell %d: got %s, want %s", c.shell, got, c.want)
		}
	}
}

func TestAnAddressSurvivesARealShell(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("a shell there splits its command line by other rules than Go joins it")
	}
	const address = `module.m["$HOME; *"].a.b["it's \"x\" \\ ` + "`id`" + `"]`
	for program, shell := range map[string]report.Shell{"sh": report.POSIX, "fish": report.Fish} {
		if _, err := exec.LookPath(program); err != nil {
			continue
		}
		got, err := exec.Command(program, "-c", shell.Command("printf", "%s", address)).Output()
		if err != nil || string(got) != address {
			t.Errorf("%s: got %s, %v", program, got, err)
		}
	}
}

func TestUserShell(t *testing.T) {
	for _, c := range []struct {
		goos, login, prompt string
		want                report.Shell
	}{
		{"linux", "", "", report.POSIX},
		{"darwin", "/opt/bin/fish", "", report.Fish},
		{"linux", "/usr/bin/pwsh", "", report.PowerShell},
		{"windows", "/usr/bin/bash", "", report.POSIX},
		{"windows", "", "$P$G", report.CommandPrompt},
		{"windows", "", "", report.WindowsPowerShell},
	} {
		env := map[string]string{"SHELL": c.login, "PROMPT": c.prompt}
		if got := report.UserShell(c.goos, func(name string) string { return env[name] }); got != c.want {
			t.Errorf("%+v: got %d", c, got)
		}
	}
}
