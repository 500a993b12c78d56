package search

import (
	"maps"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/steadyplan/steadyplan/internal/probe/scenario"
)

// exploreSingly makes the suspects unknown one by one, then the other
// arguments, and reports whether it got through all.
func (s *searcher) exploreSingly(sites []*site) bool {
	suspects, start := s.candidates.suspects(), s.client.Calls()
	everySuspect := s.exploreArguments(sites, suspectShare, func(slot *scenario.Slot) bool { return suspects[slot] })
	s.unbudgeted += s.client.Calls() - start // what suspects cost is not taken from the others
	everyOther := s.exploreArguments(sites, 1, func(slot *scenario.Slot) bool { return !suspects[slot] })
	return everySuspect && everyOther
}

// exploreArguments makes each chosen argument unknown by itself, and reports whether
// it got through all of them.
func (s *searcher) exploreArguments(sites []*site, share int, chosen func(*scenario.Slot) bool) bool {
	for _, at := range sites {
		for _, slot := range scenario.Leaves(at.object.Members()) {
			if !chosen(slot) || s.builder.IsReadOnly(slot) {
				continue
			}
			if s.spent(share) {
				return false
			}
			s.exploreArgument(at, slot)
		}
	}
	return true
}

func (s *searcher) exploreArgument(at *site, slot *scenario.Slot) {
	set, ok := s.builder.With(at.least, slot)
	if !ok {
		return
	}
	only, unset := []*scenario.Slot{slot}, at.least
	if filled, ok := s.withSibling(at, slot); ok {
		s.tryHiding(nil, set, only, scenario.Whole)
		unset, set = filled, maps.Clone(filled)
		set[slot] = at.most[slot]
	}
	changed := set
	if !s.forcing[slot] {
		changed = s.builder.Varied(set, only)
	}
	for _, how := range []scenario.Hiding{scenario.Whole, scenario.Element} {
		s.tryEveryWay(unset, set, changed, only, how)
	}
	if at.most.Has(slot) {
		// What is derived from an argument may need the others too.
		s.tryHiding(nil, at.most, only, scenario.Whole)
		if s.keepsPrefixes || isYAML(at.most[slot]) {
			s.tryRefined(at.most, only)
		}
	}
}

// withSibling puts another argument into a block that would be empty without the
// slot. Providers tend to drop an empty block, which masks what else they do.
func (s *searcher) withSibling(at *site, slot *scenario.Slot) (scenario.Config, bool) {
	others := scenario.Leaves(at.most.Inside(at.object))
	others = slices.DeleteFunc(others, func(other *scenario.Slot) bool { return other == slot })
	if at.object == s.root || len(at.least.Inside(at.object)) > 0 || len(others) == 0 || !at.most.Has(slot) {
		return nil, false
	}
	// A string is the least likely to equal its default.
	text := slices.IndexFunc(others, func(other *scenario.Slot) bool { return other.Attribute.Type == cty.String })
	return s.builder.With(at.least, others[max(text, 0)])
}
