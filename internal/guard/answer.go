package guard

import (
	"cmp"
	"slices"
	"sync"

	"github.com/steadyplan/steadyplan/internal/plugin/provider"
	"github.com/steadyplan/steadyplan/internal/report"
	"github.com/steadyplan/steadyplan/internal/tf/attrpath"
	"github.com/steadyplan/steadyplan/internal/tf/graph"
	"github.com/steadyplan/steadyplan/internal/tf/plan"
)

// Answer is what the guard made of one plan call.
type Answer struct {
	Request provider.PlanRequest
	// Original is the provider's response, and Response the one that the engine gets.
	Original, Response provider.PlanResponse
	// Made and Withheld are the edits that the repairs proposed.
	Made, Withheld []Edit
	// Allowed lists the paths that the judge allowed. Made lacks those that a later edit covers.
	Allowed []attrpath.Path
	// AddsChange says that the provider planned nothing, and the edits make that an update.
	AddsChange bool
	// MayReplace lists the arguments whose value, once known, may turn an update into a replacement.
	MayReplace []string
	// Untried lists those for which that could not be ruled out. It is no reason for a warning, only for a stage.
	Untried []attrpath.Path
	// Addresses lists the instances that the call was about. The guard cannot know; a rehearsal does.
	Addresses []string
}

// Edit is one proposed edit, without its value.
type Edit struct {
	Widening graph.Widening
	// Repair is the edit as a report shows it. An invisible edit is in no report.
	Repair    report.Repair
	Invisible bool
	// DependsOnUnknown says that the provider's plan leans on a value that is not known yet. Otherwise
	// the edit is about what the apply will change.
	DependsOnUnknown bool
	// BuiltIn says that a built-in rule asks for it.
	BuiltIn bool
	// OnlyFor is set if the edit is needless unless one of these readers has a change anyway.
	OnlyFor []graph.Read
	// ShowsInput says that the engine would print an old value which holds one of the arguments.
	ShowsInput bool
	// Unsettles lists what the apply may change against its plan, where the edit is all that gives it a change.
	Unsettles []attrpath.Path
	// Obstacle is why it was withheld.
	Obstacle Obstacle
}

// Noteworthy reports whether there is anything to tell the user.
func (a Answer) Noteworthy() bool { return len(a.Made)+len(a.Withheld)+len(a.MayReplace) > 0 }

// mayReplaceUnplaced reports whether an update may turn into a replacement at an address that nobody
// has found. With an address, package foresee has more to say about it.
func (a Answer) mayReplaceUnplaced() bool { return len(a.MayReplace) > 0 && len(a.Addresses) == 0 }

// describe fills in what a review did.
func (p *planning) describe(answer *Answer, result outcome) {
	unknown := sync.OnceValue(p.unknownArguments)
	describe := func(e edit, obstacle Obstacle) Edit {
		described := p.describeEdit(e, obstacle)
		described.Repair.Unknown = behind(e, unknown())
		return described
	}
	for _, e := range result.admitted {
		answer.Made = append(answer.Made, describe(e, Obstacle{}))
	}
	for _, w := range result.withheld {
		answer.Withheld = append(answer.Withheld, describe(w.edit, w.obstacle))
	}
	answer.Allowed = result.allowed
	answer.AddsChange = p.Action == plan.NoOp && len(result.admitted) > 0
	for _, path := range p.proposal.MayReplace {
		answer.MayReplace = append(answer.MayReplace, p.PublicPath(path).String())
	}
	answer.MayReplace = sortedSet(answer.MayReplace)
	for _, path := range p.proposal.Untried {
		answer.Untried = append(answer.Untried, p.PublicPath(path))
	}
}

func (p *planning) describeEdit(e edit, obstacle Obstacle) Edit {
	repair := report.Repair{
		Repair: e.Reason.Repair(), Type: p.Type, Path: p.PublicPath(e.Path).String(),
		Reason: cmp.Or(e.RuleReason, e.Reason.String()), Rule: e.Rule,
	}
	for _, path := range e.Hides {
		repair.Hides = append(repair.Hides, path.String())
	}
	return Edit{
		Widening: p.widening(e.Path), Repair: repair, Invisible: e.Invisible, Obstacle: obstacle,
		DependsOnUnknown: !e.ChangesOnApply, BuiltIn: e.BuiltIn,
		OnlyFor:    p.readsServedBy(e),
		ShowsInput: p.showsInput(e.Path), Unsettles: p.unsettled(),
	}
}

// Summarize returns a report of the repairs that were made and withheld, once for each type and path.
func Summarize(answers []Answer) report.Report {
	var r report.Report
	for _, answer := range answers {
		for _, e := range visible(answer.Made) {
			e.Repair.Addresses = answer.Addresses
			r.Repairs = append(r.Repairs, e.Repair)
		}
		for _, e := range visible(answer.Withheld) {
			r.Withheld = append(r.Withheld, report.Withheld{
				Repair: e.Repair.Repair, Type: e.Repair.Type, Path: e.Repair.Path, Addresses: answer.Addresses,
				Because: e.Obstacle.String(), Reader: e.Obstacle.Reader, Origin: e.Repair.Origin,
			})
		}
		if answer.mayReplaceUnplaced() {
			r.Warnings = append(r.Warnings, lateReplacementWarning(answer))
		}
	}
	slices.Sort(r.Warnings)
	return report.Merge(r)
}

func visible(edits []Edit) []Edit {
	return slices.DeleteFunc(slices.Clone(edits), func(e Edit) bool { return e.Invisible })
}

func sortedSet(items []string) []string {
	slices.Sort(items)
	return slices.Compact(items)
}
