// Package conclude turns what the guard saw on the wire into facts for package explain, by finding the
// address of each, and turns the findings into what package learn needs.
//
// A guarded run calls it when the engine has ended. It runs nothing, and writes no file.
package conclude

import (
	"fmt"
	"slices"

	"github.com/steadyplan/steadyplan/internal/diagnose/explain"
	"github.com/steadyplan/steadyplan/internal/diagnose/learn"
	"github.com/steadyplan/steadyplan/internal/guard"
	"github.com/steadyplan/steadyplan/internal/report"
	"github.com/steadyplan/steadyplan/internal/tf/attrpath"
	"github.com/steadyplan/steadyplan/internal/tf/plan"
	"github.com/steadyplan/steadyplan/internal/tf/state"
)

// Run is what is known of one run of the engine.
type Run struct {
	// Facts lack only the contradictions.
	Facts           explain.Facts
	Applies, Failed bool
	// ShowsNoRefresh says that Facts cannot tell which instances existed.
	ShowsNoRefresh bool
	Contradictions []guard.Contradiction
	// Withheld holds the repairs that the plan left out.
	Withheld []report.Withheld
	// Plan may be nil. State reads the state after the run, and is called only if need be.
	Plan  *plan.Plan
	State func() (*state.State, error)
}

// Conclusion is what a run comes to.
type Conclusion struct {
	Report       report.Report
	Harmful      []explain.Harm
	Observations []learn.Observation
}

// From diagnoses a run.
func From(run Run) Conclusion {
	var seen []located
	if run.Applies {
		// What the plan had left unknown can leave a reader stale, but is never the cause of an error.
		isBlameless := func(c guard.Contradiction) bool { return c.Foretold && run.Failed }
		seen = locate(slices.DeleteFunc(slices.Clone(run.Contradictions), isBlameless), run)
	}
	facts := run.Facts
	for _, c := range seen {
		facts.Contradictions = append(facts.Contradictions, explain.Contradiction{
			Address: c.address, Type: c.Type, Provider: c.Provider, Path: c.Path, Create: c.Create,
			Configured: c.Configured, Ruled: c.Ruled, Withheld: whyWithheld(c, run.Withheld), Difference: c.Difference,
			Foretold: c.Foretold, Extended: c.Extended,
		})
	}
	if len(seen) > 0 && run.ShowsNoRefresh {
		facts.Existing = existing(run)
	}
	diagnosis := explain.Diagnose(facts)

	r := report.Report{Findings: diagnosis.Findings, Tolerated: guard.Tolerated(run.Contradictions)}
	if run.Applies && run.Failed && len(r.Findings) > 0 {
		r.Progress = explain.Progress(facts)
	}
	if len(r.Findings) > 0 && slices.ContainsFunc(seen, isUnplaced) {
		if _, err := run.State(); err != nil {
			r.Warnings = append(r.Warnings, fmt.Sprintf("the findings may name no instance: %v", err))
		}
	}
	return Conclusion{
		Report: r, Harmful: diagnosis.Harmful,
		Observations: slices.Concat(learn.Refused(run.Contradictions), observations(seen, diagnosis.Harmful)),
	}
}

// existing lists the instances in the state. Those that the run created had a change, and so are not stale.
func existing(run Run) []string {
	now, err := run.State()
	if err != nil {
		return nil
	}
	var addresses []string
	for _, object := range now.Objects {
		addresses = append(addresses, object.Address.String())
	}
	return addresses
}

// isUnplaced reports whether an address was looked for in vain.
func isUnplaced(c located) bool {
	return c.address == "" && (c.Difference == nil || !c.Difference.Refused)
}

// whyWithheld returns the reason for which the plan left a contradicted attribute known, if it gave one.
func whyWithheld(c located, withheld []report.Withheld) string {
	for _, w := range withheld {
		path, err := attrpath.Parse(w.Path)
		sameInstance := len(w.Addresses) == 0 || slices.Contains(w.Addresses, c.address)
		if err == nil && w.Type == c.Type && sameInstance && path.Overlaps(c.Path) {
			return w.Because
		}
	}
	return ""
}

// observations lists the harms that a new rule would prevent.
func observations(seen []located, harmful []explain.Harm) []learn.Observation {
	var all []learn.Observation
	for _, harm := range harmful {
		isAlike := func(c located) bool { return c.Type == harm.Type && slices.Equal(c.Path, harm.Path) }
		i := slices.IndexFunc(seen, func(c located) bool { return c.address == harm.Address && isAlike(c) })
		if i < 0 {
			i = slices.IndexFunc(seen, isAlike)
		}
		if i < 0 || harm.Foretold {
			continue
		}
		observation := learn.Observation{
			Provider: harm.Provider, Type: harm.Type, Address: harm.Address, Path: harm.Path.Public().String(),
			Create: harm.Create, Unset: seen[i].Unset, Readers: harm.Readers,
		}
		for _, path := range seen[i].Changed {
			observation.Changed = append(observation.Changed, path.String())
		}
		all = append(all, observation.Of(harm.Difference))
	}
	return all
}
