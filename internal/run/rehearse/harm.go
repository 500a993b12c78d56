package rehearse

import (
	"path/filepath"
	"slices"

	"github.com/steadyplan/steadyplan/internal/diagnose/enginelog"
	"github.com/steadyplan/steadyplan/internal/guard"
	"github.com/steadyplan/steadyplan/internal/tf/addr"
	"github.com/steadyplan/steadyplan/internal/tf/config"
	"github.com/steadyplan/steadyplan/internal/tf/plan"
)

// harm is one way in which a side plan is worse than the baseline.
type harm struct {
	obstacle guard.Obstacle
	// address and pos tell where it shows. Either may be zero.
	address addr.Resource
	pos     config.Pos
	// ownChange says that the harm lies in the change of the resource at address.
	ownChange bool
	// byWithheld says that it would be none if another widening were not withheld.
	byWithheld bool
}

func harmAt(kind guard.ObstacleKind, address addr.Resource) harm {
	return harm{obstacle: guard.Obstacle{Kind: kind, Reader: address.String()}, address: address}
}

// harmOfChange is a harm that goes away with the change at an address.
func harmOfChange(kind guard.ObstacleKind, address addr.Resource) harm {
	h := harmAt(kind, address)
	h.ownChange = true
	return h
}

// harmsOf compares a side plan with the baseline.
func (r *Rehearsal) harmsOf(side *sideRun) []harm {
	switch {
	case side.isAmbiguous(): // whatever else it shows may be a result of that
		return []harm{{obstacle: guard.Obstacle{Kind: guard.AmbiguousProvider}}}
	case side.Plan == nil:
		return failures(side.Errors)
	}
	return slices.Concat(
		r.destructions(side), r.invocations(side), r.misledReaders(side), r.exposures(side), r.printedSecrets(side))
}

func failures(errors []enginelog.Error) []harm {
	if len(errors) == 0 {
		return []harm{{obstacle: guard.Obstacle{Kind: guard.BreaksPlan}}}
	}
	var harms []harm
	for _, e := range errors {
		h := harm{pos: config.Pos{File: filepath.ToSlash(e.File), Line: e.Line}}
		if !e.Partial {
			h.address, _ = addr.Parse(e.Address) // many errors name none
		}
		h.obstacle = guard.Obstacle{Kind: guard.BreaksPlan, Reader: h.address.String(), Place: h.address.String()}
		if h.address.IsZero() && e.File != "" {
			h.obstacle.Place = h.pos.String()
		}
		harms = append(harms, h)
	}
	return harms
}

// destructions finds what a side plan destroys or replaces, and the baseline does not.
func (r *Rehearsal) destructions(side *sideRun) []harm {
	plain := r.baseline.byAddress()
	var harms []harm
	for _, change := range side.Plan.Changes {
		if !change.IsCurrent() || !change.Action.Destroys() {
			continue
		}
		if was := plain[change.Address.String()]; was != nil && was.Action.Destroys() {
			continue
		}
		if change.Action == plan.DeleteThenCreate && r.Guard.MayReplace(change.Address.String()) {
			continue
		}
		harms = append(harms, harmAt(guard.DestroysReader, change.Address))
	}
	if r.baseline.Plan == nil {
		// With no plain plan to compare, every destruction counts that a widening could have caused.
		suspects := r.suspectsOf(side)
		harms = keep(harms, func(h harm) bool { return len(suspects.reaching(h)) > 0 })
	}
	return harms
}

// invocations finds the actions that an added update would trigger.
func (r *Rehearsal) invocations(side *sideRun) []harm {
	allowed := map[string]int{}
	if r.baseline.Plan != nil {
		for _, action := range r.baseline.Plan.Invocations {
			allowed[action]++
		}
	}
	var harms []harm
	for _, action := range side.Plan.Invocations {
		allowed[action]--
		if allowed[action] < 0 {
			harms = append(harms, harm{obstacle: guard.Obstacle{Kind: guard.InvokesAction, Reader: action}})
		}
	}
	return harms
}

// misledReaders finds the readers whose provider plans a wrong value for an unknown one, where neither a
// repair nor a shield has helped.
func (r *Rehearsal) misledReaders(side *sideRun) []harm {
	checked := map[question]bool{}
	var harms []harm
	for _, t := range side.allTurns() {
		if !t.isReader || t.isShielded() || checked[t.call.question] {
			continue
		}
		checked[t.call.question] = true
		plains := []*planCall{t.plain}
		if t.plain == nil {
			plains = r.baseline.counterparts(t.call)
		}
		if slices.ContainsFunc(plains, func(plain *planCall) bool { return isMisled(t, plain) }) {
			for _, address := range r.addressesOf(side, t) {
				harms = append(harms, harmAt(guard.MisleadsReader, address))
			}
		}
	}
	return harms
}
