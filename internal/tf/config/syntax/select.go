package syntax

import (
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/steadyplan/steadyplan/internal/tf/attrpath"
)

// This file follows an attribute path down into what is written, as far as the syntax shows where it leads.

// selectBlocks narrows blocks of one type by the path that follows the type's name. It also returns the rest of the
// path, which leads into their content.
func selectBlocks(blocks hclsyntax.Blocks, path attrpath.Path) (hclsyntax.Blocks, attrpath.Path) {
	if len(path) == 0 || path[0].Kind == attrpath.KindAttr {
		return blocks, path // a single block has no index
	}
	step, rest := path[0], path[1:]
	inRange := step.Kind == attrpath.KindIndex && 0 <= step.Index && step.Index < len(blocks)
	if inRange && !slices.ContainsFunc(blocks, IsDynamic) {
		return hclsyntax.Blocks{blocks[step.Index]}, rest
	}
	return blocks, rest
}

// part is what lies at a path in the value of an expression.
type part struct {
	expr Expression
	path attrpath.Path
}

// selectItems narrows a list or an object that is written out by the first step of a path. It returns false for any
// other expression.
func selectItems(expr Expression, path attrpath.Path) ([]part, bool) {
	if len(path) == 0 {
		path = attrpath.Path{attrpath.Any()}
	} else if object, ok := Unwrap(expr).(*hclsyntax.ObjectConsExpr); ok && mayBeOnlyBlock(object, path[0]) {
		return append(selectMembers(object, path), part{object, path[1:]}), true
	}
	switch e := Unwrap(expr).(type) {
	case *hclsyntax.TupleConsExpr:
		return selectElements(e, path), true
	case *hclsyntax.ObjectConsExpr:
		return selectMembers(e, path), true
	default:
		return nil, false
	}
}

// mayBeOnlyBlock covers JSON, which may leave the array out around a list's only block.
func mayBeOnlyBlock(object *hclsyntax.ObjectConsExpr, step attrpath.Step) bool {
	return IsFromJSON(object) && step.Matches(attrpath.Index(0))
}

func selectElements(list *hclsyntax.TupleConsExpr, path attrpath.Path) []part {
	step, rest := path[0], path[1:]
	if step.Kind == attrpath.KindAttr {
		rest = path // JSON may put a single block in an array
	}
	var parts []part
	for i, item := range list.Exprs {
		if step.Kind != attrpath.KindIndex || step.Index == i {
			parts = append(parts, part{item, rest})
		}
	}
	return parts
}

func selectMembers(object *hclsyntax.ObjectConsExpr, path attrpath.Path) []part {
	step, rest := path[0], path[1:]
	var parts []part
	for _, item := range object.Items {
		key := KeyStep(item.KeyExpr)
		if key.Kind == attrpath.KindAny || step.Kind == attrpath.KindAny || StepName(key) == StepName(step) {
			parts = append(parts, part{item.ValueExpr, rest})
		}
	}
	return parts
}

// Sets reports whether a body can give the argument at path a value other than null.
func Sets(body *hclsyntax.Body, path attrpath.Path) bool {
	if len(path) == 0 {
		return true
	}
	name, rest := path[0].Name, path[1:]
	if expr := Argument(body, name); expr != nil && isSet(part{expr, rest}) {
		return true
	}
	blocks, rest := selectBlocks(Blocks(body, name), rest)
	return slices.ContainsFunc(blocks, func(block *hclsyntax.Block) bool { return Sets(Content(block), rest) })
}

func isSet(p part) bool {
	items, writtenOut := selectItems(p.expr, p.path)
	if writtenOut && len(p.path) > 0 {
		return slices.ContainsFunc(items, isSet)
	}
	return !IsNull(p.expr)
}
