package foresee

import (
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/steadyplan/steadyplan/internal/report"
	"github.com/steadyplan/steadyplan/internal/tf/attrpath"
	"github.com/steadyplan/steadyplan/internal/tf/plan"
	"github.com/steadyplan/steadyplan/internal/tf/values"
)

// TaintReplacements lists the objects that the plan replaces because they are tainted.
//
// byResult holds the addresses that a refused result is known to have tainted. requested holds those
// of the -replace flags: the engine gives the taint as its reason for them too.
func (in Input) TaintReplacements(byResult, requested []string) []report.TaintReplacement {
	var all []report.TaintReplacement
	for _, change := range in.Plan.Changes {
		address := change.Address.String()
		if !replacesForTaint(change) || slices.Contains(requested, address) {
			continue
		}
		all = append(all, report.TaintReplacement{
			Address:     address,
			ByResult:    slices.Contains(byResult, address),
			AlsoChanged: in.changedArguments(change),
			Untaint:     in.Commands.Untaint(address).Line,
		})
	}
	return all
}

func replacesForTaint(change *plan.Change) bool {
	return change.IsCurrent() && change.Action.Replaces() && change.Reason == plan.Tainted
}

// changedArguments lists the arguments that differ from the state. The engine plans a tainted object
// as a create, so the provider was never asked whether one of them forces a replacement anyway.
func (in Input) changedArguments(change *plan.Change) []string {
	if in.Graph == nil {
		return nil
	}
	resource, found := in.Graph.Resource(change.Address.String())
	if !found {
		return nil
	}
	before := change.Before.Cty()
	var names []string
	for _, member := range values.Children(change.After.Cty()) {
		name, _ := values.Name(member.Step)
		prior := values.GetOr(before, member.Step, missing)
		if resource.Sets(attrpath.Path{attrpath.Attr(name)}) && differs(prior, member.Value) {
			names = append(names, name)
		}
	}
	return names
}

var missing = cty.NullVal(cty.DynamicPseudoType)

// differs overlooks unknowns inside an argument. In the plan for a new object, those are mostly the
// members that the provider computes.
func differs(prior, planned cty.Value) bool {
	members := values.Children(planned)
	if len(members) == 0 || len(members) != len(values.Children(prior)) {
		return !prior.RawEquals(planned)
	}
	return slices.ContainsFunc(members, func(member values.Child) bool {
		partner := values.GetOr(prior, member.Step, missing)
		return member.Value.IsKnown() && differs(partner, member.Value)
	})
}
