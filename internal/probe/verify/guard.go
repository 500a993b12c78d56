package verify

import (
	"github.com/steadyplan/steadyplan/internal/guard"
	"github.com/steadyplan/steadyplan/internal/guard/rules"
	"github.com/steadyplan/steadyplan/internal/settings"
	"github.com/steadyplan/steadyplan/internal/tf/config"
)

// guardOptions sets the guard up for dir, with the default settings and the built-in rules.
func (r *runner) guardOptions(dir string) (guard.Options, error) {
	ruleset, err := rules.Parse(settings.FileName, nil, func(string) string { return "" })
	if err != nil {
		return guard.Options{}, err
	}
	return guard.Setup(ruleset, config.Options{Dir: dir, Tofu: r.Engine.Tofu})
}
