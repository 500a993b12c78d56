package trial

import (
	"context"
	"errors"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/steadyplan/steadyplan/internal/plugin/dryrun"
	"github.com/steadyplan/steadyplan/internal/plugin/provider"
	"github.com/steadyplan/steadyplan/internal/tf/values"
)

// reply is what came of one trial.
type reply struct {
	config cty.Value
	// planned says that the provider made a plan, and replaces that this plan is a replacement.
	planned, replaces bool
	// answer is the planned value, unless it is a replacement's.
	answer cty.Value
	// objections holds the provider's errors, if it refused.
	objections provider.Diagnostics
}

// keepsAction reports whether the provider made a plan that is no replacement.
func (r reply) keepsAction() bool { return r.planned && !r.replaces }

// try validates and plans a configuration, unless it has been tried before.
func (s *Series) try(ctx context.Context, config cty.Value) reply {
	for _, earlier := range s.replies {
		if earlier.config.RawEquals(config) {
			return earlier
		}
	}
	got := s.validateAndPlan(ctx, config)
	got.config = config
	s.replies = append(s.replies, got)
	return got
}

func (s *Series) validateAndPlan(ctx context.Context, config cty.Value) reply {
	prior := dryrun.Input{Value: s.question.Prior, Encoded: s.question.Request.Prior()}
	request, err := s.resource.Request(prior, s.resource.Encode(config))
	if err != nil {
		return reply{}
	}
	var objections provider.Diagnostics
	ok := s.call(ctx, func(ctx context.Context) (err error) {
		objections, err = s.resource.Validate(ctx, s.asker.provider, request.Config())
		return err
	})
	objections = slices.DeleteFunc(objections, s.question.isAboutPriorValue)
	if !ok || len(objections) > 0 {
		return reply{objections: objections}
	}
	return s.plan(ctx, request, s.question.Prior)
}

// plan makes one plan call, and adds its answer to the outcome. prior is the request's prior state.
func (s *Series) plan(ctx context.Context, request provider.PlanRequest, prior cty.Value) reply {
	var answer dryrun.Answer
	ok := s.call(ctx, func(ctx context.Context) (err error) {
		answer, err = s.resource.Plan(ctx, s.asker.provider, request, prior)
		return err
	})
	if !ok || !answer.HasPlan() {
		return reply{objections: answer.Objections}
	}
	s.answered++

	// No plan of an update holds against a replacement, so such an answer is no use for widening.
	if answer.Action.Replaces() {
		s.noteReplacement(answer.Forcing)
		return reply{planned: true, replaces: true}
	}
	s.outcome.Answers = append(s.outcome.Answers, answer.Planned)
	return reply{planned: true, answer: answer.Planned}
}

// call makes one call within the limits, and reports whether it came back.
func (s *Series) call(ctx context.Context, call func(context.Context) error) bool {
	if s.stopped || s.callsLeft == 0 {
		s.lostCall = true
		return false
	}
	s.callsLeft--
	err := s.asker.budget.spend(ctx, call)
	if err != nil {
		s.lostCall = true
	}
	// One hang is enough, but a crash may be down to one sample.
	s.stopped = errors.Is(err, errOutOfTime) || ctx.Err() != nil
	return err == nil
}

// noteReplacement names the unknown arguments among the paths that force a replacement. If the
// provider points elsewhere, it names all unknown arguments.
func (s *Series) noteReplacement(forcing []cty.Path) {
	causes := slices.DeleteFunc(forcing, func(path cty.Path) bool {
		config, ok := values.At(s.question.Config, path)
		return !ok || config.IsWhollyKnown()
	})
	if len(causes) == 0 {
		for _, argument := range values.Children(s.question.Config) {
			if !argument.Value.IsWhollyKnown() {
				causes = append(causes, cty.Path{argument.Step})
			}
		}
	}
	for _, path := range causes {
		if !slices.ContainsFunc(s.outcome.MayReplace, path.Equals) {
			s.outcome.MayReplace = append(s.outcome.MayReplace, path)
		}
	}
}

// isAboutPriorValue reports whether an error cannot be a sample's fault. The configuration has
// ignore_changes applied, so it may hold prior values that would never validate.
func (q Question) isAboutPriorValue(diagnostic provider.Diagnostic) bool {
	if len(diagnostic.Path) == 0 {
		return false
	}
	config, inConfig := values.At(q.Config, diagnostic.Path)
	prior, inPrior := values.At(q.Prior, diagnostic.Path)
	return inConfig && inPrior && values.Present(config) && config.RawEquals(prior)
}
