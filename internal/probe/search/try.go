package search

import (
	"maps"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/steadyplan/steadyplan/internal/probe/ask"
	"github.com/steadyplan/steadyplan/internal/probe/cause"
	"github.com/steadyplan/steadyplan/internal/probe/scenario"
	"github.com/steadyplan/steadyplan/internal/tf/attrpath"
	"github.com/steadyplan/steadyplan/internal/tf/plan"
	"github.com/steadyplan/steadyplan/internal/tf/values"
)

// tryEveryWay hides slots in a create, and in updates where they were unset,
// turn out changed, and turn out unchanged.
func (s *searcher) tryEveryWay(unset, set, changed scenario.Config, slots []*scenario.Slot, how scenario.Hiding) {
	s.tryHiding(nil, set, slots, how)
	s.tryHiding(unset, set, slices.DeleteFunc(slices.Clone(slots), unset.Has), how)
	s.tryHiding(set, changed, slots, how)
	s.tryHiding(set, set, slots, how)
}

// tryRefined hides strings behind the expressions that promise a prefix.
func (s *searcher) tryRefined(config scenario.Config, slots []*scenario.Slot) {
	s.tryHiding(nil, config, slots, scenario.Template)
	documents := maps.Clone(config)
	for _, slot := range slots {
		// What takes YAML takes JSON, and may well rewrite it.
		if isYAML(config[slot]) {
			documents[slot] = cty.StringVal(`{"alpha":"one"}`)
		}
	}
	s.tryHiding(nil, documents, slots, scenario.Encoded)
}

func isYAML(value cty.Value) bool {
	return value.Type() == cty.String && strings.Contains(value.AsString(), ": ")
}

// tryHiding tries one change with as many of the slots hidden as the hiding
// fits. If it learns that some of them mask the others, it tries again without.
func (s *searcher) tryHiding(before, after scenario.Config, slots []*scenario.Slot, how scenario.Hiding) {
	const attempts = 3
	for range attempts {
		sc := s.hiding(before, after, slots, how)
		if len(sc.Hidden) == 0 || s.spent(suspectShare) {
			return
		}
		v := s.try(sc)
		if v.first == nil {
			return
		}
		learned := s.noteForcing(sc, v.first) || s.noteMasking(sc, v.faults)
		if !learned {
			return
		}
	}
}

// hiding builds the scenario for tryHiding. A slot that forces replacement or
// stops the engine early would mask the others, so it is left as it was.
func (s *searcher) hiding(
	before, after scenario.Config, slots []*scenario.Slot, how scenario.Hiding,
) scenario.Scenario {
	sc := scenario.Scenario{Before: before, After: maps.Clone(after), Hidden: scenario.Hidden{}}
	for _, slot := range slots {
		value, set := after[slot]
		masks := len(slots) > 1 && s.masking[slot] || before != nil && s.forcing[slot]
		switch {
		case !set:
		case !masks && how.Fits(value):
			sc.Hidden[slot] = how
		case !masks || before == nil:
		case before.Has(slot):
			sc.After[slot] = before[slot]
		default:
			sc.After.Remove(slot)
		}
	}
	return sc
}

// noteMasking learns which arguments stop the engine before it compares values,
// and reports whether there were any.
func (s *searcher) noteMasking(sc scenario.Scenario, faults []Fault) (learned bool) {
	for _, fault := range faults {
		stopsEarly := fault.Class == cause.Action || fault.Class == cause.Invalid
		for slot := range sc.Hidden {
			if stopsEarly && slot.IsLeaf() && slot.Pattern() == scenario.Pattern(fault.Path) {
				s.masking[slot], learned = true, len(sc.Hidden) > 1
			}
		}
	}
	return learned
}

// noteForcing learns from a replacement, and reports whether it learned anything.
func (s *searcher) noteForcing(sc scenario.Scenario, plan *ask.Answer) (learned bool) {
	for _, path := range plan.Forcing {
		forced := attrpath.FromCty(path)
		for slot := range sc.Hidden {
			// An object that was absent forces nothing by being unknown.
			if slot.IsLeaf() && sc.Before.Has(slot.Parent) && slot.Path().Overlaps(forced) {
				s.forcing[slot], learned = true, true
			}
		}
	}
	return learned
}

// try collects the faults of a scenario and notes what it covered.
func (s *searcher) try(sc scenario.Scenario) verdict {
	v := s.collect(sc)
	if v.first == nil || !v.first.OK() {
		return v
	}
	s.result.Updated = s.result.Updated || sc.Before != nil
	for slot, how := range sc.Hidden {
		if slot.IsLeaf() {
			s.tried[slot.Pattern()] = true
		}
		if how == scenario.Template && !s.keepsPrefixes {
			s.keepsPrefixes = !values.Unrefined(v.first.Planned).RawEquals(v.first.Planned)
		}
	}
	// A plan that overlooks an unknown fails only when something else changes.
	if v.first.Action == plan.NoOp && len(v.faults) > 0 {
		if beside, ok := s.withOtherChange(sc); ok {
			s.collect(beside)
		}
	}
	return v
}

// collect keeps a scenario's faults as candidates. Most scenarios show nothing new,
// which spares validating them.
func (s *searcher) collect(sc scenario.Scenario) verdict {
	v := s.judge(sc, s.client.Plan)
	if slices.ContainsFunc(v.faults, func(fault Fault) bool { return s.candidates.improvedBy(sc, fault) }) {
		v.faults = s.ifValid(sc, v.faults)
	}
	for _, fault := range v.faults {
		s.candidates.add(sc, fault)
	}
	return v
}
