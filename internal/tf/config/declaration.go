package config

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/ext/typeexpr"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/steadyplan/steadyplan/internal/tf/attrpath"
	"github.com/steadyplan/steadyplan/internal/tf/config/syntax"
)

// Kind tells what sort of block makes a declaration.
type Kind uint8

// The kinds of declaration.
const (
	Managed Kind = iota // a resource block
	Data
	Ephemeral
	Output
	Local
	Variable
	ModuleCall
	Provider
	Import
	Action
	TestRun // a run block of a test file
	Check
)

// IsResource is true of managed, data and ephemeral resources.
func (k Kind) IsResource() bool { return k == Managed || k == Data || k == Ephemeral }

// isReferable reports whether an expression can name such a declaration.
func (k Kind) isReferable() bool {
	return k.IsResource() || k == Output || k == Local || k == Variable || k == ModuleCall || k == Action
}

// Declaration is a top-level block, or one local value. The fields that its kind lacks are zero.
type Declaration struct {
	Kind Kind
	// Symbol is its address in the module: t.n, data.t.n, local.x, var.x, output.o, module.m.
	Symbol string
	// Name is its last label.
	Name string
	// Type is a resource's type.
	Type string
	Pos  Pos

	// Body holds the arguments of a resource, a module call, a provider or an action, without the language's own.
	Body *hclsyntax.Body
	// Value is that of a local or an output, or a variable's default.
	Value syntax.Expression
	// Constraint is the type of a variable.
	Constraint cty.Type
	// Defaults fills in the optional attributes of that type, or is nil.
	Defaults *typeexpr.Defaults
	// Ephemeral and Nullable are a variable's settings.
	Ephemeral, Nullable bool

	Count, ForEach syntax.Expression
	// Gates has Count and ForEach too.
	Gates []Gate
	// ReplaceTriggers are the entries of replace_triggered_by.
	ReplaceTriggers []syntax.Expression
	// Provisioning holds the expressions of provisioner and connection blocks.
	Provisioning []syntax.Expression
	// Actions holds the symbols of the actions that a resource triggers.
	Actions []string
	// InCheck marks the data source of a check block.
	InCheck bool
	// PreventDestroy is also true where the setting is an expression.
	PreventDestroy bool
	// CreateBeforeDestroy is the block's own setting, and is also true where that is an expression.
	CreateBeforeDestroy bool

	// ranges holds where it is written: its block, and the parts that override files give it.
	ranges []hcl.Range
	// source is where a module call finds its module.
	source string
	// providerName is the local name of the provider.
	providerName string
	// providerConfig is the provider block that a resource names, if it does. passedProviders holds those
	// that a module call passes, by their names in the module.
	providerConfig  string
	passedProviders map[string]string
	// provisioners holds the types of a resource's provisioners.
	provisioners []string
	// These describe a variable.
	sensitive bool
	dependsOn []syntax.Expression
	// ordering holds the expressions that only make the declaration wait, such as the messages of conditions.
	ordering []syntax.Expression
	// ignored holds the entries of ignore_changes.
	ignored []attrpath.Path
}

// Gate is an expression that the engine needs to know while it plans.
type Gate struct {
	Kind GateKind
	Expr syntax.Expression
}

// GateKind tells what a gate decides.
type GateKind string

// The kinds of gate, named after the argument or block that holds them.
const (
	GateCount GateKind = "count"
	// GateForEach needs only its keys to be known.
	GateForEach GateKind = "for_each"
	// GateEnabled is OpenTofu's lifecycle setting.
	GateEnabled GateKind = "enabled"
	GateImport  GateKind = "import"
	// GateProvider is the configuration of a provider, or the choice among OpenTofu's instances of one.
	GateProvider       GateKind = "provider"
	GatePreventDestroy GateKind = "prevent_destroy"
	// GateCondition is a precondition, a postcondition, a variable's validation, or a check's assertion or data
	// source. The engine accepts an unknown there, but puts the check off until the apply has begun.
	GateCondition GateKind = "condition"
	// GateAction is an action's argument, count or for_each, or what decides whether a trigger invokes it.
	GateAction GateKind = "action"
	// GateAssert is a test's assertion on a plan.
	GateAssert GateKind = "assert"
	// GateUnreadable stands for whatever gates there are in a module that could not be read.
	GateUnreadable GateKind = "unreadable"
)

// IsRepeated reports whether the block has count or for_each.
func (d *Declaration) IsRepeated() bool { return d.Count != nil || d.ForEach != nil }

// IsDeferrable is true of what is read during the plan if it can be, and else during the apply.
func (d *Declaration) IsDeferrable() bool { return d.Kind == Data || d.Kind == Ephemeral }

// HasGate reports whether the declaration has a gate of this kind.
func (d *Declaration) HasGate(kind GateKind) bool {
	return slices.ContainsFunc(d.Gates, func(gate Gate) bool { return gate.Kind == kind })
}

// Ignores reports whether ignore_changes surely covers the argument.
func (d *Declaration) Ignores(argument attrpath.Path) bool {
	return slices.ContainsFunc(d.ignored, func(ignored attrpath.Path) bool {
		return len(ignored) <= len(argument) && slices.Equal(ignored, argument[:len(ignored)])
	})
}

// DependsOn reports whether depends_on names a symbol.
func (d *Declaration) DependsOn(symbol string) bool {
	return slices.Contains(d.dependsOnSymbols(), symbol)
}

func (d *Declaration) dependsOnSymbols() []string {
	symbols := make([]string, len(d.dependsOn))
	for i, expr := range d.dependsOn {
		symbols[i], _ = syntax.SplitSymbol(syntax.Reference(expr))
	}
	return symbols
}

// mentions lists the symbols that the declaration refers to, some of them more than once.
func (d *Declaration) mentions() []string {
	exprs := slices.Concat(d.dependsOn, d.ReplaceTriggers, d.Provisioning, d.ordering)
	for _, gate := range d.Gates {
		exprs = append(exprs, gate.Expr)
	}
	if d.Body != nil {
		exprs = append(exprs, syntax.ExpressionsIn(d.Body)...)
	}
	if d.Value != nil && d.Kind != Variable {
		exprs = append(exprs, d.Value)
	}
	// Old configurations quote the entries of depends_on, which hides them from SymbolsIn.
	return slices.Concat(syntax.SymbolsIn(exprs...), d.dependsOnSymbols(), d.Actions)
}
