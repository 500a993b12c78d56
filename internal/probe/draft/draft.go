package draft

import (
	"cmp"
	"maps"
	"slices"

	"github.com/steadyplan/steadyplan/internal/probe/ask"
	"github.com/steadyplan/steadyplan/internal/probe/scenario"
)

const (
	// maxElements is the largest collection that is built to meet a minimum.
	maxElements = 8
	// maxAttempts bounds the corrections to one configuration.
	maxAttempts = 70
	// batchCorrections is how many attempts the values of a batch are corrected for.
	batchCorrections = 10
)

// draft is a configuration that is being corrected until the provider plans it.
type draft struct {
	*Builder
	config scenario.Config
	// keep lists the slots that the draft is for: without them it has failed.
	keep []*scenario.Slot
	// settled is the valid configuration that the draft began from. Its slots
	// win conflicts, except against keep.
	settled scenario.Config
	dropped map[*scenario.Slot]bool
	// touched holds the slots corrected in this attempt, whose other errors are stale.
	touched map[*scenario.Slot]bool
	// last is the latest refusal. firstPlan is the first by a plan call, which
	// tells more than those of the guesses that follow it.
	last, firstPlan *ask.Answer
	// maxCorrections is the number of attempts after which whatever is still refused is
	// dropped rather than corrected. Zero is no limit.
	maxCorrections int
}

func (b *Builder) newDraft(from scenario.Config, keep ...*scenario.Slot) *draft {
	return &draft{Builder: b, config: maps.Clone(from), settled: from, keep: keep, dropped: map[*scenario.Slot]bool{}}
}

// add sets a slot, its parents, and whatever the schema requires inside them.
func (d *draft) add(slot *scenario.Slot) bool {
	if d.config.Has(slot) {
		return true
	}
	if !d.add(slot.Parent) {
		return false
	}
	if slot.IsLeaf() {
		value, ok := d.guesser.value(slot)
		if ok {
			d.config[slot] = value
		}
		return ok
	}
	d.config[slot] = scenario.Present
	if !d.addRequired(slot) {
		d.config.Remove(slot)
		return false
	}
	return true
}

func (d *draft) addRequired(object *scenario.Slot) bool {
	for _, member := range object.Members() {
		if member.Required() && !d.add(member) {
			return false
		}
		if !member.IsLeaf() && member.Nested.MinItems > 1 && !d.repeat(member, member.Nested.MinItems) {
			return false
		}
	}
	return true
}

// repeat makes count objects of a block type, the new ones like the first but
// with other values.
func (d *draft) repeat(first *scenario.Slot, count int) bool {
	if count > maxElements || !d.add(first) {
		return false
	}
	for i := 1; i < count; i++ {
		if next := first.Parent.Child(first.Name, i); !d.config.Has(next) {
			d.copy(first.Parent.Child(first.Name, i-1), next)
		}
	}
	return true
}

func (d *draft) copy(from, to *scenario.Slot) {
	d.config[to] = d.config[from]
	if from.IsLeaf() {
		d.vary(to)
	}
	for _, child := range d.config.Inside(from) {
		d.copy(child, to.Child(child.Name, child.Index))
	}
}

// vary gives an argument another value, if there is one.
func (d *draft) vary(slot *scenario.Slot) bool {
	if !d.config.Has(slot) {
		return false
	}
	value, ok := d.guesser.other(slot, d.config[slot])
	if ok {
		d.config[slot] = value
	}
	return ok
}

// settle corrects the draft until the provider validates and plans it.
func (d *draft) settle() bool {
	attempts := maxAttempts
	if d.maxCorrections > 0 {
		attempts = 2*d.maxCorrections + 1
	}
	for attempt := range attempts {
		answer, planned := d.check(d.config)
		d.last = answer
		if planned {
			d.firstPlan = cmp.Or(d.firstPlan, answer)
		}
		if answer.OK() {
			d.guesser.accept(d.config)
			return true
		}
		if crash := answer.Crash(); crash != nil {
			d.OnCrash(maps.Clone(d.config), crash)
		}
		d.touched = map[*scenario.Slot]bool{}
		pastLimit := d.maxCorrections > 0 && attempt >= d.maxCorrections
		for _, c := range d.locateAll(d.config, answer.Errors) {
			if pastLimit && d.giveUp(c) {
				continue
			}
			d.correct(c)
		}
		if len(d.touched) == 0 {
			return false
		}
	}
	return false
}

// drop unsets a slot, or the nearest object around it that is optional.
func (d *draft) drop(slot *scenario.Slot) bool {
	for slot.Parent != nil && slot.Required() {
		slot = slot.Parent
	}
	holdsKept := slices.ContainsFunc(d.keep, func(kept *scenario.Slot) bool { return kept.Within(slot) })
	if slot.Parent == nil || holdsKept {
		return false
	}
	d.config.Remove(slot)
	d.dropped[slot], d.touched[slot] = true, true
	return true
}
