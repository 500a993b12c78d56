package explain

import (
	"github.com/steadyplan/steadyplan/internal/diagnose/enginelog"
	"github.com/steadyplan/steadyplan/internal/diagnose/foresee"
	"github.com/steadyplan/steadyplan/internal/guard/result"
	"github.com/steadyplan/steadyplan/internal/report"
	"github.com/steadyplan/steadyplan/internal/tf/attrpath"
	"github.com/steadyplan/steadyplan/internal/tf/graph"
	"github.com/steadyplan/steadyplan/internal/tf/plan"
)

// Facts is what is known about one run.
type Facts struct {
	// Planned holds the changes of the plan. Started and Completed hold the steps of the apply, in
	// which a replacement is a Delete and a Create.
	Planned, Started, Completed []enginelog.Change
	// Existing lists the instances that were in the state before the run. No other is named as stale.
	Existing []string
	// Errors holds the engine's errors, of every kind.
	Errors []enginelog.Error
	// Tolerated holds the faults that the engine only logged. They stand in for Contradictions in a run
	// without the guard.
	Tolerated []enginelog.Tolerated
	// Truncated is set if any of those lists lacks entries.
	Truncated bool

	// Contradictions are those that the guard saw.
	Contradictions []Contradiction
	// OutOfDate reports whether a plan made after the apply would change an instance. It is asked only
	// about a reader that would be named as stale, so it can make that plan on its first call.
	// If it is nil, each such reader is named.
	OutOfDate func(address string) bool

	// Graph is the configuration, or nil if that cannot be read.
	Graph *graph.Graph
	// Guarded is set if the run was under steadyplan.
	Guarded bool
	// Finishing is set if -finish was on.
	Finishing bool
	// SavedPlan is the user's plan file, if the run applied one. Lacks lists the repairs that it visibly lacks.
	SavedPlan string
	Lacks     []foresee.Lack
	// Off names the repairs that are switched off.
	Off []string
	// Commands spells the commands in the advice.
	Commands report.Commands
}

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
	// Extended is set if a collection has gained an element.
	Extended bool
	// Ruled is set if a rule covers the attribute.
	Ruled bool
	// Foretold is set if the plan had left the value unknown, so that only a shielded reader is affected.
	Foretold bool
	// Withheld says why that rule was not applied. The apply of a saved plan does not know.
	Withheld string
	// Difference is set if the engine checks this provider's results. It tells whether the guard
	// had the result accepted.
	Difference *result.Difference
}

// FactsOf returns the facts in an engine's output, live or saved.
func FactsOf(log enginelog.Log) Facts {
	return Facts{
		Planned: log.Planned, Started: log.Started, Completed: log.Completed, Existing: log.Refreshed,
		Errors: log.Errors, Tolerated: log.Tolerated, Truncated: log.Truncated,
	}
}

// SetPlan takes Planned and Existing from a saved plan, which the engine does not print again when it applies it.
func (f *Facts) SetPlan(p *plan.Plan) {
	f.Planned, f.Existing = nil, nil
	for _, change := range p.Changes {
		address, deposed := change.Address.String(), change.Deposed != ""
		if change.Action != plan.NoOp {
			f.Planned = append(f.Planned, enginelog.Change{Address: address, Action: change.Action, Deposed: deposed})
		}
		if change.IsCurrent() && !change.Before.IsNull() {
			f.Existing = append(f.Existing, address)
		}
	}
}
