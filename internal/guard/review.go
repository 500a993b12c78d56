package guard

import (
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/steadyplan/steadyplan/internal/guard/repair"
	"github.com/steadyplan/steadyplan/internal/tf/attrpath"
	"github.com/steadyplan/steadyplan/internal/tf/contract"
	"github.com/steadyplan/steadyplan/internal/tf/plan"
	"github.com/steadyplan/steadyplan/internal/tf/values"
)

// Judge says what stands in the way of a widening beyond the resource itself.
type Judge func(Edit) Obstacle

type edit = repair.Edit

// withheld is an edit that was not made.
type withheld struct {
	edit
	obstacle Obstacle
}

// outcome is a plan after review.
type outcome struct {
	planned  cty.Value
	admitted []edit
	withheld []withheld
	allowed  []attrpath.Path
}

// review makes those of the repairs' edits that keep the promises. Every proposal passes through here.
func (p *planning) review(judge Judge) outcome {
	// The engine never checks a plan without a change. Giving it one that may become a replacement, or that
	// is only half repaired, would stop a run that works.
	if p.Action == plan.NoOp && len(p.proposal.MayReplace) > 0 {
		judge = func(Edit) Obstacle { return Obstacle{Kind: MayForceReplacement} }
	}
	result := outcome{planned: p.Planned}
	for _, e := range p.proposal.Edits {
		p.consider(&result, e, judge)
	}
	if p.Action == plan.NoOp && len(result.withheld) > 0 {
		return result.withholdAll(p.Planned, result.withheld[0].obstacle)
	}
	return result
}

func (o outcome) withholdAll(original cty.Value, obstacle Obstacle) outcome {
	for _, e := range o.admitted {
		o.withheld = append(o.withheld, withheld{e, obstacle})
	}
	return outcome{planned: original, withheld: o.withheld, allowed: o.allowed}
}

// consider adds one edit to the outcome, as made or as withheld, or drops it.
func (p *planning) consider(result *outcome, e edit, judge Judge) {
	current, exists := values.At(result.planned, e.Path)
	if !exists || len(e.Path) == 0 || current.RawEquals(e.Value) {
		return
	}
	if e.OnlyForChangedReader && len(p.readsServedBy(e)) == 0 {
		return
	}
	edited, fits := values.Replace(result.planned, e.Path, e.Value)
	valid := fits && (p.Legacy || !p.addsFaults(result.planned, edited))
	if !valid {
		// It matters only to a plan without a change, whose other edits must then go too.
		if p.Action == plan.NoOp {
			result.withhold(e, Obstacle{Kind: InvalidPlan})
		}
		return
	}
	obstacle := p.obstacleTo(e, judge)
	if obstacle.Kind == Needless {
		return
	}
	if obstacle.Exists() {
		result.withhold(e, obstacle)
		return
	}
	result.admitted = slices.DeleteFunc(result.admitted, func(earlier edit) bool { return supersedes(e, earlier) })
	result.planned = edited
	result.allowed = append(result.allowed, attrpath.FromCty(e.Path))
	result.admitted = append(result.admitted, e)
}

// supersedes reports whether an edit leaves nothing to say of an earlier one. Inside a collection
// that it has rebuilt, the earlier path may even lead to another element.
func supersedes(later, earlier edit) bool {
	if !values.Within(earlier.Path, later.Path) {
		return false
	}
	return !later.Value.IsKnown() || !later.Invisible && len(earlier.Path) > len(later.Path)
}

func (o *outcome) withhold(e edit, obstacle Obstacle) {
	covered := slices.ContainsFunc(o.withheld, func(earlier withheld) bool {
		return values.Within(e.Path, earlier.Path)
	})
	if !e.Invisible && !covered {
		o.withheld = append(o.withheld, withheld{e, obstacle})
	}
}

// addsFaults reports whether the engine's strict check would refuse the edited plan for something
// that it accepted before.
func (p *planning) addsFaults(before, after cty.Value) bool {
	engine := p.guard.options.Engine
	faults := contract.PlanValid(engine, p.Block, p.Prior, p.Config, after)
	if len(faults) == 0 {
		return false
	}
	old := contract.PlanValid(engine, p.Block, p.Prior, p.Config, before)
	for _, fault := range faults {
		same := func(other contract.Fault) bool { return other.Kind == fault.Kind && other.Path.Equals(fault.Path) }
		if !slices.ContainsFunc(old, same) {
			return true
		}
	}
	return false
}

// obstacleTo says why an edit could destroy something or break the run, if it could.
func (p *planning) obstacleTo(e edit, judge Judge) Obstacle {
	keepsObject := p.Action != plan.Create && !p.Action.Replaces()
	overlaps := func(path cty.Path) bool { return values.Within(e.Path, path) || values.Within(path, e.Path) }
	if keepsObject && slices.ContainsFunc(p.RequiresReplace, overlaps) {
		return Obstacle{Kind: ForcesReplacement}
	}
	return judge(p.describeEdit(e, Obstacle{}))
}
