package repair

import (
	"github.com/zclconf/go-cty/cty"

	"github.com/steadyplan/steadyplan/internal/guard/cover"
	"github.com/steadyplan/steadyplan/internal/guard/trial"
	"github.com/steadyplan/steadyplan/internal/plugin/provider"
	"github.com/steadyplan/steadyplan/internal/tf/attrpath"
	"github.com/steadyplan/steadyplan/internal/tf/plan"
	"github.com/steadyplan/steadyplan/internal/tf/schema"
	"github.com/steadyplan/steadyplan/internal/tf/values"
)

// Plan is one plan call and the provider's answer to it, decoded.
type Plan struct {
	// Provider is the provider's full source address.
	Provider string
	// ProviderConfig is cty.NilVal if it could not be decoded.
	ProviderConfig cty.Value

	Type    string
	Block   *schema.Block
	Request provider.PlanRequest
	// Prior is null for a create. Config has ignore_changes applied.
	Prior, Config cty.Value

	Planned         cty.Value
	RequiresReplace []cty.Path
	// Legacy says that the answer comes from the legacy SDK, whose plans the engine does not check.
	Legacy bool
	// Action is what the engine would make of the answer.
	Action plan.Action

	// IsRead reports whether anything in the configuration may refer to an attribute.
	IsRead func(cty.Path) bool

	// SoFar is what the earlier repairs have proposed, and Repaired is Planned with those edits.
	SoFar    Proposal
	Repaired cty.Value

	shared *shared
}

// shared is what the copies of a Plan have in common during one Run.
type shared struct {
	trials *trial.Series
}

// Trials returns the means to ask the provider about this plan with sample values. A trial that one
// repair has made costs the next nothing. There are no trials without an asker, or where the answers
// would not count.
func (p Plan) Trials(asker *trial.Asker) *trial.Series {
	// The engine plans a replacement again, as a create, and keeps only that answer.
	if asker == nil || p.Action.Replaces() {
		return nil
	}
	if p.shared == nil {
		p.shared = &shared{}
	}
	if p.shared.trials == nil {
		p.shared.trials = asker.Series(trial.Question{
			Type: p.Type, Block: p.Block, Request: p.Request, Prior: p.Prior, Config: p.Config, Planned: p.Planned,
		})
	}
	return p.shared.trials
}

// Evidence puts the outcome of trials in the form that package cover takes.
func (p Plan) Evidence(outcome trial.Outcome) cover.Evidence {
	return cover.Evidence{Block: p.Block, Config: p.Config, Answers: outcome.Answers, Thorough: outcome.Thorough}
}

// Changes reports whether the engine will see a change in the provider's answer.
//
// After the legacy SDK it applies ignore_changes once more. That takes back a difference in an
// argument whose configuration it had set to the prior value.
func (p Plan) Changes() bool {
	if p.Action != plan.Update || !p.Legacy {
		return p.Action != plan.NoOp
	}
	empty := p.Block.Empty()
	for _, name := range p.Block.Names() {
		prior, config := p.Prior.GetAttr(name), p.Config.GetAttr(name)
		configured := !config.IsNull() && !config.RawEquals(empty.GetAttr(name))
		mayBeIgnored := configured && config.RawEquals(prior)
		if !mayBeIgnored && !p.Planned.GetAttr(name).RawEquals(prior) {
			return true
		}
	}
	return false
}

// IsLeftToProvider reports whether a path is in a computed attribute, and the configuration has no value for it.
func (p Plan) IsLeftToProvider(path cty.Path) bool {
	attribute := p.Block.AttributeAt(attrpath.FromCty(path))
	config, ok := values.At(p.Config, path)
	return attribute != nil && attribute.Computed && (!ok || config.IsNull())
}

// PublicPath cuts a path where the user's data would begin: at a map's key, and below a
// dynamically typed attribute, whose names are not the schema's.
func (p Plan) PublicPath(path cty.Path) attrpath.Path {
	ty := p.Block.Type()
	for i, step := range path {
		name, _ := values.Name(step)
		switch {
		case ty.IsObjectType() && ty.HasAttribute(name):
			ty = ty.AttributeType(name)
		case ty.IsCollectionType():
			ty = ty.ElementType()
		default:
			return attrpath.FromCty(path[:i]).Public()
		}
	}
	return attrpath.FromCty(path).Public()
}
