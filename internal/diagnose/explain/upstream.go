package explain

import (
	"slices"

	"github.com/steadyplan/steadyplan/internal/diagnose/enginelog"
	"github.com/steadyplan/steadyplan/internal/tf/attrpath"
	"github.com/steadyplan/steadyplan/internal/tf/graph"
)

// upstream looks for the cause of a final-plan error outside the blamed
// resource, strongest evidence first. It returns nil if there is none.
func (r *run) upstream(e enginelog.Error) *cause {
	if !r.knows(e.Address) {
		return r.byTraceAlone(e)
	}
	direct := r.directSources(e.Address, e.Path)
	if c := r.contradicted(e, direct); c != nil {
		return c
	}
	if r.lostUnknownAt(e) {
		return nil
	}
	if c := r.deferred(e, direct); c != nil {
		return c
	}
	suspect, file := r.suspect(e, direct), r.changedFile(e, direct)
	switch {
	// A configured attribute seldom changes, and may be just the file's name.
	case suspect != nil && file != nil && !r.sets(suspect.culprit, suspect.paths[0]):
		suspect.alternatives = append(suspect.alternatives, ConfigFileChanged)
		return suspect
	case file != nil:
		return file
	}
	sources := r.sources(e.Address, e.Path)
	if r.leftToProvider(e) {
		// The provider may have made the attribute from any of the arguments.
		sources = r.directSources(e.Address, nil)
	}
	c := r.contradicted(e, sources)
	if c == nil || e.Shape.WasZero || e.Reason == enginelog.KnownToUnknown {
		return suspect
	}
	// Something has changed, but nothing shows that it reached this attribute.
	c.alternatives = []string{DerivedFromUnknown}
	return c
}

// contradicted finds a source that was seen to change during apply.
func (r *run) contradicted(e enginelog.Error, sources []graph.Source) *cause {
	type match struct {
		witness
		source graph.Source
	}
	var best []match
	var bestScore []int
	for _, source := range sources {
		if source.Kind != graph.FromResource {
			continue
		}
		for _, seen := range slices.Concat(r.byBlock[source.Address], r.byBlock[source.Type]) {
			if !seen.Path.Overlaps(source.Path) {
				continue
			}
			w := *seen
			w.Address = r.appliedInstance(w, source, e.Address)
			near := r.likelihood(w.Address, e.Address, source)
			if near == impossible || w.Address == "" || w.Address == e.Address {
				continue
			}
			score := []int{
				oneIf(source.Direct),
				oneIf(w.shape.Change != 0 && w.shape.Change == e.Shape.Change),
				near,
				oneIf(len(source.Path) > 0),
				oneIf(!w.Create), // a create leaves harmless differences all over an object
			}
			switch slices.Compare(score, bestScore) {
			case 1:
				best, bestScore = []match{{w, source}}, score
			case 0:
				best = append(best, match{w, source})
			}
		}
	}
	if best == nil {
		return nil
	}
	c := blame(e, best[0].witness)
	c.location = best[0].source.Pos.String()
	// All of them would need a rule, whichever the engine tripped over.
	for _, m := range best[1:] {
		c.contradictions = append(c.contradictions, m.Contradiction)
		if m.Address == c.culprit {
			c.paths = append(c.paths, m.Path)
		} else {
			c.otherSuspects = append(c.otherSuspects, dotted(m.Address, m.Path))
		}
	}
	return c
}

func oneIf(b bool) int {
	if b {
		return 1
	}
	return 0
}

// appliedInstance completes the address of a contradiction. It returns "" if the log
// shows that the resource was not applied.
func (r *run) appliedInstance(w witness, source graph.Source, reader string) string {
	if w.Address != "" && (w.Address != source.Address || r.steps.of[w.Address] != step{}) {
		return w.Address
	}
	applied := slices.DeleteFunc(slices.Clone(r.changed[source.Address]), func(address string) bool {
		done := r.steps.of[address].completed
		if w.Create {
			return !done.create
		}
		return !done.update
	})
	if len(applied) == 0 && (w.Address != "" || len(r.Completed) == 0) {
		return source.Address + source.Key
	}
	return r.likeliest(applied, reader, source)
}

// blame puts an error down to a resource that was seen to change.
func blame(e enginelog.Error, w witness) *cause {
	// On create, the legacy SDK fills in each argument that was left null.
	filledIn := w.Create && !w.Configured && w.reason == enginelog.ReasonUnknown
	// Where the guard has compared the values, nothing needs guessing.
	seemsRespelled := w.Difference == nil && (filledIn || isRespelling(e.Reason, e.Shape))
	class := UpstreamStale
	switch {
	case w.respelled() || seemsRespelled || w.Configured && w.Extended:
		class = UpstreamNormalised
	case w.Configured:
		class = UpstreamOverwritten
	}
	return &cause{
		class: class, culprit: w.Address, provider: w.Provider, paths: []attrpath.Path{w.Path},
		errors: []enginelog.Error{e}, contradictions: []Contradiction{w.Contradiction},
	}
}
