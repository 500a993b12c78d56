package guard

import (
	"bytes"
	"slices"

	"github.com/steadyplan/steadyplan/internal/guard/result"
	"github.com/steadyplan/steadyplan/internal/guard/rules"
	"github.com/steadyplan/steadyplan/internal/plugin/provider"
	"github.com/steadyplan/steadyplan/internal/report"
	"github.com/steadyplan/steadyplan/internal/tf/attrpath"
)

// checkResult makes the engine's check of a result before the engine does. If every difference has
// an excuse, it tells the engine to skip its own. The new state is never touched.
//
// request is what the engine sent, and ownPlan the planned value without our edits.
func (g *Guard) checkResult(
	owner *configuredProvider, request provider.ApplyRequest, ownPlan provider.Encoded, response provider.ApplyResponse,
) (provider.ApplyResponse, error) {
	unchecked := response.Legacy() || response.Diagnostics().HasError()
	if unchecked || bytes.Equal(request.Planned(), response.NewState()) {
		return response, nil
	}
	holds, err := owner.resultHolds(request, response)
	if err != nil || holds {
		return response, err
	}
	a, err := decodeApply(owner, request)
	if err != nil {
		return response, err
	}
	decoded, err := provider.DecodeAll(a.block.Type(), response.NewState(), ownPlan)
	if err != nil {
		return response, err
	}
	state, planned := decoded[0], decoded[1]
	differences := result.Differences(result.Applied{
		Block: a.block, Config: a.config, Planned: a.planned, State: state,
	})

	change := a.change(owner, planned)
	excused := g.resultPolicy(owner, request.Type(), change).Excuse(differences)
	seen := make([]Contradiction, len(differences))
	for i, difference := range differences {
		seen[i] = Contradiction{
			Provider: owner.source, Type: request.Type(), Path: difference.Path, Create: a.prior.IsNull(),
			Configured: !difference.Computed, Ruled: difference.Excuse == result.ByRule,
			Prior: request.Prior().Untyped(), State: state, Block: a.block, Difference: &difference,
		}
	}
	g.ledger.observe(seen)
	if !excused {
		return response, nil
	}
	for _, tolerated := range Tolerated(seen) {
		summary, detail := tolerated.Warning()
		response = response.WithDiagnostic(provider.Diagnostic{Summary: summary, Detail: detail})
	}
	return response.WithLegacy(), nil
}

// resultHolds is all that most results need, so it decodes no more than it compares.
func (owner *configuredProvider) resultHolds(
	request provider.ApplyRequest, response provider.ApplyResponse,
) (bool, error) {
	resource, err := owner.schemas.Resource(request.Type())
	if err != nil {
		return false, err
	}
	decoded, err := provider.DecodeAll(resource.Block.Type(), request.Planned(), response.NewState())
	if err != nil {
		return false, err
	}
	planned, state := decoded[0], decoded[1]
	return result.Holds(resource.Block, planned, state), nil
}

func (g *Guard) resultPolicy(owner *configuredProvider, resourceType string, change rules.Change) result.Policy {
	config := g.options.Rules
	return result.Policy{
		Empty: config.Settings.TolerateEmpty, Computed: config.Settings.TolerateComputed,
		// A rule's widening may not have lasted into the final plan: it may have been withheld, or
		// lie inside a set, or the plan may have been saved without steadyplan.
		Ruled: config.Ruled(owner.source, resourceType, change),
		Tolerates: func(path attrpath.Path) string {
			return config.ToleratedBy(owner.source, resourceType, path)
		},
	}
}

// Tolerated lists the differences that were let pass with a warning, once for each type and excuse.
func Tolerated(contradictions []Contradiction) []report.Tolerated {
	var all []report.Tolerated
	for _, c := range contradictions {
		d := c.Difference
		if d == nil || d.Refused || d.Excuse == result.ByRule {
			continue
		}
		computed := d.Excuse == result.AsComputed
		i := slices.IndexFunc(all, func(t report.Tolerated) bool {
			return t.Type == c.Type && t.Block == d.Tolerate && t.Computed == computed
		})
		if i < 0 {
			i = len(all)
			all = append(all, report.Tolerated{Type: c.Type, Block: d.Tolerate, Computed: computed})
		}
		if !slices.Contains(all[i].Paths, d.General.String()) {
			all[i].Paths = append(all[i].Paths, d.General.String())
		}
	}
	return all
}
