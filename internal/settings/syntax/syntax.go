// Package syntax reads the HCL of .steadyplan.hcl and of the rule packs, in which every value is
// written out. Its errors name file and line, and quote no value.
package syntax

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

const maxDepth = 32

// Parse returns the body of a file. Messages call the file name.
func Parse(name string, source []byte) (*hclsyntax.Body, error) {
	if err := screen(name, source); err != nil {
		return nil, err
	}
	file, diags := hclsyntax.ParseConfig(source, name, hcl.InitialPos)
	if diags.HasErrors() {
		// What follows the first syntax error is mostly its echo.
		return nil, syntaxError(name, diags[0])
	}
	return file.Body.(*hclsyntax.Body), nil
}

// screen refuses what would make HCL's recursive parser exhaust the stack, and
// interpolation, whose errors quote the text around them.
func screen(name string, source []byte) error {
	tokens, _ := hclsyntax.LexConfig(source, name, hcl.InitialPos) // the parser reports these again
	depth := 0
	for i, token := range tokens {
		computes := false
		switch token.Type {
		case hclsyntax.TokenOBrace, hclsyntax.TokenOBrack, hclsyntax.TokenOParen:
			depth++
		case hclsyntax.TokenCBrace, hclsyntax.TokenCBrack, hclsyntax.TokenCParen:
			depth = max(depth-1, 0)
		case hclsyntax.TokenBang, hclsyntax.TokenQuestion, hclsyntax.TokenStar,
			hclsyntax.TokenTemplateInterp, hclsyntax.TokenTemplateControl:
			computes = true
		case hclsyntax.TokenMinus:
			computes = tokens[i+1].Type != hclsyntax.TokenNumberLit
		}
		if computes {
			return fmt.Errorf(
				"%s: nothing is computed in this file; write a plain value, with names and paths in quotes",
				Where(token.Range),
			)
		}
		if depth > maxDepth {
			return fmt.Errorf("%s: brackets nest deeper than the limit of %d; close the earlier ones",
				Where(token.Range), maxDepth)
		}
	}
	return nil
}

// Where returns a place as FILE:LINE.
func Where(r hcl.Range) string { return fmt.Sprintf("%s:%d", r.Filename, r.Start.Line) }

func syntaxError(name string, diag *hcl.Diagnostic) error {
	if diag.Subject != nil {
		name = Where(*diag.Subject)
	}
	if diag.Summary == "Invalid escape sequence" { // its detail quotes the string
		return fmt.Errorf(`%s: invalid escape sequence; write a backslash as \\`, name)
	}
	return fmt.Errorf("%s: %s. %s", name, diag.Summary, OneLine(diag.Detail))
}

// OneLine makes text from the file safe to print.
func OneLine(text string) string {
	isBreak := func(r rune) bool { return r == ' ' || !unicode.IsPrint(r) }
	return strings.Join(strings.FieldsFunc(text, isBreak), " ")
}
