package draft

import (
	"regexp"
	"slices"
	"strconv"

	"github.com/steadyplan/steadyplan/internal/probe/scenario"
)

// The ways in which the SDKs and providers word rules that span arguments.
var (
	exclusive = regexp.MustCompile(`(?i)conflict|only one|exactly one|at most one|mutually exclusive|\bboth\b|` +
		`(?:cannot|can't|not) be (?:set|used|specified|configured|provided|defined)`)
	demanding = regexp.MustCompile(`(?i)(?:must|should|needs? to|has to) (?:also )?be ` +
		`(?:set|specified|configured|provided|defined|present|given|supplied)|` +
		`must (?:specify|set|provide|configure|have a configuration)|` +
		`\brequire[sd]\b|\bmissing\b|(?:at least|exactly) one|\bwithout\b`)
	demandsAll = regexp.MustCompile(`(?i)all of|together`)
	unsettable = regexp.MustCompile(`(?i)unknown key|read-only attribute|unconfigurable|\[REMOVED\]`)
	tooFew     = regexp.MustCompile(`(?i)at least (\d+) (?:elements|items|blocks)|(\d+) items? (?:as a )?minimum`)
	tooMany    = regexp.MustCompile(`(?i)at most (\d+) (?:elements|items|blocks)|(\d+) items? (?:as a )?maximum`)
)

// giveUp drops the subject of a complaint, and notes that its like is not worth another try.
func (d *draft) giveUp(c complaint) bool {
	if c.subject == nil || !d.config.Has(c.subject) {
		return c.subject != nil
	}
	previous, wasValid := d.settled[c.subject]
	if wasValid && !previous.RawEquals(d.config[c.subject]) {
		d.config[c.subject], d.touched[c.subject] = previous, true
		return true
	}
	if c.subject.IsLeaf() && len(c.mentioned) == 1 && !c.subject.Required() {
		d.givenUp[c.subject.Role()] = true
	}
	return d.drop(c.subject)
}

// correct makes the first of the changes that may answer a complaint.
func (d *draft) correct(c complaint) {
	if slices.ContainsFunc(c.mentioned, func(slot *scenario.Slot) bool { return d.touched[slot] }) {
		return
	}
	if d.resolveConflict(c) || d.resize(c) || d.meetDemand(c) {
		return
	}
	if c.subject == nil || !d.config.Has(c.subject) {
		return
	}
	// A rule between arguments is no reason to doubt a value, unless nothing else helps.
	if c.spansArguments() && !c.subject.Required() && d.drop(c.subject) {
		return
	}
	if !d.revalue(c) && !d.drop(c.subject) {
		// What is wanted may be fine once another argument is out of the way.
		for _, slot := range c.mentioned {
			if d.config.Has(slot) && d.drop(slot) {
				return
			}
		}
	}
}

// resolveConflict drops one of the slots that exclude each other, a new one if it can.
func (d *draft) resolveConflict(c complaint) bool {
	set := slices.DeleteFunc(slices.Clone(c.mentioned), func(slot *scenario.Slot) bool {
		isInside := func(other *scenario.Slot) bool { return other != slot && other.Within(slot) }
		return !d.config.Has(slot) || slices.ContainsFunc(c.mentioned, isInside)
	})
	if len(set) < 2 || !exclusive.MatchString(c.text) {
		return false
	}
	slices.SortFunc(set, func(a, b *scenario.Slot) int { return scenario.Compare(b, a) })
	for _, settled := range []bool{false, true} {
		for _, slot := range set {
			if d.settled.Has(slot) == settled && !slot.Required() && d.drop(slot) {
				return true
			}
		}
	}
	return false
}

// meetDemand sets one of the slots that are asked for, or all if they go together.
func (d *draft) meetDemand(c complaint) bool {
	if !demanding.MatchString(c.text) {
		return false
	}
	unset := slices.DeleteFunc(slices.Clone(c.mentioned), func(slot *scenario.Slot) bool {
		return d.config.Has(slot) || d.dropped[slot]
	})
	slices.SortStableFunc(unset, func(a, b *scenario.Slot) int { return effort(a) - effort(b) })
	met := false
	for _, slot := range unset {
		if (!met || demandsAll.MatchString(c.text)) && d.add(slot) {
			d.touched[slot], met = true, true
		}
	}
	return met
}

// effort ranks the alternatives that would meet a demand.
func effort(slot *scenario.Slot) int {
	switch {
	case !slot.IsLeaf():
		return 1
	case slot.Attribute.WriteOnly:
		return 2 // older engines cannot run a reproducer that sets one
	default:
		return 0
	}
}

// resize meets a limit on the number of elements.
func (d *draft) resize(c complaint) bool {
	slot := c.subject
	least, most := limit(tooFew, c.text), limit(tooMany, c.text)
	if slot == nil || least+most == 0 || least > maxElements {
		return false
	}
	if !slot.IsLeaf() {
		first := slot.Parent.Child(slot.Name, 0)
		if least > 0 && !d.config.Has(slot.Parent.Child(slot.Name, least-1)) && d.repeat(first, least) {
			d.touched[slot] = true
			return true
		}
		if surplus := slot.Parent.Child(slot.Name, most); most > 0 && d.config.Has(surplus) {
			d.drop(surplus)
		}
		return true
	}
	known := d.guesser.about(slot)
	if !slot.Attribute.Type.IsCollectionType() || known.size == max(least, 1) {
		return false
	}
	known.size = max(least, 1)
	return d.reset(slot)
}

func limit(pattern *regexp.Regexp, text string) int {
	m := pattern.FindStringSubmatch(text)
	if m == nil {
		return 0
	}
	n, _ := strconv.Atoi(m[1] + m[2]) // too large a number is no limit to meet
	return n
}

// revalue replaces a value that was refused.
func (d *draft) revalue(c complaint) bool {
	slot := c.subject
	if !slot.IsLeaf() {
		return d.fill(slot)
	}
	if unsettable.MatchString(c.text) {
		d.guesser.about(slot).triesLeft, d.readOnly[slot.Pattern()] = 0, true
		return false
	}
	if d.guesser.refuse(slot, d.config[slot], c.text) {
		return d.reset(slot)
	}
	if previous, ok := d.settled[slot]; ok && !previous.RawEquals(d.config[slot]) {
		d.config[slot], d.touched[slot] = previous, true
		return true
	}
	return false
}

// reset gives an argument the best value now known: another than it had in the
// settled configuration, if the draft had varied it and there is one.
func (d *draft) reset(slot *scenario.Slot) bool {
	value, ok := d.guesser.value(slot)
	if previous, had := d.settled[slot]; had {
		value, ok = d.guesser.other(slot, previous)
		if !ok {
			value, ok = previous, true
		}
	}
	if ok {
		d.config[slot], d.touched[slot] = value, true
	}
	return ok
}

// fill puts something into an empty object that was complained of.
func (d *draft) fill(object *scenario.Slot) bool {
	if len(d.config.Inside(object)) > 0 {
		return false
	}
	for _, member := range object.Members() {
		if !d.dropped[member] && d.add(member) {
			d.touched[object] = true
			return true
		}
	}
	return false
}
