package config

import (
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/steadyplan/steadyplan/internal/tf/config/syntax"
)

// blocksOfConditions nest nothing but conditions. Those of the base and of the override both count, so that none is
// missed whichever the engine keeps.
var blocksOfConditions = []string{"variable", "output", "check"}

// applyOverrides merges the blocks of override files into those they name.
// Locals and terraform blocks are only put last: they are read name by name,
// and the last of a name wins.
func applyOverrides(blocks, overrides hclsyntax.Blocks) hclsyntax.Blocks {
	if len(overrides) == 0 {
		return blocks
	}
	byName := map[string]*hclsyntax.Block{}
	for _, block := range blocks {
		byName[overrideName(block)] = block
	}
	for _, override := range overrides {
		name := overrideName(override)
		base := byName[name]
		if base != nil && len(override.Labels) > 0 {
			if slices.Contains(blocksOfConditions, base.Type) {
				base.Body.Blocks = append(base.Body.Blocks, override.Body.Blocks...)
				override.Body.Blocks = nil
			}
			overrideBody(base.Body, override.Body)
			continue
		}
		byName[name] = override
		blocks = append(blocks, override)
	}
	return blocks
}

// overrideName is what a block and its override have in common.
func overrideName(block *hclsyntax.Block) string {
	name := block.Type + " " + strings.Join(block.Labels, " ")
	if block.Type == "provider" {
		alias, _ := syntax.LiteralString(syntax.Argument(block.Body, "alias"))
		name += " " + alias
	}
	return name
}

// overrideBody replaces arguments and block types by name. Only lifecycle is merged.
func overrideBody(base, override *hclsyntax.Body) {
	replaced := map[string]bool{}
	for name := range override.Attributes {
		replaced[name] = true
	}
	var added hclsyntax.Blocks
	lifecycles := syntax.Blocks(base, "lifecycle")
	for _, block := range override.Blocks {
		if block.Type == "lifecycle" && len(lifecycles) > 0 {
			overrideLifecycle(lifecycles[0].Body, block.Body)
			continue
		}
		replaced[syntax.BlockType(block)] = true
		added = append(added, block)
	}
	maps.DeleteFunc(base.Attributes, func(name string, _ *hclsyntax.Attribute) bool { return replaced[name] })
	maps.Copy(base.Attributes, override.Attributes)
	base.Blocks = slices.DeleteFunc(base.Blocks, func(block *hclsyntax.Block) bool {
		return replaced[syntax.BlockType(block)]
	})
	base.Blocks = append(base.Blocks, added...)
}

func overrideLifecycle(base, override *hclsyntax.Body) {
	triggers := base.Attributes["replace_triggered_by"]
	maps.Copy(base.Attributes, override.Attributes)
	base.Blocks = append(base.Blocks, override.Blocks...)
	// Engines differ on whether an override replaces the triggers, so both lists count.
	later := override.Attributes["replace_triggered_by"]
	if triggers != nil && later != nil {
		later.Expr = joinLists(triggers.Expr, later.Expr, later.Expr.Range())
	}
}

// joinLists makes one list of the items of two.
func joinLists(first, second syntax.Expression, at hcl.Range) syntax.Expression {
	items := slices.Concat(syntax.ListItems(first), syntax.ListItems(second))
	return &hclsyntax.TupleConsExpr{Exprs: items, SrcRange: at}
}
