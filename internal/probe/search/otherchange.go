package search

import (
	"github.com/steadyplan/steadyplan/internal/probe/scenario"
	"github.com/steadyplan/steadyplan/internal/tf/plan"
)

// withOtherChange adds an unrelated, known change that updates in place.
func (s *searcher) withOtherChange(sc scenario.Scenario) (scenario.Scenario, bool) {
	if s.otherChanges == nil {
		s.otherChanges = s.findOtherChanges()
	}
	for _, slot := range s.otherChanges.Slots() {
		if sc.Hidden[slot] == scenario.Known && !s.otherChanges[slot].RawEquals(sc.Before[slot]) {
			sc = sc.Clone()
			sc.After[slot] = s.otherChanges[slot]
			return sc, true
		}
	}
	return sc, false
}

// otherChangeTries bounds the arguments that are tried as the other change.
const otherChangeTries = 24

// findOtherChanges returns two top-level arguments, with values, either of which
// changes the base configuration in place.
func (s *searcher) findOtherChanges() scenario.Config {
	found := scenario.Config{}
	prior, ok := s.builder.StateOf(s.base)
	leaves := scenario.Leaves(s.root.Members())
	for _, slot := range leaves[:min(len(leaves), otherChangeTries)] {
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
