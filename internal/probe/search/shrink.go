package search

import (
	"maps"
	"slices"

	"github.com/steadyplan/steadyplan/internal/probe/cause"
	"github.com/steadyplan/steadyplan/internal/probe/scenario"
)

// How many smaller scenarios are tried for one fault. Each try at an
// unrepeatable plan waits for the clock.
const (
	shrinkTries      = 80
	leastShrinkTries = 16
	slowShrinkTries  = 8
)

// shrinker holds the smallest scenario known to show a fault.
type shrinker struct {
	*searcher
	scenario scenario.Scenario
	fault    Fault
	// beside lists the scenario's other faults.
	beside    []Fault
	triesLeft int
}

// shrink simplifies a candidate's scenario for as long as it shows the fault.
func (s *searcher) shrink(c *candidate) *shrinker {
	k := &shrinker{searcher: s, scenario: c.scenario, fault: c.fault}
	k.triesLeft = min(shrinkTries, max(3*s.Budget, leastShrinkTries))
	switch c.fault.Class {
	case cause.Unrepeatable:
		k.triesLeft = slowShrinkTries
	case cause.Crash:
		s.client.AllowCrashes()
	}
	k.attempt(k.scenario)
	k.isolate()
	k.focus()
	k.create()
	k.unset()
	k.reveal()
	k.simplifyHiding()
	k.unchange()
	k.unset() // more can go once less is unknown
	return k
}

func (k *shrinker) matches(fault Fault) bool {
	// Which change is dropped shows only once a single one is left.
	return fault.signature() == k.fault.signature() || fault.Class == cause.Dropped && k.fault.Class == cause.Dropped
}

// attempt adopts a scenario if it still shows the fault.
func (k *shrinker) attempt(sc scenario.Scenario) bool {
	k.triesLeft--
	if k.triesLeft < 0 {
		return false
	}
	var faults []Fault
	if k.fault.Class == cause.Unrepeatable {
		faults = k.repeat(sc)
	} else {
		faults = k.faultsOf(sc)
	}
	i := slices.IndexFunc(faults, k.matches)
	if i < 0 {
		return false
	}
	k.scenario, k.fault = sc, faults[i]
	k.beside = slices.DeleteFunc(faults, k.matches)
	return true
}

func (k *shrinker) faultsOf(sc scenario.Scenario) []Fault {
	if k.fault.Class == cause.Crash {
		// The engine validates first, and a crash there is as good as any.
		if checked := k.client.Validate(k.encode(sc.After, sc.Hidden)); !checked.OK() {
			return crashFault(checked)
		}
	}
	if faults := k.judge(sc, k.client.Plan).faults; slices.ContainsFunc(faults, k.matches) {
		return k.ifValid(sc, faults)
	}
	return nil
}

// reduce applies an edit to as many of the slots as it can, halving them on failure.
func (k *shrinker) reduce(slots []*scenario.Slot, edit func(scenario.Scenario, []*scenario.Slot) scenario.Scenario) {
	if len(slots) == 0 {
		return
	}
	adopted := k.attempt(edit(k.scenario.Clone(), slots))
	if adopted || len(slots) == 1 {
		return
	}
	k.reduce(slots[len(slots)/2:], edit)
	k.reduce(slots[:len(slots)/2], edit)
}

// optional lists the slots of the scenario that the schema does not demand.
func (k *shrinker) optional() []*scenario.Slot {
	all := maps.Clone(k.scenario.After)
	maps.Copy(all, k.scenario.Before)
	return slices.DeleteFunc(all.Slots(), (*scenario.Slot).Required)
}

// isolate tries the likeliest answer first: the base configuration, and the
// faulty argument unknown in it. That ends most shrinking in one step.
func (k *shrinker) isolate() {
	own := ownSlot(k.scenario, k.fault)
	if own == nil {
		return
	}
	needless := slices.DeleteFunc(k.optional(), func(slot *scenario.Slot) bool {
		return own.Within(slot) || k.base.Has(slot)
	})
	sc := k.scenario.Without(needless...)
	sc.Hidden = scenario.Hidden{own: k.scenario.Hidden[own]}
	k.attempt(sc)
}

// focus leaves only the faulty argument unknown.
func (k *shrinker) focus() {
	for _, slot := range k.scenario.Hidden.Slots() {
		if len(k.scenario.Hidden) > 1 && slot.Path().Overlaps(k.fault.Path) {
			sc := k.scenario.Clone()
			sc.Hidden = scenario.Hidden{slot: sc.Hidden[slot]}
			k.attempt(sc)
			return
		}
	}
}

// create turns an update into a create, which needs no state.
func (k *shrinker) create() {
	if k.scenario.Before != nil && k.fault.Class != cause.Dropped && k.fault.Class != cause.Action {
		k.attempt(scenario.Scenario{After: k.scenario.After, Hidden: k.scenario.Hidden, Setting: k.scenario.Setting})
	}
}

// unset removes optional slots, sparing the way to the last unknown.
func (k *shrinker) unset() {
	slots := k.optional()
	if hidden := k.scenario.Hidden.Slots(); len(hidden) == 1 {
		slots = slices.DeleteFunc(slots, hidden[0].Within)
	}
	k.reduce(slots, func(sc scenario.Scenario, slots []*scenario.Slot) scenario.Scenario {
		return sc.Without(slots...)
	})
}

// reveal makes unknowns known.
func (k *shrinker) reveal() {
	k.reduce(k.scenario.Hidden.Slots(), func(sc scenario.Scenario, slots []*scenario.Slot) scenario.Scenario {
		for _, slot := range slots {
			delete(sc.Hidden, slot)
		}
		return sc
	})
}

// simplifyHiding makes values that are partly unknown wholly so.
func (k *shrinker) simplifyHiding() {
	slots := slices.DeleteFunc(k.scenario.Hidden.Slots(), func(slot *scenario.Slot) bool {
		return k.scenario.Hidden[slot] == scenario.Whole
	})
	k.reduce(slots, func(sc scenario.Scenario, slots []*scenario.Slot) scenario.Scenario {
		for _, slot := range slots {
			sc.Hidden[slot] = scenario.Whole
		}
		return sc
	})
}

// unchange gives arguments the same value before as after.
func (k *shrinker) unchange() {
	slots := slices.DeleteFunc(scenario.Leaves(k.scenario.After.Slots()), func(slot *scenario.Slot) bool {
		return k.scenario.Before == nil || !k.scenario.Before.Has(slot.Parent) || !k.scenario.Changed(slot)
	})
	k.reduce(slots, func(sc scenario.Scenario, slots []*scenario.Slot) scenario.Scenario {
		for _, slot := range slots {
			sc.Before[slot] = sc.After[slot]
		}
		return sc
	})
}
