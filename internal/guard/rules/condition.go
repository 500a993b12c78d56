package rules

import (
	"slices"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/steadyplan/steadyplan/internal/tf/attrpath"
)

// Verdict is a truth value that allows for unknowns. In its order, min is "and"
// and max is "or". No and Yes stand whatever the unknowns turn out to be.
type Verdict int

// The verdicts.
const (
	No Verdict = iota
	Maybe
	Yes
)

func verdict(holds bool) Verdict {
	if holds {
		return Yes
	}
	return No
}

func (v Verdict) negated() Verdict { return Yes - v }

// The kinds of test, as the file spells them.
const (
	testChanged         = "changed"
	testOnlyChanged     = "only_changed"
	testEquals          = "equals"
	testSet             = "set"
	testUnset           = "unset"
	testUnknown         = "unknown"
	testProviderUnknown = "provider_unknown"
)

// A condition is a when or unless block. It holds if all its tests do.
type condition []test

// A test holds if it does for one of its paths.
type test struct {
	kind  string
	paths []attrpath.Path
	value cty.Value // for equals
}

func (c condition) has(kind string) bool {
	return slices.ContainsFunc(c, func(t test) bool { return t.kind == kind })
}

// decide tells whether one of the when blocks holds and none of the unless blocks, given a judge
// for single tests.
func (r Rule) decide(judge func(test) Verdict) Verdict {
	wanted := Yes
	if len(r.when) > 0 {
		wanted = anyHolds(r.when, judge)
	}
	if wanted == No {
		return No
	}
	return min(wanted, anyHolds(r.unless, judge).negated())
}

func anyHolds(conditions []condition, judge func(test) Verdict) Verdict {
	result := No
	for _, tests := range conditions {
		all := Yes
		for i := 0; i < len(tests) && all != No; i++ {
			all = min(all, judge(tests[i]))
		}
		result = max(result, all)
	}
	return result
}

func (t test) evaluate(c Change) Verdict {
	result := No
	for _, path := range t.paths {
		result = max(result, t.evaluateAt(c, path))
	}
	if t.kind == testOnlyChanged && result != No {
		return min(result, changedBeside(c, t.paths).negated())
	}
	return result
}

func (t test) evaluateAt(c Change, path attrpath.Path) Verdict {
	if t.kind == testProviderUnknown {
		return verdict(slices.ContainsFunc(valuesAt(c.ProviderConfig, path), isPartlyUnknown))
	}
	resolved := resolve(c.Schema, path)
	exact := resolved.exact
	switch {
	case !resolved.found:
		return No
	case t.kind == testChanged, t.kind == testOnlyChanged:
		return changed(c, exact)
	case t.kind == testUnknown:
		return verdict(slices.ContainsFunc(valuesAt(c.Config, exact), isPartlyUnknown))
	case t.kind == testEquals:
		return equals(c, exact, t.value)
	default:
		wantEmpty := t.kind == testUnset
		return anyValue(valuesAt(c.Config, exact), func(v cty.Value) bool { return isEmpty(v) == wantEmpty })
	}
}

// equals looks at the plan, which has the provider's defaults. An unknown in
// the configuration comes first, as the plan may have lost it.
func equals(c Change, path attrpath.Path, want cty.Value) Verdict {
	if slices.ContainsFunc(valuesAt(c.Config, path), isPartlyUnknown) {
		return Maybe
	}
	return anyValue(valuesAt(c.Planned, path), func(v cty.Value) bool {
		if v.IsNull() {
			return isZero(want)
		}
		converted, err := convert.Convert(want, v.Type())
		return err == nil && converted.RawEquals(v)
	})
}

func anyValue(found []cty.Value, holds func(cty.Value) bool) Verdict {
	result := No
	for _, v := range found {
		if v.IsKnown() {
			result = max(result, verdict(holds(v)))
		} else {
			result = max(result, Maybe)
		}
	}
	return result
}
