package guard

import (
	"github.com/steadyplan/steadyplan/internal/guard/repair"
	"github.com/steadyplan/steadyplan/internal/guard/restore"
	"github.com/steadyplan/steadyplan/internal/guard/trial"
	"github.com/steadyplan/steadyplan/internal/guard/whatif"
	"github.com/steadyplan/steadyplan/internal/plugin/provider"
)

// repairsFor lists the repairs of one configured provider, in the order in which they see a plan.
// A new repair is a package that implements repair.Repair, and one line here. Give it true, unless
// users are to switch it off.
func (g *Guard) repairsFor(planner provider.Planner) []repair.Repair {
	var repairs []repair.Repair
	add := func(on bool, r repair.Repair) {
		if on {
			repairs = append(repairs, r)
		}
	}
	settings := g.options.Rules.Settings
	var asker *trial.Asker // without one, no repair asks the provider anything
	if settings.WhatIf {
		asker = trial.NewAsker(planner, g.budget)
	}
	add(settings.Restore, restore.New(asker))
	add(settings.WhatIf, whatif.New(asker))
	// This one steps in if no repair above has had samples planned.
	add(settings.Restore, restore.Fallback{})
	// A rule depends on whether there is a change, which each repair above can reveal.
	add(settings.Rules, g.options.Rules)
	add(settings.Rules, g.readers)
	// It leaves alone what a rule has widened.
	add(settings.Drift, g.drift)
	return repairs
}
