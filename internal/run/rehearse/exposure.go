package rehearse

import (
	"maps"
	"slices"

	"github.com/steadyplan/steadyplan/internal/guard"
	"github.com/steadyplan/steadyplan/internal/tf/addr"
	"github.com/steadyplan/steadyplan/internal/tf/attrpath"
	"github.com/steadyplan/steadyplan/internal/tf/graph"
	"github.com/steadyplan/steadyplan/internal/tf/plan"
	"github.com/steadyplan/steadyplan/internal/tf/schema"
	"github.com/steadyplan/steadyplan/internal/tf/values"
)

// This file finds harm that no plan shows. A resource without a change is never planned again and never
// touched, so it cannot stop an apply. Once we give it a change it can, and so can whatever reads it.

// exposure is a side plan, looked at for the changes that only we have brought about.
type exposure struct {
	*Rehearsal
	side *sideRun
	// added holds those changes.
	added map[*plan.Change]bool
	// pending lists every create and update, by block.
	pending map[string][]*plan.Change
	// legacy holds the schemas of the types whose results the engine does not check.
	legacy map[string]*schema.Block
	// charted holds the types for which a built-in rule has said what their update changes.
	charted map[string]bool
	// widened holds, by type, the paths that have been made unknown.
	widened map[string][]attrpath.Path
}

func (r *Rehearsal) exposures(side *sideRun) []harm {
	e := r.newExposure(side)
	if len(e.added) == 0 {
		return nil
	}
	return slices.Concat(e.readersOfWithheldValues(), e.readersOfOldValues(), e.unsteadyReads(), e.conditions())
}

func (r *Rehearsal) newExposure(side *sideRun) *exposure {
	e := &exposure{
		Rehearsal: r, side: side, added: map[*plan.Change]bool{}, pending: map[string][]*plan.Change{},
		legacy: map[string]*schema.Block{}, charted: map[string]bool{}, widened: map[string][]attrpath.Path{},
	}
	for _, difference := range r.actionDifferences(side) {
		if difference.plain == plan.NoOp && !difference.UpdatesOnlySensitivity() {
			e.added[difference.Change] = true
		}
	}
	if len(e.added) == 0 {
		return e
	}
	for _, change := range side.Plan.Changes {
		writes := change.Action.Creates() || change.Action == plan.Update && !change.UpdatesOnlySensitivity()
		if change.IsCurrent() && writes {
			block := change.Address.Block().String()
			e.pending[block] = append(e.pending[block], change)
		}
	}
	for _, t := range side.allTurns() {
		e.noteType(t)
	}
	return e
}

func (e *exposure) noteType(t *turn) {
	resourceType := t.call.request.Type()
	if t.call.response.Legacy() && e.legacy[resourceType] == nil {
		e.legacy[resourceType] = t.call.block()
	}
	for _, edit := range t.answer.Made {
		// That a map gains keys says nothing about the rest of an update.
		e.charted[resourceType] = e.charted[resourceType] || edit.BuiltIn && len(edit.OnlyFor) == 0
		if !slices.ContainsFunc(e.widened[resourceType], edit.Widening.Path.Overlaps) {
			e.widened[resourceType] = append(e.widened[resourceType], edit.Widening.Path)
		}
	}
}

// addedChanges lists them in the order of the plan.
func (e *exposure) addedChanges() []*plan.Change {
	return keep(e.side.Plan.Changes, func(c *plan.Change) bool { return e.added[c] })
}

// readersOfWithheldValues finds the added changes that also read a value which is known not to hold.
func (e *exposure) readersOfWithheldValues() []harm {
	unreliable := e.withheldValuesByReader()
	var harms []harm
	for _, reader := range e.addedChanges() {
		mayBeRead := func(source addr.Resource) bool { return e.Graph.MayRead(reader.Address, source) }
		if slices.ContainsFunc(unreliable[reader.Address.Block().String()], mayBeRead) {
			h := harmOfChange(guard.ExposesReader, reader.Address)
			h.byWithheld = true
			harms = append(harms, h)
		}
	}
	return harms
}

// withheldValuesByReader lists, for each block, the instances from which it may read a withheld value.
func (e *exposure) withheldValuesByReader() map[string][]addr.Resource {
	byReader := map[string][]addr.Resource{}
	for _, t := range e.side.allTurns() {
		if len(t.answer.Withheld) == 0 {
			continue
		}
		// What is not applied keeps its values.
		applied := keep(e.side.find(t.answer), func(change *plan.Change) bool { return change.Action != plan.NoOp })
		for _, change := range applied {
			for _, edit := range t.answer.Withheld {
				edit.Widening.Address = change.Address.String()
				for _, reader := range e.Graph.Reach(edit.Widening).Readers {
					if reader.Direct {
						byReader[reader.Address] = append(byReader[reader.Address], change.Address)
					}
				}
			}
		}
	}
	return byReader
}

// readersOfOldValues finds the readers whose own change counts on an old value, and that read from
// an added change. Without the guard that value would have stayed.
func (e *exposure) readersOfOldValues() []harm {
	changedByUs := map[string]bool{}
	for change := range e.added {
		changedByUs[change.Address.Block().String()] = true
	}
	isChangedByUs := func(source graph.Source) bool { return changedByUs[source.Address] }
	var harms []harm
	for _, t := range keep(e.side.allTurns(), (*turn).countsOnOldValue) {
		for _, change := range e.side.find(t.answer) {
			sources := e.Graph.Sources(change.Address.String(), nil)
			if change.Action != plan.NoOp && slices.ContainsFunc(sources, isChangedByUs) {
				harms = append(harms, harmAt(guard.ExposesReader, change.Address))
			}
		}
	}
	return harms
}

// countsOnOldValue reports whether a reader's plan holds only if a widened value stays as it is.
func (t *turn) countsOnOldValue() bool {
	dependsOnUnknown := slices.ContainsFunc(t.answer.Withheld, func(e guard.Edit) bool { return e.DependsOnUnknown })
	return t.isReader && (dependsOnUnknown || t.isShielded() || len(t.answer.MayReplace) > 0)
}

// unsteadyReads finds where one change reads a value that another may change against its plan, and
// either of the two is an added one.
func (e *exposure) unsteadyReads() []harm {
	var harms []harm
	for _, block := range slices.Sorted(maps.Keys(e.pending)) {
		readers := e.pending[block]
		for _, reference := range e.Graph.Sources(block, nil) {
			if reference.Direct && reference.Kind == graph.FromResource {
				harms = append(harms, e.unsteadyReadsBy(readers, reference)...)
			}
		}
	}
	return harms
}

func (e *exposure) unsteadyReadsBy(readers []*plan.Change, reference graph.Source) []harm {
	isAdded := func(c *plan.Change) bool { return e.added[c] }
	addedReaders, sources := keep(readers, isAdded), e.pending[reference.Address]
	if len(addedReaders) == 0 || e.charted[reference.Type] {
		sources = keep(sources, isAdded)
	}
	sources = keep(sources, func(source *plan.Change) bool { return e.isUnsteady(source, reference.Path) })
	reads := func(reader, source *plan.Change) bool { return reference.MayMean(reader.Address, source.Address) }

	var harms []harm
	for _, source := range keep(sources, isAdded) {
		if i := slices.IndexFunc(readers, func(reader *plan.Change) bool { return reads(reader, source) }); i >= 0 {
			h := harmOfChange(guard.ExposesReader, source.Address)
			h.obstacle.Reader = readers[i].Address.String()
			harms = append(harms, h)
		}
	}
	planned := slices.DeleteFunc(sources, isAdded)
	for _, reader := range addedReaders {
		if slices.ContainsFunc(planned, func(source *plan.Change) bool { return reads(reader, source) }) {
			harms = append(harms, harmOfChange(guard.ExposesReader, reader.Address))
		}
	}
	return harms
}

// isUnsteady reports whether a change promises a value that its provider may well not keep to.
func (e *exposure) isUnsteady(change *plan.Change, path attrpath.Path) bool {
	block := e.legacy[change.Address.Type]
	if block == nil || !guard.MayChangeOnUpdate(block, path) || !values.Member(change.After.Cty(), path...).IsKnown() {
		return false
	}
	// A repair has said which part of such a value will change.
	isPartlyWidened := len(path) > 0 && slices.ContainsFunc(e.widened[change.Address.Type], path.Contains) &&
		!values.Member(change.After.Cty(), path...).IsWhollyKnown()
	return !isPartlyWidened
}

// conditions finds the added changes that a condition reads. It has passed with the values as they are,
// and would be checked again with new ones.
func (e *exposure) conditions() []harm {
	var harms []harm
	for _, change := range e.addedChanges() {
		whole := graph.Widening{Type: change.Address.Type, Address: change.Address.String()}
		blockers := e.Graph.Reach(whole).Blockers
		if i := slices.IndexFunc(blockers, isCondition); i >= 0 {
			h := harmOfChange(guard.ExposesCondition, change.Address)
			h.obstacle.Place = blockers[i].String()
			harms = append(harms, h)
		}
	}
	return harms
}
