package rules

import (
	"context"
	"sync"

	"github.com/steadyplan/steadyplan/internal/guard/repair"
	"github.com/steadyplan/steadyplan/internal/report"
	"github.com/steadyplan/steadyplan/internal/tf/attrpath"
	"github.com/steadyplan/steadyplan/internal/tf/values"
)

// Propose plans as unknown what a rule says the apply will change. It makes a Config a repair.Repair.
func (c *Config) Propose(_ context.Context, plan repair.Plan) repair.Proposal {
	// A replacement is planned again as a create, and only that answer is kept.
	if plan.Action.Replaces() {
		return repair.Proposal{}
	}
	rules := c.For(plan.Provider, plan.Type)
	for _, tolerate := range c.toleratesFor(plan.Provider, plan.Type) {
		rules = append(rules, asRule(tolerate))
	}
	change := Change{
		Schema: plan.Block, Prior: plan.Prior, Config: plan.Config, Planned: plan.Repaired,
		ProviderConfig: plan.ProviderConfig,
	}
	var proposal repair.Proposal
	for _, rule := range rules {
		// An earlier repair may have brought a change to light.
		inForce := rule.OnUnknownProvider() || plan.Changes() || !values.Same(plan.Repaired, plan.Planned)
		if inForce && rule.Applies(change) {
			proposal.Edits = rule.addEdits(proposal.Edits, plan, change)
		} else if inForce && rule.orIfReaderChanges && !rule.OnUnknownProvider() {
			proposal.Edits = append(proposal.Edits, rule.editsForChangedReaders(plan, change)...)
		}
	}
	return proposal
}

// editsForChangedReaders is for a change that no when block holds for. Only a reader that is planned again
// can stop the apply.
func (r Rule) editsForChangedReaders(plan repair.Plan, change Change) []repair.Edit {
	r.when = nil
	if !r.Applies(change) {
		return nil
	}
	edits := r.addEdits(nil, plan, change)
	for i := range edits {
		edits[i].OnlyForChangedReader = true
	}
	return edits
}

func (r Rule) addEdits(edits []repair.Edit, plan repair.Plan, change Change) []repair.Edit {
	// From the legacy SDK the engine takes any result, so only a reader can trip. But it takes no other final plan.
	onUnknownArgument := r.OnUnknownArgument()
	needsReader := r.onlyIfRead || (plan.Legacy && !r.OnUnknownProvider() && !onUnknownArgument)
	undecided := sync.OnceValue(func() []attrpath.Path { return r.undecided(change) })
	for _, target := range r.Targets(change) {
		if needsReader && !plan.IsRead(target.Path) {
			continue
		}
		value := unknownAt(change, target.Path)
		if len(target.InSet) > 0 && !plan.Legacy {
			// The engine's strict check refuses a configured set that is unknown as a whole.
			value = unknownInSet(change, target, edits)
		}
		forNewKeys := needsReader && target.GainsKey && r.IsBuiltin()
		edits = append(edits, repair.Edit{
			Path: target.Path, Value: value,
			Reason: report.ByRule, Rule: r.Name, RuleReason: r.Reason,
			ChangesOnApply: !onUnknownArgument, BuiltIn: r.IsBuiltin(), Undecided: undecided(),
			// A user who writes such a rule may well want it for an output.
			OnlyForChangedReader: forNewKeys, ForNewKeys: forNewKeys,
		})
	}
	return edits
}

// Ruled lists the paths that the rules say an apply will change. Those that are only widened for
// their readers' sake are left out.
func (c *Config) Ruled(providerSource, resourceType string, change Change) []attrpath.Path {
	var paths []attrpath.Path
	for _, rule := range c.For(providerSource, resourceType) {
		if rule.onlyIfRead || !rule.Applies(change) {
			continue
		}
		for _, target := range rule.Targets(change) {
			paths = append(paths, target.wholePath())
		}
	}
	return paths
}
