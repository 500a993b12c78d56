package flow

import (
	"maps"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/steadyplan/steadyplan/internal/tf/attrpath"
	"github.com/steadyplan/steadyplan/internal/tf/config"
	"github.com/steadyplan/steadyplan/internal/tf/config/syntax"
)

// This file turns an expression into a flow.

// scope binds names such as each, and those that for expressions, splats and dynamic blocks introduce.
type scope map[string]Flow

// splatName is bound to the element of the innermost splat. No identifier is spelled so.
const splatName = "*"

// with returns a scope that binds one more name, and leaves s as it is.
func (s scope) with(name string, value Flow) scope {
	inner := scope{}
	maps.Copy(inner, s)
	inner[name] = value
	return inner
}

// share translates an expression that will be reached by several routes.
func (s scope) share(expr syntax.Expression) Flow { return &shared{s.translate(expr)} }

// translate takes an absent expression for a constant.
func (s scope) translate(expr syntax.Expression) Flow {
	switch e := syntax.Unwrap(expr).(type) {
	case nil, *hclsyntax.LiteralValueExpr:
		return either{}
	case *hclsyntax.ScopeTraversalExpr:
		return s.reference(e.Traversal)
	case *hclsyntax.AnonSymbolExpr:
		return s[splatName]
	case *hclsyntax.RelativeTraversalExpr:
		return partAt(syntax.TraversalPath(e.Traversal)...).of(s.translate(e.Source))
	case *hclsyntax.IndexExpr:
		return either{partAt(syntax.KeyStep(e.Key)).of(s.translate(e.Collection)), s.allOf(e.Key)}
	case *hclsyntax.SplatExpr:
		return s.splat(e)
	case *hclsyntax.TupleConsExpr:
		return s.tuple(e)
	case *hclsyntax.ObjectConsExpr:
		return s.object(e)
	case *hclsyntax.ConditionalExpr:
		return s.conditional(e)
	case *hclsyntax.ForExpr:
		return s.loop(e)
	case *hclsyntax.FunctionCallExpr:
		return s.call(e)
	case *hclsyntax.BinaryOpExpr:
		return s.binary(e)
	case *hclsyntax.UnaryOpExpr:
		return s.allOf(e.Val)
	case *hclsyntax.TemplateExpr:
		return s.allOf(e.Parts...)
	case *hclsyntax.TemplateJoinExpr:
		return s.allOf(e.Tuple)
	case *hclsyntax.ObjectConsKeyExpr:
		return s.allOf(e.Wrapped)
	default:
		return s.mentioned(e)
	}
}

// allOf is a value that needs all of each expression.
func (s scope) allOf(exprs ...syntax.Expression) Flow {
	operands := make(either, len(exprs))
	for i, expr := range exprs {
		operands[i] = s.translate(expr)
	}
	return needsAll.of(operands)
}

// mentioned is a value that needs all of everything that an expression names.
func (s scope) mentioned(expr syntax.Expression) Flow {
	var references either
	for _, traversal := range hclsyntax.Variables(expr) {
		references = append(references, s.reference(traversal))
	}
	return needsAll.of(references)
}

func (s scope) reference(traversal hcl.Traversal) Flow {
	path := syntax.TraversalPath(traversal)
	if bound := s[path[0].Name]; bound != nil {
		return partAt(path[1:]...).of(bound)
	}
	symbol, rest := syntax.SplitSymbol(path)
	return reference{symbol, rest, config.PosOf(traversal.SourceRange())}
}

func (s scope) binary(e *hclsyntax.BinaryOpExpr) Flow {
	compares := e.Op == hclsyntax.OpEqual || e.Op == hclsyntax.OpNotEqual
	if compares && (syntax.IsNull(e.LHS) || syntax.IsNull(e.RHS)) {
		return needsShape.of(either{s.translate(e.LHS), s.translate(e.RHS)})
	}
	return s.allOf(e.LHS, e.RHS)
}

// collectionOf is a container in which every element is made in one way.
func collectionOf(forms Form, element Flow) container {
	return container{forms: forms, items: []item{{attrpath.Any(), element}}}
}

func (s scope) splat(e *hclsyntax.SplatExpr) Flow {
	source := s.share(e.Source)
	list := collectionOf(List, s.with(splatName, splatItem.of(source)).translate(e.Each))
	list.size = needsShape.of(source)
	return list
}

func (s scope) tuple(e *hclsyntax.TupleConsExpr) Flow {
	list := container{forms: List}
	for i, element := range e.Exprs {
		list.items = append(list.items, item{attrpath.Index(i), s.translate(element)})
	}
	return list
}

func (s scope) object(e *hclsyntax.ObjectConsExpr) Flow {
	object := container{forms: Object, mayBeOnlyBlock: syntax.IsFromJSON(e)}
	var computedKeys []syntax.Expression
	for _, member := range e.Items {
		key := syntax.KeyStep(member.KeyExpr)
		object.items = append(object.items, item{key, s.translate(member.ValueExpr)})
		if key.Kind == attrpath.KindAny {
			computedKeys = append(computedKeys, member.KeyExpr)
		}
	}
	return either{object, s.allOf(computedKeys...)}
}

func (s scope) conditional(e *hclsyntax.ConditionalExpr) Flow {
	results := branches{
		either{s.translate(e.TrueResult), s.translate(e.FalseResult)},
		[2]bool{mayBeSet(e.TrueResult), mayBeSet(e.FalseResult)},
	}
	return either{results, s.allOf(e.Condition)}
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

// loop translates a for expression.
func (s scope) loop(e *hclsyntax.ForExpr) Flow {
	collection := s.share(e.CollExpr)
	inner := s.with(e.KeyVar, anyKey.of(collection)).with(e.ValVar, anyElement.of(collection))
	element := inner.translate(e.ValExpr)
	if e.Group {
		element = collectionOf(List, element)
	}
	forms := List
	if e.KeyExpr != nil {
		forms = Object
	}
	return either{collectionOf(forms, element), inner.allOf(e.KeyExpr, e.CondExpr), needsShape.of(collection)}
}
