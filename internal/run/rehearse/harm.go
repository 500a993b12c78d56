package rehearse

import (
	"path/filepath"
	"slices"

	"github.com/steadyplan/steadyplan/internal/diagnose/enginelog"
	"github.com/steadyplan/steadyplan/internal/report"
	"github.com/steadyplan/steadyplan/internal/tf/addr"
	"github.com/steadyplan/steadyplan/internal/tf/config"
)

// harm is one way in which a round's plan is worse than the baseline.
type harm struct {
	obstacle report.Obstacle
	// address and pos tell where it shows. Either may be zero.
	address addr.Resource
	pos     config.Pos
	// ownChange says that the harm lies in the change which the resource at address has gained.
	ownChange bool
}

func harmAt(kind report.ObstacleKind, address addr.Resource) harm {
	return harm{obstacle: report.Obstacle{Kind: kind, Reader: address.String()}, address: address}
}

// harmsOf compares a round with the baseline.
func (r *Rehearsal) harmsOf(rd *round) []harm {
	switch {
	case rd.ambiguous: // whatever else the round shows may be a result of that
		return []harm{{obstacle: report.Obstacle{Kind: report.AmbiguousProvider}}}
	case rd.run.Failed():
		return failures(rd.run.Errors())
	case !r.isReadable(rd):
		return []harm{{obstacle: report.Obstacle{Kind: report.NotRehearsed}}}
	}
	return slices.Concat(r.destructions(rd), r.invocations(rd), r.misledReaders(rd), r.exposures(rd))
}

func failures(errors []enginelog.Error) []harm {
	if len(errors) == 0 {
		return []harm{{obstacle: report.Obstacle{Kind: report.BreaksPlan}}}
	}
	var harms []harm
	for _, e := range errors {
		h := harm{pos: config.Pos{File: filepath.ToSlash(e.File), Line: e.Line}}
		if !e.Partial {
			h.address, _ = addr.Parse(e.Address) // many errors name none
		}
		h.obstacle = report.Obstacle{Kind: report.BreaksPlan, Reader: h.address.String(), Place: h.address.String()}
		if h.address.IsZero() && e.File != "" {
			h.obstacle.Place = h.pos.String()
		}
		harms = append(harms, h)
	}
	return harms
}

// destructions finds what the round destroys or replaces, and the baseline does not.
func (r *Rehearsal) destructions(rd *round) []harm {
	plain := r.baseline.plan().ByAddress()
	var harms []harm
	for _, change := range rd.plan().Changes {
		if !change.IsCurrent() || !change.Action.Destroys() {
			continue
		}
		if was := plain[change.Address.String()]; was != nil && was.Action.Destroys() {
			continue
		}
		if change.Action.Replaces() && r.rules.MayReplaceReader(change.Provider, change.Address.Type) {
			continue
		}
		harms = append(harms, harmAt(report.DestroysReader, change.Address))
	}
	if r.baseline.run.Failed() {
		// With no plain plan to compare, every destruction counts that a widening could have caused.
		lineup := r.lineupOf(rd)
		harms = keep(harms, func(h harm) bool { return len(lineup.reaching(h)) > 0 })
	}
	return harms
}

// invocations finds the actions that an added update would trigger.
func (r *Rehearsal) invocations(rd *round) []harm {
	allowed := map[string]int{}
	for _, action := range r.baseline.plan().Invocations {
		allowed[action]++
	}
	var harms []harm
	for _, action := range rd.plan().Invocations {
		allowed[action]--
		if allowed[action] < 0 {
			harms = append(harms, harm{obstacle: report.Obstacle{Kind: report.InvokesAction, Reader: action}})
		}
	}
	return harms
}

// misledReaders finds the readers whose provider plans a wrong value for an unknown one, where neither a
// repair nor a shield has helped.
func (r *Rehearsal) misledReaders(rd *round) []harm {
	creates := createsByAddress{baseline: r.baseline}
	var harms []harm
	for _, t := range rd.turns {
		if !t.readsWidened() || t.isShielded() {
			continue
		}
		for _, address := range r.addressesOf(rd, t) {
			earlier := t.earlier
			if isCreate(t.call.request) {
				earlier = creates.find(t.call, address)
			}
			if earlier != nil && isMisled(t, earlier) {
				harms = append(harms, harmAt(report.MisleadsReader, address))
			}
		}
	}
	return harms
}

// createsByAddress finds the baseline's call about a new object, which only its address identifies.
type createsByAddress struct {
	baseline *round
	indexed  map[subject]bool
	calls    map[string]*planCall
}

func (c *createsByAddress) find(call *planCall, address addr.Resource) *planCall {
	if c.calls == nil {
		c.indexed, c.calls = map[subject]bool{}, map[string]*planCall{}
	}
	kind := subject{provider: call.provider, object: objectOf(call.request)}
	if !c.indexed[kind] {
		c.indexed[kind] = true
		for _, earlier := range call.provider.callsAbout(kind.object) {
			for _, change := range c.baseline.find(earlier.firstAnswer) {
				c.calls[change.Address.String()] = earlier
			}
		}
	}
	return c.calls[address.String()]
}
