package syntax

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// Expression is any expression of the native syntax.
type Expression = hclsyntax.Expression

// Unwrap removes what does not change a value: parentheses and a lone "${ }".
func Unwrap(expr Expression) Expression {
	switch e := expr.(type) {
	case *hclsyntax.ParenthesesExpr:
		return Unwrap(e.Expression)
	case *hclsyntax.TemplateWrapExpr:
		return Unwrap(e.Wrapped)
	default:
		return expr
	}
}

// ListItems returns the items of a list that is written out, or else the expression itself.
func ListItems(expr Expression) []Expression {
	switch e := Unwrap(expr).(type) {
	case nil:
		return nil
	case *hclsyntax.TupleConsExpr:
		return e.Exprs
	default:
		return []Expression{e}
	}
}

// literal returns the value of an expression that is written as one.
func literal(expr Expression) (cty.Value, bool) {
	switch e := Unwrap(expr).(type) {
	case *hclsyntax.LiteralValueExpr:
		return e.Val, e.Val.IsKnown()
	case *hclsyntax.TemplateExpr:
		if len(e.Parts) == 1 {
			return literal(e.Parts[0])
		}
	case *hclsyntax.ObjectConsKeyExpr:
		if name := hcl.ExprAsKeyword(e.Wrapped); name != "" && !e.ForceNonLiteral {
			return cty.StringVal(name), true
		}
		return literal(e.Wrapped)
	}
	return cty.NilVal, false
}

// LiteralString returns the text of a string that is written without interpolation.
func LiteralString(expr Expression) (string, bool) {
	value, ok := literal(expr)
	if !ok || value.IsNull() || value.Type() != cty.String {
		return "", false
	}
	return value.AsString(), true
}

// IsNull reports whether an expression is the keyword null.
func IsNull(expr Expression) bool {
	value, ok := literal(expr)
	return ok && value.IsNull()
}

// MayBeTrue is false only for a switch that is absent or written as false.
func MayBeTrue(expr Expression) bool {
	if expr == nil {
		return false
	}
	value, ok := literal(expr)
	if !ok {
		return true
	}
	return !value.RawEquals(cty.False) && !value.RawEquals(cty.StringVal("false"))
}

// FunctionName is the name of the function that is called, without the namespace of the built-in ones.
func FunctionName(call *hclsyntax.FunctionCallExpr) string {
	return strings.TrimPrefix(call.Name, "core::")
}

// IsFromJSON reports whether an expression was written in a JSON file, where a block looks like an object.
func IsFromJSON(expr Expression) bool { return strings.HasSuffix(expr.Range().Filename, ".json") }

// totalFunctions take any value that an attribute can have.
var totalFunctions = []string{"can", "jsonencode", "sensitive", "try", "yamlencode"}

// MayFail reports whether an expression can refuse a value, as a call or a lookup by a computed key can. Some
// are written to do just that, in place of a precondition.
func MayFail(expr Expression) bool {
	mayFail := false
	_ = hclsyntax.VisitAll(expr, func(node hclsyntax.Node) hcl.Diagnostics {
		switch e := node.(type) {
		case *hclsyntax.FunctionCallExpr:
			mayFail = mayFail || !slices.Contains(totalFunctions, FunctionName(e))
		case *hclsyntax.IndexExpr:
			mayFail = true
		}
		return nil
	})
	return mayFail
}
