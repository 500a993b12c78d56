package search

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/steadyplan/steadyplan/internal/probe/ask"
	"github.com/steadyplan/steadyplan/internal/probe/cause"
	"github.com/steadyplan/steadyplan/internal/probe/scenario"
)

// The calls that shrinking may take before it turns frugal: a multiple of the budget, and some more.
const (
	shrinkingShare = 8
	shrinkingFloor = 60
)

// enoughCopies is how many reproducers one definition gets that a schema repeats.
const enoughCopies = 2

// conclude shrinks the candidates into findings. A candidate that an earlier finding
// explains is listed there instead.
func (s *searcher) conclude() []Finding {
	var findings []Finding
	explained := map[signature]bool{}
	ordered := s.inOrder()
	lastCall := s.client.Calls() + shrinkingShare*s.Budget + shrinkingFloor
	for _, c := range ordered {
		if explained[c.fault.signature()] {
			continue
		}
		frugal := s.client.Calls() > lastCall
		if known := repeated(findings, c.fault, frugal); known != nil {
			explained[c.fault.signature()] = true
			known.Also = append(known.Also, c.fault.Path.String())
			continue
		}
		shrunk := s.shrink(c)
		if explained[shrunk.fault.signature()] || !s.recurs(shrunk) {
			continue
		}
		explained[shrunk.fault.signature()] = true
		finding := s.finding(shrunk, s.candidates[shrunk.fault.signature()])
		for _, other := range slices.Concat(shrunk.beside, s.alike(c, ordered)) {
			if !explained[other.signature()] && !s.failsByItself(other) {
				explained[other.signature()] = true
				finding.Also = append(finding.Also, other.Path.String())
			}
		}
		findings = append(findings, finding)
	}
	return findings
}

// failsByItself reports whether a fault shows when its own argument alone is
// unknown, and so is no mere consequence of another.
func (s *searcher) failsByItself(fault Fault) bool {
	own := s.candidates[fault.signature()]
	return own != nil && own.triggers[scenario.Pattern(fault.Path)]
}

// inOrder returns the candidates that may explain others first: those at an unknown
// argument, then at any argument, then at computed attributes.
func (s *searcher) inOrder() []*candidate {
	rank := func(c *candidate) int {
		attribute := s.Schema.AttributeAt(c.fault.Path)
		switch {
		case ownSlot(c.scenario, c.fault) != nil:
			return 0
		case attribute == nil || attribute.Configurable():
			return 1
		default:
			return 2
		}
	}
	return slices.SortedFunc(maps.Values(s.candidates), func(a, b *candidate) int {
		return cmp.Or(
			cmp.Compare(rank(a), rank(b)),
			cmp.Compare(a.fault.Path.String(), b.fault.Path.String()),
			cmp.Compare(a.fault.setting, b.fault.setting),
			cmp.Compare(a.fault.Class, b.fault.Class),
			cmp.Compare(a.fault.Detail, b.fault.Detail),
			slices.Compare(complexity(a.scenario, a.fault), complexity(b.scenario, b.fault)),
		)
	})
}

// repeated returns the finding that a fault merely repeats, if there is one, so
// that a known cause is not paid for again. Such a fault breaks the same rule
// under the same top-level block and, unless frugal, in a copy of the same definition.
func repeated(findings []Finding, fault Fault, frugal bool) *Finding {
	names := strings.Split(scenario.Pattern(fault.Path), ".")
	if len(names) < 2 || fault.Class == cause.Crash {
		return nil
	}
	role := "." + strings.Join(names[len(names)-2:], ".")
	copies := 0
	for i, f := range findings {
		place := scenario.Pattern(f.Path)
		sameRule := f.Class == fault.Class && f.Detail == fault.Detail && f.setting == fault.setting
		if !sameRule || !scenario.Encloses(names[0], place) {
			continue
		}
		if strings.HasSuffix(place, role) {
			copies++
		}
		if frugal || copies == enoughCopies {
			return &findings[i]
		}
	}
	return nil
}

// alike returns the faults in computed attributes that the very same arguments trigger.
func (s *searcher) alike(c *candidate, all []*candidate) []Fault {
	var faults []Fault
	for _, other := range all {
		attribute := s.Schema.AttributeAt(other.fault.Path)
		computed := attribute != nil && attribute.Computed
		sameTriggers := len(c.triggers) > 0 && maps.Equal(other.triggers, c.triggers)
		if computed && sameTriggers && other.fault.Class == c.fault.Class {
			faults = append(faults, other.fault)
		}
	}
	return faults
}

// finding completes a shrunk fault with what its candidate, which may be nil, knows of its triggers.
func (s *searcher) finding(shrunk *shrinker, c *candidate) Finding {
	state, _ := s.builder.StateOf(shrunk.scenario.Before)
	f := Finding{Fault: shrunk.fault, Root: s.root, Scenario: shrunk.scenario, State: state.Value}
	triggers := map[string]bool{}
	if c != nil {
		maps.Copy(triggers, c.triggers)
	}
	for slot := range f.Scenario.Hidden {
		triggers[slot.Pattern()] = true
	}
	if f.Scenario.Setting != nil {
		triggers[f.Scenario.Setting.Name()] = true
	}
	f.Triggers = slices.Sorted(maps.Keys(triggers))
	if f.Class == cause.Crash {
		f.Path = s.crashSite(f.Scenario).Path()
	}
	f.Shape = s.shapeOf(f)
	return f
}

// crashSite guesses which slot a crash is about: what is unknown, else the
// last that the base configuration lacks.
func (s *searcher) crashSite(sc scenario.Scenario) *scenario.Slot {
	if hidden := sc.Hidden.Slots(); len(hidden) > 0 {
		return hidden[0]
	}
	for _, slot := range slices.Backward(sc.After.Slots()) {
		added := !s.base.Has(slot) && !slot.Required()
		changed := sc.Before != nil && sc.Changed(slot)
		if added || changed {
			return slot
		}
	}
	return s.root
}

// recurs judges a shrunk scenario again without remembered answers. A fault
// that comes and goes would give a reproducer that does not reproduce.
func (s *searcher) recurs(shrunk *shrinker) bool {
	if shrunk.fault.Class == cause.Crash || shrunk.fault.Class == cause.Unrepeatable || s.client.Stopped() != nil {
		return true
	}
	afresh := func(prior, config ask.Input) *ask.Answer { return s.client.PlanAfresh(s.Other, prior, config) }
	if slices.ContainsFunc(s.judge(shrunk.scenario, afresh).faults, shrunk.matches) {
		return true
	}
	s.gap("a fault did not recur, so the provider's plans may depend on chance", scenario.Pattern(shrunk.fault.Path))
	return false
}
