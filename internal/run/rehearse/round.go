package rehearse

import (
	"sync"

	"github.com/steadyplan/steadyplan/internal/guard"
	"github.com/steadyplan/steadyplan/internal/report"
	"github.com/steadyplan/steadyplan/internal/tf/addr"
	"github.com/steadyplan/steadyplan/internal/tf/plan"
)

// round is one plan of a rehearsal.
type round struct {
	run Run

	mu sync.Mutex
	// turns holds the plan calls that were edited, or that differ from the baseline's.
	turns []*turn
	// ambiguous says that a call could not be tied to one configuration of its provider.
	ambiguous bool
	finder    *plan.Finder
}

// turn is one plan call in one round.
type turn struct {
	call   *planCall
	answer guard.Answer
	// earlier is the baseline's call about the same object, where the call itself tells which that is.
	earlier *planCall
	// avoided is set if the call got the baseline's answer, and says what its own would have led to.
	avoided report.Avoided
}

// readsWidened reports whether the call differs from the baseline's, as a reader's does.
func (t *turn) readsWidened() bool { return !t.call.inBaseline }

func (t *turn) isShielded() bool { return t.avoided != "" }

func (rd *round) note(t *turn) {
	if !t.answer.Noteworthy() && !t.readsWidened() {
		return
	}
	rd.mu.Lock()
	defer rd.mu.Unlock()
	rd.turns = append(rd.turns, t)
}

func (rd *round) noteAmbiguity() {
	rd.mu.Lock()
	defer rd.mu.Unlock()
	rd.ambiguous = true
}

// plan returns the round's plan, which is empty if there is none to read.
func (rd *round) plan() *plan.Plan {
	if !rd.run.Failed() {
		if p, err := rd.run.Plan(); err == nil {
			return p
		}
	}
	return &plan.Plan{}
}

// find returns the changes that an answer in this round has led to. The round must have ended.
func (rd *round) find(answer guard.Answer) []*plan.Change {
	rd.mu.Lock()
	defer rd.mu.Unlock()
	if rd.finder == nil {
		rd.finder = rd.plan().Finder()
	}
	return rd.finder.Find(answer.Request.Type(), answer.Request.Prior().Untyped(), answer.Response.Planned().Untyped())
}

// addressesOf returns the instances that a turn in a round was about.
func (r *Rehearsal) addressesOf(rd *round, t *turn) []addr.Resource {
	changes := rd.find(t.answer)
	// A round that failed has no plan to look in.
	if len(changes) == 0 && t.earlier != nil {
		changes = r.baseline.find(t.earlier.firstAnswer)
	}
	var addresses []addr.Resource
	for _, change := range changes {
		addresses = append(addresses, change.Address)
	}
	return addresses
}
