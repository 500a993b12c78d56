package cover

import (
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/steadyplan/steadyplan/internal/tf/contract"
	"github.com/steadyplan/steadyplan/internal/tf/values"
)

// joiner makes one value that stands for several.
type joiner struct {
	sources  *sources
	thorough bool
}

// position is one place in a plan, and what the plan and the answers have there.
type position struct {
	path  cty.Path
	place place
	// own is the plan's value. There is none inside a collection that the answers have overruled.
	own     cty.Value
	hasOwn  bool
	answers []cty.Value
}

// joined is the value that stands for all at a position, and the steps that turn the plan's own into it.
type joined struct {
	value cty.Value
	steps []Widening
}

// all returns the plan's own value, if there is one, and then the answers.
func (s position) all() []cty.Value {
	if !s.hasOwn {
		return s.answers
	}
	return slices.Concat([]cty.Value{s.own}, s.answers)
}

// becomes exchanges the whole value at the position, in one step.
func (s position) becomes(value cty.Value) joined {
	return joined{value, []Widening{{s.path, value}}}
}

func (s position) unknown() joined {
	return s.becomes(cty.UnknownVal(s.all()[0].Type()))
}

// member returns the position one step further in. Every value at s must have that member.
func (s position) member(step cty.PathStep) position {
	inner := position{path: values.Extend(s.path, step), place: s.place.into(step), hasOwn: s.hasOwn}
	if s.hasOwn {
		inner.own, _ = values.Get(s.own, step)
	}
	for _, answer := range s.answers {
		value, _ := values.Get(answer, step)
		inner.answers = append(inner.answers, value)
	}
	return inner
}

func (j joiner) join(s position) joined {
	if s.hasOwn && holdsForAll(s.own, s.answers) {
		return joined{value: s.own}
	}
	all := s.all()
	first, ty := all[0], all[0].Type()
	switch {
	case !every(all, func(v cty.Value) bool { return v.Type().Equals(ty) }):
		return s.becomes(cty.DynamicVal)
	case every(all, cty.Value.IsNull):
		return joined{value: first}
	case j.thorough && s.hasOwn && s.own.IsNull() && hasElements(s.answers[0]):
		// The provider has dropped a collection for the unknown in it.
		s.hasOwn = false
		return s.becomes(j.join(s).value)
	case !every(all, values.Present), j.sources.hasPlaceholder(s.place):
		return s.unknown()
	case ty.IsPrimitiveType():
		if every(all, first.RawEquals) && j.sources.hasValue(s.place, first) {
			return joined{value: first}
		}
		return s.unknown()
	case ty.IsSetType():
		return j.set(s)
	case !every(s.answers, func(v cty.Value) bool { return sameShape(s.answers[0], v) }):
		return s.unknown()
	case ty.IsListType() && anyReordered(s.answers):
		return j.inAnyOrder(s)
	case s.hasOwn && linesUp(s.own, s.answers):
		return j.members(s)
	default:
		return j.fromAnswers(s)
	}
}

// members joins containers of one shape, member by member.
func (j joiner) members(s position) joined {
	first := s.all()[0]
	children := values.Children(first)
	var steps []Widening
	for i, child := range children {
		member := j.join(s.member(child.Step))
		if !canBeMember(first, member.value) {
			return s.unknown()
		}
		children[i].Value = member.value
		steps = append(steps, member.steps...)
	}
	value, fits := values.Rebuild(first, children)
	if !fits {
		return s.unknown()
	}
	return joined{value, steps}
}

// fromAnswers builds a container on which the answers agree, without the plan's own. That has
// another length or order, because the provider read an unknown key as "".
func (j joiner) fromAnswers(s position) joined {
	if !j.trustsShape(s.place, s.answers[0]) {
		return s.unknown()
	}
	s.hasOwn = false
	return s.becomes(j.members(s).value)
}

// inAnyOrder covers a list whose order depends on what is not known yet. Any element can end up
// anywhere, so each position keeps only what all elements have in common.
func (j joiner) inAnyOrder(s position) joined {
	if !j.trustsShape(s.place, s.answers[0]) {
		return s.unknown()
	}
	anywhere := position{place: s.place.element()}
	for _, answer := range s.answers {
		anywhere.answers = append(anywhere.answers, answer.AsValueSlice()...)
	}
	element := j.join(anywhere).value
	if !canBeMember(s.answers[0], element) {
		return s.unknown()
	}
	return s.becomes(cty.ListVal(slices.Repeat([]cty.Value{element}, s.answers[0].LengthInt())))
}

// trustsShape reports whether the answers' word may be taken for a container's length and keys.
// The configuration must bear them out: a list that the provider splits off a text has the same
// length for every sample, and another for the real value.
func (j joiner) trustsShape(at place, answer cty.Value) bool {
	return j.thorough && j.sources.hasShape(at, answer)
}

// canBeMember rules out an unknown object as a collection's element. The engine allows no such block.
func canBeMember(container, member cty.Value) bool {
	ty := container.Type()
	if !ty.IsCollectionType() {
		return true
	}
	return member.Type().Equals(ty.ElementType()) && (member.IsKnown() || !member.Type().IsObjectType())
}

// holdsForAll reports whether the engine would accept each answer after planned.
func holdsForAll(planned cty.Value, answers []cty.Value) bool {
	return every(answers, func(answer cty.Value) bool { return len(contract.CompatibleValue(planned, answer)) == 0 })
}

// linesUp reports whether the members of own stand where the answers have them.
func linesUp(own cty.Value, answers []cty.Value) bool {
	return every(answers, func(answer cty.Value) bool {
		if !sameShape(own, answer) {
			return false
		}
		return !own.Type().IsListType() || !reordered(own, answer)
	})
}

func anyReordered(lists []cty.Value) bool {
	return slices.ContainsFunc(lists[1:], func(list cty.Value) bool { return reordered(lists[0], list) })
}

func every(all []cty.Value, holds func(cty.Value) bool) bool {
	return !slices.ContainsFunc(all, func(v cty.Value) bool { return !holds(v) })
}

func hasElements(v cty.Value) bool {
	return values.Present(v) && v.Type().IsCollectionType() && v.LengthInt() > 0
}
