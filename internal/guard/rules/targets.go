package rules

import (
	"regexp"
	"slices"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/steadyplan/steadyplan/internal/tf/attrpath"
	"github.com/steadyplan/steadyplan/internal/tf/values"
)

// Target is one place in a planned value that a rule makes unknown.
type Target struct {
	// Path ends early at a set, whose elements have no names, and at a parent that does not hold
	// the attribute yet.
	Path cty.Path
	// InSet is the rest of the way, if Path ends early at a set that has elements.
	InSet attrpath.Path
	// GainsKey says that Path ends early at a map.
	GainsKey bool
}

func (t Target) wholePath() attrpath.Path { return attrpath.FromCty(t.Path).With(t.InSet...) }

// holds reports whether widening t widens other too.
func (t Target) holds(other Target) bool {
	// The widening for a new key may not be made, so it cannot stand for another.
	if t.GainsKey && !other.GainsKey {
		return false
	}
	if len(t.InSet) == 0 {
		return other.Path.HasPrefix(t.Path)
	}
	return other.Path.Equals(t.Path) && t.InSet.Contains(other.InSet)
}

// Targets returns the places in c.Planned that the rule makes unknown. What the schema lacks, or is
// unknown already, is left out, and no target lies inside another.
func (r Rule) Targets(c Change) []Target {
	if c.Schema == nil || c.Planned.IsNull() {
		return nil
	}
	var targets []Target
	for _, attribute := range r.Attributes {
		resolved := resolve(c.Schema, attribute)
		if !resolved.found {
			continue
		}
		search := targetSearch{described: resolved.described, onlyMatching: r.onlyMatching}
		earlier := slices.Clip(targets)
		for _, target := range search.in(c.Planned, nil, resolved.exact) {
			covered := slices.ContainsFunc(earlier, func(other Target) bool { return other.holds(target) })
			if !covered && !r.sparesConfigured(c, attribute, target.Path) {
				targets = append(targets, target)
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(targets), func(target Target) bool {
		return slices.ContainsFunc(targets, func(other Target) bool {
			return other.holds(target) && !target.holds(other)
		})
	})
}

// sparesConfigured keeps a rule for an attribute "while it is unset" away from
// those elements of a list that do set it.
func (r Rule) sparesConfigured(c Change, attribute attrpath.Path, target cty.Path) bool {
	onlyUnset := func(t test) bool {
		return t.kind == testUnset && len(t.paths) == 1 && slices.Equal(t.paths[0], attribute)
	}
	if len(r.when) != 1 || !slices.ContainsFunc(r.when[0], onlyUnset) {
		return false
	}
	at := attrpath.FromCty(target)
	if encloses(attribute, at) != Yes {
		return false // a target that ends early holds more than the attribute
	}
	return anyValue(valuesAt(c.Config, at), isEmpty) == No
}

// targetSearch follows one of a rule's paths through a planned value.
type targetSearch struct {
	// described counts the steps that the schema describes. Any others lead into a dynamically
	// typed attribute.
	described    int
	onlyMatching *valuePattern
}

func (s targetSearch) in(v cty.Value, at cty.Path, rest attrpath.Path) []Target {
	switch {
	case !v.IsKnown():
		return nil
	case len(rest) == 0 && s.onlyMatching != nil:
		return s.onlyMatching.targetsIn(v, at)
	case len(rest) == 0:
		return []Target{{Path: at}}
	case v.IsNull():
		return s.endEarly(v, at)
	}
	children, inChild := descend(v, rest)
	switch {
	case len(children) == 0:
		return s.endEarly(v, at)
	case v.Type().IsSetType() && s.onlyMatching != nil:
		return nil
	case v.Type().IsSetType() && len(inChild) == 0:
		return []Target{{Path: at}}
	case v.Type().IsSetType():
		return []Target{{Path: at, InSet: attrpath.Path{attrpath.Any()}.With(inChild...)}}
	}
	var targets []Target
	for _, child := range children {
		targets = append(targets, s.in(child.Value, values.Extend(at, child.Step), inChild)...)
	}
	return targets
}

// endEarly decides about a parent that does not hold the attribute. The apply may add it. But one
// dynamically typed attribute holds objects of many sorts, and there a missing member only shows
// that the rule is about another sort.
func (s targetSearch) endEarly(parent cty.Value, at cty.Path) []Target {
	inDynamic := len(at) >= s.described
	if s.onlyMatching != nil || (inDynamic && !parent.Type().IsMapType()) {
		return nil
	}
	return []Target{{Path: at, GainsKey: parent.Type().IsMapType()}}
}

// valuePattern is the regular expression of only_matching.
type valuePattern struct{ *regexp.Regexp }

// targetsIn finds the values that match, at any depth outside sets.
func (p *valuePattern) targetsIn(v cty.Value, at cty.Path) []Target {
	children := values.Children(v)
	switch {
	case !values.Present(v):
		return nil
	case len(children) == 0 && p.MatchString(leafText(v)):
		return []Target{{Path: at}}
	case v.Type().IsSetType():
		return nil
	}
	var targets []Target
	for _, child := range children {
		targets = append(targets, p.targetsIn(child.Value, values.Extend(at, child.Step))...)
	}
	return targets
}

// leafText spells a known value that has no members.
func leafText(v cty.Value) string {
	switch {
	case v.Type().IsPrimitiveType():
		text, _ := convert.Convert(v, cty.String) // every primitive converts
		return text.AsString()
	case values.IsMapping(v.Type()):
		return "{}"
	default:
		return "[]"
	}
}
