package rehearse

import (
	"slices"

	"github.com/steadyplan/steadyplan/internal/report"
	"github.com/steadyplan/steadyplan/internal/tf/addr"
	"github.com/steadyplan/steadyplan/internal/tf/config"
	"github.com/steadyplan/steadyplan/internal/tf/graph"
	"github.com/steadyplan/steadyplan/internal/tf/plan"
)

// This file guesses which units caused a harm. A wrong guess costs a round, and never the plan's safety.

// suspect is a unit that a round let through.
type suspect struct {
	unit
	// address is zero if no plan tells it.
	address addr.Resource
	// reached is all that the unit may touch, by the reference graph.
	reached graph.Reach
}

// lineup holds the suspects of one round.
type lineup struct {
	graph *graph.Graph
	all   []*suspect
	// byBlock indexes them by the blocks that they reach, and byAddress by their own instance.
	byBlock, byAddress map[string][]*suspect
}

func newLineup(reads *graph.Graph) *lineup {
	return &lineup{graph: reads, byBlock: map[string][]*suspect{}, byAddress: map[string][]*suspect{}}
}

func (r *Rehearsal) lineupOf(rd *round) *lineup {
	l := newLineup(r.graph)
	for _, t := range rd.turns {
		addresses := r.addressesOf(rd, t)
		if len(addresses) == 0 {
			addresses = []addr.Resource{{}}
		}
		// A shielded reader's edits are those of the baseline's call.
		edited := t.call
		if t.isShielded() {
			edited = t.earlier
		}
		for _, address := range addresses {
			for _, e := range t.answer.Made {
				if !edited.isSettled(e.Widening) {
					l.add(unit{subjectOf(edited), e.Widening.Path.String()}, address, e.Widening)
				}
			}
			if t.gainedChange() {
				wholeObject := graph.Widening{Type: t.call.request.Type(), NewChange: true}
				l.add(unit{subject: subjectOf(t.call)}, address, wholeObject)
			}
		}
	}
	return l
}

// gainedChange reports whether a reader has a change that a shield could take back.
func (t *turn) gainedChange() bool {
	if !t.readsWidened() || t.isShielded() || t.earlier == nil {
		return false
	}
	now := t.call.action(t.answer.Response)
	return now != plan.NoOp && now != t.earlier.action(t.earlier.response)
}

func (l *lineup) add(u unit, address addr.Resource, w graph.Widening) {
	s := &suspect{unit: u, address: address}
	l.all = append(l.all, s)
	l.byAddress[address.String()] = append(l.byAddress[address.String()], s)
	if l.graph == nil {
		return
	}
	w.Address = address.String()
	s.reached = l.graph.Reach(w)
	var blocks []string
	for _, reader := range s.reached.Readers {
		blocks = append(blocks, reader.Address)
	}
	for _, blocker := range s.reached.Blockers {
		blocks = append(blocks, blocker.Address)
	}
	for _, block := range report.Unique(blocks) {
		l.byBlock[block] = append(l.byBlock[block], s)
	}
}

// reaching returns the suspects from which a reference leads to a harm.
func (l *lineup) reaching(h harm) []*suspect {
	switch {
	case l.graph == nil:
		return nil
	case !h.address.IsZero():
		return l.byBlock[h.address.Block().String()]
	case h.obstacle.Kind == report.AmbiguousProvider:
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

func isPreventDestroy(b graph.Blocker) bool { return b.What == config.GatePreventDestroy }

// blockerAt returns the place that must stay known at a position, if the suspect reaches one.
func (s *suspect) blockerAt(pos config.Pos) *graph.Blocker {
	for i, blocker := range s.reached.Blockers {
		if blocker.Pos == pos {
			return &s.reached.Blockers[i]
		}
	}
	return nil
}

// likeliest returns the suspects to withhold first for a harm, among those not yet held.
func (l *lineup) likeliest(h harm, held holds) []*suspect {
	isFree := func(s *suspect) bool { return !held[s.unit].Exists() }
	if h.ownChange {
		// The built-in provider's resources are no suspects, since they cannot be shielded.
		if own := keep(l.byAddress[h.address.String()], isFree); len(own) > 0 {
			return narrow(own, isGainedChange)
		}
	}
	suspects := keep(l.reaching(h), isFree)
	if len(suspects) == 0 {
		suspects = keep(l.all, isFree)
	}
	if l.graph != nil && !h.address.IsZero() {
		suspects = narrow(suspects, func(s *suspect) bool { return mayRead(l.graph, h.address, s.address) })
	}
	// In a fleet, an instance mostly reads the one with the same key.
	if keys := h.address.Keys(); len(keys) > 0 {
		suspects = narrow(suspects, func(s *suspect) bool { return slices.Equal(s.address.Keys(), keys) })
	}
	// Shielding a reader on the way costs less than giving up the widening, which others may need.
	return narrow(suspects, isGainedChange)
}

func isGainedChange(s *suspect) bool { return s.path == "" }

// narrow returns the suspects that pass a test, or all if none does.
func narrow(suspects []*suspect, likely func(*suspect) bool) []*suspect {
	if fewer := keep(suspects, likely); len(fewer) > 0 {
		return fewer
	}
	return suspects
}

// obstacle words a harm for one suspect. The graph can often say what stands at the line of an error.
func (s *suspect) obstacle(h harm) report.Obstacle {
	obstacle := h.obstacle
	if blocker := s.blockerAt(h.pos); blocker != nil {
		obstacle.Reader, obstacle.Place = blocker.Address, blocker.String()
	}
	return obstacle
}
