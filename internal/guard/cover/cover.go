// Package cover works out the most precise plan that several of a provider's answers all satisfy,
// and which changes a less precise plan hides from its reviewer.
//
// The repairs call it. It only compares values, and never speaks to a provider.
//
// The answers were given for made-up samples. So a known value is kept only if all of them agree on
// it, and only if the provider's own plan or the configuration has it too.
package cover

import (
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/steadyplan/steadyplan/internal/tf/contract"
	"github.com/steadyplan/steadyplan/internal/tf/schema"
	"github.com/steadyplan/steadyplan/internal/tf/values"
)

// Evidence is what a provider planned for one resource when it was asked again.
type Evidence struct {
	Block *schema.Block
	// Config is the real configuration, with its unknowns.
	Config cty.Value
	// Answers holds the planned values, each for the whole resource.
	Answers []cty.Value
	// Thorough says that the answers show every way in which a collection's length and order are
	// expected to turn out. Only then may they overrule the plan on either.
	Thorough bool
}

// Widening is a less known value for one path, which never leads into a set. The value is unknown,
// or a collection with unknowns in it.
type Widening struct {
	Path  cty.Path
	Value cty.Value
}

// Contradicted returns the outermost paths at which the engine would refuse an answer after plan.
func (e Evidence) Contradicted(plan cty.Value) []cty.Path {
	var paths []cty.Path
	for _, answer := range e.Answers {
		for _, fault := range contract.Compatible(e.Block, plan, answer) {
			if slices.ContainsFunc(paths, func(outer cty.Path) bool { return values.Within(fault.Path, outer) }) {
				continue
			}
			path := cutAtReorderedList(plan, answer, fault.Path)
			paths = slices.DeleteFunc(paths, func(inner cty.Path) bool { return values.Within(inner, path) })
			paths = append(paths, path)
		}
	}
	return paths
}

// cutAtReorderedList shortens path to the first list on it whose elements have changed places.
// Positions say nothing there: the real value may sort where no sample did.
func cutAtReorderedList(plan, answer cty.Value, path cty.Path) cty.Path {
	for i, step := range path {
		if plan.Type().IsListType() && sameShape(plan, answer) && reordered(plan, answer) {
			return path[:i]
		}
		plan = values.GetOr(plan, step, cty.DynamicVal)
		answer = values.GetOr(answer, step, cty.DynamicVal)
	}
	return path
}

// Widen returns the least that must change in plan, at or below path, for every answer to hold
// there. At worst, that is one unknown for all of it.
func (e Evidence) Widen(plan cty.Value, path cty.Path) []Widening {
	own, _ := values.At(plan, path)
	answers, ok := e.answersAt(path)
	if !ok {
		return []Widening{{path, cty.UnknownVal(own.Type())}}
	}
	config, ok := values.At(e.Config, path)
	if !ok {
		config = cty.NullVal(own.Type())
	}

	j := joiner{sources: newSources(nestedAt(e.Block, path), config, own), thorough: e.Thorough}
	joined := j.join(position{path: path, own: own, hasOwn: true, answers: answers})
	if values.Present(joined.value) && e.Thorough && !j.sources.unknownsAppearIn(joined.value) {
		return []Widening{{path, cty.UnknownVal(own.Type())}}
	}

	// An unknown of another type may not fit the collection around it. Then that goes too.
	if _, fits := values.Replace(plan, path, joined.value); !fits {
		return []Widening{enclosing(plan, path)}
	}
	return joined.steps
}

// answersAt returns what each answer has at path. It fails if one has no such place.
func (e Evidence) answersAt(path cty.Path) ([]cty.Value, bool) {
	var all []cty.Value
	for _, answer := range e.Answers {
		if parent, ok := values.At(answer, path[:len(path)-1]); ok && !parent.IsKnown() {
			continue // it says nothing about path
		}
		value, ok := values.At(answer, path)
		if !ok {
			return nil, false
		}
		all = append(all, value)
	}
	return all, len(all) > 0
}

// enclosing makes unknown the nearest value around path that can take any type.
func enclosing(plan cty.Value, path cty.Path) Widening {
	for len(path) > 1 {
		path = path[:len(path)-1]
		if _, fits := values.Replace(plan, path, cty.DynamicVal); fits {
			break
		}
	}
	return Widening{path, cty.DynamicVal}
}

// nestedAt returns the schema of the value at path, or nil inside a plain attribute.
func nestedAt(block *schema.Block, path cty.Path) *schema.Nested {
	nested := &schema.Nested{Block: block, Nesting: schema.Single}
	for _, step := range path {
		nested = nestedMember(nested, step)
	}
	return nested
}

func nestedMember(nested *schema.Nested, step cty.PathStep) *schema.Nested {
	if nested == nil || !nested.IsObject() {
		return nested.Element()
	}
	name, _ := values.Name(step)
	return nested.Block.NestedNamed(name)
}
