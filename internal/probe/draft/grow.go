package draft

import (
	"cmp"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/steadyplan/steadyplan/internal/probe/scenario"
)

// How many guesses are made at an error that names no argument.
const (
	blindTriesForBase  = 24
	blindTriesForBlock = 3
)

// Base returns the smallest configuration that the provider plans, or else nil
// and its complaint.
func (b *Builder) Base() (config scenario.Config, complaint string) {
	d := b.newDraft(scenario.Config{})
	if !d.addRequired(b.Root) {
		return nil, "a required argument has a type or size that the probe cannot build"
	}
	if d.settle() {
		return d.config, ""
	}
	if guessed, ok := d.guessBlindly(b.Root, blindTriesForBase); ok {
		return guessed, ""
	}
	return nil, cmp.Or(d.firstPlan, d.last).Complaint()
}

// FromExample returns an example's body as a configuration that the provider
// plans, or else nil and its complaint. What the example leaves to a reference
// is made up, and its values become the first choice from now on.
func (b *Builder) FromExample(body cty.Value) (config scenario.Config, complaint string) {
	d := b.newDraft(scenario.Config{})
	d.config = scenario.ConfigOf(b.Root, body)
	for _, slot := range slices.Concat([]*scenario.Slot{b.Root}, d.config.Slots()) {
		if !slot.IsLeaf() && !d.addRequired(slot) {
			return nil, "a required argument has a type or size that the probe cannot build"
		}
	}
	if !d.settle() {
		return nil, cmp.Or(d.firstPlan, d.last).Complaint()
	}
	return d.config, ""
}

// Pared returns a valid configuration without the top-level slots that it can do without.
func (b *Builder) Pared(config scenario.Config) scenario.Config {
	// A block's later objects go first, so that those left have no gap between them.
	for _, slot := range slices.Backward(config.Inside(b.Root)) {
		if slot.Required() {
			continue
		}
		smaller := config.Without(slot)
		if answer, _ := b.check(smaller); answer.OK() {
			config = smaller
		}
	}
	return config
}

// guessBlindly answers an error that names nothing: it varies what is set
// inside an object, then sets more, one slot at a time.
func (d *draft) guessBlindly(object *scenario.Slot, tries int) (scenario.Config, bool) {
	if d.last.Failure != nil && d.last.Crash() == nil {
		return nil, false
	}
	for _, slot := range d.blindCandidates(object, tries) {
		next := d.newDraft(d.config, append(slices.Clone(d.keep), slot)...)
		next.settled = d.settled
		edit := next.add
		if next.config.Has(slot) {
			edit = next.vary
		}
		if edit(slot) && next.settle() {
			return next.config, true
		}
		crashed := next.last != nil && next.last.Crash() != nil
		if crashed || d.Spent() {
			break
		}
	}
	return nil, false
}

// blindCandidates gives a third of the tries to arguments that are set, and the rest to unset slots.
func (d *draft) blindCandidates(object *scenario.Slot, tries int) []*scenario.Slot {
	set := d.config.Below(object)
	candidates := scenario.Leaves(set)
	candidates = candidates[:min(len(candidates), tries/3)]
	for _, outer := range slices.Concat([]*scenario.Slot{object}, set) {
		if !outer.IsLeaf() {
			candidates = append(candidates, slices.DeleteFunc(outer.Members(), d.config.Has)...)
		}
	}
	return candidates[:min(len(candidates), tries)]
}

// With returns a valid configuration that sets the slot and is otherwise as
// close to from as the provider allows.
func (b *Builder) With(from scenario.Config, slot *scenario.Slot) (scenario.Config, bool) {
	if from.Has(slot) {
		return from, true
	}
	d := b.newDraft(from, slot)
	switch {
	case !d.add(slot):
		return nil, false
	case d.settle():
		return d.config, true
	case slot.IsLeaf():
		return nil, false
	default:
		return d.guessBlindly(slot, blindTriesForBlock)
	}
}

// Filled returns a valid configuration that sets as many of an object's arguments as it can.
func (b *Builder) Filled(from scenario.Config, object *scenario.Slot) scenario.Config {
	unset := slices.DeleteFunc(scenario.Leaves(object.Members()), from.Has)
	return b.editMost(from, object, unset, (*draft).add)
}

// Varied returns a valid configuration in which as many of the arguments as
// possible have other values. There must be at least one.
func (b *Builder) Varied(from scenario.Config, slots []*scenario.Slot) scenario.Config {
	return b.editMost(from, slots[0].Parent, slots, (*draft).vary)
}

// edit changes one slot of a draft, and reports whether it could.
type edit func(*draft, *scenario.Slot) bool

// editMost applies an edit to as many of the slots as the provider allows at
// once, halving them where it refuses without saying why. It keeps the object.
func (b *Builder) editMost(
	from scenario.Config, object *scenario.Slot, slots []*scenario.Slot, change edit,
) scenario.Config {
	d := b.newDraft(from, object)
	edited := false
	for _, slot := range slots {
		if change(d, slot) {
			edited = true
		}
	}
	switch {
	case !edited:
		return from
	case d.settle():
		return d.config
	case len(slots) == 1 || b.Spent():
		return from
	}
	half := len(slots) / 2
	firstHalfDone := b.editMost(from, object, slots[:half], change)
	return b.editMost(firstHalfDone, object, slots[half:], change)
}

// Doubled returns a valid configuration with a second object like the first.
func (b *Builder) Doubled(from scenario.Config, first *scenario.Slot) (scenario.Config, bool) {
	second := first.Parent.Child(first.Name, 1)
	if !first.Repeatable() || from.Has(second) {
		return nil, false
	}
	d := b.newDraft(from, first, second)
	ok := d.repeat(first, 2) && d.settle()
	return d.config, ok
}

// WithBatch sets hundreds of arguments at once, at any depth. It takes a bounded
// number of calls, and leaves out those that the provider goes on refusing.
func (b *Builder) WithBatch(from scenario.Config, batch []*scenario.Slot) (scenario.Config, bool) {
	return b.editBatch(from, batch, (*draft).add)
}

// VariedBatch gives a batch other values, with the same bound.
func (b *Builder) VariedBatch(from scenario.Config, batch []*scenario.Slot) (scenario.Config, bool) {
	return b.editBatch(from, batch, (*draft).vary)
}

func (b *Builder) editBatch(from scenario.Config, batch []*scenario.Slot, change edit) (scenario.Config, bool) {
	d := b.newDraft(from)
	d.maxCorrections = batchCorrections
	for _, slot := range batch {
		if !b.GaveUpOn(slot) {
			change(d, slot)
		}
	}
	ok := d.settle()
	return d.config, ok
}
