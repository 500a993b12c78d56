package replay

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/ext/customdecode"
	"github.com/hashicorp/hcl/v2/ext/tryfunc"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"

	"github.com/steadyplan/steadyplan/internal/tf/config/syntax"
)

// implementation is the body of a function.
type implementation = func(args []cty.Value) (cty.Value, error)

// library holds the functions that can be evaluated here. Any other gives an unknown.
var library = map[string]function.Function{
	// These leave each mark on the element that has it.
	"coalescelist": stdlib.CoalesceListFunc, "concat": stdlib.ConcatFunc, "element": stdlib.ElementFunc,
	"flatten": stdlib.FlattenFunc, "keys": stdlib.KeysFunc, "merge": stdlib.MergeFunc,
	"reverse": stdlib.ReverseListFunc, "slice": stdlib.SliceFunc, "values": stdlib.ValuesFunc,
	"zipmap": stdlib.ZipmapFunc, "lookup": raw(lookup), "length": raw(length), "one": raw(one),
	"sensitive": raw(first), "nonsensitive": raw(first),
	"tolist": to(cty.List(cty.DynamicPseudoType)), "tomap": to(cty.Map(cty.DynamicPseudoType)),
	"toset": to(cty.Set(cty.DynamicPseudoType)), "tostring": to(cty.String), "tonumber": to(cty.Number),
	"tobool": to(cty.Bool),

	"try": attempt(tryfunc.TryFunc), "can": attempt(tryfunc.CanFunc),

	"abs": whole(stdlib.AbsoluteFunc), "ceil": whole(stdlib.CeilFunc), "floor": whole(stdlib.FloorFunc),
	"max": whole(stdlib.MaxFunc), "min": whole(stdlib.MinFunc), "range": whole(stdlib.RangeFunc),
	"compact": whole(stdlib.CompactFunc), "contains": whole(stdlib.ContainsFunc),
	"distinct": whole(stdlib.DistinctFunc), "sort": whole(stdlib.SortFunc),
	"setintersection": whole(stdlib.SetIntersectionFunc), "setproduct": whole(stdlib.SetProductFunc),
	"setsubtract": whole(stdlib.SetSubtractFunc), "setunion": whole(stdlib.SetUnionFunc),
	"format": whole(stdlib.FormatFunc), "formatlist": whole(stdlib.FormatListFunc),
	"join": whole(stdlib.JoinFunc), "split": whole(stdlib.SplitFunc), "substr": whole(stdlib.SubstrFunc),
	"lower": whole(stdlib.LowerFunc), "upper": whole(stdlib.UpperFunc), "trimspace": whole(stdlib.TrimSpaceFunc),
	"trimprefix": whole(stdlib.TrimPrefixFunc), "trimsuffix": whole(stdlib.TrimSuffixFunc),
	"regex": whole(stdlib.RegexFunc), "regexall": whole(stdlib.RegexAllFunc),
	"jsondecode": whole(stdlib.JSONDecodeFunc), "jsonencode": whole(stdlib.JSONEncodeFunc),
	"strcontains": test(strings.Contains), "startswith": test(strings.HasPrefix), "endswith": test(strings.HasSuffix),
	"sum": fold(cty.Zero, cty.Value.Add), "alltrue": fold(cty.True, cty.Value.And),
	"anytrue": fold(cty.False, cty.Value.Or),
}

var unlisted = raw(func(args []cty.Value) (cty.Value, error) {
	return cty.DynamicVal.WithMarks(marksOfUnknowns(args...)), nil
})

// functionsIn has an entry for every call, since try would take a missing function for a reason to go on.
func functionsIn(expr syntax.Expression) map[string]function.Function {
	functions := map[string]function.Function{}
	_ = hclsyntax.VisitAll(expr, func(node hclsyntax.Node) hcl.Diagnostics {
		if call, ok := node.(*hclsyntax.FunctionCallExpr); ok {
			f, listed := library[syntax.FunctionName(call)]
			if !listed {
				f = unlisted
			}
			functions[call.Name] = f
		}
		return nil
	})
	return functions
}

// raw makes a function that is handed its arguments as they are. go-cty turns a panic in it into an error.
func raw(f implementation) function.Function { return rawOf(cty.DynamicPseudoType, f) }

func rawOf(argument cty.Type, f implementation) function.Function {
	return function.New(&function.Spec{
		VarParam: &function.Parameter{
			Type: argument, AllowNull: true, AllowUnknown: true, AllowDynamicType: true, AllowMarked: true,
		},
		Type: function.StaticReturnType(cty.DynamicPseudoType),
		Impl: func(args []cty.Value, _ cty.Type) (cty.Value, error) { return f(args) },
	})
}

// whole is for a function that needs all of its arguments.
func whole(f function.Function) function.Function {
	return wholly(func(args []cty.Value) (cty.Value, error) {
		params := f.Params()
		for i := range args {
			param := f.VarParam()
			if i < len(params) {
				param = &params[i]
			}
			args[i] = as(args[i], param.Type)
		}
		return f.Call(args)
	})
}

// wholly calls f only on known arguments, without their marks.
func wholly(f implementation) function.Function {
	return raw(func(args []cty.Value) (cty.Value, error) {
		all, _ := cty.TupleVal(args).UnmarkDeep()
		if !all.IsWhollyKnown() {
			return unlisted.Call(args)
		}
		return f(all.AsValueSlice())
	})
}

// attempt keeps the marks that try and can drop when they give up on an unknown.
func attempt(f function.Function) function.Function {
	return rawOf(customdecode.ExpressionClosureType, func(args []cty.Value) (cty.Value, error) {
		result, err := f.Call(args)
		if err != nil || result.IsKnown() {
			return result, err
		}
		for _, arg := range args {
			if value, diags := customdecode.ExpressionClosureFromVal(arg).Value(); !diags.HasErrors() {
				return unlisted.Call([]cty.Value{value})
			}
		}
		return result, nil
	})
}

func to(ty cty.Type) function.Function {
	return raw(func(args []cty.Value) (cty.Value, error) { return convert.Convert(args[0], ty) })
}

func test(f func(s, part string) bool) function.Function {
	return wholly(func(args []cty.Value) (cty.Value, error) {
		return cty.BoolVal(f(args[0].AsString(), args[1].AsString())), nil
	})
}

func fold(start cty.Value, combine func(a, b cty.Value) cty.Value) function.Function {
	return wholly(func(args []cty.Value) (cty.Value, error) {
		result := start
		for _, element := range args[0].Elements() {
			result = combine(result, as(element, start.Type()))
		}
		return result, nil
	})
}

func first(args []cty.Value) (cty.Value, error) { return args[0], nil }

func length(args []cty.Value) (cty.Value, error) {
	value, marks := args[0].Unmark()
	switch {
	case !value.IsKnown():
		return unlisted.Call(args)
	case value.Type() == cty.String:
		return stdlib.Strlen(value)
	case value.Type().IsSetType():
		return value.Length().WithMarks(marks), nil
	default:
		return cty.NumberIntVal(int64(value.LengthInt())), nil
	}
}

func one(args []cty.Value) (cty.Value, error) {
	value, marks := args[0].Unmark()
	if !value.IsKnown() {
		return args[0], nil
	}
	return append(value.AsValueSlice(), cty.NullVal(cty.DynamicPseudoType))[0].WithMarks(marks), nil
}

func lookup(args []cty.Value) (cty.Value, error) {
	if slices.ContainsFunc(args[:2], func(arg cty.Value) bool { return !arg.IsKnown() }) {
		return unlisted.Call(args)
	}
	value, diags := hcl.Index(args[0], args[1], nil)
	if diags.HasErrors() {
		return first(args[2:])
	}
	return value, nil
}
