package rules

import (
	"maps"
	"slices"
	"sync"

	"github.com/zclconf/go-cty/cty"

	"github.com/steadyplan/steadyplan/internal/tf/attrpath"
	"github.com/steadyplan/steadyplan/internal/tf/values"
)

// ChangedArguments lists the arguments that differ from the prior state, or may,
// in the sense in which a rule tests `changed`. Paths end before any map key, at
// a set, and at a list whose length changes.
func ChangedArguments(c Change) []attrpath.Path {
	if c.Schema == nil || c.Planned.IsNull() {
		return nil
	}
	var paths []attrpath.Path
	seen := map[string]bool{}
	compare(c, nil, func(at attrpath.Path, _ Verdict) {
		at = at.Public()
		if len(at) > 0 && !seen[at.String()] {
			seen[at.String()] = true
			paths = append(paths, slices.Clone(at))
		}
	})
	return paths
}

// changed tells whether an argument at or below an exact path differs.
func changed(c Change, path attrpath.Path) Verdict {
	result := No
	compare(c, path, func(_ attrpath.Path, v Verdict) { result = max(result, v) })
	if result == Yes && slices.ContainsFunc(valuesAt(c.Config, path), isPartlyUnknown) {
		return Maybe // the difference may be no more than a lost unknown
	}
	return result
}

// changedBeside tells whether an argument differs that lies at or below none of the paths.
func changedBeside(c Change, paths []attrpath.Path) Verdict {
	result := No
	compare(c, nil, func(at attrpath.Path, v Verdict) { result = max(result, min(v, outside(paths, at))) })
	if result == Yes && isPartlyUnknown(c.Config) {
		return Maybe // the difference may be no more than a lost unknown
	}
	return result
}

// outside tells whether a changed argument lies at or below none of the paths.
func outside(paths []attrpath.Path, argument attrpath.Path) Verdict {
	inside := No
	for _, path := range paths {
		inside = max(inside, changedAmong(path, []attrpath.Path{argument}))
	}
	return inside.negated()
}

// compare calls found for each argument that differs, at or below the path only.
func compare(c Change, only attrpath.Path, found func(attrpath.Path, Verdict)) {
	d := differ{found: found, unsettled: sync.OnceValue(func() bool {
		return isPartlyUnknown(c.Config) || isPartlyUnknown(c.ProviderConfig)
	})}
	d.walk(rootNode(c.Schema), nil, only, versions{c.Prior, c.Config, c.Planned})
}

// versions are the three values of one place.
type versions struct{ prior, config, planned cty.Value }

func (v versions) at(step attrpath.Step) versions {
	return versions{childAt(v.prior, step), childAt(v.config, step), childAt(v.planned, step)}
}

func childAt(v cty.Value, step attrpath.Step) cty.Value {
	key := cty.StringVal(step.Name)
	if step.Kind == attrpath.KindIndex {
		key = cty.NumberIntVal(int64(step.Index))
	}
	if child, ok := values.Get(v, cty.IndexStep{Key: key}); ok {
		return child
	}
	return absent
}

// differ walks the schema and the three values together.
type differ struct {
	found func(attrpath.Path, Verdict)
	// unsettled tells whether the final plan will have other inputs than this one.
	unsettled func() bool
}

// walk reports the differences at or below at.With(only...).
func (d differ) walk(s schemaNode, at, only attrpath.Path, v versions) {
	switch {
	case s.readOnly:
	case !v.config.IsKnown():
		d.found(at, Maybe)
	case !v.planned.IsKnown():
		// Providers make unset arguments unknown on any update. That is not a
		// change of theirs, unless the final plan can say more.
		if !isEmpty(v.config) || d.unsettled() {
			d.found(at, Maybe)
		}
	case v.prior.IsNull() && v.config.IsNull() && v.planned.IsNull():
	case s.ty == cty.DynamicPseudoType || s.ty.IsTupleType():
		d.dynamic(at, only, v)
	case s.ty.IsObjectType():
		d.object(s, at, only, v)
	case s.ty.IsSetType():
		d.set(s, at, only, v)
	case s.ty.IsCollectionType():
		d.collection(s, at, only, v)
	case !v.prior.RawEquals(v.planned) && (!isZero(v.prior) || !isZero(v.planned)):
		d.found(at, Yes)
	}
}

func (d differ) object(s schemaNode, at, only attrpath.Path, v versions) {
	if len(only) > 0 {
		d.walk(s.member(only[0].Name), at.With(only[0]), only[1:], v.at(only[0]))
		return
	}
	if len(at) > 0 && v.prior.IsNull() != v.planned.IsNull() {
		d.found(at, Yes)
		return
	}
	for _, name := range s.names() {
		d.walk(s.member(name), at.With(attrpath.Attr(name)), nil, v.at(attrpath.Attr(name)))
	}
}

func (d differ) collection(s schemaNode, at, only attrpath.Path, v versions) {
	if len(only) == 0 && !slices.Equal(steps(v.prior), steps(v.planned)) {
		d.found(at, Yes)
		return
	}
	wanted := attrpath.Any()
	if len(only) > 0 {
		wanted, only = only[0], only[1:]
	}
	for _, step := range steps(v.prior, v.config, v.planned) {
		if wanted.Matches(step) {
			d.walk(s.element(), at.With(step), only, v.at(step))
		}
	}
}

// steps lists the indexes or keys that any of the values has, in order.
func steps(collections ...cty.Value) []attrpath.Step {
	length, keys := 0, map[string]bool{}
	for _, v := range collections {
		switch {
		case isEmpty(v):
		case v.Type().IsMapType() || v.Type().IsObjectType():
			for key := range v.Elements() {
				keys[key.AsString()] = true
			}
		case v.CanIterateElements():
			length = max(length, v.LengthInt())
		}
	}
	var all []attrpath.Step
	for i := range length {
		all = append(all, attrpath.Index(i))
	}
	for _, key := range slices.Sorted(maps.Keys(keys)) {
		all = append(all, attrpath.Key(key))
	}
	return all
}

// set pairs elements off by their arguments, since computed members and the
// legacy SDK's zero values make equal elements look different.
func (d differ) set(s schemaNode, at, only attrpath.Path, v versions) {
	if slices.ContainsFunc(valuesAt(v.config, only), isPartlyUnknown) {
		d.found(at, Maybe)
		return
	}
	if len(only) > 0 {
		only = only[1:]
	}
	same := func(prior, planned cty.Value) bool {
		alike := true
		inner := differ{func(attrpath.Path, Verdict) { alike = false }, func() bool { return false }}
		inner.walk(s.element(), at, only, versions{prior, absent, planned})
		return alike
	}
	unpaired := elements(v.prior)
	for _, planned := range elements(v.planned) {
		i := slices.IndexFunc(unpaired, func(prior cty.Value) bool { return same(prior, planned) })
		if i >= 0 {
			unpaired = slices.Delete(unpaired, i, i+1)
		} else if len(only) == 0 || !same(absent, planned) {
			d.found(at, Yes)
			return
		}
	}
	if slices.ContainsFunc(unpaired, func(prior cty.Value) bool { return len(only) == 0 || !same(prior, absent) }) {
		d.found(at, Yes)
		return
	}
	// An element differs from itself only where an argument of it is unsettled.
	inner := differ{func(attrpath.Path, Verdict) { d.found(at, Maybe) }, d.unsettled}
	for _, planned := range elements(v.planned) {
		inner.walk(s.element(), at, only, versions{planned, absent, planned})
	}
}

func elements(v cty.Value) []cty.Value {
	if isEmpty(v) {
		return nil
	}
	return v.AsValueSlice()
}

// dynamic compares values that the schema does not describe. Their member names
// are the user's data, so a difference is reported at the attribute.
func (d differ) dynamic(at, only attrpath.Path, v versions) {
	planned := valuesAt(v.planned, only)
	switch {
	case slices.ContainsFunc(valuesAt(v.config, only), isPartlyUnknown):
		d.found(at, Maybe)
	case slices.ContainsFunc(planned, isPartlyUnknown):
		if !isEmpty(v.config) || d.unsettled() {
			d.found(at, Maybe)
		}
	case !slices.EqualFunc(valuesAt(v.prior, only), planned, cty.Value.RawEquals):
		d.found(at, Yes)
	}
}
