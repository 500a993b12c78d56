// Package replay evaluates a count, a for_each or a condition once more, with HCL's own evaluator on the values of a
// plan, to learn which of some attributes it needs. It does so with arguments too, to learn which were unknown.
//
// Each attribute in question is replaced by an unknown that is marked with its number, and HCL carries the marks to
// the result. What the plan does not hold, such as a data source, is an unknown without a mark.
package replay

import (
	"iter"
	"maps"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/steadyplan/steadyplan/internal/tf/addr"
	"github.com/steadyplan/steadyplan/internal/tf/attrpath"
	"github.com/steadyplan/steadyplan/internal/tf/config"
	"github.com/steadyplan/steadyplan/internal/tf/plan"
)

// Value is an attribute of one instance of a managed resource. Path may hold [*].
type Value struct {
	Address addr.Resource
	Path    attrpath.Path
}

// maxPasses bounds how often one unknown may turn out to have hidden another.
const maxPasses = 8

// Needed returns the indexes of the candidates that must be known for the gates to be. settled says that this was
// proved: with those known and all the others unknown, every instance of every gate is known.
func Needed(gates iter.Seq2[config.Site, config.Gate], p *plan.Plan, candidates []Value) (needed []int, settled bool) {
	w := newWorld(p, candidates)
	for range maxPasses {
		before := len(w.needed)
		settled = w.pass(gates)
		if settled || len(w.needed) == before {
			break
		}
	}
	return slices.Collect(maps.Keys(w.needed)), settled
}

// world is the plan's values, with the candidates unknown until they prove to be needed.
type world struct {
	plan *plan.Plan
	// changes holds the instances of each resource, by its address without its own key.
	changes    map[string][]*plan.Change
	candidates []Value
	byAddress  map[string][]int
	needed     map[int]bool
	// traces puts the tracer in place of the plan's own unknowns.
	traces bool
}

func newWorld(p *plan.Plan, candidates []Value) *world {
	w := &world{
		plan:       p,
		changes:    map[string][]*plan.Change{},
		candidates: candidates,
		byAddress:  map[string][]int{},
		needed:     map[int]bool{},
	}
	for _, change := range p.Changes {
		if change.IsCurrent() && !change.After.IsNull() {
			resource := change.Address
			resource.Key = addr.NoKey
			w.changes[resource.String()] = append(w.changes[resource.String()], change)
		}
	}
	for i, candidate := range candidates {
		address := candidate.Address.String()
		w.byAddress[address] = append(w.byAddress[address], i)
	}
	return w
}

// pass evaluates every instance of the gates, notes the candidates that keep one unknown, and reports whether all
// were known.
func (w *world) pass(gates iter.Seq2[config.Site, config.Gate]) bool {
	var unknown []cty.Value
	roots := map[*config.Module]*module{}
	for at, gate := range gates {
		modules, known := w.instancesOf(at.In, roots)
		if !known {
			unknown = append(unknown, cty.DynamicVal)
		}
		for _, m := range modules {
			unknown = append(unknown, m.unknownsAt(at.Declaration, gate)...)
		}
	}
	for _, value := range unknown {
		for mark := range marksOfUnknowns(value) {
			w.needed[mark.(int)] = true
		}
	}
	return len(unknown) == 0
}

// instancesOf lists the instances of a module, and reports whether those are all.
func (w *world) instancesOf(of *config.Module, roots map[*config.Module]*module) (all []*module, known bool) {
	if of.IsRoot() {
		if roots[of] == nil {
			roots[of] = newModule(w, of, nil, repetition{})
		}
		return []*module{roots[of]}, true
	}
	parents, known := w.instancesOf(of.Call.In, roots)
	for _, parent := range parents {
		called := parent.call(of.Call.Declaration)
		all = append(all, called.instances...)
		known = known && called.known
	}
	return all, known
}

// valueOf returns an instance's planned value, with a marked unknown for each candidate that is still in question.
func (w *world) valueOf(change *plan.Change) cty.Value {
	value := change.After.Cty()
	if w.traces {
		return withTracers(value)
	}
	for _, i := range w.byAddress[change.Address.String()] {
		if !w.needed[i] {
			value = hide(value, w.candidates[i].Path, i)
		}
	}
	return value
}

// hide makes what lies at a path unknown, and marks it. The value holds only objects, tuples and primitives.
func hide(value cty.Value, path attrpath.Path, mark int) cty.Value {
	if len(path) == 0 || !value.IsKnown() || value.IsNull() {
		return cty.DynamicVal.WithMarks(marksOfUnknowns(value)).Mark(mark)
	}
	switch step := path[0]; {
	case value.Type().IsTupleType():
		elements := value.AsValueSlice()
		for i, element := range elements {
			if step.Matches(attrpath.Index(i)) {
				elements[i] = hide(element, path[1:], mark)
			}
		}
		return cty.TupleVal(elements)
	case value.Type().IsObjectType():
		members := value.AsValueMap()
		for name, member := range members {
			if step.Matches(attrpath.Attr(name)) {
				members[name] = hide(member, path[1:], mark)
			}
		}
		return cty.ObjectVal(members)
	default:
		return value
	}
}

// marksOfUnknowns leaves out the marks of known parts, which HCL copies from the branch that a conditional passes over.
func marksOfUnknowns(values ...cty.Value) cty.ValueMarks {
	marks := cty.ValueMarks{}
	for _, value := range values {
		for _, part := range cty.DeepValues(value) {
			if part.IsMarked() && !part.IsWhollyKnown() {
				maps.Copy(marks, part.Marks())
			}
		}
	}
	return marks
}
