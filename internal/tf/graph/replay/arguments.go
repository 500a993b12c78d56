package replay

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/steadyplan/steadyplan/internal/tf/attrpath"
	"github.com/steadyplan/steadyplan/internal/tf/config"
	"github.com/steadyplan/steadyplan/internal/tf/config/syntax"
	"github.com/steadyplan/steadyplan/internal/tf/plan"
	"github.com/steadyplan/steadyplan/internal/tf/values"
)

// tracer stands in for the unknown values of a plan. An argument that comes out with this text in it was unknown
// to the engine. An unknown result would prove nothing, since the replay knows less than the engine did.
const tracer = "\x00unknown\x00"

// Arguments tells which arguments of a plan's resources were unknown when the plan was made.
type Arguments struct {
	world *world
	roots map[*config.Module]*module
}

// ArgumentsOf prepares that for one plan. It is not safe for concurrent use.
func ArgumentsOf(p *plan.Plan) Arguments {
	w := newWorld(p, nil)
	w.traces = true
	return Arguments{w, map[*config.Module]*module{}}
}

// Unknown returns those of the wanted arguments that were certainly unknown, for each instance of a block.
// Paths have [*] for the index of a block, and dynamic blocks are left out.
func (a Arguments) Unknown(at config.Site, wanted func(address string, argument attrpath.Path) bool) []Argument {
	var found []Argument
	arguments := argumentsIn(at.Body, nil)
	modules, _ := a.world.instancesOf(at.In, a.roots)
	for _, m := range modules {
		repetitions, _ := m.repeat(at.Declaration)
		for _, r := range repetitions {
			address := m.prefix() + at.Symbol + string(r.key)
			for _, argument := range arguments {
				if wanted(address, argument.path) && holdsTracer(m.eval(argument.expr, r)) {
					found = append(found, Argument{address, argument.path})
				}
			}
		}
	}
	return found
}

// Argument is one argument of one instance.
type Argument struct {
	Address string
	Path    attrpath.Path
}

type writtenArgument struct {
	path attrpath.Path
	expr syntax.Expression
}

func argumentsIn(body *hclsyntax.Body, path attrpath.Path) []writtenArgument {
	var all []writtenArgument
	for _, attribute := range syntax.Arguments(body) {
		all = append(all, writtenArgument{path.With(attrpath.Attr(attribute.Name)), attribute.Expr})
	}
	for _, block := range body.Blocks {
		if !syntax.IsDynamic(block) {
			all = append(all, argumentsIn(block.Body, path.With(attrpath.Attr(block.Type)).With(attrpath.Any()))...)
		}
	}
	return all
}

func withTracers(value cty.Value) cty.Value {
	traced, _ := cty.Transform(value, func(_ cty.Path, part cty.Value) (cty.Value, error) { // it returns no error
		if !part.IsKnown() {
			return cty.StringVal(tracer), nil
		}
		return part, nil
	})
	return traced
}

func holdsTracer(value cty.Value) bool {
	if values.Present(value) && value.Type() == cty.String {
		return strings.Contains(value.AsString(), tracer)
	}
	holds := func(child values.Child) bool { return holdsTracer(child.Value) }
	return slices.ContainsFunc(values.Children(value), holds)
}
