package partial

import (
	"strconv"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/steadyplan/steadyplan/internal/tf/attrpath"
	"github.com/steadyplan/steadyplan/internal/tf/config/syntax"
)

// Evaluator works out the masks of expressions in one module.
type Evaluator struct {
	// Symbols holds the masks of the module's symbols that the widening has touched.
	Symbols map[string]*Mask
	// OldEngine is for engines before 1.7, whose try and can give up on any unknown in a value that they mention.
	OldEngine bool

	names *syntax.Scope[*Mask]
}

// With returns an evaluator in which a name such as each is bound.
func (v Evaluator) With(name string, m *Mask) Evaluator {
	v.names = v.names.With(name, m)
	return v
}

// Eval returns the unknown parts of an expression's value, or nil if there are none.
func (v Evaluator) Eval(expr syntax.Expression) *Mask {
	switch e := syntax.Unwrap(expr).(type) {
	case nil, *hclsyntax.LiteralValueExpr:
		return nil
	case *hclsyntax.ScopeTraversalExpr:
		return v.reference(syntax.TraversalPath(e.Traversal))
	case *hclsyntax.AnonSymbolExpr:
		item, _ := v.names.Lookup(syntax.SplatItem)
		return item
	case *hclsyntax.RelativeTraversalExpr:
		return v.Eval(e.Source).At(syntax.TraversalPath(e.Traversal)...)
	case *hclsyntax.IndexExpr:
		return Join(v.Eval(e.Key).allOrNothing(), v.Eval(e.Collection).At(syntax.KeyStep(e.Key)))
	case *hclsyntax.SplatExpr:
		return v.splat(e)
	case *hclsyntax.TupleConsExpr:
		return v.tuple(e)
	case *hclsyntax.ObjectConsExpr:
		return v.object(e)
	case *hclsyntax.ConditionalExpr:
		return v.conditional(e)
	case *hclsyntax.ForExpr:
		return v.loop(e)
	case *hclsyntax.FunctionCallExpr:
		return v.call(e)
	case *hclsyntax.BinaryOpExpr:
		return v.operation(e)
	case *hclsyntax.UnaryOpExpr, *hclsyntax.TemplateExpr, *hclsyntax.TemplateJoinExpr, *hclsyntax.ObjectConsKeyExpr:
		return v.anyOf(syntax.Operands(e))
	default:
		return v.anyMentioned(e)
	}
}

func (v Evaluator) operation(e *hclsyntax.BinaryOpExpr) *Mask {
	either := Join(v.Eval(e.LHS), v.Eval(e.RHS))
	// A comparison with null does not look inside the other value.
	compares := e.Op == hclsyntax.OpEqual || e.Op == hclsyntax.OpNotEqual
	if compares && (syntax.IsNull(e.LHS) || syntax.IsNull(e.RHS)) && either != Unknown {
		return nil
	}
	return either.allOrNothing()
}

// anyOf is unknown if any part of any of the expressions is.
func (v Evaluator) anyOf(exprs []syntax.Expression) *Mask {
	for _, expr := range exprs {
		if v.Eval(expr) != nil {
			return Unknown
		}
	}
	return nil
}

// anyMentioned is unknown if there is an unknown anywhere in a value that the expression names.
func (v Evaluator) anyMentioned(expr syntax.Expression) *Mask {
	for _, traversal := range hclsyntax.Variables(expr) {
		if v.reference(syntax.TraversalPath(traversal)) != nil {
			return Unknown
		}
	}
	return nil
}

func (v Evaluator) reference(path attrpath.Path) *Mask {
	if bound, ok := v.names.Lookup(path[0].Name); ok {
		return bound.At(path[1:]...)
	}
	symbol, rest := syntax.SplitSymbol(path)
	return v.Symbols[symbol].At(rest...)
}

func (v Evaluator) splat(e *hclsyntax.SplatExpr) *Mask {
	source := v.Eval(e.Source)
	if source == Unknown {
		return Unknown
	}
	var item *Mask
	if source.mayBe(List | Set) {
		item = source.elements()
	}
	// A splat wraps anything else in a list.
	if source.mayBe(Object) {
		item = Join(item, source)
	}
	return CollectionOf(List, v.With(syntax.SplatItem, item).Eval(e.Each))
}

func (v Evaluator) tuple(e *hclsyntax.TupleConsExpr) *Mask {
	members := map[string]*Mask{}
	for i, item := range e.Exprs {
		members[strconv.Itoa(i)] = v.Eval(item)
	}
	return New(List, members, nil)
}

func (v Evaluator) object(e *hclsyntax.ObjectConsExpr) *Mask {
	members := map[string]*Mask{}
	// anywhere holds the values whose keys are computed, and so may be any key.
	var anywhere *Mask
	for _, item := range e.Items {
		key := syntax.KeyStep(item.KeyExpr)
		switch {
		case key.Kind != attrpath.KindAny:
			members[syntax.StepName(key)] = v.Eval(item.ValueExpr)
		case v.Eval(item.KeyExpr) != nil:
			return Unknown
		default:
			anywhere = Join(anywhere, v.Eval(item.ValueExpr))
		}
	}
	return Join(New(Object, members, nil), CollectionOf(Object, anywhere))
}

func (v Evaluator) conditional(e *hclsyntax.ConditionalExpr) *Mask {
	if v.Eval(e.Condition) != nil {
		return Unknown
	}
	yes, no := v.Eval(e.TrueResult), v.Eval(e.FalseResult)
	either := Join(yes, no)
	// Both results take one type, so a set on one side makes a set of a tuple on the other.
	yesMayBeSet := yes == nil && mayBeSet(e.TrueResult)
	noMayBeSet := no == nil && mayBeSet(e.FalseResult)
	if either.mayBe(List) && (yesMayBeSet || noMayBeSet) {
		return Join(either, either.asSet())
	}
	return either
}

// mayBeSet is false for what is written in a way that never gives a set.
func mayBeSet(expr syntax.Expression) bool {
	switch syntax.Unwrap(expr).(type) {
	case *hclsyntax.LiteralValueExpr, *hclsyntax.TupleConsExpr, *hclsyntax.ForExpr, *hclsyntax.SplatExpr:
		return false
	default:
		return true
	}
}

// loop evaluates a for expression.
func (v Evaluator) loop(e *hclsyntax.ForExpr) *Mask {
	collection := v.Eval(e.CollExpr)
	inner := v.With(e.KeyVar, collection.keys()).With(e.ValVar, collection.elements())
	if collection == Unknown || inner.Eval(e.CondExpr) != nil || inner.Eval(e.KeyExpr) != nil {
		return Unknown
	}
	value := inner.Eval(e.ValExpr)
	switch {
	case e.KeyExpr == nil:
		return CollectionOf(List, value)
	case e.Group:
		return CollectionOf(Object, CollectionOf(List, value))
	default:
		return CollectionOf(Object, value)
	}
}
