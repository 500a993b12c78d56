package trial

import (
	"context"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/steadyplan/steadyplan/internal/tf/contract"
)

const (
	// longSearch bounds the attempts to find low samples that the provider accepts.
	longSearch = 12
	// shortSearch bounds a search that starts from what the long one has learned.
	shortSearch = 3
	// maxAlone is how many holes are each tried as the only one that changes.
	maxAlone = 4
	// reshuffles is how many more samples a list gets, to show whether its order depends on them.
	reshuffles = 4
	// furtherSiblings is how many siblings beyond the first a hole is made equal to. A provider
	// may merge elements only if their other arguments agree too.
	furtherSiblings = 3
)

// tryBasicScenarios plans the configuration with its unknowns turning out different (low, then
// high), empty, -1, equal to a sibling, and unchanged.
func (s *Series) tryBasicScenarios(ctx context.Context) {
	q := s.question
	s.holes = q.holes()
	s.sampler = newSampler()

	lowReply := s.search(ctx, low, longSearch)
	if !lowReply.planned {
		s.tryBackwards(ctx, lowReply.config)
		if othersLeft := s.sampler.giveUpOnRefused(s.holes); othersLeft {
			s.search(ctx, low, shortSearch)
		}
	}
	s.lowReply = lowReply
	if s.lowSampleSettles() {
		s.outcome.Tested = true
	} else {
		highReply := s.search(ctx, high, shortSearch)
		s.outcome.Tested = lowReply.planned && highReply.planned
	}

	s.tryScenario(ctx, emptyCollections)
	s.tryScenario(ctx, minusOne)
	s.tryScenario(ctx, sameAsSibling(cty.String, 0))
	if q.Prior.IsNull() {
		return
	}
	s.tryScenario(ctx, unchanged)
	for _, alone := range s.holes[:min(len(s.holes), maxAlone)] {
		s.tryScenario(ctx, unchangedExcept(alone))
	}
}

// lowSampleSettles reports whether the high sample has nothing to add. That is so where each hole is
// free text outside any list, and the provider has done nothing with the low samples but put them
// in their places. The high ones are the same kind of text, and differ only in how they sort.
func (s *Series) lowSampleSettles() bool {
	if !s.lowReply.keepsAction() {
		return false
	}
	for _, h := range s.holes {
		accepted := s.sampler.leafOf(h)
		if len(h.siblings) > 0 || accepted == nil || !accepted.isFreeText() {
			return false
		}
	}
	for _, fault := range contract.Compatible(s.question.Block, s.question.Planned, s.lowReply.answer) {
		if !slices.ContainsFunc(s.holes, func(h hole) bool { return h.path.Equals(fault.Path) }) {
			return false
		}
	}
	return true
}

// tryThoroughScenarios plans the rarer ways in which a collection's length and order can change.
// It reports whether the provider planned the unknowns turning out zero.
func (s *Series) tryThoroughScenarios(ctx context.Context) bool {
	inList := slices.ContainsFunc(s.holes, func(h hole) bool { return len(h.siblings) > 0 })
	if inList {
		s.tryScenario(ctx, sameAsSibling(cty.Number, 0))
		for nth := 1; nth <= furtherSiblings; nth++ {
			s.tryScenario(ctx, sameAsSibling(cty.String, nth))
		}
		for nth := range reshuffles {
			s.tryScenario(ctx, s.sampler.reshuffled(nth))
		}
	}
	s.tryScenario(ctx, unset)
	got := s.tryScenario(ctx, zero)
	return got.keepsAction()
}

// search tries samples of one variant until the provider accepts them, or there are no others.
func (s *Series) search(ctx context.Context, v variant, attempts int) reply {
	var got reply
	for range attempts {
		config, ok := s.configure(nil, v)
		if !ok {
			return reply{}
		}
		got = s.try(ctx, config)
		if got.planned || !s.sampler.learn(got.objections) {
			break
		}
	}
	return got
}

func (s *Series) tryScenario(ctx context.Context, choose scenario) reply {
	config, ok := s.configure(choose, low)
	if !ok {
		return reply{}
	}
	return s.try(ctx, config)
}

// configure fills each hole with the scenario's value, or else with a sample. choose may be nil.
func (s *Series) configure(choose scenario, v variant) (cty.Value, bool) {
	s.sampler.begin(v)
	return s.question.fill(func(h hole) cty.Value {
		if choose != nil {
			value, chosen := choose(h)
			if chosen && h.allows(value) {
				return value
			}
		}
		return s.sampler.sample(h)
	})
}
