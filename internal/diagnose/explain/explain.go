// Package explain turns the errors of a run into findings: one for each cause,
// naming the real culprit where the evidence allows, and what to do next.
//
// It takes Facts: those of a guarded run that has ended, or those of a saved log. It runs no engine or
// provider, reads no text, writes no file, and never sees a value.
package explain

import (
	"cmp"
	"slices"

	"github.com/steadyplan/steadyplan/internal/report"
)

// Diagnosis is what the evidence comes to.
type Diagnosis struct {
	// Findings come most serious first.
	Findings []report.Finding
	// Harmful holds the contradictions that broke a reader or left one stale.
	Harmful []Harm
}

// Harm is a contradiction that mattered. One that broke some readers and left
// others stale appears twice.
type Harm struct {
	Contradiction
	Readers []string
	// Stale is set if the readers had no planned change, and so no error.
	Stale bool
}

// Diagnose groups the errors of a run by cause. Errors of other families are
// left to speak for themselves.
func Diagnose(facts Facts) Diagnosis {
	r := newRun(facts)
	groups := grouping{index: map[string]*cause{}}
	harms := harms{index: map[harmKey]int{}}
	for _, errors := range r.errorsByAddress() {
		for _, c := range r.causes(errors) {
			groups.add(c)
			for _, contradiction := range c.contradictions {
				harms.add(contradiction, c.errors[0].Address, false)
			}
		}
	}
	for _, c := range r.staleReaders() {
		groups.add(c)
		for _, reader := range c.stale {
			harms.add(c.contradictions[0], reader, true)
		}
	}
	slices.SortStableFunc(groups.causes, func(a, b *cause) int {
		return cmp.Or(cmp.Compare(rank(a.class), rank(b.class)), cmp.Compare(len(b.errors), len(a.errors)))
	})
	diagnosis := Diagnosis{Harmful: harms.list}
	for _, c := range groups.causes {
		diagnosis.Findings = append(diagnosis.Findings, r.finding(c))
	}
	return diagnosis
}

// harms gathers the readers of each contradiction.
type harms struct {
	list  []Harm
	index map[harmKey]int
}

type harmKey struct {
	subject, path string
	create, stale bool
}

func (h *harms) add(c Contradiction, reader string, stale bool) {
	key := harmKey{cmp.Or(c.Address, c.Type), c.Path.String(), c.Create, stale}
	i, ok := h.index[key]
	if !ok {
		i = len(h.list)
		h.index[key] = i
		h.list = append(h.list, Harm{Contradiction: c, Stale: stale})
	}
	if !slices.Contains(h.list[i].Readers, reader) {
		h.list[i].Readers = append(h.list[i].Readers, reader)
	}
}
