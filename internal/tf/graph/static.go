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

// staticNames works out the strings that the configuration alone decides.
type staticNames struct {
	config *config.Config
	// done holds "" for what is not static.
	done map[placedExpression]string
}

// placedExpression is an expression under one module path.
type placedExpression struct {
	in   *config.Module
	expr syntax.Expression
}

// file returns the name that a file function is given, or "" if it is not static.
func (n staticNames) file(in *config.Module, expr syntax.Expression) string {
	name := n.staticString(in, expr)
	if name == "" {
		return ""
	}
	return n.config.RelativeName(name)
}

// staticString returns the value of an expression, or "" if it is not a static string.
func (n staticNames) staticString(in *config.Module, expr syntax.Expression) string {
	key := placedExpression{in, expr}
	if text, done := n.done[key]; done {
		return text
	}
	n.done[key] = "" // Ends a cycle.
	if text := n.computeStatic(in, expr); len(text) <= maxFileName {
		n.done[key] = text
	}
	return n.done[key]
}

func (n staticNames) computeStatic(in *config.Module, expr syntax.Expression) string {
	if text, ok := syntax.LiteralString(expr); ok {
		return text
	}
	switch e := syntax.Unwrap(expr).(type) {
	case *hclsyntax.TemplateExpr:
		var b strings.Builder
		for _, part := range e.Parts {
			text := n.staticString(in, part)
			if text == "" {
				return ""
			}
			b.WriteString(text)
		}
		return b.String()
	case *hclsyntax.FunctionCallExpr:
		if syntax.FunctionName(e) == "abspath" && len(e.Args) == 1 {
			if name := n.staticString(in, e.Args[0]); name != "" {
				return filepath.ToSlash(n.config.AbsoluteName(name))
			}
		}
	case *hclsyntax.ScopeTraversalExpr:
		symbol, rest := syntax.SplitSymbol(syntax.TraversalPath(e.Traversal))
		return n.staticReference(in, symbol, rest)
	}
	return ""
}

// staticReference leaves out the root's variables, whose defaults may be overridden.
func (n staticNames) staticReference(in *config.Module, symbol string, rest attrpath.Path) string {
	switch symbol {
	case "path.module":
		return in.Dir
	case "path.root", "path.cwd":
		return "."
	}
	target, declared := in.Lookup(symbol)
	switch {
	case !declared:
	case target.Kind == config.Local && len(rest) == 0:
		return n.staticString(in, target.Value)
	case target.Kind == config.Variable && len(rest) == 0 && !in.IsRoot():
		if input := syntax.Argument(in.Call.Body, target.Name); input != nil {
			return n.staticString(in.Call.In, input)
		}
		return n.staticString(in, target.Value)
	case target.Kind == config.ModuleCall && len(rest) == 1 && !target.IsRepeated():
		if output, declared := target.Called().Output(rest[0].Name); declared {
			return n.staticString(output.In, output.Value)
		}
	case target.Kind.IsResource():
		_, rest = splitInstanceKey(target, rest)
		if len(rest) == 1 {
			return n.staticString(in, syntax.Argument(target.Body, rest[0].Name))
		}
	}
	return ""
}
