package explain

import (
	"cmp"
	"slices"

	"github.com/steadyplan/steadyplan/internal/diagnose/enginelog"
	"github.com/steadyplan/steadyplan/internal/report"
	"github.com/steadyplan/steadyplan/internal/tf/attrpath"
)

// cause is a finding before it is put into words.
type cause struct {
	class        string
	alternatives []string
	// culprit is empty if it is a resource that the evidence does not name.
	culprit, provider string
	paths             []attrpath.Path // of the culprit
	location          string
	// likely marks a culprit that was not seen to change. It may then have otherSuspects.
	likely        bool
	otherSuspects []string
	// guessed marks a class that rests on the look of an error alone.
	guessed bool

	errors         []enginelog.Error
	stale          []string
	contradictions []Contradiction
	// commands gathers those that the advice names.
	commands []report.Command
}

// isUnsure reports whether the evidence leaves room for another class or culprit.
func (c *cause) isUnsure() bool {
	return c.guessed || c.likely || len(c.alternatives) > 0 || c.class == Unclear
}

// asBlamed agrees with the engine about the culprit, unless the class lies with another resource.
func asBlamed(e enginelog.Error, class string, alternatives ...string) *cause {
	c := &cause{class: class, alternatives: alternatives, errors: []enginelog.Error{e}}
	if classOf(class).owner != upstreamProvider {
		c.culprit, c.provider, c.paths = e.Address, e.Provider, []attrpath.Path{e.Path}
	}
	return c
}

// guess is asBlamed for classes that nothing proves, likeliest first.
func guess(e enginelog.Error, classes ...string) *cause {
	c := asBlamed(e, classes[0], classes[1:]...)
	c.guessed = true
	return c
}

// isBlamed reports whether the culprit is the resource that the engine blamed.
func (c *cause) isBlamed() bool { return len(c.errors) > 0 && c.culprit == c.errors[0].Address }

// allRuled reports whether rules cover all that was seen to change, so that a new one would not help.
func (c *cause) allRuled() bool {
	unruled := slices.ContainsFunc(c.contradictions, func(seen Contradiction) bool { return !seen.Ruled })
	return len(c.contradictions) > 0 && !unruled
}

// absorb makes another cause part of this one.
func (c *cause) absorb(other *cause) {
	c.errors = append(c.errors, other.errors...)
	c.stale = append(c.stale, other.stale...)
	c.contradictions = append(c.contradictions, other.contradictions...)
	switch {
	case other.culprit == c.culprit:
		c.paths = append(c.paths, other.paths...)
		if other.class == c.class && !other.isUnsure() && !c.guessed {
			c.likely, c.alternatives = false, nil
		}
	case c.isBlamed() && other.errors[0].Address == c.culprit:
		c.paths = append(c.paths, other.errors[0].Path)
	}
}

// causes explains the errors about one address.
func (r *run) causes(errors []enginelog.Error) []*cause {
	for i, e := range errors {
		if e.Kind == enginelog.ChangedAction {
			return []*cause{r.changedAction(errors, i)}
		}
	}
	if i := slices.IndexFunc(errors, r.losesIdentity); i >= 0 {
		return []*cause{cascade(guess(errors[i], LateReplace), errors, i)}
	}
	// The engine reports attributes in random order.
	slices.SortStableFunc(errors, func(a, b enginelog.Error) int {
		return cmp.Compare(a.Path.String(), b.Path.String())
	})
	var found, guesses []*cause
	for _, e := range errors {
		if c := r.cause(e); c != nil {
			found = append(found, c)
		} else {
			guesses = append(guesses, r.byShape(e))
		}
	}
	if guesses == nil {
		return found
	}
	// One fault usually shows in several attributes of a resource. Those that
	// tell nothing themselves go with the best explanation of the others.
	best := slices.MinFunc(guesses, func(a, b *cause) int { return cmp.Compare(guessRank(a), guessRank(b)) })
	proven := slices.IndexFunc(found, func(c *cause) bool { return c.errors[0].Kind == enginelog.FinalPlan })
	if proven >= 0 {
		best = found[proven]
	} else {
		found = append(found, best)
	}
	for _, other := range guesses {
		if other != best {
			best.absorb(other)
		}
		// An argument that has changed for no known reason may be behind all the rest.
		best.guessed = best.guessed || proven < 0 && other.class == Unclear
	}
	return found
}

// guessRank puts what is proven first, and a guess at a resource's own fault before one at another's, for
// a changed value is the least telling of shapes.
func guessRank(c *cause) int {
	switch {
	case c.class == Unclear:
		return 3 * len(classes)
	case !c.guessed:
		return -1
	case isUpstream(c.class):
		return len(classes) + rank(c.class)
	case c.class == ZeroVsNull: // it comes alone
		return 2 * len(classes)
	default:
		return rank(c.class)
	}
}

// cascade makes one error the cause of all the others.
func cascade(c *cause, errors []enginelog.Error, first int) *cause {
	c.errors = slices.Concat(c.errors, errors[:first], errors[first+1:])
	c.paths = nil
	return c
}

// changedAction explains errors of which one, at an index, says that the action has changed.
func (r *run) changedAction(errors []enginelog.Error, at int) *cause {
	e := errors[at]
	replaces := func(action string) bool { return action == "DeleteThenCreate" || action == "CreateThenDelete" }
	if e.Engine || replaces(e.From) && replaces(e.To) {
		c := asBlamed(e, CoreBug)
		c.provider = ""
		return cascade(c, errors, at)
	}
	// An argument that was known, and has changed, can call for another action just as an unknown one can.
	var alternatives []string
	for i, other := range errors {
		if !isValueChange(other) || other.Shape.WasZero || r.leftToProvider(other) {
			continue
		}
		if c := r.contradicted(other, r.directSources(other.Address, other.Path)); c != nil {
			c.errors = slices.Concat(c.errors, errors[:i], errors[i+1:])
			return c
		}
		alternatives = []string{UpstreamStale, ConfigFileChanged}
	}
	if !replaces(e.To) {
		return cascade(asBlamed(e, ChangedAction, UpstreamStale, ImpurePlan), errors, at)
	}
	if r.inputsOf(e.Address) == constant {
		alternatives = []string{ImpurePlan}
	}
	return cascade(asBlamed(e, LateReplace, alternatives...), errors, at)
}

// losesIdentity reports whether an error shows an update turning into a
// replacement, in a paste that lacks the error that says so.
func (r *run) losesIdentity(e enginelog.Error) bool {
	idBecameUnknown := e.Reason == enginelog.KnownToUnknown && e.Path.String() == "id"
	return !r.Guarded && e.Kind == enginelog.FinalPlan && idBecameUnknown
}

// cause explains an error by its kind or by evidence, or returns nil.
func (r *run) cause(e enginelog.Error) *cause {
	switch {
	case e.Kind == enginelog.ResultAfterApply:
		return asBlamed(e, r.resultClass(e))
	case e.Kind == enginelog.InvalidPlan:
		return asBlamed(e, InvalidPlan)
	case e.Kind == enginelog.InconsistentFunction:
		return r.function(e)
	case e.Engine:
		return asBlamed(e, CoreBug)
	default:
		return r.upstream(e)
	}
}
