// Package explain turns the errors of a run into findings: one for each cause,
// naming the real culprit where the evidence allows, and what to do next.
//
// A guarded run calls it when the engine has ended, and the explain command calls it on a pasted
// log. It runs no engine or provider, writes no file, and never sees a value.
package explain

import (
	"cmp"
	"slices"

	"github.com/steadyplan/steadyplan/internal/diagnose/enginelog"
	"github.com/steadyplan/steadyplan/internal/guard/reach"
	"github.com/steadyplan/steadyplan/internal/guard/result"
	"github.com/steadyplan/steadyplan/internal/report"
	"github.com/steadyplan/steadyplan/internal/tf/attrpath"
)

// Contradiction is an attribute whose value after apply contradicts its plan.
type Contradiction struct {
	// Address is the full address. It may be empty or lack its instance keys.
	Address        string
	Type, Provider string
	Path           attrpath.Path
	// Create is set if the object was being created, and not updated.
	Create bool
	// Configured is set if the provider overwrote what the configuration says.
	Configured bool
	// Ruled is set if a rule covers the attribute.
	Ruled bool
	// Withheld says why that rule was not applied. The apply of a saved plan does not know.
	Withheld string
	// Difference is set if the engine checks this provider's results. It tells whether the guard
	// had the result accepted.
	Difference *result.Difference
}

// Input is the evidence about one run.
type Input struct {
	// Log must list the planned changes for stale readers to be found. For a
	// saved plan, which the engine does not print again, fill in Planned, and
	// Refreshed with the instances in its prior state.
	Log enginelog.Log
	// Graph is the configuration. It may be nil.
	Graph *reach.Graph
	// Contradictions are those that the guard saw. Without the guard, those in
	// Log.Tolerated are added to them.
	Contradictions []Contradiction
	// Guarded is set if the run was under steadyplan.
	Guarded bool
	// Finishing is set if -finish was on.
	Finishing bool
	// Commands spells the commands in the advice.
	Commands report.Commands
}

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
func Diagnose(in Input) Diagnosis {
	r := newRun(in)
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
