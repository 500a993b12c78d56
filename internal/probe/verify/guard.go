package verify

import (
	"github.com/steadyplan/steadyplan/internal/guard"
	"github.com/steadyplan/steadyplan/internal/guard/rules"
	"github.com/steadyplan/steadyplan/internal/plugin/relay"
	"github.com/steadyplan/steadyplan/internal/settings"
	"github.com/steadyplan/steadyplan/internal/tf/config"
)

// guardHook sets the guard up for dir, with the default settings and the built-in rules.
// Nothing in a reproducer reads the resource, so a rehearsal would decide as the cautious choice does.
func (r *runner) guardHook(dir string) (relay.Hook, error) {
	ruleset, err := rules.Parse(settings.FileName, nil, func(string) string { return "" })
	if err != nil {
		return nil, err
	}
	options, err := guard.Setup(ruleset, config.Options{Dir: dir, Tofu: r.Engine.Tofu})
	if err != nil {
		return nil, err
	}
	return guard.New(options).Hook, nil
}
