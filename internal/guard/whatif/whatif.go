// Package whatif is the repair for known values that a provider derives from an unknown one, from
// chance or from the clock. It has the provider asked again, and widens what differs.
//
// The guard calls it. It speaks to the provider only through package trial.
package whatif

import (
	"context"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/steadyplan/steadyplan/internal/guard/cover"
	"github.com/steadyplan/steadyplan/internal/guard/repair"
	"github.com/steadyplan/steadyplan/internal/guard/trial"
	"github.com/steadyplan/steadyplan/internal/report"
	"github.com/steadyplan/steadyplan/internal/tf/values"
)

// Repair serves one configured provider.
type Repair struct {
	asker  *trial.Asker
	shared sharedFindings
}

// New returns the repair for the provider that asker asks.
func New(asker *trial.Asker) *Repair { return &Repair{asker: asker} }

// Propose widens what the provider plans differently when it is asked again. A provider that errs,
// hangs or crashes just teaches it nothing.
func (r *Repair) Propose(ctx context.Context, plan repair.Plan) repair.Proposal {
	unchanged := plan.Config.IsWhollyKnown() && !plan.Changes()
	trials := plan.Trials(r.asker)
	if unchanged || trials == nil || isSettled(plan) {
		return repair.Proposal{}
	}
	return r.shared.findOrAsk(plan, func() (repair.Proposal, bool) { return ask(ctx, plan, trials) })
}

// ask also reports whether it heard all that it asked for.
func ask(ctx context.Context, plan repair.Plan, trials *trial.Series) (repair.Proposal, bool) {
	outcome := trials.Basic(ctx)
	widenings := widen(plan, outcome)

	// Only the legacy SDK may plan a collection otherwise than as configured.
	wantsNarrower := func(w cover.Widening) bool { return losesCollection(plan, w) }
	if plan.Legacy && slices.ContainsFunc(widenings, wantsNarrower) {
		outcome = trials.Thorough(ctx)
		widenings = widen(plan, outcome)
	}

	reason := report.UnstableValue
	if outcome.Tested {
		reason = report.DerivedValue
	}
	proposal := repair.Proposal{Tested: outcome.Tested, MayReplace: outcome.MayReplace, Untried: outcome.Untried}
	for _, w := range widenings {
		proposal.Edits = append(proposal.Edits, repair.Edit{Path: w.Path, Value: w.Value, Reason: reason})
	}
	return proposal, outcome.Finished
}

// widen holds the answers against the plan as repaired so far, so that all it finds is news.
func widen(plan repair.Plan, outcome trial.Outcome) []cover.Widening {
	evidence := plan.Evidence(outcome)
	var widenings []cover.Widening
	for _, path := range evidence.Contradicted(plan.Repaired) {
		widenings = append(widenings, evidence.Widen(plan.Repaired, path)...)
	}
	return widenings
}

// losesCollection reports whether a widening takes configured elements out of the plan, which
// further trials might save.
func losesCollection(plan repair.Plan, w cover.Widening) bool {
	hasElements := func(v cty.Value) bool {
		at, ok := values.At(v, w.Path)
		return ok && len(values.Children(at)) > 0
	}
	return !w.Value.IsKnown() && hasElements(plan.Repaired) && hasElements(plan.Config)
}
