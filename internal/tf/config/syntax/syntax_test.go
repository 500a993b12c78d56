package syntax_test

import (
	"slices"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/steadyplan/steadyplan/internal/tf/config/syntax"
	"github.com/steadyplan/steadyplan/test/testkit/layout"
)

func body(t *testing.T, text string) *hclsyntax.Body {
	t.Helper()
	file, diags := hclsyntax.ParseConfig([]byte(layout.Lines(text)), "main.tf", hcl.InitialPos)
	if diags.HasErrors() {
		t.Fatal(diags)
	}
	return file.Body.(*hclsyntax.Body)
}

func expression(t *testing.T, text string) syntax.Expression {
	t.Helper()
	return syntax.Argument(body(t, "a = "+text), "a")
}

func TestReferenceSplitsIntoSymbolAndRest(t *testing.T) {
	for text, want := range map[string][2]string{
		`local.x`:               {"local.x", ""},
		`t.n[0].a`:              {"t.n", "[0].a"},
		`resource.t.n.a`:        {"t.n", "a"},
		`data.t.n["k"].a`:       {"data.t.n", `["k"].a`},
		`ephemeral.t.n`:         {"ephemeral.t.n", ""},
		`module.m[var.k].out`:   {"module.m", "[*].out"},
		`"${(t.n.a)}"`:          {"t.n", "a"},
		`"t.n.quoted_like_old"`: {"t.n", "quoted_like_old"},
		`keyword`:               {"", ""},
		`f(t.n)`:                {"", ""},
	} {
		symbol, rest := syntax.SplitSymbol(syntax.Reference(expression(t, text)))
		if got := [2]string{symbol, rest.String()}; got != want {
			t.Errorf("%s splits into %q, want %q", text, got, want)
		}
	}
}

func TestMayBeTrue(t *testing.T) {
	for text, want := range map[string]bool{`true`: true, `var.on`: true, `false`: false, `"false"`: false} {
		if syntax.MayBeTrue(expression(t, text)) != want {
			t.Errorf("%s: want %v", text, want)
		}
	}
	if syntax.MayBeTrue(nil) {
		t.Error("a switch that is absent may be true")
	}
}

func TestDynamicBlocksCountAsWhatTheyMake(t *testing.T) {
	parent := body(t, `b {}; c {}; dynamic "b" {; iterator = it; content { x = 1 }; }; dynamic "d" {}`)
	if got := syntax.BlockTypes(parent); !slices.Equal(got, []string{"b", "c", "d"}) {
		t.Errorf("the types are %v", got)
	}
	dynamic := syntax.Blocks(parent, "b")[1]
	if syntax.Iterator(dynamic) != "it" || syntax.Argument(syntax.Content(dynamic), "x") == nil {
		t.Error("the dynamic block's iterator or content was missed")
	}
	if got := syntax.Iterator(syntax.Blocks(parent, "d")[0]); got != "d" {
		t.Errorf("the default iterator is %q", got)
	}
}
