package replay

import (
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/steadyplan/steadyplan/internal/tf/addr"
	"github.com/steadyplan/steadyplan/internal/tf/config"
	"github.com/steadyplan/steadyplan/internal/tf/config/syntax"
	"github.com/steadyplan/steadyplan/internal/tf/untyped"
)

// module is one instance of a module. It works out its symbols when they are first asked for.
type module struct {
	world  *world
	config *config.Module
	// parent is nil for a root. called is the instance of the parent's module block.
	parent *module
	called repetition

	values map[string]cty.Value
	calls  map[*config.Declaration]call
}

// call is the instances that a module block makes. known says that those are all.
type call struct {
	instances []*module
	known     bool
}

// repetition is one instance of a block.
type repetition struct {
	key addr.Key
	// symbols holds count.index, or each.key and each.value.
	symbols map[string]cty.Value
}

func newModule(w *world, of *config.Module, parent *module, called repetition) *module {
	return &module{w, of, parent, called, map[string]cty.Value{}, map[*config.Declaration]call{}}
}

// prefix starts the address of everything in the module.
func (m *module) prefix() string {
	if m.parent == nil {
		return ""
	}
	return m.parent.prefix() + m.config.Call.Symbol + string(m.called.key) + "."
}

// unknownsAt returns those values of a gate, over all instances of its block, that are not known well enough.
func (m *module) unknownsAt(d *config.Declaration, gate config.Gate) []cty.Value {
	repetitions, undecided := m.repeat(d)
	if len(undecided) > 0 || gate.Expr == d.Count || gate.Expr == d.ForEach {
		return undecided
	}
	var unknown []cty.Value
	for _, r := range repetitions {
		if value := m.eval(gate.Expr, r); !value.IsWhollyKnown() {
			unknown = append(unknown, value)
		}
	}
	return unknown
}

// repeat lists the instances of a block, or else returns the value that leaves them undecided.
func (m *module) repeat(d *config.Declaration) (all []repetition, undecided []cty.Value) {
	switch {
	case d.Count != nil:
		return repeatByCount(m.eval(d.Count, repetition{}))
	case d.ForEach != nil:
		return repeatForEach(m.eval(d.ForEach, repetition{}))
	default:
		return []repetition{{}}, nil
	}
}

func repeatByCount(marked cty.Value) (all []repetition, undecided []cty.Value) {
	count, _ := as(marked, cty.Number).Unmark()
	if !count.IsKnown() || count.IsNull() {
		return nil, []cty.Value{marked}
	}
	n, _ := count.AsBigFloat().Int64()
	for i := range n {
		symbols := map[string]cty.Value{"count.index": cty.NumberIntVal(i)}
		all = append(all, repetition{key: addr.IntKey(int(i)), symbols: symbols})
	}
	return all, nil
}

func repeatForEach(marked cty.Value) (all []repetition, undecided []cty.Value) {
	collection, marks := marked.Unmark()
	if !collection.IsKnown() || collection.IsNull() || !collection.CanIterateElements() {
		return nil, []cty.Value{marked}
	}
	for key, value := range collection.Elements() {
		// A plan does not tell a set from a list, and for_each takes no list.
		if key.Type() != cty.String {
			key = value
		}
		key, _ = as(key, cty.String).Unmark()
		if !key.IsKnown() || key.IsNull() {
			return nil, []cty.Value{marked}
		}
		symbols := map[string]cty.Value{"each.key": key, "each.value": value.WithMarks(marks)}
		all = append(all, repetition{addr.StringKey(key.AsString()), symbols})
	}
	return all, nil
}

// as converts a value, which is unknown if that fails.
func as(value cty.Value, to cty.Type) cty.Value {
	converted, err := convert.Convert(value, to)
	if err != nil {
		return cty.DynamicVal
	}
	return converted
}

// eval returns an unknown for an expression that is absent or fails.
func (m *module) eval(expr syntax.Expression, r repetition) cty.Value {
	if expr == nil {
		return cty.DynamicVal
	}
	symbols := map[string]cty.Value{}
	for _, traversal := range hclsyntax.Variables(expr) {
		reference := syntax.TraversalPath(traversal)
		symbol, rest := syntax.SplitSymbol(reference)
		value, bound := r.symbols[symbol]
		if !bound {
			value = m.symbol(symbol)
		}
		symbols[reference[:len(reference)-len(rest)].String()] = value
	}
	value, diags := expr.Value(&hcl.EvalContext{Variables: nest(symbols), Functions: functionsIn(expr)})
	if diags.HasErrors() {
		return cty.DynamicVal
	}
	// See marksOfUnknowns.
	if value.IsMarked() && value.IsWhollyKnown() {
		value, _ = value.Unmark()
	}
	return value
}

// nest turns dotted names into objects.
func nest(symbols map[string]cty.Value) map[string]cty.Value {
	nested := map[string]cty.Value{}
	below := map[string]map[string]cty.Value{}
	for symbol, value := range symbols {
		first, rest, dotted := strings.Cut(symbol, ".")
		if !dotted {
			nested[first] = value
			continue
		}
		if below[first] == nil {
			below[first] = map[string]cty.Value{}
		}
		below[first][rest] = value
	}
	for first, inner := range below {
		if _, whole := nested[first]; !whole {
			nested[first] = cty.ObjectVal(nest(inner))
		}
	}
	return nested
}

// symbol returns the value of a symbol such as local.x.
func (m *module) symbol(name string) cty.Value {
	if value, done := m.values[name]; done {
		return value
	}
	m.values[name] = cty.DynamicVal // This also ends a cycle.
	switch d := m.config.Declared(name); {
	case d == nil:
	case d.Kind == config.Local, d.Kind == config.Output:
		m.values[name] = m.eval(d.Value, repetition{})
	case d.Kind == config.Variable:
		m.values[name] = m.variable(d)
	case d.Kind == config.Managed:
		m.values[name] = m.resource(d)
	case d.Kind == config.ModuleCall:
		m.values[name] = m.outputs(d)
	}
	return m.values[name]
}

// given returns the value that the user or the module block has passed for a variable.
func (m *module) given(variable *config.Declaration) (value cty.Value, ok bool) {
	if m.parent != nil {
		input := syntax.Argument(m.config.Call.Body, variable.Name)
		return m.parent.eval(input, m.called), input != nil
	}
	if variable.Ephemeral {
		return cty.DynamicVal, true // no plan holds it
	}
	// A plan file leaves out those that keep their default.
	text, ok := m.world.plan.Variables[variable.Name]
	return untyped.FromJSON(text, nil).Cty(), ok
}

func (m *module) variable(d *config.Declaration) cty.Value {
	value, given := m.given(d)
	if !given || (value.IsNull() && !d.Nullable) {
		value = m.eval(d.Value, repetition{})
	}
	if d.Defaults != nil {
		value = d.Defaults.Apply(value)
	}
	return as(value, d.Constraint)
}

func (m *module) resource(d *config.Declaration) cty.Value {
	planned := map[addr.Key]cty.Value{}
	for _, change := range m.world.changes[m.prefix()+d.Symbol] {
		planned[change.Address.Key] = m.world.valueOf(change)
	}
	return gather(d, planned)
}

func (m *module) outputs(d *config.Declaration) cty.Value {
	called := m.call(d)
	if !called.known || m.config.Site(d).Called().Err != nil {
		return cty.DynamicVal
	}
	byKey := map[addr.Key]cty.Value{}
	for _, child := range called.instances {
		outputs := map[string]cty.Value{}
		for _, inner := range child.config.Declarations {
			if inner.Kind == config.Output {
				outputs[inner.Name] = child.symbol(inner.Symbol)
			}
		}
		byKey[child.called.key] = cty.ObjectVal(outputs)
	}
	return gather(d, byKey)
}

func (m *module) call(d *config.Declaration) call {
	if _, done := m.calls[d]; !done {
		repetitions, undecided := m.repeat(d)
		called := call{known: len(undecided) == 0}
		for _, r := range repetitions {
			called.instances = append(called.instances, newModule(m.world, m.config.Site(d).Called(), m, r))
		}
		m.calls[d] = called
	}
	return m.calls[d]
}

// gather makes the value that a reference to a block has: its one instance, a tuple or an object. One that a targeted
// plan lacks is unknown.
func gather(d *config.Declaration, instances map[addr.Key]cty.Value) cty.Value {
	if d.ForEach != nil {
		members := map[string]cty.Value{}
		for key, instance := range instances {
			// A key is spelled as an index in HCL.
			if steps, diags := hclsyntax.ParseTraversalAbs([]byte("_"+key), "", hcl.InitialPos); !diags.HasErrors() {
				members[syntax.TraversalPath(steps)[len(steps)-1].Name] = instance
			}
		}
		return cty.ObjectVal(members)
	}
	if d.Count == nil {
		if instance, planned := instances[addr.NoKey]; planned {
			return instance
		}
		return cty.DynamicVal
	}
	elements := make([]cty.Value, len(instances))
	for i := range elements {
		instance, planned := instances[addr.IntKey(i)]
		if !planned {
			return cty.DynamicVal
		}
		elements[i] = instance
	}
	return cty.TupleVal(elements)
}
