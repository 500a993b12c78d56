package guard

import (
	"fmt"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/steadyplan/steadyplan/internal/guard/result"
	"github.com/steadyplan/steadyplan/internal/guard/rules"
	"github.com/steadyplan/steadyplan/internal/plugin/provider"
	"github.com/steadyplan/steadyplan/internal/tf/attrpath"
	"github.com/steadyplan/steadyplan/internal/tf/contract"
	"github.com/steadyplan/steadyplan/internal/tf/graph"
	"github.com/steadyplan/steadyplan/internal/tf/schema"
	"github.com/steadyplan/steadyplan/internal/tf/untyped"
	"github.com/steadyplan/steadyplan/internal/tf/values"
)

// applying is one apply call, decoded.
type applying struct {
	request                provider.ApplyRequest
	block                  *schema.Block
	prior, config, planned cty.Value
}

func decodeApply(owner *configuredProvider, request provider.ApplyRequest) (*applying, error) {
	resource, err := owner.schemas.Resource(request.Type())
	if err != nil {
		return nil, err
	}
	decoded, err := provider.DecodeAll(resource.Block.Type(), request.Prior(), request.Config(), request.Planned())
	if err != nil {
		return nil, err
	}
	return &applying{request, resource.Block, decoded[0], decoded[1], decoded[2]}, nil
}

// change is the request as the rules see it, with the given plan.
func (a *applying) change(owner *configuredProvider, planned cty.Value) rules.Change {
	return rules.Change{
		Schema: a.block, Prior: a.prior, Config: a.config, Planned: planned, ProviderConfig: owner.config,
	}
}

// apply takes our edits out of the request, and holds the result against the plan. It never changes
// the new state, but may add warnings and have the engine waive its own check.
func (g *Guard) apply(
	owner *configuredProvider, approved *approved, request provider.ApplyRequest,
	send func(provider.ApplyRequest) ([]byte, error),
) ([]byte, error) {
	unedited := request
	err := safely(func() (err error) {
		unedited, err = owner.unedited(request)
		return err
	})
	if err != nil {
		// Better no change than one that the provider never planned.
		return nil, fmt.Errorf("steadyplan could not take its edits out of the plan, "+
			"so nothing was sent to the provider; run again with STEADYPLAN_OFF=1: %w", err)
	}
	answer, err := send(unedited)
	if err != nil {
		return nil, err
	}
	response := provider.ApplyResponse(answer)
	err = safely(func() error {
		seen, err := g.watch(owner, approved, request, response)
		g.ledger.observe(seen)
		response = g.tellContradictions(response, seen)
		if err != nil {
			return err
		}
		foretold, err := g.watchUnknowns(owner, approved, request, response)
		g.ledger.observe(foretold)
		if err != nil {
			return err
		}
		response, err = g.checkResult(owner, request, unedited.Planned(), response)
		return err
	})
	if err != nil {
		g.ledger.warn(fmt.Sprintf("could not compare the result of %s with its plan (%v). "+
			"Please report this to steadyplan",
			request.Type(), err))
	}
	return response, nil
}

func (owner *configuredProvider) unedited(request provider.ApplyRequest) (provider.ApplyRequest, error) {
	if !owner.undo.holds(request.Type()) {
		return request, nil
	}
	a, err := decodeApply(owner, request)
	if err != nil || a.planned.IsNull() {
		return request, err
	}
	plan := owner.undo.take(a)
	if plan == nil {
		return request, nil
	}
	original, err := plan.undo(a.planned, a.block.Type())
	return request.WithPlanned(original), err
}

// Contradiction is an attribute that an apply changed against its plan, and
// that something in the configuration reads.
type Contradiction struct {
	Provider, Type string
	Path           attrpath.Path
	Create         bool
	// Configured is set if the configuration gave the value that was overwritten,
	// Unset if it could have given one and did not.
	Configured, Unset bool
	// Extended is set if a collection has gained an element.
	Extended bool
	// Ruled is set if a rule foretold the change, so that another rule would not help.
	Ruled bool
	// Foretold is set if the plan had left the value unknown. That harms only a reader which was shielded.
	Foretold bool
	// Changed lists the arguments that the update changed.
	Changed []attrpath.Path
	// Prior and State are the object before and after the apply, by which its address can be found.
	// They hold secrets.
	Prior untyped.Value
	State cty.Value
	Block *schema.Block

	// Difference is set if the engine checks this provider's results. Such a contradiction is
	// listed whether or not anything reads it.
	Difference *result.Difference

	readers []graph.Reader
}

// watch finds the contradictions that the engine tolerates. It reports those
// of other providers itself.
func (g *Guard) watch(
	owner *configuredProvider, approved *approved, request provider.ApplyRequest, response provider.ApplyResponse,
) ([]Contradiction, error) {
	if !response.Legacy() || response.Diagnostics().HasError() || g.options.Graph == nil {
		return nil, nil
	}
	a, err := decodeApply(owner, request)
	if err != nil {
		return nil, err
	}
	state, err := response.NewState().Decode(a.block.Type())
	if err != nil || a.planned.IsNull() || state.IsNull() {
		return nil, err
	}
	faults := contract.Compatible(a.block, a.planned, state)
	if len(faults) == 0 {
		return nil, nil
	}
	change := a.change(owner, a.planned)
	ruled := g.options.Rules.Ruled(owner.source, request.Type(), change)
	var seen []Contradiction
	for _, fault := range faults {
		path := attrpath.FromCty(fault.Path)
		reached := g.options.Graph.Reach(graph.Widening{Type: request.Type(), Path: path, OldEngine: owner.oldEngine})
		if len(reached.Readers) == 0 || approved.LeftUnknown(request.Type(), a.prior, a.planned, fault.Path) {
			continue
		}
		config, exists := values.At(a.config, fault.Path)
		attribute := a.block.AttributeAt(path)
		c := Contradiction{
			Provider: owner.source, Type: request.Type(), Path: path, Create: a.prior.IsNull(),
			Prior: request.Prior().Untyped(), State: state, Block: a.block,
			Configured: exists && !config.IsNull() && attribute != nil,
			Unset:      exists && config.IsNull() && attribute != nil && attribute.Configurable(),
			Ruled:      slices.ContainsFunc(ruled, func(p attrpath.Path) bool { return p.Contains(path) }),
			Extended:   fault.Kind == contract.ElementAppeared,
			readers:    reached.Readers,
		}
		if !c.Create {
			c.Changed = rules.ChangedArguments(change)
		}
		seen = append(seen, c)
	}
	return seen, nil
}
