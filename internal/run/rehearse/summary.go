package rehearse

import (
	"cmp"
	"slices"

	"github.com/steadyplan/steadyplan/internal/diagnose/enginelog"
	"github.com/steadyplan/steadyplan/internal/guard"
	"github.com/steadyplan/steadyplan/internal/report"
	"github.com/steadyplan/steadyplan/internal/tf/plan"
)

// Summary is how the real run's plan differs from the plain engine's.
type Summary struct {
	Report report.Report
	// MayReplace holds, by address, the arguments whose value may turn an update into a replacement.
	MayReplace map[string][]string
}

// Summarize is for a real run that has finished planning. own reads its plan if it saved one, and printed
// lists the changes that it has shown. To name addresses, it may have to make a side plan.
func (r *Rehearsal) Summarize(own func() *plan.Plan, printed []enginelog.Change) Summary {
	warnings := r.warnings() // before any side plan that only serves to find addresses
	addressesOf := r.newAddressFinder(own, printed)
	summary := Summary{MayReplace: map[string][]string{}}
	var answers []guard.Answer
	var shielded []report.Shielded
	var added []report.ActionChange
	repaired := map[string][]string{}
	for _, t := range r.real.allTurns() {
		if t.isShielded() {
			shielded = append(shielded, r.describeShield(t)...)
		}
		if !t.answer.Noteworthy() {
			continue
		}
		answer, names := t.answer, t.repairedAttributes()
		answer.Addresses = addressesOf(t)
		answers = append(answers, answer)
		for _, address := range answer.Addresses {
			repaired[address] = append(repaired[address], names...)
			if len(answer.MayReplace) > 0 {
				summary.MayReplace[address] = answer.MayReplace
			}
			if answer.AddsChange {
				added = append(added, report.ActionChange{Address: address, Plain: plan.NoOp, Guarded: plan.Update})
			}
		}
	}
	changes := guard.Summarize(answers)
	changes.Shielded, changes.Actions = shielded, added
	if r.rehearsedPlan() != nil {
		differences := r.actionDifferences(r.best)
		changes.Actions = describeActions(differences)
		changes.Readers = r.obscuredReaders(repaired)
		r.noteReplacedReaders(changes.Repairs, answers, differences)
	}
	slices.SortFunc(changes.Shielded, func(a, b report.Shielded) int { return cmp.Compare(a.Address, b.Address) })
	slices.SortFunc(changes.Actions, func(a, b report.ActionChange) int { return cmp.Compare(a.Address, b.Address) })
	summary.Report = report.Merge(changes, report.Report{Warnings: warnings})
	return summary
}

func (r *Rehearsal) warnings() []string {
	wasNeeded := slices.ContainsFunc(r.real.allTurns(), func(t *turn) bool { return t.call.isPutOff() })
	switch {
	case !wasNeeded || !r.isDone():
		return nil
	case r.failure != nil:
		return []string{"steadyplan could not rehearse this plan, and so has made only the repairs that can do " +
			"no harm: " + r.failure.Error()}
	case r.baseline.Plan == nil:
		return []string{"without steadyplan's repairs this plan fails, so there is no plain plan to compare its " +
			"actions with"}
	}
	return nil
}

func (r *Rehearsal) describeShield(t *turn) []report.Shielded {
	var all []report.Shielded
	for _, change := range r.best.find(t.answer) {
		// The user may have asked for the replacement, and then the shield has made no difference.
		if change.Action.Destroys() {
			continue
		}
		kept := change.Action
		if change.UpdatesOnlySensitivity() {
			kept = plan.NoOp
		}
		all = append(all, report.Shielded{Address: change.Address.String(), Action: kept, Avoided: t.avoided})
	}
	return all
}

// actionDifference is a change with another action than in the plain engine's plan.
type actionDifference struct {
	*plan.Change
	plain plan.Action
}

func (r *Rehearsal) actionDifferences(side *sideRun) []actionDifference {
	if r.baseline.Plan == nil || side == r.baseline.sideRun {
		return nil
	}
	baseline := r.baseline.byAddress()
	var differences []actionDifference
	for address, change := range side.byAddress() {
		d := actionDifference{Change: change, plain: plan.NoOp}
		if was := baseline[address]; was != nil {
			d.plain = was.Action
		}
		bothReplace := d.plain.Replaces() && d.Action.Replaces()
		if d.plain != d.Action && !bothReplace {
			differences = append(differences, d)
		}
	}
	return differences
}

func describeActions(differences []actionDifference) []report.ActionChange {
	var all []report.ActionChange
	for _, d := range differences {
		all = append(all, report.ActionChange{
			Address: d.Address.String(), Plain: d.plain, Guarded: d.Action, SensitivityOnly: d.UpdatesOnlySensitivity(),
		})
	}
	return all
}

// noteReplacedReaders gives each repair the added replacements that it may have caused.
func (r *Rehearsal) noteReplacedReaders(
	repairs []report.Repair, answers []guard.Answer, differences []actionDifference,
) {
	replaced := map[string][]string{} // by block
	for _, d := range differences {
		if d.Action.Replaces() {
			block := d.Address.Block().String()
			replaced[block] = append(replaced[block], d.Address.String())
		}
	}
	if len(replaced) == 0 {
		return
	}
	type place struct{ resourceType, path string }
	readers := map[place][]string{}
	for _, answer := range answers {
		for _, e := range answer.Made {
			at := place{e.Repair.Type, e.Repair.Path}
			for _, reader := range r.Graph.Reach(e.Widening).Readers {
				if !slices.Contains(readers[at], reader.Address) {
					readers[at] = append(readers[at], reader.Address)
				}
			}
		}
	}
	for i, repair := range repairs {
		for _, block := range readers[place{repair.Type, repair.Path}] {
			repairs[i].Replaces = append(repairs[i].Replaces, replaced[block]...)
		}
	}
}
