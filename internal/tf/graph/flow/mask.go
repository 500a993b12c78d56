package flow

import (
	"maps"
	"strconv"

	"github.com/zclconf/go-cty/cty"

	"github.com/steadyplan/steadyplan/internal/tf/attrpath"
	"github.com/steadyplan/steadyplan/internal/tf/config/syntax"
)

// Mask tells which parts of a value a widening may make unknown. The nil mask
// is a value that it leaves alone. Masks are never edited.
type Mask struct {
	// forms is what the value may be. Without a schema there can be several answers.
	forms Form
	// members holds the elements and attributes that differ from rest, by syntax.StepName.
	members map[string]*Mask
	// rest stands for every other element or attribute.
	rest *Mask

	// depth and size are kept to bound the mask.
	depth, size int
}

// Form is a set of the things that a value may be.
type Form uint8

// The forms.
const (
	Object Form = 1 << iota // or map
	List                    // or tuple
	Set
	// ListOrSet is a collection that only a schema could tell more about.
	ListOrSet = List | Set
)

// Unknown is the mask of a wholly unknown value.
var Unknown = &Mask{size: 1}

// A mask beyond these bounds counts as unknown, which ends every cycle.
const (
	maxDepth = 48
	maxSize  = 1 << 18
)

// New returns the mask of a container, with rest for whatever members lacks. It takes over members.
func New(forms Form, members map[string]*Mask, rest *Mask) *Mask {
	maps.DeleteFunc(members, func(_ string, member *Mask) bool { return member == rest })
	if len(members) == 0 && rest == nil {
		return nil
	}
	m := &Mask{forms: forms, members: members, rest: rest, size: 1}
	m.measure(rest)
	for _, member := range members {
		m.measure(member)
	}
	if m.depth > maxDepth || m.size > maxSize {
		return Unknown
	}
	return m
}

// measure counts a part towards the depth and size.
func (m *Mask) measure(part *Mask) {
	if part != nil {
		m.depth = max(m.depth, part.depth+1)
		m.size += part.size
	}
}

// CollectionOf is a container in which any element may have these unknown parts.
func CollectionOf(forms Form, element *Mask) *Mask { return New(forms, nil, element) }

// UnknownAt is a value that is unknown at one path.
func UnknownAt(path attrpath.Path) *Mask {
	if len(path) == 0 {
		return Unknown
	}
	inner := UnknownAt(path[1:])
	step := path[0]
	switch step.Kind {
	case attrpath.KindAny:
		return CollectionOf(ListOrSet, inner)
	case attrpath.KindIndex:
		return New(List, map[string]*Mask{syntax.StepName(step): inner}, nil)
	default:
		return New(Object, map[string]*Mask{step.Name: inner}, nil)
	}
}

// mayBe reports whether the value can have any of the forms.
func (m *Mask) mayBe(forms Form) bool { return m != nil && m.forms&forms != 0 }

// lengthUnknown reports whether the number of elements is unknown. That is so for a set too, whose
// unknown elements may turn out equal.
func (m *Mask) lengthUnknown() bool { return m == Unknown || m.mayBe(Set) }

// keysUnknown tells whether for_each would refuse the value. It takes only maps
// and sets of strings, so a list must have become a set on the way.
func (m *Mask) keysUnknown() bool {
	return m == Unknown || (m.mayBe(ListOrSet) && m.elements() == Unknown)
}

func (m *Mask) member(name string) *Mask {
	if m == nil || m == Unknown {
		return m
	}
	if member, ok := m.members[name]; ok {
		return member
	}
	return m.rest
}

// elements is the mask of any one element or attribute.
func (m *Mask) elements() *Mask {
	if m == nil || m == Unknown {
		return m
	}
	all := m.rest
	for _, member := range m.members {
		all = Join(all, member)
	}
	return all
}

// keys is the mask of any one key in an iteration. A set's elements are its keys.
func (m *Mask) keys() *Mask {
	if m.lengthUnknown() {
		return m.elements()
	}
	return nil
}

// at is the mask of the part that a path leads to.
func (m *Mask) at(path ...attrpath.Step) *Mask {
	for _, step := range path {
		switch {
		case step.Kind == attrpath.KindAny:
			m = m.elements()
		case step.Kind != attrpath.KindIndex && m.mayBe(List) && m.mayBe(Set):
			// What was taken for a collection of blocks may be a single one.
			m = Join(m.member(step.Name), m.elements().member(step.Name))
		default:
			m = m.member(syntax.StepName(step))
		}
	}
	return m
}

// Join is the mask of a value that may be either.
func Join(a, b *Mask) *Mask {
	switch {
	case a == nil || a == b || b == Unknown:
		return b
	case b == nil || a == Unknown:
		return a
	}
	members := make(map[string]*Mask, len(a.members))
	for name, member := range a.members {
		members[name] = Join(member, b.member(name))
	}
	for name, member := range b.members {
		if _, done := members[name]; !done {
			members[name] = Join(a.rest, member)
		}
	}
	return New(a.forms|b.forms, members, Join(a.rest, b.rest))
}

// Covers reports whether joining other would add nothing.
func (m *Mask) Covers(other *Mask) bool {
	switch {
	case other == nil || m == other || m == Unknown:
		return true
	case m == nil || other == Unknown || other.forms&^m.forms != 0:
		return false
	}
	for name, member := range other.members {
		if !m.member(name).Covers(member) {
			return false
		}
	}
	for name, member := range m.members {
		if _, done := other.members[name]; !done && !member.Covers(other.rest) {
			return false
		}
	}
	return m.rest.Covers(other.rest)
}

// collectedAs holds the same elements in another container, under any keys.
func (m *Mask) collectedAs(forms Form) *Mask {
	if m == Unknown {
		return Unknown
	}
	return CollectionOf(forms, m.elements())
}

func (m *Mask) asSet() *Mask { return m.collectedAs(Set) }

// splatItem is any one element of a list or a set. A splat wraps anything else in a list.
func (m *Mask) splatItem() *Mask {
	var item *Mask
	if m == Unknown || m.mayBe(ListOrSet) {
		item = m.elements()
	}
	if m.mayBe(Object) {
		item = Join(item, m)
	}
	return item
}

// flattened is unknown if an element is, because that element may be a list.
func (m *Mask) flattened() *Mask {
	if m.lengthUnknown() {
		return Unknown
	}
	var all *Mask
	if m.mayBe(Object) {
		all = CollectionOf(List, m)
	}
	if m.mayBe(List) {
		all = Join(all, m.rest.flattened())
		for _, element := range m.members {
			all = Join(all, element.flattened())
		}
	}
	return all
}

// convert follows a value into a variable with a type constraint.
func (m *Mask) convert(to cty.Type) *Mask {
	switch {
	case m == nil || m == Unknown || to == cty.DynamicPseudoType:
		return m
	case to.IsSetType():
		return CollectionOf(Set, m.elements().convert(to.ElementType()))
	case to.IsListType() && m.lengthUnknown():
		return Unknown
	case to.IsListType():
		return m.convertEach(List, to.ElementType())
	case to.IsMapType():
		return m.convertEach(Object, to.ElementType())
	case to.IsObjectType():
		members := map[string]*Mask{}
		for name, attributeType := range to.AttributeTypes() {
			members[name] = m.at(attrpath.Attr(name)).convert(attributeType)
		}
		return New(Object, members, nil)
	case to.IsTupleType():
		members := map[string]*Mask{}
		for i, elementType := range to.TupleElementTypes() {
			members[strconv.Itoa(i)] = m.member(strconv.Itoa(i)).convert(elementType)
		}
		return New(List, members, nil)
	default:
		return Unknown
	}
}

func (m *Mask) convertEach(forms Form, to cty.Type) *Mask {
	members := make(map[string]*Mask, len(m.members))
	for name, member := range m.members {
		members[name] = member.convert(to)
	}
	return New(forms, members, m.rest.convert(to))
}
