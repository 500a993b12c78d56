// Package repair is what every repair has in common: the plan that it is shown, and the edits
// that it may propose.
//
// The guard calls the repairs, none of which imports another. A repair only proposes, and answers
// for one promise: that its edits hold no value which it has made up. What an edit does to the rest
// of the plan, and how to take it out again before the apply, is the guard's business.
package repair

import (
	"context"
	"fmt"

	"github.com/zclconf/go-cty/cty"

	"github.com/steadyplan/steadyplan/internal/guard/cover"
	"github.com/steadyplan/steadyplan/internal/report"
	"github.com/steadyplan/steadyplan/internal/tf/attrpath"
	"github.com/steadyplan/steadyplan/internal/tf/values"
)

// Repair mends one kind of fault in a provider's plan. It must be safe for concurrent use.
//
// It is shown the plans of creates and updates that are made for approval. It never sees an answer
// with an error, a deferral, a destroy, a wholly known plan without a change, the legacy SDK's answer
// that asks for a replacement, or a plan made while a saved one is applied.
type Repair interface {
	Propose(ctx context.Context, plan Plan) Proposal
}

// Proposal is what a repair makes of one plan.
type Proposal struct {
	Edits []Edit
	// Tested says that the provider has planned sample values in place of the unknown ones, so a
	// provider that sorts, merges or adds elements has shown itself.
	Tested bool
	// MayReplace lists the arguments whose value, once known, may turn an update into a replacement.
	MayReplace []cty.Path
	// Untried lists the unknown arguments of an update for which that could not be ruled out.
	Untried []cty.Path
	// Failures has an error for each repair that broke down, and whose edits are therefore missing.
	// Run fills it in. The errors hold no values.
	Failures []error
}

// Edit exchanges the planned value at one path for a less known one, or for what the
// configuration says. The path never leads into a set.
type Edit struct {
	Path   cty.Path
	Value  cty.Value
	Reason report.Reason
	// Rule and RuleReason are the name and the words of the rule that asks for the edit, if one does.
	Rule, RuleReason string
	// ChangesOnApply says that the apply changes the value. Without it, the edit is taken to be about a
	// plan that leans on an unknown, whose readers need more care. BuiltIn says that the rule is a built-in one.
	ChangesOnApply, BuiltIn bool
	// Undecided lists the arguments for want of whose values the rule cannot tell whether it applies.
	Undecided []attrpath.Path
	// OnlyForChangedReader marks an edit that is worth making only if a reader has a change anyway.
	OnlyForChangedReader bool
	// ForNewKeys narrows that to the readers who would notice that the map at Path gains keys.
	ForNewKeys bool
	// Invisible marks an edit that shows in no plan, and so is not reported.
	Invisible bool
	// Hides lists the changes that the provider's plan shows at or below Path, and that Value
	// covers up. The paths start at the resource, and hold no map key or other value. Run fills it in.
	Hides []attrpath.Path
}

// Run shows a plan to each repair in turn, so that each sees what those before it proposed.
// It returns all the proposals as one. A repair that panics loses its own proposal, and no other.
func Run(ctx context.Context, repairs []Repair, plan Plan) Proposal {
	plan.Repaired = plan.Planned
	plan.shared = &shared{}
	for _, repair := range repairs {
		plan = runOne(ctx, repair, plan)
	}
	return plan.SoFar
}

// runOne returns the plan with one more repair's proposal in it, or else with its failure.
func runOne(ctx context.Context, repair Repair, plan Plan) (next Plan) {
	defer func() {
		cause := recover()
		if cause == nil {
			return
		}
		// The panic's own text may hold a value, so only its type is kept.
		failure := fmt.Errorf("panic of type %T in %T", cause, repair)
		next = plan
		next.SoFar.Failures = append(next.SoFar.Failures, failure)
		next.shared = &shared{} // the trials may have stopped halfway
	}()

	proposal := repair.Propose(ctx, plan)
	next = plan
	change := cover.Change{Prior: plan.Prior, Config: plan.Config, Planned: plan.Planned}
	for _, edit := range proposal.Edits {
		if !edit.Invisible {
			edit.Hides = cover.Hidden(plan.Block, edit.Path, change, edit.Value)
		}
		next.SoFar.Edits = append(next.SoFar.Edits, edit)
		next.Repaired, _ = values.Replace(next.Repaired, edit.Path, edit.Value)
	}
	next.SoFar.Tested = next.SoFar.Tested || proposal.Tested
	next.SoFar.MayReplace = append(next.SoFar.MayReplace, proposal.MayReplace...)
	next.SoFar.Untried = append(next.SoFar.Untried, proposal.Untried...)
	return next
}
