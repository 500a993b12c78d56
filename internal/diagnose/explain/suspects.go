package explain

import (
	"cmp"
	"slices"
	"strings"

	"github.com/steadyplan/steadyplan/internal/diagnose/enginelog"
	"github.com/steadyplan/steadyplan/internal/tf/attrpath"
	"github.com/steadyplan/steadyplan/internal/tf/graph"
)

// This file guesses at the culprit in a run that no guard watched.

// byTraceAlone matches an error with what the engine tolerated, for want of the
// configuration: by how the values changed, or else by their sort.
func (r *run) byTraceAlone(e enginelog.Error) *cause {
	other := func(w *witness) bool { return w.Address != "" && w.Address != e.Address }
	if i := slices.IndexFunc(r.byChange[e.Shape.Change], other); i >= 0 {
		return blame(e, *r.byChange[e.Shape.Change][i])
	}
	pointsElsewhere := e.Reason != enginelog.ReasonUnknown && !isUpstream(shapeClasses(e)[0])
	if r.Guarded || pointsElsewhere {
		return nil
	}
	const most = 10
	var suspects []witness
	for _, w := range slices.Backward(r.witnessed) {
		// A value made from a sensitive one would be sensitive too.
		lostSensitivity := w.reason == enginelog.Sensitive && e.Reason == enginelog.ValueChanged
		if w.respelled() == isRespelling(e.Reason, e.Shape) && !lostSensitivity && other(w) {
			suspects = append(suspects, *w)
		}
		if len(suspects) == most {
			break
		}
	}
	if suspects == nil {
		return nil
	}
	slices.SortStableFunc(suspects, func(a, b witness) int {
		return cmp.Or(
			cmp.Compare(namedAfter(e, b), namedAfter(e, a)),
			cmp.Compare(oneIf(a.reason != e.Reason), oneIf(b.reason != e.Reason)),
		)
	})
	c := blame(e, suspects[0])
	c.likely, c.contradictions = true, nil
	c.alternatives = slices.DeleteFunc(shapeClasses(e), func(class string) bool {
		return class == c.class || class == Unclear
	})
	for _, w := range suspects[1:] {
		c.otherSuspects = append(c.otherSuspects, dotted(w.Address, w.Path))
	}
	return c
}

// namedAfter is one if a reader seems to be named after the attribute.
func namedAfter(e enginelog.Error, w witness) int {
	public := w.Path.Public()
	if len(public) == 0 || public[len(public)-1].Name == "" {
		return 0
	}
	return oneIf(strings.Contains(dotted(e.Address, e.Path), public[len(public)-1].Name))
}

func isUpstream(class string) bool { return class == UpstreamStale || class == UpstreamNormalised }

// suspect names the likeliest of the resources that an argument reads, in a run
// that nobody watched.
func (r *run) suspect(e enginelog.Error, sources []graph.Source) *cause {
	classes := shapeClasses(e)
	if r.Guarded || !slices.ContainsFunc(classes, isUpstream) {
		return nil
	}
	var c *cause
	for _, source := range r.suspects(e, sources) {
		address := cmp.Or(r.changedInstance(source, e.Address), source.Address+source.Key)
		// Only an update that ran outweighs a shape that points elsewhere.
		pointsElsewhere := !isUpstream(classes[0]) && classes[0] != ConfigFileChanged
		updated := r.steps.of[address].completed.update
		if pointsElsewhere && (!updated || e.Shape.WasZero) {
			continue
		}
		if c != nil {
			c.otherSuspects = append(c.otherSuspects, dotted(address, source.Path))
			continue
		}
		resource, _ := r.resource(address)
		c = &cause{
			class: classes[slices.IndexFunc(classes, isUpstream)], culprit: address, provider: resource.Provider,
			paths: []attrpath.Path{source.Path}, location: source.Pos.String(), likely: true,
			errors: []enginelog.Error{e},
		}
		c.alternatives = slices.DeleteFunc(slices.Clone(classes), func(class string) bool {
			return classOf(class).owner != blamedProvider
		})
	}
	return c
}

// suspects orders the sources that can have changed: those that were updated
// first, and then those whose value the provider chooses.
func (r *run) suspects(e enginelog.Error, sources []graph.Source) []graph.Source {
	score := func(s graph.Source) []int {
		address := r.changedInstance(s, e.Address)
		return []int{
			oneIf(r.steps.of[address].completed.update),
			oneIf(!r.sets(s.Address, s.Path)),
			oneIf(s.Path.String() != "id"),
		}
	}
	suspects := slices.DeleteFunc(slices.Clone(sources), func(s graph.Source) bool {
		untouched := len(r.Planned) > 0 && len(r.Completed) > 0 && len(r.changed[s.Address]) == 0
		return s.Kind != graph.FromResource || untouched
	})
	slices.SortStableFunc(suspects, func(a, b graph.Source) int { return slices.Compare(score(b), score(a)) })
	return suspects
}
