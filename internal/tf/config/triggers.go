package config

import (
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/steadyplan/steadyplan/internal/tf/attrpath"
	"github.com/steadyplan/steadyplan/internal/tf/config/syntax"
)

// Trigger is an entry of replace_triggered_by.
type Trigger struct {
	// Symbol is a resource of the same module, and Path all that follows it, an instance's key included.
	Symbol string
	Path   attrpath.Path
	// OwnKey says that this key is just count.index or each.key.
	OwnKey bool
}

// Triggers reads the entries of replace_triggered_by.
func (d *Declaration) Triggers() []Trigger {
	var triggers []Trigger
	for _, expr := range d.ReplaceTriggers {
		var trigger Trigger
		trigger.Symbol, trigger.Path = syntax.SplitSymbol(syntax.Reference(expr))
		if keys := computedKeys(expr); len(keys) == 1 && len(trigger.Path) > 0 {
			_, isBare := keys[0].(*hclsyntax.ScopeTraversalExpr)
			trigger.OwnKey = isBare && trigger.Path[0].Kind == attrpath.KindAny
		}
		triggers = append(triggers, trigger)
	}
	return triggers
}
