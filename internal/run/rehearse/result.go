package rehearse

import (
	"cmp"
	"slices"

	"github.com/steadyplan/steadyplan/internal/guard"
	"github.com/steadyplan/steadyplan/internal/report"
	"github.com/steadyplan/steadyplan/internal/tf/addr"
	"github.com/steadyplan/steadyplan/internal/tf/plan"
)

// result tells how the best round differs from the plain engine's plan.
func (r *Rehearsal) result() Result {
	result := Result{Run: r.best.run}
	if r.best.run.Failed() {
		return result // there is no plan to speak of
	}
	var shielded []report.Shielded
	repaired := map[string][]string{}
	for _, t := range r.best.turns {
		if t.answer.Noteworthy() {
			answer := r.lastAnswer(t)
			result.Answers = append(result.Answers, answer)
			names := t.repairedAttributes()
			for _, address := range answer.Addresses {
				repaired[address] = append(repaired[address], names...)
			}
		}
		if t.isShielded() {
			shielded = append(shielded, r.describeShield(t)...)
		}
	}
	slices.SortFunc(shielded, func(a, b report.Shielded) int { return cmp.Compare(a.Address, b.Address) })
	differences := r.actionDifferences(r.best)

	summary := guard.Summarize(result.Answers)
	summary.Shielded = shielded
	summary.Readers = r.obscuredReaders(repaired)
	for _, d := range differences {
		summary.Actions = append(summary.Actions, report.ActionChange{
			Address: d.address.String(), Plain: d.plain, Guarded: d.guarded, SensitivityOnly: d.sensitivityOnly,
		})
	}
	slices.SortFunc(summary.Actions, func(a, b report.ActionChange) int { return cmp.Compare(a.Address, b.Address) })
	r.noteReplacedReaders(summary.Repairs, result.Answers, differences)
	if r.baseline.run.Failed() {
		r.warnings = append(r.warnings, "without steadyplan's repairs this plan fails, so there is no plain plan to "+
			"compare its actions with")
	}
	result.Report = report.Merge(summary, r.guard.Report(), report.Report{Warnings: r.warnings})
	return result
}

// lastAnswer returns a turn's answer with its addresses, and with the reasons that later rounds have found.
func (r *Rehearsal) lastAnswer(t *turn) guard.Answer {
	answer := t.answer
	if r.best == r.baseline && t.call.examination != nil {
		answer = t.call.examination.Decide(r.lastJudgeOf(t.call))
	}
	answer.Withheld = slices.Clone(answer.Withheld)
	for i, e := range answer.Withheld {
		if latest := r.judgeOf(t.call)(e.Widening); latest.Exists() {
			answer.Withheld[i].Obstacle = latest
		}
	}
	for _, address := range r.addressesOf(r.best, t) {
		answer.Addresses = append(answer.Addresses, address.String())
	}
	return answer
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

// actionDifference is a resource with another action than in the plain engine's plan.
type actionDifference struct {
	address         addr.Resource
	plain, guarded  plan.Action
	sensitivityOnly bool
}

func (r *Rehearsal) actionDifferences(rd *round) []actionDifference {
	if r.baseline.run.Failed() {
		return nil
	}
	// The baseline is the plain engine's plan, except for the updates that its own edits have added.
	added := map[string]bool{}
	for _, t := range r.baseline.turns {
		if t.answer.AddsChange {
			for _, change := range r.baseline.find(t.answer) {
				added[change.Address.String()] = change.Action == plan.Update
			}
		}
	}
	if rd == r.baseline && len(added) == 0 {
		return nil
	}
	baseline := r.baseline.plan().ByAddress()
	var differences []actionDifference
	for address, change := range rd.plan().ByAddress() {
		d := actionDifference{address: change.Address, plain: plan.NoOp, guarded: change.Action}
		if was := baseline[address]; was != nil && !added[address] {
			d.plain = was.Action
		}
		if d.plain.String() != d.guarded.String() {
			d.sensitivityOnly = change.UpdatesOnlySensitivity()
			differences = append(differences, d)
		}
	}
	return differences
}

// noteReplacedReaders gives each repair the added replacements that it may have caused.
func (r *Rehearsal) noteReplacedReaders(
	repairs []report.Repair, answers []guard.Answer, differences []actionDifference,
) {
	replaced := map[string][]string{} // by block
	for _, d := range differences {
		if d.guarded.Replaces() {
			block := d.address.Block().String()
			replaced[block] = append(replaced[block], d.address.String())
		}
	}
	if len(replaced) == 0 || r.graph == nil {
		return
	}
	type place struct{ resourceType, path string }
	readers := map[place][]string{}
	for _, answer := range answers {
		for _, e := range answer.Made {
			at := place{e.Repair.Type, e.Repair.Path}
			for _, reader := range r.graph.Reach(e.Widening).Readers {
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
