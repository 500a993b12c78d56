package rehearse

import (
	"slices"

	"github.com/steadyplan/steadyplan/internal/guard"
	"github.com/steadyplan/steadyplan/internal/report"
	"github.com/steadyplan/steadyplan/internal/tf/addr"
	"github.com/steadyplan/steadyplan/internal/tf/config"
	"github.com/steadyplan/steadyplan/internal/tf/graph"
	"github.com/steadyplan/steadyplan/internal/tf/plan"
)

// This file guesses which widenings caused a harm. A wrong guess costs a side plan, and never the plan's safety.

// suspect is a widening that a side plan had, or a change that a reader gained there.
type suspect struct {
	decision
	// address is zero if no plan tells it.
	address  addr.Resource
	widening graph.Widening
	// reached is all that it may touch, by the reference graph.
	reached graph.Reach
}

// suspects holds those of one side plan.
type suspects struct {
	graph *graph.Graph
	// baseline is nil if it failed.
	baseline *plan.Plan
	all      []*suspect
	// byBlock indexes them by the blocks that they reach, and byAddress by their own instance.
	byBlock, byAddress map[string][]*suspect
}

func newSuspects(references *graph.Graph, baseline *plan.Plan) *suspects {
	return &suspects{
		graph: references, baseline: baseline, byBlock: map[string][]*suspect{}, byAddress: map[string][]*suspect{},
	}
}

func (r *Rehearsal) suspectsOf(side *sideRun) *suspects {
	all := newSuspects(r.Graph, r.baseline.Plan)
	// Twins ask the same, and are decided together.
	listed := map[question]bool{}
	for _, t := range side.allTurns() {
		edits := keep(t.answer.Made, r.needsRehearsal)
		gainedChange := t.gainedChange()
		if listed[t.call.question] || len(edits) == 0 && !gainedChange {
			continue
		}
		listed[t.call.question] = true
		addresses := r.addressesOf(side, t)
		if len(addresses) == 0 {
			addresses = []addr.Resource{{}}
		}
		// A call is withheld as soon as one of its decisions is, so the first will do.
		for _, address := range addresses {
			for _, e := range edits {
				all.add(r.decisionsOn(t.call, e.Widening.Path.String())[0], address, e.Widening)
			}
			if gainedChange {
				wholeObject := graph.Widening{Type: t.call.request.Type(), NewChange: true}
				all.add(r.decisionsOn(t.call, "")[0], address, wholeObject)
			}
		}
	}
	return all
}

// gainedChange reports whether a reader has a change that a shield could take back.
func (t *turn) gainedChange() bool {
	if !t.isReader || t.isShielded() || t.plain == nil || t.call.isCreate() {
		return false
	}
	now := t.call.action(t.answer.Response)
	return now != plan.NoOp && now != t.plain.action(t.plain.response)
}

func (l *suspects) add(d decision, address addr.Resource, w graph.Widening) {
	w.Address = address.String()
	reached := l.graph.Reach(w)
	var blocks []string
	for _, reader := range reached.Readers {
		blocks = append(blocks, reader.Address)
	}
	for _, blocker := range reached.Blockers {
		blocks = append(blocks, blocker.Address)
	}
	blocks = report.Unique(blocks)
	s := &suspect{decision: d, address: address, widening: w, reached: reached}
	l.all = append(l.all, s)
	l.byAddress[w.Address] = append(l.byAddress[w.Address], s)
	for _, block := range blocks {
		l.byBlock[block] = append(l.byBlock[block], s)
	}
}

// reaching returns the suspects from which a reference leads to a harm.
func (l *suspects) reaching(h harm) []*suspect {
	switch {
	case !h.address.IsZero():
		return l.byBlock[h.address.Block().String()]
	case h.obstacle.Kind == guard.AmbiguousProvider:
		return keep(l.all, func(s *suspect) bool { return slices.ContainsFunc(s.reached.Blockers, isProvider) })
	}
	found := keep(l.all, func(s *suspect) bool { return s.blockerAt(h.pos) != nil })
	if len(found) == 0 {
		for _, resource := range l.graph.ResourceAt(h.pos.File, h.pos.Line) {
			found = append(found, l.byBlock[resource.Address]...)
		}
	}
	return found
}

func isProvider(b graph.Blocker) bool { return b.What == config.GateProvider }

func isCondition(b graph.Blocker) bool { return b.What == config.GateCondition }

// blockerAt returns the place that must stay known at a position, if the suspect reaches one.
func (s *suspect) blockerAt(pos config.Pos) *graph.Blocker {
	for i, blocker := range s.reached.Blockers {
		if blocker.Pos == pos {
			return &s.reached.Blockers[i]
		}
	}
	return nil
}

// likeliest returns the suspects to withhold first for a harm, among those that are not yet. traced says
// that each of them was seen to cause it.
func (l *suspects) likeliest(h harm, already withheld) (likeliest []*suspect, traced bool) {
	isFree := func(s *suspect) bool { return !already[s.decision].Exists() }
	if h.ownChange {
		// The built-in provider's resources are no suspects, since they cannot be shielded.
		if own := keep(l.byAddress[h.address.String()], isFree); len(own) > 0 {
			return narrow(own, isGainedChange), false
		}
	}
	likeliest = keep(l.reaching(h), isFree)
	if read, exact := l.readAt(h.pos, likeliest); len(read) > 0 {
		return read, exact
	}
	if len(likeliest) == 0 {
		likeliest = keep(l.all, isFree)
	}
	// In a fleet, an instance mostly reads the one with the same key.
	keys := h.address.Keys()
	hasSameKeys := func(s *suspect) bool { return len(keys) > 0 && slices.Equal(s.address.Keys(), keys) }
	mayBeRead := func(s *suspect) bool { return !h.address.IsZero() && l.graph.MayRead(h.address, s.address) }
	if sameKeys := keep(keep(likeliest, hasSameKeys), mayBeRead); len(sameKeys) > 0 {
		likeliest = sameKeys
	} else {
		likeliest = narrow(likeliest, mayBeRead)
	}
	// Shielding a reader on the way costs less than giving up the widening, which others may need.
	return narrow(likeliest, isGainedChange), false
}

// readAt returns the widenings that a failed count or for_each may read. exact says that it reads them all.
func (l *suspects) readAt(pos config.Pos, candidates []*suspect) (read []*suspect, exact bool) {
	if l.baseline == nil || len(candidates) < 2 || slices.ContainsFunc(candidates, isGainedChange) {
		return nil, false
	}
	widened := make([]graph.Value, len(candidates))
	for i, s := range candidates {
		widened[i] = graph.Value{Address: s.address, Path: s.widening.Path}
	}
	indexes, exact := l.graph.ReadAt(pos, l.baseline, widened)
	for _, index := range indexes {
		read = append(read, candidates[index])
	}
	return read, exact
}

func isGainedChange(s *suspect) bool { return s.path == "" }

// obstacle words a harm for one suspect. The graph can often say what stands at the line of an error.
func (s *suspect) obstacle(h harm) guard.Obstacle {
	obstacle := h.obstacle
	if blocker := s.blockerAt(h.pos); blocker != nil {
		obstacle.Reader, obstacle.Place = blocker.Address, blocker.String()
	}
	return obstacle
}
