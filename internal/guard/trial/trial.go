// Package trial asks a provider what it would plan if the unknown values in a configuration were
// known. It puts made-up samples in their place, and collects the answers.
//
// The repairs call it, and draw their own conclusions. It makes only validate and plan calls, and
// never edits a plan.
package trial

import (
	"context"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/steadyplan/steadyplan/internal/plugin/dryrun"
	"github.com/steadyplan/steadyplan/internal/plugin/provider"
	"github.com/steadyplan/steadyplan/internal/tf/schema"
)

// Asker asks one configured provider. It is safe for concurrent use.
type Asker struct {
	provider provider.Planner
	budget   *Budget
}

// NewAsker returns an Asker whose calls count against budget.
func NewAsker(planner provider.Planner, budget *Budget) *Asker {
	return &Asker{provider: planner, budget: budget}
}

// Question is a plan call, and the provider's own answer to it.
type Question struct {
	Type                   string
	Block                  *schema.Block
	Request                provider.PlanRequest
	Prior, Config, Planned cty.Value
}

// Outcome is what the provider answered. A provider that errs, hangs or crashes gives fewer answers.
type Outcome struct {
	// Answers holds the planned value of each answer that was not a replacement. They contain
	// samples, so none may be passed on as it is.
	Answers []cty.Value
	// MayReplace lists the arguments for which a sample turned an update into a replacement.
	MayReplace []cty.Path
	// Untried lists the unknown arguments of an update about which the samples say too little to rule that out.
	Untried []cty.Path
	// Tested says that the provider accepted a sample for every unknown, and planned with them.
	Tested bool
	// Finished says that the provider answered at least once, and that no call was lost.
	Finished bool
	// Thorough says that Answers shows all the ways in which we expect the final plan to turn out,
	// even without the provider's own answer.
	Thorough bool
}

// Series is the trials of one plan call. It makes each at most once, so several repairs can share
// it, one after the other. A nil Series makes no trials.
type Series struct {
	asker    *Asker
	question Question
	resource dryrun.Resource
	outcome  Outcome

	holes   []hole
	sampler *sampler
	// replies holds what came of each configuration tried so far.
	replies []reply
	// lowReply is what came of the search for low samples.
	lowReply reply

	callsLeft int
	// answered counts the provider's plans, replacements included.
	answered int
	// lostCall is set once a call was left out, or ended in a crash or a timeout.
	lostCall bool
	// stopped is set once there is no point in further calls.
	stopped bool

	ranBasic, ranThorough bool
}

// The most validate and plan calls for one resource, in Basic and then in Thorough.
const (
	basicCalls    = 48
	thoroughCalls = 24
)

// Series prepares the trials of one plan call. It makes no call yet.
func (a *Asker) Series(question Question) *Series {
	resource := dryrun.Resource{Type: question.Type, Block: question.Block, Original: question.Request}
	return &Series{asker: a, question: question, resource: resource}
}

// Basic returns enough answers to tell which planned values can change. If the configuration is
// wholly known, that is one answer to the same call again.
func (s *Series) Basic(ctx context.Context) Outcome {
	if s == nil {
		return Outcome{}
	}
	if s.ranBasic {
		return s.outcome
	}
	s.ranBasic = true
	s.callsLeft = basicCalls

	if s.question.plansFreshTime() {
		// If the budget is used up, the next call finds out.
		_ = s.asker.budget.spend(ctx, awaitNextSecond)
	}
	if !s.question.Config.IsWhollyKnown() {
		s.tryBasicScenarios(ctx)
		s.outcome.Untried = s.untried()
	}
	// An answer to a sample shows chance and the clock as well as a repeat would.
	if s.answered == 0 && !s.question.Planned.RawEquals(s.question.Prior) {
		s.plan(ctx, s.question.Request, s.question.Prior)
	}
	s.outcome.Finished = s.answered > 0 && !s.lostCall
	return s.outcome
}

// untried lists the holes of an update that stand for whole blocks, since the sample of one leaves its optional
// arguments as they were. It lists all holes if the provider has refused the samples.
func (s *Series) untried() []cty.Path {
	if s.question.Prior.IsNull() {
		return nil
	}
	var paths []cty.Path
	for _, h := range s.holes {
		if h.nested != nil || !s.outcome.Tested {
			paths = append(paths, h.path)
		}
	}
	return paths
}

// Thorough adds to Basic the answers that it takes to trust the length and order of a collection.
func (s *Series) Thorough(ctx context.Context) Outcome {
	basic := s.Basic(ctx)
	if !basic.Finished || s.ranThorough {
		return basic
	}
	s.ranThorough = true
	s.callsLeft = thoroughCalls

	zeroAnswered := false
	if !s.question.Config.IsWhollyKnown() {
		// It takes two different samples to see where a sample goes.
		if !basic.Tested || !s.lowReply.keepsAction() || !s.search(ctx, high, shortSearch).keepsAction() {
			return s.outcome
		}
		zeroAnswered = s.tryThoroughScenarios(ctx)
	}
	if !zeroAnswered {
		// A faulty provider reads an unknown as zero, so its own answer is the next best thing.
		s.outcome.Answers = append(slices.Clip(s.outcome.Answers), s.question.Planned)
	}
	s.outcome.Thorough = !s.lostCall
	return s.outcome
}
