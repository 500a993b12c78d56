package search

import (
	"maps"
	"slices"
	"strings"

	"github.com/steadyplan/steadyplan/internal/probe/cause"
	"github.com/steadyplan/steadyplan/internal/probe/scenario"
	"github.com/steadyplan/steadyplan/internal/tf/contract"
)

// signature is the same for faults that are taken to be one.
type signature struct {
	class cause.Class
	place string
	// A rewritten value, lost dynamic blocks and a lost argument differ in cause,
	// even at the same place.
	refinement, dynamic bool
	setting             string
}

func (f Fault) signature() signature {
	sig := signature{
		class: f.Class, place: scenario.Pattern(f.Path), setting: f.setting,
		refinement: f.Detail == string(contract.BrokenRefinement), dynamic: f.dynamic,
	}
	if f.Class == cause.Crash {
		sig.place = f.Detail
	}
	block := strings.LastIndexByte(sig.place, '.')
	if f.Class == cause.Dropped && block >= 0 {
		sig.place = sig.place[:block+1] // a block's changes are dropped together
	}
	return sig
}

// candidate is a fault with the simplest scenario that has shown it so far.
type candidate struct {
	fault    Fault
	scenario scenario.Scenario
	// triggers holds the slots that showed it as the only unknown.
	triggers map[string]bool
	// suspects holds the unknown slots that may be to blame.
	suspects map[*scenario.Slot]bool
}

type candidates map[signature]*candidate

// improvedBy reports whether the fault is new, or the scenario simpler than the one known.
func (cs candidates) improvedBy(sc scenario.Scenario, fault Fault) bool {
	c := cs[fault.signature()]
	return c == nil || slices.Compare(complexity(sc, fault), complexity(c.scenario, c.fault)) < 0
}

func (cs candidates) add(sc scenario.Scenario, fault Fault) {
	c := cs[fault.signature()]
	if c == nil {
		c = &candidate{fault, sc, map[string]bool{}, map[*scenario.Slot]bool{}}
		cs[fault.signature()] = c
	}
	if cs.improvedBy(sc, fault) {
		c.fault, c.scenario = fault, sc
	}
	own := ownSlot(sc, fault) != nil && fault.Class != cause.Dropped
	for slot := range sc.Hidden {
		if len(sc.Hidden) == 1 {
			c.triggers[slot.Pattern()] = true
		}
		if !own || slot.Pattern() == scenario.Pattern(fault.Path) {
			c.suspects[slot] = true
		}
	}
}

func (cs candidates) suspects() map[*scenario.Slot]bool {
	all := map[*scenario.Slot]bool{}
	for _, c := range cs {
		maps.Copy(all, c.suspects)
	}
	return all
}

// complexity ranks the scenarios of one fault. The clearest makes only the
// faulty argument unknown.
func complexity(sc scenario.Scenario, fault Fault) []int {
	elsewhere, update := 1, 0
	if ownSlot(sc, fault) != nil {
		elsewhere = 0
	}
	if sc.Before != nil {
		update = 1
	}
	unknowns := len(sc.Hidden)
	unknownBlocks := unknowns - len(scenario.Leaves(sc.Hidden.Slots()))
	return []int{min(unknowns, 1), elsewhere, unknowns, unknownBlocks, update, len(sc.After)}
}

// ownSlot returns the unknown slot at a fault's own path, if there is one.
func ownSlot(sc scenario.Scenario, fault Fault) *scenario.Slot {
	pattern := scenario.Pattern(fault.Path)
	for slot := range sc.Hidden {
		if slot.Pattern() == pattern {
			return slot
		}
	}
	return nil
}
