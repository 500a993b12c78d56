package foresee

import (
	"slices"

	"github.com/steadyplan/steadyplan/internal/report"
	"github.com/steadyplan/steadyplan/internal/tf/addr"
	"github.com/steadyplan/steadyplan/internal/tf/graph"
	"github.com/steadyplan/steadyplan/internal/tf/plan"
)

// maxTargets is how many instances of one resource are named one by one.
const maxTargets = 3

// LateReplacements lists the updates in the plan that may turn into replacements. deciding holds, by
// address, the arguments for which what-if has seen the provider ask for one.
func (in Input) LateReplacements(deciding map[string][]string) []report.LateReplacement {
	if len(deciding) == 0 {
		return nil
	}
	pending := in.pending()
	var all []report.LateReplacement
	for _, change := range in.Plan.Changes {
		address := change.Address.String()
		// With -replace, the plan shows the replacement already.
		if change.Action != plan.Update || len(deciding[address]) == 0 {
			continue
		}
		late := report.LateReplacement{
			Address: address, Arguments: deciding[address], Replace: in.Commands.Replace(address).Line,
			Sources: in.sourcesOf(change.Address, deciding[address], pending), NeedsVars: in.Commands.HadVars,
		}
		if len(late.Sources) > 0 {
			late.ApplySources = in.Commands.ApplyOnly(late.Sources).Line
		}
		all = append(all, late)
	}
	return all
}

// sourcesOf returns what has to be applied before some arguments of a resource are known. pending
// holds the instances that the plan changes or reads, by block.
func (in Input) sourcesOf(reader addr.Resource, arguments []string, pending map[string][]addr.Resource) []string {
	var targets []string
	for _, source := range in.readBy(reader.String(), arguments) {
		targets = append(targets, targetsFor(source, reader, pending[source.Address])...)
	}
	slices.Sort(targets)
	return slices.Compact(targets)
}

// targetsFor picks the instances that a reference may mean. One too many does no harm: the user
// approves that apply as well.
func targetsFor(source graph.Source, reader addr.Resource, instances []addr.Resource) []string {
	instances = slices.DeleteFunc(slices.Clone(instances), func(instance addr.Resource) bool {
		return !source.MayMean(reader, instance)
	})
	var targets []string
	for _, instance := range instances {
		if len(instances) > maxTargets {
			instance.Key = addr.NoKey
		}
		targets = append(targets, instance.String())
	}
	return targets
}
