package rehearse

import (
	"bytes"
	"maps"
	"slices"

	"github.com/steadyplan/steadyplan/internal/guard"
	"github.com/steadyplan/steadyplan/internal/report"
)

// search looks for the side plan with the most widenings and no harm, and leaves it in r.best.
//
//	all widenings ─▶ harm? ── no ──▶ release what was withheld on mere suspicion
//	     ▲             │ yes
//	     └─ withhold ◀─┘
func (r *Rehearsal) search() error {
	r.noteReach()
	if r.withholdsAllOfBaseline() {
		return nil
	}
	suspected, err := r.withholdUntilHarmless()
	if err != nil {
		return err
	}
	// Without the others, what was blamed for a harm that came back may be harmless after all.
	if len(suspected.wrongly) > 0 {
		released, err := r.tryReleasing(suspected.wrongly)
		if err != nil {
			return err
		}
		if !released {
			suspected.together = append(suspected.together, suspected.wrongly...)
		}
	}
	isWithheld := func(d decision) bool { return r.withheld[d].Exists() }
	withheldBefore := len(r.withheld)
	if err := r.releaseHarmless(keep(report.Unique(suspected.together), isWithheld)); err != nil {
		return err
	}
	// A value that has been released exposes its readers no longer.
	if exposed := keep(suspected.forOthers, isWithheld); len(exposed) > 0 && len(r.withheld) < withheldBefore {
		_, err = r.tryReleasing(exposed)
	}
	return err
}

// noteReach looks up what the widenings that the baseline has put off can reach.
func (r *Rehearsal) noteReach() {
	for _, t := range r.baseline.allTurns() {
		for _, e := range t.answer.Withheld {
			blockers := r.Graph.Reach(e.Widening).Blockers
			r.reachesProvider = r.reachesProvider || slices.ContainsFunc(blockers, isProvider)
		}
	}
}

// suspected lists the withheld decisions that may be harmless.
type suspected struct {
	// together were blamed for one harm as a group, and wrongly for a harm that came back without them.
	together, wrongly []decision
	// forOthers are withheld only because others are.
	forOthers []decision
}

// withholdUntilHarmless withholds more and more, until a side plan does no harm or only the baseline is left.
func (r *Rehearsal) withholdUntilHarmless() (suspected, error) {
	var s suspected
	blamed := map[harmKey][]decision{}
	for r.sidePlans < MaxSidePlans {
		side, err := r.planAside()
		if err != nil {
			return s, err
		}
		harms := r.harmsOf(side)
		if len(harms) == 0 {
			r.best = side
			return s, nil
		}
		suspects, before := r.suspectsOf(side), maps.Clone(r.withheld)
		for _, h := range uniqueHarms(harms) {
			likeliest, traced := suspects.likeliest(h, before)
			s.wrongly = append(s.wrongly, blamed[h.key()]...)
			blamed[h.key()] = r.withhold(likeliest, h)
			if h.byWithheld {
				s.forOthers = append(s.forOthers, blamed[h.key()]...)
			}
			if len(blamed[h.key()]) > 1 && !traced {
				s.together = append(s.together, blamed[h.key()]...)
			}
		}
		// If nothing new can be blamed, the harm is none of ours, and nothing tells what else would be.
		if len(r.withheld) == len(before) || r.withholdsAllOfBaseline() {
			break
		}
	}
	if r.withholdsAllOfBaseline() {
		return s, nil
	}
	return suspected{}, nil
}

// harmKey tells one harm from another.
type harmKey struct {
	obstacle guard.Obstacle
	address  string
}

func (h harm) key() harmKey { return harmKey{h.obstacle, h.address.String()} }

func uniqueHarms(harms []harm) []harm {
	seen := map[harmKey]bool{}
	return keep(harms, func(h harm) bool {
		repeated := seen[h.key()]
		seen[h.key()] = true
		return !repeated
	})
}

// withhold decides against the suspects of a harm, and returns those decisions.
func (r *Rehearsal) withhold(suspects []*suspect, h harm) []decision {
	var decisions []decision
	for _, s := range suspects {
		decisions = append(decisions, s.decision)
		if !r.withheld[s.decision].Exists() {
			r.withheld[s.decision] = s.obstacle(h)
		}
	}
	return report.Unique(decisions)
}

// withholdsAllOfBaseline reports whether another side plan would only repeat the baseline.
func (r *Rehearsal) withholdsAllOfBaseline() bool {
	for _, t := range r.baseline.allTurns() {
		if !t.call.isPutOff() {
			continue
		}
		if !bytes.Equal(t.call.examination.Decide(r.sideJudge(t.call)).Response, t.answer.Response) {
			return false
		}
	}
	return true
}

// releaseHarmless releases the harmless ones among decisions that do harm together, by halves.
func (r *Rehearsal) releaseHarmless(decisions []decision) error {
	if len(decisions) < 2 {
		return nil
	}
	if r.sidePlans >= MaxSidePlans {
		for _, d := range decisions {
			r.withheld[d] = notRehearsed
		}
		return nil
	}
	first, second := decisions[:len(decisions)/2], decisions[len(decisions)/2:]
	released, err := r.tryReleasing(first)
	if err != nil {
		return err
	}
	if released {
		return r.releaseHarmless(second) // the harm is in there
	}
	released, err = r.tryReleasing(second)
	if err != nil {
		return err
	}
	if err := r.releaseHarmless(first); err != nil || released {
		return err
	}
	return r.releaseHarmless(second)
}

// tryReleasing plans with some widenings more, and keeps them if that does no harm.
func (r *Rehearsal) tryReleasing(decisions []decision) (released bool, err error) {
	if r.sidePlans >= MaxSidePlans {
		return false, nil
	}
	before := maps.Clone(r.withheld)
	for _, d := range decisions {
		delete(r.withheld, d)
	}
	side, err := r.planAside()
	if err != nil {
		r.withheld = before
		return false, err
	}
	harms := r.harmsOf(side)
	if len(harms) == 0 {
		r.best = side
		return true, nil
	}
	r.withheld = before
	if len(decisions) == 1 {
		// Now it is known which harm is this one's.
		suspects := r.suspectsOf(side).all
		if i := slices.IndexFunc(suspects, func(s *suspect) bool { return s.decision == decisions[0] }); i >= 0 {
			r.withheld[decisions[0]] = suspects[i].obstacle(harms[0])
		}
	}
	return false, nil
}
