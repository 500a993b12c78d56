package graph

import (
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/steadyplan/steadyplan/internal/tf/attrpath"
	"github.com/steadyplan/steadyplan/internal/tf/config"
	"github.com/steadyplan/steadyplan/internal/tf/config/syntax"
)

var (
	// fileFunctions read the file that their first argument names.
	fileFunctions = []string{
		"file", "filebase64", "filebase64sha256", "filebase64sha512", "fileexists", "filemd5",
		"fileset", "filesha1", "filesha256", "filesha512", "templatefile",
	}
	// impureFunctions give another result each time.
	impureFunctions = []string{"bcrypt", "timestamp", "uuid"}
)

// trace finds the sources of the part of an expression's value that lies at a path.
func (t tracer) trace(expr syntax.Expression, path attrpath.Path) {
	switch e := syntax.Unwrap(expr).(type) {
	case *hclsyntax.ScopeTraversalExpr:
		t.reference(syntax.TraversalPath(e.Traversal).With(path...), config.PosOf(e.SrcRange))
	case *hclsyntax.AnonSymbolExpr:
		if item, ok := t.names.Lookup(syntax.SplatItem); ok {
			item(path)
		}
	case *hclsyntax.RelativeTraversalExpr:
		t.trace(e.Source, syntax.TraversalPath(e.Traversal).With(path...))
	case *hclsyntax.IndexExpr:
		t.trace(e.Collection, prepend(syntax.KeyStep(e.Key), path))
		t.trace(e.Key, nil)
	case *hclsyntax.SplatExpr:
		if wantsKeys(path) {
			t.trace(e.Source, path)
		} else {
			t.with(syntax.SplatItem, t.elementsOf(e.Source)).trace(e.Each, dropFirst(path))
		}
	case *hclsyntax.TupleConsExpr, *hclsyntax.ObjectConsExpr:
		t.items(e, path)
	case *hclsyntax.ConditionalExpr:
		t.trace(e.TrueResult, path)
		t.trace(e.FalseResult, path)
		t.trace(e.Condition, nil)
	case *hclsyntax.ForExpr:
		t.loop(e, path)
	case *hclsyntax.FunctionCallExpr:
		t.call(e, path)
	default:
		t.traceAll(syntax.Operands(e), nil)
	}
}

func (t tracer) traceAll(exprs []syntax.Expression, path attrpath.Path) {
	for _, expr := range exprs {
		t.trace(expr, path)
	}
}

// items traces a list or an object that is written out.
func (t tracer) items(expr syntax.Expression, path attrpath.Path) {
	if !wantsKeys(path) {
		parts, _ := syntax.SelectItems(expr, path)
		for _, part := range parts {
			t.follow(part.Expr, part.Path)
		}
	}
	if object, ok := expr.(*hclsyntax.ObjectConsExpr); ok {
		for _, item := range object.Items {
			t.trace(item.KeyExpr, nil)
		}
	}
}

// loop traces a for expression.
func (t tracer) loop(e *hclsyntax.ForExpr, path attrpath.Path) {
	inner := t.with(e.KeyVar, t.keysOf(e.CollExpr)).with(e.ValVar, t.elementsOf(e.CollExpr))
	switch {
	case wantsKeys(path):
	case e.Group:
		inner.trace(e.ValExpr, dropFirst(dropFirst(path)))
	default:
		inner.trace(e.ValExpr, dropFirst(path))
	}
	inner.trace(e.KeyExpr, nil)
	inner.trace(e.CondExpr, nil)
	t.keysOf(e.CollExpr)(nil)
}

// call records a function that is a source itself, and traces its arguments.
func (t tracer) call(e *hclsyntax.FunctionCallExpr, path attrpath.Path) {
	name := syntax.FunctionName(e)
	if slices.Contains(impureFunctions, name) {
		t.add(Source{Kind: FromImpure, Name: name, Pos: config.PosOf(e.NameRange)})
	}
	if len(e.Args) == 0 {
		return
	}
	if slices.Contains(fileFunctions, name) {
		t.add(Source{Kind: FromFile, Name: name, File: t.fileName(e.Args[0]), Pos: config.PosOf(e.NameRange)})
	}
	for i, arg := range e.Args {
		wanted := argumentPath(e, i, path)
		if e.ExpandFinal && i == len(e.Args)-1 {
			wanted = prepend(attrpath.Any(), wanted)
		}
		t.trace(arg, wanted)
	}
}

// argumentPath tells which part of a function's argument makes the part of its result at path.
func argumentPath(e *hclsyntax.FunctionCallExpr, i int, path attrpath.Path) attrpath.Path {
	switch syntax.FunctionName(e) {
	case "try", "coalesce", "coalescelist", "merge", "sensitive", "nonsensitive", "ephemeralasnull", "tomap":
		return path
	case "concat", "tolist", "values", "reverse", "slice":
		if wantsKeys(path) {
			return path
		}
		return prepend(attrpath.Any(), dropFirst(path))
	case "toset":
		return prepend(attrpath.Any(), dropFirst(path))
	case "length", "keys":
		return attrpath.Path{onlyKeys}
	case "one", "element":
		if i == 0 {
			return prepend(attrpath.Any(), path)
		}
	case "lookup":
		if i == 0 && len(e.Args) > 1 {
			return prepend(syntax.KeyStep(e.Args[1]), path)
		}
		if i == 2 {
			return path
		}
	}
	return nil
}
