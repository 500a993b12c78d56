package cover

import (
	"slices"

	"github.com/zclconf/go-cty/cty"
)

// set joins sets element by element. The engine lets a set shrink but not grow, so the result is
// built on the largest.
func (j joiner) set(s position) joined {
	largest := slices.MaxFunc(s.answers, func(a, b cty.Value) int { return a.LengthInt() - b.LengthInt() })
	useOwn := s.hasOwn && s.own.LengthInt() >= largest.LengthInt()
	base := largest
	if useOwn {
		base = s.own
	}
	// Strings that differ from one answer to the next say nothing about how many there will be.
	needsTrust := !useOwn || !base.Type().ElementType().IsObjectType()
	if needsTrust && !j.trustsShape(s.place, base) {
		return s.unknown()
	}

	elements := base.AsValueSlice()
	partners, ok := partnersIn(elements, s.answers)
	if !ok {
		return s.unknown()
	}
	for i, element := range elements {
		inner := position{place: s.place.element(), own: element, hasOwn: useOwn, answers: partners[i]}
		elements[i] = j.join(inner).value
		if !canBeMember(base, elements[i]) {
			return s.unknown()
		}
	}
	if len(elements) == 0 {
		return joined{value: base}
	}

	set := cty.SetVal(elements)
	if set.LengthInt() < len(elements) || !holdsForAll(set, s.answers) {
		return s.unknown()
	}
	return s.becomes(set)
}

// partnersIn returns, for each element, its counterpart in each of the sets, none of which is
// larger. In a smaller one, elements have merged, and share a counterpart. It fails on an empty one.
func partnersIn(elements, sets []cty.Value) ([][]cty.Value, bool) {
	partners := make([][]cty.Value, len(elements))
	for _, set := range sets {
		others := set.AsValueSlice()
		if len(others) == 0 && len(elements) > 0 {
			return nil, false
		}
		for i, partner := range pair(elements, others) {
			if partner == unpaired {
				partner = Nearest(elements[i], others)
			}
			partners[i] = append(partners[i], others[partner])
		}
	}
	return partners, true
}
