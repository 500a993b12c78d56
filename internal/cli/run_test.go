package cli

import (
	"testing"

	"github.com/steadyplan/steadyplan/internal/run"
	"github.com/steadyplan/steadyplan/internal/settings"
	"github.com/steadyplan/steadyplan/internal/tf/engine"
)

func TestAFlagOutranksTheSettings(t *testing.T) {
	on, off := true, false
	type flags = map[string]bool
	for _, c := range []struct {
		command  string
		flags    flags
		settings settings.Settings
		want     run.Options
	}{
		{"apply", nil, settings.Settings{}, run.Options{Stages: run.StagesAtTerminal}},
		{"apply", nil, settings.Settings{Stages: &on}, run.Options{Stages: run.StagesOn}},
		{"apply", nil, settings.Settings{Stages: &off}, run.Options{Stages: run.StagesOff}},
		{"plan", flags{"stages": true}, settings.Settings{Stages: &off}, run.Options{Stages: run.StagesOn}},
		{"apply", flags{"stages": false}, settings.Settings{Stages: &on}, run.Options{Stages: run.StagesOff}},
		{"apply", flags{"finish": true}, settings.Settings{Stages: &on},
			run.Options{Finish: true, Stages: run.StagesOff}},
		{"apply", flags{"finish": false}, settings.Settings{Finish: true, Stages: &on},
			run.Options{Stages: run.StagesOn}},
		{"apply", nil, settings.Settings{Finish: true}, run.Options{Finish: true}},
		{"plan", nil, settings.Settings{Finish: true}, run.Options{}},
	} {
		given := call{line: engine.CommandLine{Command: c.command}, own: c.flags}
		if got := given.options(c.settings); got != c.want {
			t.Errorf("%s with %v and %+v: got %+v, want %+v", c.command, c.flags, c.settings, got, c.want)
		}
	}
}
