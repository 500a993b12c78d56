package search

import (
	"github.com/steadyplan/steadyplan/internal/probe/scenario"
	"github.com/steadyplan/steadyplan/internal/tf/plan"
)

// withBystander adds an unrelated, known change that updates in place.
func (s *searcher) withBystander(sc scenario.Scenario) (scenario.Scenario, bool) {
	if s.bystander == nil {
		s.bystander = s.findBystanders()
	}
	for _, slot := range s.bystander.Slots() {
		if sc.Hidden[slot] == scenario.Known && !s.bystander[slot].RawEquals(sc.Before[slot]) {
			sc = sc.Clone()
			sc.After[slot] = s.bystander[slot]
			return sc, true
		}
	}
	return sc, false
}

// bystanderTries bounds the arguments that are tried as bystanders.
const bystanderTries = 24

// findBystanders returns two top-level arguments, with values, either of which
// changes the base configuration in place.
func (s *searcher) findBystanders() scenario.Config {
	found := scenario.Config{}
	prior, ok := s.builder.StateOf(s.base)
	candidates := scenario.Leaves(s.root.Members())
	for _, slot := range candidates[:min(len(candidates), bystanderTries)] {
		if !ok || len(found) == 2 || s.forcing[slot] {
			continue
		}
		config, set := s.builder.With(s.base, slot)
		if s.base.Has(slot) {
			config = s.builder.Varied(s.base, []*scenario.Slot{slot})
		}
		alone := len(config.Without(slot)) == len(s.base.Without(slot))
		if set && alone && s.client.Plan(prior, s.encode(config, nil)).Action == plan.Update {
			found[slot] = config[slot]
		}
	}
	return found
}
