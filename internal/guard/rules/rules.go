// Package rules is the language of the rule and tolerate blocks in .steadyplan.hcl and the built-in packs.
//
// A rule names attributes that a provider changes during apply although it planned them as known.
// A Config is the repair that proposes to plan those as unknown. The guard calls it for each plan,
// and learn asks it what is covered already. It calls no provider, writes no file, and never
// prints a value, not even one from the user's own rules.
package rules

import (
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/steadyplan/steadyplan/internal/tf/attrpath"
	"github.com/steadyplan/steadyplan/internal/tf/schema"
)

// Entry is what a rule and a tolerate block have in common. Entries share their slices: do not
// edit them.
type Entry struct {
	// BlockType is "rule" or "tolerate".
	BlockType string
	// Name is PACK/NAME for a built-in rule.
	Name, Reason string
	// Origin is FILE:LINE, or "built-in pack NAME".
	Origin string
	Scope
	// Attributes may leave list indexes out.
	Attributes []attrpath.Path
	// Off names the switch that turns the entry off, and is empty if none does.
	Off string
}

// Rule names attributes to plan as unknown, and says when.
type Rule struct {
	Entry
	// Pack is empty for a user's rule.
	Pack               string
	OnCreate, OnUpdate bool

	// One of when must hold, if there are any, and none of unless.
	when, unless []condition
	// onlyMatching, if set, narrows the rule to the planned values that it matches.
	onlyMatching *valuePattern
	onlyIfRead   bool
	// orIfReaderChanges extends the rule beyond its when blocks, to the plans in which a reader has a change anyway.
	orIfReaderChanges bool
}

// IsBuiltin reports whether the rule comes from a pack.
func (r Rule) IsBuiltin() bool { return r.Pack != "" }

// Change is one planned change of a resource. Prior is null on create. Config
// and Planned may hold unknowns. ProviderConfig may be cty.NilVal.
type Change struct {
	Schema                                 *schema.Block
	Prior, Config, Planned, ProviderConfig cty.Value
}

// Applies reports whether the rule's conditions may hold. An unknown may turn
// out to be anything, so a rule that applies to the final plan also applied to
// the first. Applies does not ask whether anything is planned at all.
func (r Rule) Applies(c Change) bool {
	if c.Schema == nil || c.Planned.IsNull() || !r.isFor(c.Prior.IsNull()) {
		return false
	}
	return r.decide(func(t test) Verdict { return t.evaluate(c) }) != No
}

// OnUnknownProvider reports whether the rule applies only while part of the
// provider's own configuration is unknown. Such a rule matters even where the
// provider plans no change.
func (r Rule) OnUnknownProvider() bool { return r.has(testProviderUnknown) }

// has reports whether a when block has a kind of test.
func (r Rule) has(kind string) bool {
	return slices.ContainsFunc(r.when, func(c condition) bool { return c.has(kind) })
}

// OnUnknownArgument reports whether the rule is about a plan that leans on an unknown argument, and so needs
// no reader.
func (r Rule) OnUnknownArgument() bool { return r.has(testUnknown) }

func (r Rule) isFor(create bool) bool {
	if create {
		return r.OnCreate
	}
	return r.OnUpdate
}
