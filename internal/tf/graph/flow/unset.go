package flow

import (
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/steadyplan/steadyplan/internal/tf/attrpath"
	"github.com/steadyplan/steadyplan/internal/tf/config"
	"github.com/steadyplan/steadyplan/internal/tf/config/syntax"
)

// This file finds what a configuration leaves unset, so that the provider may compute it.

// maxNullHops bounds the search for a null through locals, which may form a cycle.
const maxNullHops = 4

// leftToProvider finds the parts of an untouched argument that a provider may
// still compute: a null, and what an object leaves out.
func (b builder) leftToProvider(expr syntax.Expression, hops int) *Mask {
	switch e := syntax.Unwrap(expr).(type) {
	case *hclsyntax.ObjectConsExpr:
		return b.leftInObject(e, hops)
	case *hclsyntax.TupleConsExpr:
		return CollectionOf(ListOrSet, b.leftInAny(e.Exprs, hops))
	case *hclsyntax.ConditionalExpr:
		return b.leftInAny([]syntax.Expression{e.TrueResult, e.FalseResult}, hops)
	case *hclsyntax.FunctionCallExpr:
		name := syntax.FunctionName(e)
		hasFallback := name == "try" || name == "lookup"
		if hasFallback && slices.ContainsFunc(e.Args, syntax.IsNull) {
			return Unknown
		}
	case *hclsyntax.ScopeTraversalExpr:
		symbol, rest := syntax.SplitSymbol(syntax.TraversalPath(e.Traversal))
		target := b.module.Declared(symbol)
		if target == nil || hops >= maxNullHops {
			return nil
		}
		// The second is a variable whose default is null.
		if target.Kind == config.Local || syntax.IsNull(target.Value) {
			return b.leftToProvider(target.Value, hops+1).at(rest...)
		}
	}
	if syntax.IsNull(expr) {
		return Unknown
	}
	return nil
}

func (b builder) leftInObject(object *hclsyntax.ObjectConsExpr, hops int) *Mask {
	members := map[string]*Mask{}
	for _, item := range object.Items {
		if key := syntax.KeyStep(item.KeyExpr); key.Kind != attrpath.KindAny {
			members[syntax.StepName(key)] = b.leftToProvider(item.ValueExpr, hops)
		}
	}
	forms := Object
	if syntax.IsFromJSON(object) {
		forms |= Set // it may be the only block of a set
	}
	return New(forms, members, Unknown)
}

func (b builder) leftInAny(exprs []syntax.Expression, hops int) *Mask {
	var all *Mask
	for _, expr := range exprs {
		all = Join(all, b.leftToProvider(expr, hops))
	}
	return all
}
