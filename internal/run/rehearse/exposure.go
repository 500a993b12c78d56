package rehearse

import (
	"slices"

	"github.com/steadyplan/steadyplan/internal/report"
	"github.com/steadyplan/steadyplan/internal/tf/addr"
	"github.com/steadyplan/steadyplan/internal/tf/graph"
	"github.com/steadyplan/steadyplan/internal/tf/plan"
)

// This file finds harm that no plan shows. A resource without a change is never planned again, so it
// cannot stop an apply, whatever it reads. Once we give it a change it can, and so can its own readers.

func (r *Rehearsal) exposures(rd *round) []harm {
	added := r.actionDifferences(rd)
	if r.graph == nil || len(added) == 0 {
		return nil
	}
	return slices.Concat(r.readersOfWithheldValues(rd, added), r.readersOfAddedChanges(rd, added))
}

// readersOfWithheldValues finds the resources that only we give a change, and that also read a value
// which is known not to hold.
func (r *Rehearsal) readersOfWithheldValues(rd *round, added []actionDifference) []harm {
	unreliable := r.withheldValuesByReader(rd)
	var harms []harm
	for _, difference := range added {
		reader := difference.address
		mayBeRead := func(source addr.Resource) bool { return mayRead(r.graph, reader, source) }
		if difference.plain == plan.NoOp && slices.ContainsFunc(unreliable[reader.Block().String()], mayBeRead) {
			h := harmAt(report.ExposesReader, reader)
			h.ownChange = true
			harms = append(harms, h)
		}
	}
	return harms
}

// withheldValuesByReader lists, for each block, the instances from which it may read a withheld value.
func (r *Rehearsal) withheldValuesByReader(rd *round) map[string][]addr.Resource {
	byReader := map[string][]addr.Resource{}
	for _, t := range rd.turns {
		if len(t.answer.Withheld) == 0 {
			continue
		}
		// What is not applied keeps its values.
		applied := keep(rd.find(t.answer), func(change *plan.Change) bool { return change.Action != plan.NoOp })
		for _, change := range applied {
			for _, e := range t.answer.Withheld {
				e.Widening.Address = change.Address.String()
				for _, reader := range r.graph.Reach(e.Widening).Readers {
					if reader.Direct {
						byReader[reader.Address] = append(byReader[reader.Address], change.Address)
					}
				}
			}
		}
	}
	return byReader
}

// mayRead is false where the references show that one instance does not read another.
func mayRead(reads *graph.Graph, reader, source addr.Resource) bool {
	if reader.Module.IsSiblingOf(source.Module) {
		return false
	}
	block := source.Block().String()
	referred := false
	for _, reference := range reads.Sources(reader.String(), nil) {
		if reference.Address != block {
			continue
		}
		if reference.Key == "" || addr.Key(reference.Key).Selects(source.Key) {
			return true
		}
		referred = true
	}
	return !referred
}

// readersOfAddedChanges finds the readers whose own change counts on an old value, and that read from
// something which only we make change. Without the guard that value would have stayed.
func (r *Rehearsal) readersOfAddedChanges(rd *round, added []actionDifference) []harm {
	changedByUs := map[string]bool{}
	for _, difference := range added {
		changedByUs[difference.address.Block().String()] = true
	}
	isChangedByUs := func(source graph.Source) bool { return changedByUs[source.Address] }
	var harms []harm
	for _, t := range keep(rd.turns, (*turn).countsOnOldValue) {
		for _, change := range rd.find(t.answer) {
			sources := r.graph.Sources(change.Address.String(), nil)
			if change.Action != plan.NoOp && slices.ContainsFunc(sources, isChangedByUs) {
				harms = append(harms, harmAt(report.ExposesReader, change.Address))
			}
		}
	}
	return harms
}

// countsOnOldValue reports whether a reader's plan holds only if a widened value stays as it is.
func (t *turn) countsOnOldValue() bool {
	if !t.readsWidened() {
		return false
	}
	for _, e := range t.answer.Withheld {
		// A rule is about what the apply changes. Every other repair is about a plan that leans on an unknown.
		if e.Repair.Repair != report.Rules {
			return true
		}
	}
	return t.isShielded() || len(t.answer.MayReplace) > 0
}
