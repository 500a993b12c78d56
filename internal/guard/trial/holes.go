package trial

import (
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/steadyplan/steadyplan/internal/guard/cover"
	"github.com/steadyplan/steadyplan/internal/tf/schema"
	"github.com/steadyplan/steadyplan/internal/tf/values"
)

// hole is one unknown in a configuration.
type hole struct {
	place
	// index counts the configuration's holes, which are always met in the same order.
	index   int
	unknown cty.Value
}

// place is what surrounds a value in a configuration.
type place struct {
	path cty.Path
	// nested is the schema of a block or nested attribute, else nil.
	nested *schema.Nested
	// optional and required tell whether the value is an argument, and of which kind.
	optional, required bool
	// prior is the value that stood here before; null if there was none.
	prior cty.Value
	// siblings stand at the same place in the other elements of the nearest list.
	siblings []cty.Value
}

// holes lists the unknowns in the configuration.
func (q Question) holes() []hole {
	var all []hole
	q.fill(func(h hole) cty.Value {
		all = append(all, h)
		return h.unknown
	})
	return all
}

// fill returns the configuration with each unknown exchanged for what choose makes of it. It fails
// if the choices for one collection differ in type.
func (q Question) fill(choose func(hole) cty.Value) (cty.Value, bool) {
	root := place{nested: &schema.Nested{Block: q.Block, Nesting: schema.Single}, prior: q.Prior}
	count := 0
	return root.fill(q.Config, func(at place, unknown cty.Value) cty.Value {
		h := hole{place: at, index: count, unknown: unknown}
		count++
		return choose(h)
	})
}

func (p place) fill(config cty.Value, choose func(place, cty.Value) cty.Value) (cty.Value, bool) {
	if !config.IsKnown() {
		return choose(p, config), true
	}
	children := values.Children(config)
	filled := slices.Clone(children)
	for i, child := range children {
		if child.Value.IsWhollyKnown() {
			continue
		}
		value, ok := p.into(config, children, i).fill(child.Value, choose)
		if !ok {
			return config, false
		}
		filled[i].Value = value
	}
	return values.Rebuild(config, filled)
}

// into returns the place of the i-th of the children of parent, which is the value at p.
func (p place) into(parent cty.Value, children []values.Child, i int) place {
	child := children[i]
	inner := place{path: values.Extend(p.path, child.Step), nested: p.nested.Element()}

	if parent.Type().IsSetType() {
		inner.prior = formerElement(p.prior, parent, child.Value)
	} else {
		inner.prior = values.GetOr(p.prior, child.Step, cty.NullVal(child.Value.Type()))
	}

	if p.nested != nil && p.nested.IsObject() {
		name, _ := values.Name(child.Step)
		attribute := p.nested.Block.Attributes[name]
		inner.nested = p.nested.Block.NestedNamed(name)
		inner.optional = attribute != nil && attribute.Optional
		inner.required = attribute != nil && attribute.Required
	}

	if parent.Type().IsListType() && len(children) > 1 {
		inner.siblings = elementsAfter(children, i)
		return inner
	}
	for _, sibling := range p.siblings {
		if member, ok := values.Get(sibling, child.Step); ok {
			inner.siblings = append(inner.siblings, member)
		}
	}
	return inner
}

// maxSiblings keeps the work on a long list in proportion to its length.
const maxSiblings = 64

// elementsAfter returns the other elements of a list, first those after the i-th and then those
// before it.
func elementsAfter(elements []values.Child, i int) []cty.Value {
	var others []cty.Value
	for step := 1; step < len(elements) && step <= maxSiblings; step++ {
		others = append(others, elements[(i+step)%len(elements)].Value)
	}
	return others
}

// formerElement guesses which element of the prior set a partly unknown one was.
func formerElement(prior, set, element cty.Value) cty.Value {
	var gone []cty.Value
	if values.Present(prior) && prior.Type().IsSetType() {
		stays := func(v cty.Value) bool { return set.HasElement(v).RawEquals(cty.True) }
		gone = slices.DeleteFunc(prior.AsValueSlice(), stays)
	}
	if len(gone) == 0 {
		return cty.NullVal(element.Type())
	}
	return gone[cover.Nearest(element, gone)]
}

// allows reports whether the engine could put v in the hole.
func (h hole) allows(v cty.Value) bool {
	if h.unknown.Type() == cty.DynamicPseudoType {
		return true
	}
	if len(v.Type().TestConformance(h.unknown.Type())) > 0 {
		return false
	}
	return values.Admits(h.unknown, v)
}

// prefix is what the engine knows of the start of the hole's text.
func (h hole) prefix() string { return knownPrefix(h.unknown) }

// priorText is empty unless the hole has held a text.
func (h hole) priorText() string {
	if !values.Present(h.prior) || h.prior.Type() != cty.String {
		return ""
	}
	return h.prior.AsString()
}

func knownPrefix(unknown cty.Value) string {
	if unknown.Type() != cty.String {
		return ""
	}
	return unknown.Range().StringPrefix()
}

// canStayUnchanged is false for a required argument of a new block. The provider would refuse null
// there, and with it the samples of all other holes.
func (h hole) canStayUnchanged() bool { return !h.required || !h.prior.IsNull() }

// unchanged returns the configuration that would leave the prior value as it is.
func (h hole) unchanged() cty.Value {
	isBlocks := h.nested != nil && !h.nested.IsObject() && h.unknown.Type().IsCollectionType()
	if isBlocks && h.prior.IsNull() {
		return collection(h.unknown.Type(), nil)
	}
	return configurable(h.nested, h.prior)
}

// configurable takes out of a state value what no configuration can have said, and the empty
// strings that the legacy SDK stores for what it did not say.
func configurable(nested *schema.Nested, state cty.Value) cty.Value {
	if nested == nil || !values.Present(state) {
		return state
	}
	children := values.Children(state)
	for i, child := range children {
		if !nested.IsObject() {
			children[i].Value = configurable(nested.Element(), child.Value)
			continue
		}
		name, _ := values.Name(child.Step)
		if wasUnset(nested.Block.Attributes[name], child.Value) {
			children[i].Value = cty.NullVal(child.Value.Type())
		} else {
			children[i].Value = configurable(nested.Block.NestedNamed(name), child.Value)
		}
	}
	rebuilt, _ := values.Rebuild(state, children) // no type changes, so they fit
	return rebuilt
}

// wasUnset reports whether the configuration behind a state value left it out. attribute is nil
// for a block.
func wasUnset(attribute *schema.Attribute, state cty.Value) bool {
	if attribute == nil {
		return false
	}
	if !attribute.Configurable() {
		return true
	}
	return attribute.Optional && state.RawEquals(cty.StringVal(""))
}
