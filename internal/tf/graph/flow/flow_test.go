package flow

import (
	"fmt"
	"regexp"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/ext/tryfunc"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"
	"pgregory.net/rapid"

	"github.com/steadyplan/steadyplan/internal/tf/attrpath"
	"github.com/steadyplan/steadyplan/internal/tf/config"
)

// grammar makes well-typed expressions: R is a resource, L a list of them, M a
// map of them, S a string, T a list of strings and B a bool. The first two rules
// of each end the recursion soonest.
var grammar = map[string][]string{
	"R": {
		"o.one", "o.list[1]", "L[0]", `M["a"]`, "element(L, 1)", "(B ? R : R)", "merge(R, R)", "merge(L...)",
		"try(R, null)", "{ cert = S, name = S }", "[S, R][1]",
	},
	"L": {
		"o.list",
		"[o.one]",
		"[R, R]",
		"(R[*])",
		"concat(L, L)",
		"values(M)",
		"flatten([L, [R]])",
		"tolist(L)",
		"reverse(L)",
		"slice(L, 0, 1)",
		"coalescelist(L, L)",
		"[for r in L : r if B]",
		"[for r in toset(L) : r]",
		"tolist(toset(L))",
		"(B ? L : L)",
	},
	"M": {
		"{ a = o.one }", "{ a = o.one, b = o.one }", "{ a = R, (S) = R }", "merge(M, M)", "tomap(M)",
		"zipmap([\"a\"], [R])", "{ for k, r in M : k => r }", "{ a = { for r in L : r.name => r... }.a[0] }",
	},
	"S": {
		`"a"`, "o.one.name", "R.cert", "R.name", "T[0]", `"${S}-"`, `"${length(T)}-"`, `"${length(toset(T))}-"`,
		"(B ? S : S)", "try(S, S)", "jsonencode(R)",
	},
	"T": {
		`["a"]`, "[o.one.cert]", "[S, S]", "(L[*].cert)", "(L[*].name)", "(toset(L)[*].name)", "keys(M)",
		"flatten([T, S])", "[for k, s in toset(T) : k]", "tolist(B ? T : toset(T))",
	},
	"B": {"true", "false", "(S == S)", "(R != null)", "(S != null)", "can(R)", "(B && B)"},
}

var nonTerminal = regexp.MustCompile(`\b[RLMSTB]\b`)

func generate(t *rapid.T, kind string, depth int) string {
	rules := grammar[kind]
	if depth == 0 {
		rules = rules[:2]
	}
	// The ranges that rapid draws favour their ends, and the remainder evens that out.
	rule := rules[rapid.Uint32().Draw(t, kind)%uint32(len(rules))]
	return nonTerminal.ReplaceAllStringFunc(rule, func(kind string) string { return generate(t, kind, depth-1) })
}

var libraryFunctions = map[string]function.Function{
	"can": tryfunc.CanFunc, "try": tryfunc.TryFunc, "coalescelist": stdlib.CoalesceListFunc,
	"concat":  stdlib.ConcatFunc,
	"element": stdlib.ElementFunc, "flatten": stdlib.FlattenFunc, "jsonencode": stdlib.JSONEncodeFunc,
	"keys":   stdlib.KeysFunc,
	"length": stdlib.LengthFunc, "merge": stdlib.MergeFunc, "reverse": stdlib.ReverseListFunc,
	"slice":  stdlib.SliceFunc,
	"values": stdlib.ValuesFunc, "zipmap": stdlib.ZipmapFunc,
	"tolist": stdlib.MakeToFunc(cty.List(cty.DynamicPseudoType)),
	"tomap":  stdlib.MakeToFunc(cty.Map(cty.DynamicPseudoType)),
	"toset":  stdlib.MakeToFunc(cty.Set(cty.DynamicPseudoType)),
}

// The engines evaluate with the same libraries, so whatever those leave unknown must be in the mask, and must
// lead back to the attribute that it came from.
func TestMasksCoverRealEvaluation(t *testing.T) {
	t.Parallel()
	resource := func(name string) cty.Value {
		return cty.ObjectVal(map[string]cty.Value{"cert": cty.UnknownVal(cty.String), "name": cty.StringVal(name)})
	}
	context := &hcl.EvalContext{Functions: libraryFunctions, Variables: map[string]cty.Value{
		"o": cty.ObjectVal(
			map[string]cty.Value{"one": resource("a"), "list": cty.TupleVal([]cty.Value{resource("a"), resource("b")})},
		),
	}}
	widened := UnknownAt(attrpath.MustParse("cert"))
	symbols := map[string]*Mask{"o.one": widened, "o.list": CollectionOf(List, widened)}

	rapid.Check(t, func(t *rapid.T) {
		for _, kind := range []string{"R", "L", "M", "S", "T", "B"} {
			text := generate(t, kind, 3)
			expr, diags := hclsyntax.ParseExpression([]byte(text), "", hcl.InitialPos)
			if diags.HasErrors() {
				t.Fatalf("%s: %v", text, diags)
			}
			if value, diags := expr.Value(context); !diags.HasErrors() {
				if err := covered(value, (scope{}).translate(expr).Unknowns(&Forward{Symbols: symbols})); err != nil {
					t.Fatalf("%s: %v", text, err)
				}
				if err := traced(value, (scope{}).translate(expr)); err != nil && !spreadsUnknowns.MatchString(text) {
					t.Fatalf("%s: %v", text, err)
				}
			}
		}
	})
}

// spreadsUnknowns finds the functions that let an unknown spoil parts that are not made from it.
var spreadsUnknowns = regexp.MustCompile(`\b(try|toset)\(`)

func traced(value cty.Value, made Flow) error {
	return cty.Walk(value, func(path cty.Path, part cty.Value) (bool, error) {
		found := part.IsKnown()
		reference := func(symbol string, wanted attrpath.Path, _ config.Pos) {
			if symbol == "o.list" {
				wanted = dropFirst(wanted)
			}
			// A splat adds a step to an object.
			for len(wanted) > 0 && wanted[0].Kind == attrpath.KindAny {
				wanted = wanted[1:]
			}
			found = found || len(wanted) == 0 || wanted[0].Name == "cert"
		}
		made.Trace(&Backward{Reference: reference}, attrpath.FromCty(path))
		if !found {
			return false, fmt.Errorf("the unknown at %q leads to no cert", attrpath.FromCty(path))
		}
		return true, nil
	})
}

func covered(value cty.Value, s *Mask) error {
	return cty.Walk(value, func(path cty.Path, part cty.Value) (bool, error) {
		if !part.IsKnown() && s.at(attrpath.FromCty(path)...) != Unknown {
			return false, fmt.Errorf("the unknown at %q was missed", attrpath.FromCty(path))
		}
		return true, nil
	})
}
