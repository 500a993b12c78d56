package flow

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/steadyplan/steadyplan/internal/tf/attrpath"
	"github.com/steadyplan/steadyplan/internal/tf/config"
	"github.com/steadyplan/steadyplan/internal/tf/config/syntax"
)

// Block holds the flows of one declaration.
type Block struct {
	// Value is that of a local or an output. For a block with arguments, it is one instance once that is planned
	// anew: an argument with any unknown part is then wholly unknown, and so is all that is left to the provider.
	Value Flow
	// Instances is unknown when the instances that count or for_each makes are.
	Instances Flow
	// Arguments has those of nested blocks too, and the number of blocks that a dynamic block makes.
	Arguments []Input
	// Gates, Triggers and Provisioning go with the declaration's Gates, ReplaceTriggers and Provisioning, index by
	// index. A gate has no unknown part if the engine can do with what is known.
	Gates, Triggers, Provisioning []Input
}

// Input is one expression in a block.
type Input struct {
	Flow
	// Path is where an argument lies in the block.
	Path  attrpath.Path
	Range hcl.Range
}

// Pos is where the input starts.
func (i Input) Pos() config.Pos { return config.PosOf(i.Range) }

// Inputs lists every expression of the block, but the value of a local or an output.
func (b *Block) Inputs() []Input {
	return slices.Concat(b.Arguments, b.Gates, b.Triggers, b.Provisioning)
}

// Argument returns a top-level argument, or a constant if that is not set.
func (b *Block) Argument(name string) Flow {
	for _, argument := range b.Arguments {
		if len(argument.Path) == 1 && argument.Path[0].Name == name {
			return argument.Flow
		}
	}
	return either{}
}

// Of translates a declaration of a module.
func Of(module *config.Contents, d *config.Declaration) *Block {
	s := scope{}
	forEach := s.share(d.ForEach)
	b := builder{module: module, block: &Block{Instances: either{s.share(d.Count), needsKeys.of(forEach)}}}
	if d.ForEach != nil {
		s["each"] = entryOf(forEach)
	}
	if d.Kind.IsResource() {
		s["self"] = instanceOf(d)
	}
	if d.Kind == config.Action {
		s["caller"] = callersOf(module, d)
	}
	if d.Body != nil {
		b.block.Value = b.body(s, d.Body, nil)
	} else {
		b.block.Value = s.share(d.Value)
	}
	for _, gate := range d.Gates {
		input := s.input(gate.Expr)
		if gate.Expr == d.ForEach {
			input.Flow = needsKeys.of(forEach)
		}
		b.block.Gates = append(b.block.Gates, input)
	}
	for _, trigger := range d.ReplaceTriggers {
		b.block.Triggers = append(b.block.Triggers, s.input(trigger))
	}
	for _, expr := range d.Provisioning {
		b.block.Provisioning = append(b.block.Provisioning, s.input(expr))
	}
	return b.block
}

func (s scope) input(expr syntax.Expression) Input {
	return Input{Flow: s.share(expr), Range: expr.Range()}
}

// entryOf is the object that for_each calls each, and a dynamic block's iterator.
func entryOf(collection Flow) Flow {
	return container{forms: Object, items: []item{
		{attrpath.Attr("key"), anyKey.of(collection)},
		{attrpath.Attr("value"), anyElement.of(collection)},
	}}
}

// instanceOf is any one instance of a resource.
func instanceOf(d *config.Declaration) Flow {
	all := reference{symbol: d.Symbol, pos: d.Pos}
	if d.IsRepeated() {
		return anyElement.of(all)
	}
	return all
}

// callersOf is any one instance of the resources that trigger an action.
func callersOf(module *config.Contents, action *config.Declaration) Flow {
	var callers either
	for _, d := range module.Mentioning(action.Symbol) {
		callers = append(callers, instanceOf(d))
	}
	return callers
}

// builder walks the body of one block, and collects its arguments on the way.
type builder struct {
	module *config.Contents
	block  *Block
}

func (b builder) addArgument(value Flow, path attrpath.Path, at hcl.Range) Flow {
	b.block.Arguments = append(b.block.Arguments, Input{value, path, at})
	return value
}

func (b builder) body(s scope, body *hclsyntax.Body, at attrpath.Path) Flow {
	object := container{forms: Object, open: true}
	for _, argument := range syntax.Arguments(body) {
		name := attrpath.Attr(argument.Name)
		span := hcl.RangeOver(argument.SrcRange, argument.Expr.Range()) // in JSON, the first is only the name
		value := b.addArgument(s.share(argument.Expr), at.With(name), span)
		object.items = append(object.items, item{name, b.planned(argument.Expr).of(value)})
	}
	for _, blockType := range syntax.BlockTypes(body) {
		name := attrpath.Attr(blockType)
		object.items = append(object.items, item{name, b.blocks(s, syntax.Blocks(body, blockType), at.With(name))})
	}
	return object
}

// planned is what the provider's plan makes of an argument.
func (b builder) planned(argument syntax.Expression) operation {
	forward := func(m *Mask) *Mask {
		if m != nil {
			return Unknown
		}
		return b.leftToProvider(argument, 0)
	}
	return operation{forward, samePart}
}

// blocks takes all the nested blocks of one type.
func (b builder) blocks(s scope, blocks hclsyntax.Blocks, at attrpath.Path) Flow {
	hasDynamic := slices.ContainsFunc(blocks, syntax.IsDynamic)
	list := container{forms: ListOrSet}
	var numbers either
	for i, block := range blocks {
		key := attrpath.Index(i)
		if hasDynamic {
			key = attrpath.Any() // its position depends on how many those make
		}
		inner := s
		if syntax.IsDynamic(block) {
			var number Flow
			inner, number = b.dynamic(s, block, at)
			numbers = append(numbers, number)
		}
		list.items = append(list.items, item{key, b.body(inner, syntax.Content(block), at.With(key))})
	}
	return either{list, numbers}
}

// unlessUnknown spares the report of each argument in blocks that are unknown as a whole.
var unlessUnknown = operation{
	func(m *Mask) *Mask {
		if m == Unknown {
			return nil
		}
		return m
	},
	samePart,
}

// dynamic returns the scope of a dynamic block's content, and a flow that is unknown if the number of blocks is.
func (b builder) dynamic(s scope, block *hclsyntax.Block, at attrpath.Path) (content scope, number Flow) {
	forEach, labels := syntax.Argument(block.Body, "for_each"), syntax.Argument(block.Body, "labels")
	collection := s.share(forEach)
	content = s.with(syntax.Iterator(block), entryOf(unlessUnknown.of(collection)))
	var deciding either
	if forEach != nil {
		deciding = append(deciding, b.addArgument(needsLength.of(collection), at, forEach.Range()))
	}
	if labels != nil {
		deciding = append(deciding, b.addArgument(content.allOf(labels), at, labels.Range()))
	}
	return content, deciding
}
