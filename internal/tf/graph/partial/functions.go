package partial

import (
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/steadyplan/steadyplan/internal/tf/config/syntax"
)

// call knows the functions that keep the known parts of their arguments known.
// Any other makes all of its result unknown.
func (v Evaluator) call(e *hclsyntax.FunctionCallExpr) *Mask {
	name := syntax.FunctionName(e)
	if v.OldEngine && (name == "try" || name == "can") {
		return v.anyMentioned(e)
	}
	args := make([]*Mask, len(e.Args))
	for i, arg := range e.Args {
		args[i] = v.Eval(arg)
	}
	if !slices.ContainsFunc(args, func(arg *Mask) bool { return arg != nil }) {
		return nil
	}
	if e.ExpandFinal {
		last := len(args) - 1
		if args[last].LengthUnknown() {
			return Unknown
		}
		args[last] = args[last].elements()
		return variadicResult(name, args)
	}
	switch {
	case name == "lookup" && len(args) >= 2 && args[1] == nil:
		return Join(args[0].At(syntax.KeyStep(e.Args[1])), joinAll(args[2:]))
	case name == "element" && len(args) == 2 && args[1] == nil:
		return args[0].elements()
	case name == "slice" && joinAll(args[1:]) == nil:
		return args[0].asList()
	case name == "zipmap" && len(args) == 2 && args[0] == nil && !args[1].LengthUnknown():
		return CollectionOf(Object, args[1].elements())
	case len(args) == 1 && args[0] != Unknown:
		return unaryResult(name, args[0])
	default:
		return variadicResult(name, args)
	}
}

// unaryResult takes an argument that is only partly unknown.
func unaryResult(name string, arg *Mask) *Mask {
	switch name {
	case "sensitive", "nonsensitive", "ephemeralasnull", "tomap":
		return arg
	case "keys":
		return nil
	case "values":
		return CollectionOf(List, arg.elements())
	case "toset":
		return arg.asSet()
	}
	if arg.LengthUnknown() {
		return Unknown
	}
	switch name {
	case "length":
		return nil
	case "one":
		return arg.elements()
	case "tolist":
		return arg
	case "reverse":
		return arg.asList()
	case "flatten":
		return flattened(arg)
	default:
		return variadicResult(name, []*Mask{arg})
	}
}

// variadicResult leaves out try, which is unknown as soon as any part of its result is.
func variadicResult(name string, args []*Mask) *Mask {
	switch name {
	case "merge", "coalesce", "coalescelist":
		return joinAll(args)
	case "concat":
		return joinAll(args).asList()
	default:
		return Unknown
	}
}

// flattened is unknown if an element is, because that element may be a list.
func flattened(list *Mask) *Mask {
	if list.LengthUnknown() {
		return Unknown
	}
	var flat *Mask
	if list.mayBe(Object) {
		flat = CollectionOf(List, list)
	}
	if list.mayBe(List) {
		flat = Join(flat, flattened(list.rest))
		for _, element := range list.members {
			flat = Join(flat, flattened(element))
		}
	}
	return flat
}
