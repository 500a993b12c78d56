package rules

import (
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/steadyplan/steadyplan/internal/tf/attrpath"
	"github.com/steadyplan/steadyplan/internal/tf/values"
)

// Outline is a change without its values, and the attribute that moved in it. It is all that is
// left of an apply by the time that learn runs.
type Outline struct {
	Provider, Type string
	Path           attrpath.Path
	Create         bool
	Changed        []attrpath.Path
	// Unset tells that the configuration left Path null.
	Unset bool
	// A saved plan tells more: the arguments that were unknown, and the planned value without its schema.
	// Planned is cty.NilVal otherwise.
	Unknown []attrpath.Path
	Planned cty.Value
}

// Covers tells whether the rule would have widened an attribute in a change of
// which only the outline is known. It ignores Off.
func (r Rule) Covers(o Outline) Verdict {
	if !r.isFor(o.Create) {
		return No
	}
	covers := min(r.Names(o.Provider, o.Type, o.Path), r.decide(func(t test) Verdict { return t.estimate(o) }))
	if r.onlyMatching != nil || r.onlyIfRead {
		return min(covers, Maybe)
	}
	return covers
}

// Names tells whether a path of a resource type lies at or below one of the entry's attributes.
// It ignores Off.
func (e Entry) Names(providerSource, resourceType string, path attrpath.Path) Verdict {
	if !e.matches(providerSource, resourceType) {
		return No
	}
	named := No
	for _, attribute := range e.Attributes {
		named = max(named, encloses(attribute, path))
	}
	return named
}

// estimate is evaluate for a change whose values are gone.
func (t test) estimate(o Outline) Verdict {
	result := No
	for _, path := range t.paths {
		switch {
		case (t.kind == testChanged || t.kind == testOnlyChanged) && !o.Create:
			result = max(result, changedAmong(path, o.Changed))
		case t.kind == testUnset && o.Unset && isSameAttribute(path, o.Path):
			return Yes
		case t.kind == testUnknown && slices.ContainsFunc(o.Unknown, path.Contains):
			return Yes
		case t.kind == testEquals && o.plansOtherText(path, t.value):
		default:
			result = Maybe
		}
	}
	if t.kind == testOnlyChanged {
		for _, argument := range o.Changed {
			result = min(result, outside(t.paths, argument).negated())
		}
	}
	return result
}

func (o Outline) plansOtherText(path attrpath.Path, text cty.Value) bool {
	if o.Planned.Type() == cty.NilType || text.Type() != cty.String {
		return false
	}
	planned := values.Member(o.Planned, path...)
	return values.Present(planned) && planned.Type() == cty.String && !planned.RawEquals(text)
}

// changedAmong tells whether path changed, given the arguments that did.
func changedAmong(path attrpath.Path, arguments []attrpath.Path) Verdict {
	result := No
	for _, argument := range arguments {
		// Something inside the argument changed, which may or may not be the path.
		inside := min(encloses(withoutElements(argument), withoutElements(path)), Maybe)
		result = max(result, encloses(path, argument), inside)
	}
	return result
}

func isSameAttribute(written, path attrpath.Path) bool {
	return encloses(written, path) == Yes && len(withoutElements(written)) == len(withoutElements(path))
}

// encloses tells whether inner lies at or below outer, which may leave list
// indexes out. One element only may be the one that a [*] stands for.
func encloses(outer, inner attrpath.Path) Verdict {
	result := Yes
	for ; len(outer) > 0; inner = inner[1:] {
		switch {
		case len(inner) == 0:
			return No
		case isElement(inner[0]) && !isElement(outer[0]):
			continue
		case !outer[0].Matches(inner[0]):
			return No
		case outer[0].Kind == attrpath.KindIndex && inner[0].Kind == attrpath.KindAny:
			result = Maybe
		}
		outer = outer[1:]
	}
	return result
}

func isElement(step attrpath.Step) bool {
	return step.Kind == attrpath.KindIndex || step.Kind == attrpath.KindAny
}

func withoutElements(path attrpath.Path) attrpath.Path {
	return slices.DeleteFunc(slices.Clone(path), isElement)
}
