package trial

import (
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/steadyplan/steadyplan/internal/tf/values"
)

// A scenario is one way in which the unknowns could turn out. It gives a hole's value, or reports
// that the low sample will do.
type scenario func(hole) (value cty.Value, chosen bool)

// unchanged finds what happens when a change turns out to be none.
func unchanged(h hole) (cty.Value, bool) {
	return h.unchanged(), h.canStayUnchanged()
}

// unchangedExcept changes one hole alone.
func unchangedExcept(alone hole) scenario {
	return func(h hole) (cty.Value, bool) {
		return h.unchanged(), h.canStayUnchanged() && h.index != alone.index
	}
}

// emptyCollections finds the providers that drop a block with nothing in it.
func emptyCollections(h hole) (cty.Value, bool) {
	if !h.unknown.Type().IsCollectionType() {
		return cty.NilVal, false
	}
	return collection(h.unknown.Type(), nil), true
}

// minusOne finds the providers that take that number for "off" or "no limit", and plan otherwise for it.
func minusOne(h hole) (cty.Value, bool) {
	return cty.NumberIntVal(-1), h.unknown.Type() == cty.Number
}

// unset leaves out each argument that may be left out.
func unset(h hole) (cty.Value, bool) {
	return cty.NullVal(h.unknown.Type()), h.optional
}

// zero gives each hole its zero value, which is what a faulty provider reads an unknown as.
func zero(h hole) (cty.Value, bool) {
	switch h.unknown.Type() {
	case cty.String:
		return cty.StringVal(""), true
	case cty.Number:
		return cty.Zero, true
	case cty.Bool:
		return cty.False, true
	default:
		return emptyCollections(h)
	}
}

// sameAsSibling finds the providers that merge a list's elements by a key of type ty. It takes the
// nth of the siblings that the hole could equal, counting from 0.
func sameAsSibling(ty cty.Type, nth int) scenario {
	return func(h hole) (cty.Value, bool) {
		if h.unknown.Type() != ty {
			return cty.NilVal, false
		}
		possible := slices.DeleteFunc(slices.Clone(h.siblings), func(sibling cty.Value) bool {
			return !values.Present(sibling) || !h.allows(sibling)
		})
		if nth < len(possible) {
			return possible[nth], true
		}
		return sharedSample(h)
	}
}

// sharedSample returns a value on which a hole and its unknown siblings can agree, if there is one.
func sharedSample(h hole) (cty.Value, bool) {
	found := false
	longest := h.prefix()
	for _, sibling := range h.siblings {
		if sibling.IsKnown() || sibling.Type() != h.unknown.Type() {
			continue
		}
		prefix := knownPrefix(sibling)
		if strings.HasPrefix(prefix, longest) {
			longest = prefix
		}
		found = found || strings.HasPrefix(longest, prefix)
	}
	if h.unknown.Type() == cty.Number {
		return cty.NumberIntVal(1), found
	}
	return cty.StringVal(longest + "shared-sample.invalid"), found
}

// reshuffled gives the holes in a list other samples than the low and the high one, in another
// order for each nth. It finds lists that are ordered by a hash, a number or an enumeration.
func (s *sampler) reshuffled(nth int) scenario {
	return func(h hole) (cty.Value, bool) {
		accepted := s.leafOf(h)
		if len(h.siblings) == 0 || accepted == nil {
			return cty.NilVal, false
		}
		if h.unknown.Type() == cty.Number && nth < 2 {
			return beyondSiblings(h, nth == 0)
		}
		return accepted.another(nth), true
	}
}

// beyondSiblings returns a number above, or else below, those of all the hole's siblings.
func beyondSiblings(h hole, above bool) (cty.Value, bool) {
	step := cty.NumberIntVal(int64(1 + h.index))
	if !above {
		step = step.Negate()
	}
	var furthest cty.Value
	found := false
	for _, sibling := range h.siblings {
		if !values.Present(sibling) || sibling.Type() != cty.Number {
			continue
		}
		if !found || sibling.GreaterThan(furthest).True() == above {
			furthest, found = sibling, true
		}
	}
	if !found {
		return cty.NilVal, false
	}
	return furthest.Add(step), true
}
