package rules

import (
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/steadyplan/steadyplan/internal/settings/syntax"
	"github.com/steadyplan/steadyplan/internal/tf/attrpath"
)

var testNames = []string{
	testChanged, testOnlyChanged, testEquals, testSet, testUnset, testUnknown, testProviderUnknown,
}

// addCondition reads a when or unless block into its rule.
func (r *reader) addCondition(rule *Rule, block *hclsyntax.Block) {
	if len(block.Labels) > 0 {
		r.Fail(block.TypeRange, "%s takes no name; write %[1]s {", block.Type)
	}
	if len(block.Body.Attributes)+len(block.Body.Blocks) == 0 {
		choices := strings.Join(testNames, ", ")
		r.Fail(block.TypeRange, "the %s block is empty; remove it, or add one of %s", block.Type, choices)
	}
	var tests condition
	arguments, _ := r.Contents(block.Body, testNames, nil)
	for _, a := range arguments {
		if a.Name == testEquals {
			tests = append(tests, r.equalities(a)...)
		} else {
			tests = append(tests, test{kind: a.Name, paths: r.paths(a)})
		}
	}
	onProvider := tests.has(testProviderUnknown)
	switch {
	// With either in an unless block, the rule would apply to the final plan and not to the first.
	case block.Type == "unless" && onProvider:
		r.Fail(block.TypeRange, "provider_unknown belongs in a when block")
	case block.Type == "unless" && tests.has(testUnknown):
		r.Fail(block.TypeRange, "unknown belongs in a when block")
	case block.Type == "unless":
		rule.unless = append(rule.unless, tests)
	case len(rule.when) > 0 && rule.OnUnknownProvider() != onProvider:
		// Only provider_unknown may turn no change into an update.
		r.Fail(block.TypeRange,
			"provider_unknown must be in every when block of a rule or in none; split the rule in two")
	default:
		rule.when = append(rule.when, tests)
	}
}

func (r *reader) equalities(a *hclsyntax.Attribute) []test {
	object, ok := a.Expr.(*hclsyntax.ObjectConsExpr)
	if !ok || len(object.Items) == 0 {
		r.Fail(a.Expr.Range(), `equals takes arguments and their values; write equals = { "block.name" = true }`)
		return nil
	}
	var tests []test
	for _, item := range object.Items {
		key, ok := r.Word("a path in equals", item.KeyExpr)
		value := syntax.Literal(item.ValueExpr)
		if value.IsNull() {
			r.Fail(item.ValueExpr.Range(),
				"equals compares with a string, a number, true or false; for null, use unset")
		} else if ok {
			tests = append(tests, test{testEquals, []attrpath.Path{r.path(key)}, value})
		}
	}
	return tests
}
