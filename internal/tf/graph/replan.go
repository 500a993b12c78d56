package graph

import (
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/steadyplan/steadyplan/internal/tf/attrpath"
	"github.com/steadyplan/steadyplan/internal/tf/config"
	"github.com/steadyplan/steadyplan/internal/tf/config/syntax"
	"github.com/steadyplan/steadyplan/internal/tf/graph/partial"
)

// unknownArgument is an argument of a block that the widening makes unknown, in whole or in part.
type unknownArgument struct {
	path attrpath.Path
	pos  config.Pos
}

func argumentNamed(name string, pos config.Pos) unknownArgument {
	return unknownArgument{attrpath.Path{attrpath.Attr(name)}, pos}
}

// replan finds a block's unknown arguments, and its value once it is planned anew or deferred. Those arguments may
// then be wholly unknown, and so may all that the configuration leaves to the provider.
func replan(at config.Site, v partial.Evaluator) (value *partial.Mask, unknowns []unknownArgument) {
	r := replanner{module: at.In}
	value = r.body(v, at.Body, nil)
	return value, r.unknowns
}

// replanner walks one block, and collects its unknown arguments on the way.
type replanner struct {
	module   *config.Module
	unknowns []unknownArgument
}

func (r *replanner) body(v partial.Evaluator, body *hclsyntax.Body, at attrpath.Path) *partial.Mask {
	// What members lacks is unknown, since the provider may compute it.
	members := map[string]*partial.Mask{}
	for _, argument := range syntax.Arguments(body) {
		if v.Eval(argument.Expr) == nil {
			members[argument.Name] = r.leftToProvider(argument.Expr, 0)
			continue
		}
		path := at.With(attrpath.Attr(argument.Name))
		r.unknowns = append(r.unknowns, unknownArgument{path, config.PosOf(argument.SrcRange)})
	}
	for _, name := range syntax.BlockTypes(body) {
		members[name] = r.blocks(v, syntax.Blocks(body, name), at.With(attrpath.Attr(name)))
		if syntax.Argument(body, name) != nil {
			members[name] = partial.Unknown // static blocks in JSON, beside dynamic ones
		}
	}
	return partial.New(partial.Object, members, partial.Unknown)
}

// blocks takes all the nested blocks of one type.
func (r *replanner) blocks(v partial.Evaluator, blocks hclsyntax.Blocks, at attrpath.Path) *partial.Mask {
	hasDynamic := slices.ContainsFunc(blocks, syntax.IsDynamic)
	var all *partial.Mask
	for i, block := range blocks {
		if syntax.IsDynamic(block) {
			all = partial.Join(all, r.dynamicBlock(v, block, at))
			continue
		}
		step := attrpath.Index(i)
		if hasDynamic {
			step = attrpath.Any() // its position depends on how many those make
		}
		element := r.body(v, block.Body, at.With(step))
		all = partial.Join(all, partial.CollectionOf(partial.ListOrSet, element))
	}
	return all
}

// dynamicBlock returns the collection of the blocks that it makes, which is wholly unknown if their number is.
func (r *replanner) dynamicBlock(v partial.Evaluator, block *hclsyntax.Block, at attrpath.Path) *partial.Mask {
	numberUnknown := false
	blame := func(expr syntax.Expression) {
		numberUnknown = true
		r.unknowns = append(r.unknowns, unknownArgument{at, config.PosOf(expr.Range())})
	}
	forEach := syntax.Argument(block.Body, "for_each")
	collection := v.Eval(forEach)
	if collection.LengthUnknown() {
		blame(forEach)
	}
	if collection == partial.Unknown {
		return partial.Unknown
	}
	v = v.With(syntax.Iterator(block), collection.Entry())
	labels := syntax.Argument(block.Body, "labels")
	if v.Eval(labels) != nil {
		blame(labels)
	}
	element := r.body(v, syntax.Content(block), at.With(attrpath.Any()))
	if numberUnknown {
		return partial.Unknown
	}
	return partial.CollectionOf(partial.ListOrSet, element)
}

// maxNullHops bounds the search for a null through locals, which may form a cycle.
const maxNullHops = 4

// leftToProvider finds the parts of an untouched argument that a provider may
// still compute: a null, and what an object leaves out.
func (r *replanner) leftToProvider(expr syntax.Expression, hops int) *partial.Mask {
	switch e := syntax.Unwrap(expr).(type) {
	case *hclsyntax.ObjectConsExpr:
		return r.leftInObject(e, hops)
	case *hclsyntax.TupleConsExpr:
		return partial.CollectionOf(partial.ListOrSet, r.leftInAny(e.Exprs, hops))
	case *hclsyntax.ConditionalExpr:
		return r.leftInAny([]syntax.Expression{e.TrueResult, e.FalseResult}, hops)
	case *hclsyntax.FunctionCallExpr:
		name := syntax.FunctionName(e)
		hasFallback := name == "try" || name == "lookup"
		if hasFallback && slices.ContainsFunc(e.Args, syntax.IsNull) {
			return partial.Unknown
		}
	case *hclsyntax.ScopeTraversalExpr:
		symbol, rest := syntax.SplitSymbol(syntax.TraversalPath(e.Traversal))
		target := r.module.Declared(symbol)
		if target == nil || hops >= maxNullHops {
			return nil
		}
		// The second is a variable whose default is null.
		if target.Kind == config.Local || syntax.IsNull(target.Value) {
			return r.leftToProvider(target.Value, hops+1).At(rest...)
		}
	}
	if syntax.IsNull(expr) {
		return partial.Unknown
	}
	return nil
}

func (r *replanner) leftInObject(object *hclsyntax.ObjectConsExpr, hops int) *partial.Mask {
	members := map[string]*partial.Mask{}
	for _, item := range object.Items {
		if key := syntax.KeyStep(item.KeyExpr); key.Kind != attrpath.KindAny {
			members[syntax.StepName(key)] = r.leftToProvider(item.ValueExpr, hops)
		}
	}
	forms := partial.Object
	if syntax.IsFromJSON(object) {
		forms |= partial.Set // it may be the only block of a set
	}
	return partial.New(forms, members, partial.Unknown)
}

func (r *replanner) leftInAny(exprs []syntax.Expression, hops int) *partial.Mask {
	var all *partial.Mask
	for _, expr := range exprs {
		all = partial.Join(all, r.leftToProvider(expr, hops))
	}
	return all
}
