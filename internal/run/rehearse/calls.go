package rehearse

import (
	"slices"
	"sync"

	"github.com/steadyplan/steadyplan/internal/diagnose/enginelog"
	"github.com/steadyplan/steadyplan/internal/guard"
	"github.com/steadyplan/steadyplan/internal/plugin/relay"
	"github.com/steadyplan/steadyplan/internal/tf/addr"
	"github.com/steadyplan/steadyplan/internal/tf/plan"
)

// calls is what one run has asked, and what it got. It is safe for concurrent use.
type calls struct {
	mu    sync.Mutex
	links map[*relay.Conn]*link
	// asked counts each question, so that twins get the remembered answers in turn.
	asked map[question]int
	turns []*turn
	// ambiguous says that a call could not be tied to one configuration of its provider.
	ambiguous bool
}

func newCalls() *calls { return &calls{links: map[*relay.Conn]*link{}, asked: map[question]int{}} }

// linkOf returns nil for a connection that has not been configured.
func (c *calls) linkOf(conn *relay.Conn) *link {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.links[conn]
}

func (c *calls) setLink(conn *relay.Conn, l *link) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.links[conn] = l
}

// count notes a question, and returns how often it was asked before.
func (c *calls) count(q question) int {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.asked[q]++
	return c.asked[q] - 1
}

func (c *calls) hasAsked(q question) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.asked[q] > 0
}

func (c *calls) note(t *turn) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.turns = append(c.turns, t)
}

func (c *calls) allTurns() []*turn {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Clip(c.turns)
}

func (c *calls) noteAmbiguity() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.ambiguous = true
}

func (c *calls) isAmbiguous() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.ambiguous
}

// sideRun is a side plan that has ended, with its calls.
type sideRun struct {
	SidePlan
	*calls
}

// isRefused reports whether the plan failed for any reason but a provider's invalid plan, which is for
// a repair to mend.
func (s *sideRun) isRefused() bool {
	isOther := func(e enginelog.Error) bool { return e.Kind != enginelog.InvalidPlan }
	return s.Plan == nil && (len(s.Errors) == 0 || slices.ContainsFunc(s.Errors, isOther))
}

// byAddress is empty for a side plan that failed.
func (s *sideRun) byAddress() map[string]*plan.Change {
	if s.Plan == nil {
		return nil
	}
	return s.Plan.ByAddress()
}

// find returns the changes that an answer has led to.
func (s *sideRun) find(answer guard.Answer) []*plan.Change { return findIn(s.Plan, answer) }

func findIn(p *plan.Plan, answer guard.Answer) []*plan.Change {
	if p == nil {
		return nil
	}
	return p.Find(answer.Request.Type(), answer.Request.Prior().Untyped(), answer.Response.Planned().Untyped())
}

// addressesOf returns the instances that a turn was about, by a side plan that had the like of it.
func (r *Rehearsal) addressesOf(side *sideRun, t *turn) []addr.Resource {
	changes := side.find(t.answer)
	// A side plan that failed has no plan to look in, and one of another second may have other values.
	if len(changes) == 0 {
		return r.baseline.addressesOf(t.call)
	}
	return addressesIn(changes)
}

// addressesOf returns the instances of the baseline that a call may be about.
func (b *baseline) addressesOf(call *planCall) []addr.Resource {
	var changes []*plan.Change
	for _, counterpart := range b.counterparts(call) {
		changes = append(changes, b.find(counterpart.first)...)
	}
	return addressesIn(changes)
}

func addressesIn(changes []*plan.Change) []addr.Resource {
	var addresses []addr.Resource
	for _, change := range changes {
		addresses = append(addresses, change.Address)
	}
	return addresses
}
