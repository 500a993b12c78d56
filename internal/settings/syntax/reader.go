package syntax

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

const (
	maxErrors = 10
	// maxExponent is in bits. A number far beyond it takes minutes to print.
	maxExponent = 1024
)

var typePattern = regexp.MustCompile(`^[\pL\pN_*-]+$`)

// A Reader takes literal values from HCL, and collects what is wrong with them.
type Reader struct{ errs []error }

// Err returns the first few mistakes, or nil.
func (r *Reader) Err() error { return errors.Join(r.errs...) }

// Mistakes counts the mistakes that Err holds.
func (r *Reader) Mistakes() int { return len(r.errs) }

// Fail notes a mistake.
func (r *Reader) Fail(at hcl.Range, format string, args ...any) {
	if len(r.errs) < maxErrors {
		r.errs = append(r.errs, fmt.Errorf("%s: %s", Where(at), fmt.Sprintf(format, args...)))
	}
}

// Contents returns a body's arguments in the file's order, and its blocks. It
// reports and drops those with other names than the given ones.
func (r *Reader) Contents(
	body *hclsyntax.Body, arguments, blocks []string,
) ([]*hclsyntax.Attribute, []*hclsyntax.Block) {
	misplaced := func(name string, at hcl.Range, allowed []string) bool {
		all := slices.Concat(arguments, blocks)
		switch {
		case slices.Contains(allowed, name):
			return false
		case slices.Contains(blocks, name):
			r.Fail(at, "%s is a block; write it without an equals sign", name)
		case slices.Contains(arguments, name):
			r.Fail(at, "%s is an argument; write it with an equals sign", name)
		default:
			hint := Suggest(name, slices.Concat(allowed, all), "use one of "+strings.Join(all, ", "))
			r.Fail(at, "%q is not expected here; %s", name, hint)
		}
		return true
	}
	ordered := slices.SortedFunc(maps.Values(body.Attributes), func(a, b *hclsyntax.Attribute) int {
		return a.NameRange.Start.Byte - b.NameRange.Start.Byte
	})
	ordered = slices.DeleteFunc(ordered, func(a *hclsyntax.Attribute) bool {
		return misplaced(a.Name, a.NameRange, arguments)
	})
	return ordered, slices.DeleteFunc(body.Blocks, func(b *hclsyntax.Block) bool {
		return misplaced(b.Type, b.TypeRange, blocks)
	})
}

// Literal returns a string, number or bool that is written out, or else null.
func Literal(expr hclsyntax.Expression) cty.Value {
	switch expr := expr.(type) {
	case *hclsyntax.UnaryOpExpr:
		v := Literal(expr.Val)
		if expr.Op == hclsyntax.OpNegate && v.Type() == cty.Number {
			return v.Negate()
		}
	case *hclsyntax.LiteralValueExpr, *hclsyntax.TemplateExpr, *hclsyntax.ObjectConsKeyExpr:
		key, isKey := expr.(*hclsyntax.ObjectConsKeyExpr)
		if isKey && hcl.ExprAsKeyword(key) == "" {
			return Literal(key.Wrapped)
		}
		v, diags := expr.Value(nil)
		if !diags.HasErrors() && !v.IsNull() && v.IsKnown() && isOfPrintableSize(v) {
			return v
		}
	}
	return cty.NullVal(cty.DynamicPseudoType)
}

func isOfPrintableSize(v cty.Value) bool {
	if v.Type() != cty.Number {
		return true
	}
	exponent := v.AsBigFloat().MantExp(nil)
	return !v.AsBigFloat().IsInf() && -maxExponent < exponent && exponent < maxExponent
}

// Bool reads true or false.
func (r *Reader) Bool(a *hclsyntax.Attribute) bool {
	v := Literal(a.Expr)
	if v.Type() != cty.Bool {
		r.Fail(a.Expr.Range(), "%s takes true or false, without quotes", a.Name)
		return false
	}
	return v.True()
}

// A Word is a string from the file, and its place.
type Word struct {
	Text string
	At   hcl.Range
}

// Word reads a string. Messages call it name.
func (r *Reader) Word(name string, expr hclsyntax.Expression) (Word, bool) {
	v := Literal(expr)
	if v.Type() != cty.String {
		r.Fail(expr.Range(), "%s takes text in double quotes", name)
		return Word{}, false
	}
	return Word{v.AsString(), expr.Range()}, true
}

// Words reads a list of strings, or one string.
func (r *Reader) Words(a *hclsyntax.Attribute) []Word {
	items := []hclsyntax.Expression{a.Expr}
	if list, ok := a.Expr.(*hclsyntax.TupleConsExpr); ok {
		items = list.Exprs
	}
	var words []Word
	for _, item := range items {
		if w, ok := r.Word(a.Name, item); ok {
			words = append(words, w)
		}
	}
	return words
}

// RequireItems notes a mistake if an argument is an empty list.
func (r *Reader) RequireItems(a *hclsyntax.Attribute) {
	if list, ok := a.Expr.(*hclsyntax.TupleConsExpr); ok && len(list.Exprs) == 0 {
		r.Fail(a.Expr.Range(), "%s is empty; name at least one", a.Name)
	}
}

// ResourceTypes reads a list of resource types, in which * stands for any text.
func (r *Reader) ResourceTypes(a *hclsyntax.Attribute) []string {
	var patterns []string
	for _, w := range r.Words(a) {
		if !typePattern.MatchString(w.Text) {
			r.Fail(w.At, `%s takes a type such as "rke_cluster" or "aws_*", not an address`, a.Name)
		}
		patterns = append(patterns, w.Text)
	}
	return patterns
}

// Duration reads a time above zero.
func (r *Reader) Duration(a *hclsyntax.Attribute) time.Duration {
	// A reader of its own, so that a bare number gets the one message below.
	w, _ := new(Reader).Word(a.Name, a.Expr)
	d, err := time.ParseDuration(w.Text)
	if err != nil || d <= 0 {
		r.Fail(a.Expr.Range(), `%s takes a time above zero with its unit, such as "30s" or "10m"`, a.Name)
	}
	return d
}
