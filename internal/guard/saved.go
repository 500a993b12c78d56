package guard

import (
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/steadyplan/steadyplan/internal/plugin/dryrun"
	"github.com/steadyplan/steadyplan/internal/plugin/provider"
	"github.com/steadyplan/steadyplan/internal/tf/graph"
	"github.com/steadyplan/steadyplan/internal/tf/plan"
	"github.com/steadyplan/steadyplan/internal/tf/values"
)

// This file finds out which updates of a saved plan are ours. Nothing in the file says so, but the provider can
// be asked the plain engine's first question again. If it then plans no change, the update is ours.

// savedPlan follows the apply of a plan file. The engine plans a resource before those that read it.
type savedPlan struct {
	plan *plan.Plan
	// suspects are the updates that may turn out to change nothing, as all of ours may. read holds the blocks
	// whose values they use.
	suspects map[*plan.Change]bool
	read     map[string]bool

	origins *origins
}

func newSavedPlan(p *plan.Plan, references *graph.Graph) *savedPlan {
	s := &savedPlan{
		plan: p, suspects: map[*plan.Change]bool{}, read: map[string]bool{}, origins: newOrigins(p, references),
	}
	for _, change := range p.Changes {
		if change.Action == plan.Update && mayChangeNothing(change) {
			s.suspects[change] = true
			for _, source := range references.Sources(change.Address.String(), nil) {
				s.read[source.Address] = true
			}
		}
	}
	return s
}

func mayChangeNothing(change *plan.Change) bool {
	after := change.After.Cty()
	// A set's elements may be in another order, so only what is wholly known is compared.
	for _, pair := range values.Pairs(change.Before.Cty(), after) {
		if pair.InBoth() && pair.Second.IsWhollyKnown() && !values.CouldBecome(pair.First, pair.Second) {
			return false
		}
	}
	return !after.IsWhollyKnown()
}

// isAddedAndBreaks looks at the final plan of an update. It reports whether that is ours, and the engine would
// refuse it. ask sends a plan request to its provider.
func (s *savedPlan) isAddedAndBreaks(
	request provider.PlanRequest, decode func() (*planning, error), ask func(provider.PlanRequest) ([]byte, error),
) bool {
	change := s.updateOf(request.Type(), request.Prior())
	if change == nil {
		return false
	}
	isRead := s.read[change.Address.Block().String()]
	if !isRead && !s.suspects[change] {
		return false
	}
	final, err := decode()
	if err != nil {
		return false
	}
	approved, err := convert.Convert(change.After.Cty(), final.Block.Type())
	if err != nil {
		return false
	}
	breaks := s.suspects[change] && final.breaks(approved)
	if !isRead && !breaks {
		return false
	}
	plain, ok := planAgain(final, s.plainConfig(change, final, approved), ask)
	if !ok {
		return false
	}
	s.origins.notePlan(change, final.Prior, plain, approved)
	return breaks && plain.RawEquals(final.Prior)
}

// updateOf returns the plan's update of an object, or nil if there is none or it cannot matter.
func (s *savedPlan) updateOf(resourceType string, prior provider.Encoded) *plan.Change {
	if len(s.suspects) == 0 {
		return nil
	}
	changes := s.plan.FindObject(resourceType, prior.Untyped())
	if len(changes) != 1 || changes[0].Action != plan.Update {
		return nil
	}
	return changes[0]
}

func (s *savedPlan) noteResult(request provider.ApplyRequest, response provider.ApplyResponse) {
	if change := s.updateOf(request.Type(), request.Prior()); change != nil {
		s.origins.noteResult(change, response.NewState().Untyped())
	}
}

// plainConfig returns a resource's configuration as the plain engine had it when it first planned.
func (s *savedPlan) plainConfig(change *plan.Change, final *planning, approved cty.Value) cty.Value {
	config := final.Config
	for _, path := range values.Unknowns(approved) {
		now, isSet := values.At(config, path)
		if !isSet || final.IsLeftToProvider(path) {
			continue
		}
		config, _ = values.Replace(config, path, s.origins.plainValue(change.Address, path, now))
	}
	return config
}

// planAgain returns the provider's plan for another configuration.
func planAgain(final *planning, config cty.Value, ask func(provider.PlanRequest) ([]byte, error)) (cty.Value, bool) {
	if config.RawEquals(final.Config) {
		return final.Planned, true
	}
	resource := dryrun.Resource{Type: final.Type, Block: final.Block, Original: final.Request}
	request, err := resource.Request(resource.Encode(final.Prior), resource.Encode(config))
	if err != nil {
		return cty.NilVal, false
	}
	answer, err := ask(request)
	response := provider.PlanResponse(answer)
	if err != nil || response.Diagnostics().HasError() {
		return cty.NilVal, false
	}
	planned, err := response.Planned().Decode(final.Block.Type())
	return planned, err == nil
}
