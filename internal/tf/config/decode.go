package config

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/ext/typeexpr"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/steadyplan/steadyplan/internal/tf/attrpath"
	"github.com/steadyplan/steadyplan/internal/tf/config/syntax"
)

// This file turns each type of block into a Declaration. It takes the language's own arguments out of the block's
// body, which leaves those that a provider or a module defines.

// These start the symbols that other files build too.
const (
	variablePrefix = "var."
	outputPrefix   = "output."
	providerPrefix = "provider."
)

// newDeclaration has the symbol that a prefix and the block's labels make.
func newDeclaration(kind Kind, prefix string, block *hclsyntax.Block) *Declaration {
	d := &Declaration{
		Kind:   kind,
		Symbol: prefix + strings.Join(block.Labels, "."),
		Pos:    PosOf(block.TypeRange),
		ranges: []hcl.Range{hcl.RangeOver(block.TypeRange, block.CloseBraceRange)},
	}
	for _, expr := range syntax.ExpressionsIn(block.Body) {
		if expr.Range().Filename != d.Pos.File {
			d.ranges = append(d.ranges, expr.Range())
		}
	}
	if len(block.Labels) > 0 {
		d.Name = block.Labels[len(block.Labels)-1]
	}
	return d
}

func decodeResource(kind Kind, prefix string, block *hclsyntax.Block) *Declaration {
	d := newDeclaration(kind, prefix, block)
	d.Type = block.Labels[0]
	d.Body = block.Body
	provider := takeArgument(d.Body, "provider")
	d.providerName, d.providerConfig = providerNameOf(d.Type, provider), providerConfigOf(provider)
	d.addGates(GateProvider, computedKeys(provider)...)
	if kind == Managed {
		for _, inner := range slices.Concat(takeBlocks(d.Body, "provisioner"), takeBlocks(d.Body, "connection")) {
			d.provisioners = append(d.provisioners, inner.Labels...)
			d.Provisioning = append(d.Provisioning, syntax.ExpressionsIn(inner.Body)...)
		}
	}
	d.takeMetaArguments(d.Body)
	return d
}

func decodeCall(block *hclsyntax.Block) *Declaration {
	d := newDeclaration(ModuleCall, "module.", block)
	d.Body = block.Body
	d.source, _ = syntax.LiteralString(takeArgument(d.Body, "source"))
	takeArgument(d.Body, "version")
	providers := takeArgument(d.Body, "providers")
	if passed, ok := providers.(*hclsyntax.ObjectConsExpr); ok {
		d.passedProviders = map[string]string{}
		for _, item := range passed.Items {
			d.passedProviders[providerConfigOf(item.KeyExpr)] = providerConfigOf(item.ValueExpr)
			d.addGates(GateProvider, computedKeys(item.ValueExpr)...)
		}
	}
	d.takeMetaArguments(d.Body)
	return d
}

func decodeVariable(block *hclsyntax.Block) *Declaration {
	d := newDeclaration(Variable, variablePrefix, block)
	d.Value = syntax.Argument(block.Body, "default")
	nullable := syntax.Argument(block.Body, "nullable")
	d.Nullable = nullable == nil || syntax.MayBeTrue(nullable)
	d.Ephemeral = syntax.MayBeTrue(syntax.Argument(block.Body, "ephemeral"))
	d.sensitive = syntax.MayBeTrue(syntax.Argument(block.Body, "sensitive"))
	d.Constraint = cty.DynamicPseudoType
	if expr := syntax.Argument(block.Body, "type"); expr != nil {
		constraint, defaults, diags := typeexpr.TypeConstraintWithDefaults(syntax.Unwrap(expr))
		if !diags.HasErrors() {
			d.Constraint, d.Defaults = constraint, defaults
		}
	}
	d.addConditions(block.Body, "validation")
	return d
}

func decodeLocal(local *hclsyntax.Attribute) *Declaration {
	return &Declaration{
		Kind:   Local,
		Symbol: "local." + local.Name,
		Name:   local.Name,
		Value:  local.Expr,
		Pos:    PosOf(local.SrcRange),
		ranges: []hcl.Range{hcl.RangeOver(local.SrcRange, local.Expr.Range())},
	}
}

func decodeOutput(block *hclsyntax.Block) *Declaration {
	d := newDeclaration(Output, outputPrefix, block)
	d.Value = takeArgument(block.Body, "value")
	d.dependsOn = syntax.ListItems(takeArgument(block.Body, "depends_on"))
	d.addConditions(block.Body, "precondition")
	return d
}

func decodeAction(block *hclsyntax.Block) *Declaration {
	d := newDeclaration(Action, "action.", block)
	d.Body = block.Body
	provider := takeArgument(d.Body, "provider")
	d.providerName = providerNameOf(block.Labels[0], provider)
	d.takeMetaArguments(d.Body)
	for i := range d.Gates {
		d.Gates[i].Kind = GateAction
	}
	d.addGates(GateProvider, computedKeys(provider)...)
	return d
}

// decodeImport gives the declaration the address of its target, without keys.
func decodeImport(block *hclsyntax.Block) *Declaration {
	d := newDeclaration(Import, "", block)
	to := takeArgument(block.Body, "to")
	isKey := func(step attrpath.Step) bool { return step.Kind != attrpath.KindAttr }
	names := slices.DeleteFunc(syntax.Reference(to), isKey)
	d.Symbol = names.String()
	// A target in this module may have no block yet, if its configuration is to be generated.
	if len(names) == 2 {
		d.providerName = providerNameOf(names[0].Name, syntax.Argument(block.Body, "provider"))
	}
	d.addGates(GateImport, syntax.ExpressionsIn(block.Body)...)
	d.addGates(GateImport, computedKeys(to)...)
	return d
}

// computedKeys lists the keys in a reference that are not literal.
func computedKeys(reference syntax.Expression) []syntax.Expression {
	switch e := syntax.Unwrap(reference).(type) {
	case *hclsyntax.RelativeTraversalExpr:
		return computedKeys(e.Source)
	case *hclsyntax.IndexExpr:
		return append(computedKeys(e.Collection), e.Key)
	default:
		return nil
	}
}

// addGates passes over nil, which is an argument that is not set.
func (d *Declaration) addGates(kind GateKind, exprs ...syntax.Expression) {
	for _, expr := range exprs {
		if expr != nil {
			d.Gates = append(d.Gates, Gate{Kind: kind, Expr: expr})
		}
	}
}

// addConditions makes a gate of the condition in each block of one type.
func (d *Declaration) addConditions(body *hclsyntax.Body, blockType string) {
	for _, block := range syntax.Blocks(body, blockType) {
		d.addGates(GateCondition, takeArgument(block.Body, "condition"))
		d.ordering = append(d.ordering, syntax.ExpressionsIn(block.Body)...)
	}
}

// takeMetaArguments reads what resources, module calls and actions have in common.
func (d *Declaration) takeMetaArguments(body *hclsyntax.Body) {
	d.Count = takeArgument(body, "count")
	d.ForEach = takeArgument(body, "for_each")
	d.addGates(GateCount, d.Count)
	d.addGates(GateForEach, d.ForEach)
	d.dependsOn = syntax.ListItems(takeArgument(body, "depends_on"))
	for _, lifecycle := range takeBlocks(body, "lifecycle") {
		d.readLifecycle(lifecycle.Body)
	}
	// The escape block holds arguments that are named like the language's own.
	for _, escape := range takeBlocks(body, "_") {
		overrideBody(body, escape.Body)
	}
}

func (d *Declaration) readLifecycle(body *hclsyntax.Body) {
	preventDestroy := syntax.Argument(body, "prevent_destroy")
	d.addGates(GateEnabled, syntax.Argument(body, "enabled"))
	d.addGates(GatePreventDestroy, preventDestroy)
	d.PreventDestroy = syntax.MayBeTrue(preventDestroy)
	d.ReplaceTriggers = syntax.ListItems(syntax.Argument(body, "replace_triggered_by"))
	d.ignored = append(d.ignored, ignoredPaths(syntax.Argument(body, "ignore_changes"))...)
	d.CreateBeforeDestroy = syntax.MayBeTrue(syntax.Argument(body, "create_before_destroy"))
	d.addConditions(body, "precondition")
	d.addConditions(body, "postcondition")
	for _, trigger := range syntax.Blocks(body, "action_trigger") {
		d.readActionTrigger(trigger.Body)
	}
}

func (d *Declaration) readActionTrigger(body *hclsyntax.Body) {
	d.addGates(GateAction, syntax.Argument(body, "condition"))
	for _, action := range syntax.ListItems(syntax.Argument(body, "actions")) {
		d.addGates(GateAction, computedKeys(action)...)
		if reference := syntax.Reference(action); len(reference) >= 3 {
			d.Actions = append(d.Actions, reference[:3].String()) // action.TYPE.NAME
		}
	}
}

// ignoredPaths reads ignore_changes. The keyword all is the empty path, which covers every argument.
func ignoredPaths(ignoreChanges syntax.Expression) []attrpath.Path {
	if syntax.RootName(ignoreChanges) == "all" {
		return []attrpath.Path{{}}
	}
	var paths []attrpath.Path
	for _, item := range syntax.ListItems(ignoreChanges) {
		if path := syntax.Reference(item); len(path) > 0 {
			paths = append(paths, path)
		}
	}
	return paths
}

// takeArgument removes an argument from the body and returns it, or nil.
func takeArgument(body *hclsyntax.Body, name string) syntax.Expression {
	expr := syntax.Argument(body, name)
	delete(body.Attributes, name)
	return expr
}

// takeBlocks removes the blocks of one type from the body and returns them.
func takeBlocks(body *hclsyntax.Body, blockType string) hclsyntax.Blocks {
	var taken, left hclsyntax.Blocks
	for _, block := range body.Blocks {
		if block.Type == blockType {
			taken = append(taken, block)
		} else {
			left = append(left, block)
		}
	}
	body.Blocks = left
	return taken
}
