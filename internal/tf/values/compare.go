package values

import (
	"slices"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
)

// There are three ways to compare here, from strict to lenient: Same, Departures and CouldBecome. The engine's own
// way needs a schema, and is in package contract.

// Same reports whether two values are exactly alike, taking any two unknowns
// of one type as alike, whatever their refinements.
func Same(a, b cty.Value) bool {
	if a.RawEquals(b) {
		return true
	}
	if a.IsWhollyKnown() || b.IsWhollyKnown() {
		return false
	}
	return Unrefined(a).RawEquals(Unrefined(b))
}

// Unrefined returns v with every refinement dropped.
func Unrefined(v cty.Value) cty.Value {
	if !v.IsKnown() {
		return cty.UnknownVal(v.Type())
	}
	if v.IsWhollyKnown() {
		return v
	}
	children := Children(v)
	for i := range children {
		children[i].Value = Unrefined(children[i].Value)
	}
	rebuilt, _ := Rebuild(v, children) // no type changes, so they fit
	return rebuilt
}

// Admits reports whether the refinements of an unknown value leave room for another value.
func Admits(unknown, other cty.Value) bool {
	included := unknown.Range().Includes(other)
	return !included.IsKnown() || included.True()
}

// Unknowns lists the places of the unknowns in a value. One inside a set is put at the set.
func Unknowns(v cty.Value) []cty.Path {
	if v.IsWhollyKnown() {
		return nil
	}
	if !v.IsKnown() || v.Type().IsSetType() {
		return []cty.Path{nil}
	}
	var paths []cty.Path
	for _, child := range Children(v) {
		for _, inner := range Unknowns(child.Value) {
			paths = append(paths, slices.Concat(cty.Path{child.Step}, inner))
		}
	}
	return paths
}

// CouldBecome reports whether two values may be the earlier and the later plan of one object. It is false only where
// both know a place and disagree on it. The first may have been read without a schema.
func CouldBecome(first, final cty.Value) bool {
	ty := final.Type()
	switch {
	case !first.IsKnown() || !final.IsKnown():
		return true
	case first.IsNull() || final.IsNull():
		return first.IsNull() == final.IsNull()
	case ty == cty.String || ty == cty.Bool:
		return first.RawEquals(final)
	case ty == cty.Number:
		// A plan file holds some numbers as text, and each encoding rounds in its own way.
		const digits = 12
		number, err := convert.Convert(first, cty.Number)
		return err == nil && number.AsBigFloat().Text('g', digits) == final.AsBigFloat().Text('g', digits)
	case ty.IsSetType():
		return true
	}
	disagree := func(p Pair) bool { return p.InBoth() && !CouldBecome(p.First, p.Second) }
	return !slices.ContainsFunc(Pairs(first, final), disagree)
}
