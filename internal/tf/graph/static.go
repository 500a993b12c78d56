package graph

import (
	"path/filepath"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/steadyplan/steadyplan/internal/tf/attrpath"
	"github.com/steadyplan/steadyplan/internal/tf/config"
	"github.com/steadyplan/steadyplan/internal/tf/config/syntax"
)

// This file works out which file a function reads, where the configuration alone decides its name.

// maxFileName is more than any system allows, and stops locals that double a string.
const maxFileName = 1 << 15

// staticValues remembers the strings that the configuration alone decides.
// An empty string is not static.
type staticValues map[visitKey]string

// fileName returns the name that a file function is given, or "" if it is not static.
func (t tracer) fileName(expr syntax.Expression) string {
	name := t.staticString(expr)
	if name == "" {
		return ""
	}
	return t.graph.RelativeName(name)
}

// staticString returns the value of an expression, or "" if it is not a static string.
func (t tracer) staticString(expr syntax.Expression) string {
	key := visitKey{t.in, expr}
	if text, done := t.static[key]; done {
		return text
	}
	t.static[key] = "" // Ends a cycle.
	if text := t.computeStatic(expr); len(text) <= maxFileName {
		t.static[key] = text
	}
	return t.static[key]
}

func (t tracer) computeStatic(expr syntax.Expression) string {
	if text, ok := syntax.LiteralString(expr); ok {
		return text
	}
	switch e := syntax.Unwrap(expr).(type) {
	case *hclsyntax.TemplateExpr:
		var b strings.Builder
		for _, part := range e.Parts {
			text := t.staticString(part)
			if text == "" {
				return ""
			}
			b.WriteString(text)
		}
		return b.String()
	case *hclsyntax.FunctionCallExpr:
		if syntax.FunctionName(e) == "abspath" && len(e.Args) == 1 {
			if name := t.staticString(e.Args[0]); name != "" {
				return filepath.ToSlash(t.graph.AbsoluteName(name))
			}
		}
	case *hclsyntax.ScopeTraversalExpr:
		if _, bound := t.names.Lookup(e.Traversal.RootName()); !bound {
			return t.staticReference(syntax.SplitSymbol(syntax.TraversalPath(e.Traversal)))
		}
	}
	return ""
}

// staticReference leaves out the root's variables, whose defaults may be overridden.
func (t tracer) staticReference(symbol string, rest attrpath.Path) string {
	switch symbol {
	case "path.module":
		return t.in.Dir
	case "path.root", "path.cwd":
		return "."
	}
	target, declared := t.in.Lookup(symbol)
	switch {
	case !declared:
	case target.Kind == config.Local && len(rest) == 0:
		return t.inside(target).staticString(target.Value)
	case target.Kind == config.Variable && len(rest) == 0 && !t.in.IsRoot():
		if input := syntax.Argument(t.in.Call.Body, target.Name); input != nil {
			return t.inside(t.in.Call).staticString(input)
		}
		return t.inside(target).staticString(target.Value)
	case target.Kind == config.ModuleCall && len(rest) == 1 && !target.IsRepeated():
		if output, declared := target.Called().Output(rest[0].Name); declared {
			return t.inside(output).staticString(output.Value)
		}
	case target.Kind.IsResource():
		_, rest = splitInstanceKey(target, rest)
		if len(rest) == 1 {
			return t.inside(target).staticString(syntax.Argument(target.Body, rest[0].Name))
		}
	}
	return ""
}
