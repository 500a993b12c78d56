package guard

import (
	"slices"
	"strings"
	"sync"

	"github.com/zclconf/go-cty/cty"

	"github.com/steadyplan/steadyplan/internal/tf/addr"
	"github.com/steadyplan/steadyplan/internal/tf/attrpath"
	"github.com/steadyplan/steadyplan/internal/tf/graph"
	"github.com/steadyplan/steadyplan/internal/tf/plan"
	"github.com/steadyplan/steadyplan/internal/tf/untyped"
	"github.com/steadyplan/steadyplan/internal/tf/values"
)

// origins tells our unknowns in a saved plan from the engine's, as its apply goes along.
type origins struct {
	graph *graph.Graph
	// byBlock holds the changes that do something.
	byBlock map[string][]*plan.Change

	mu sync.Mutex
	// widened holds the unknowns of each update that its plain plan has as unchanged.
	widened map[*plan.Change][]cty.Path
	results map[*plan.Change]untyped.Value
	known   map[blockAttribute]origin
}

type blockAttribute struct{ block, path string }

// origin is what one attribute was in the first plan, in all instances of a block.
type origin struct {
	// unknownAnyway says that the plain plan did not know it either.
	unknownAnyway bool
	// moves holds the values that only we had made unknown, and that the apply has changed.
	moves []move
}

type move struct{ from, to cty.Value }

func newOrigins(p *plan.Plan, references *graph.Graph) *origins {
	o := &origins{
		graph: references, byBlock: map[string][]*plan.Change{}, widened: map[*plan.Change][]cty.Path{},
		results: map[*plan.Change]untyped.Value{}, known: map[blockAttribute]origin{},
	}
	for _, change := range p.Changes {
		if block := change.Address.Block().String(); change.Action != plan.NoOp {
			o.byBlock[block] = append(o.byBlock[block], change)
		}
	}
	return o
}

// notePlan compares the approved plan of an update with the plain one.
func (o *origins) notePlan(change *plan.Change, prior, plain, approved cty.Value) {
	o.mu.Lock()
	defer o.mu.Unlock()
	for _, path := range values.Unknowns(approved) {
		before, existed := values.At(prior, path)
		planned, exists := values.At(plain, path)
		if existed && exists && planned.RawEquals(before) {
			o.widened[change] = append(o.widened[change], path)
		}
	}
}

func (o *origins) noteResult(change *plan.Change, result untyped.Value) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if len(o.widened[change]) > 0 {
		o.results[change] = result
	}
}

// plainValue returns what an argument was in the plain plan, as far as its final value shows that. Where it does
// not, the result is still new, and the provider plans a change for it.
func (o *origins) plainValue(reader addr.Resource, argument cty.Path, final cty.Value) cty.Value {
	var moves []move
	for _, source := range o.graph.Sources(reader.String(), attrpath.FromCty(argument)) {
		if !source.Direct {
			continue
		}
		found := o.originOf(source)
		if found.unknownAnyway || source.Kind == graph.FromImpure {
			return cty.UnknownVal(final.Type())
		}
		moves = append(moves, found.moves...)
	}
	plain, _ := cty.Transform(final, func(_ cty.Path, v cty.Value) (cty.Value, error) { // it never fails
		return movedBack(v, moves), nil
	})
	return plain
}

func movedBack(v cty.Value, moves []move) cty.Value {
	for _, m := range moves {
		switch {
		case !values.Present(v) || !v.Type().Equals(m.to.Type()):
		case v.RawEquals(m.to):
			return m.from
		case v.Type() == cty.String && m.to.AsString() != "":
			v = cty.StringVal(strings.ReplaceAll(v.AsString(), m.to.AsString(), m.from.AsString()))
		}
	}
	return v
}

func (o *origins) originOf(source graph.Source) origin {
	o.mu.Lock()
	defer o.mu.Unlock()
	key := blockAttribute{source.Address, source.Path.String()}
	found, isKnown := o.known[key]
	if isKnown {
		return found
	}
	for _, change := range o.byBlock[source.Address] {
		for _, path := range values.Unknowns(change.After.Cty()) {
			if !attrpath.FromCty(path).Overlaps(source.Path) {
				continue
			}
			encloses := func(widened cty.Path) bool { return values.Within(path, widened) }
			if !slices.ContainsFunc(o.widened[change], encloses) {
				found.unknownAnyway = true
				continue
			}
			before, existed := values.At(change.Before.Cty(), path)
			after, exists := values.At(o.results[change].Cty(), path)
			if existed && exists {
				found.moves = append(found.moves, movesBetween(before, after)...)
			}
		}
	}
	o.known[key] = found
	return found
}

// movesBetween lists the texts, numbers and flags that have been exchanged for others.
func movesBetween(before, after cty.Value) []move {
	if values.Present(before) && values.Present(after) && before.Type().IsPrimitiveType() {
		if !before.Type().Equals(after.Type()) || before.RawEquals(after) {
			return nil
		}
		return []move{{before, after}}
	}
	var moves []move
	for _, pair := range values.Pairs(before, after) {
		if pair.InBoth() {
			moves = append(moves, movesBetween(pair.First, pair.Second)...)
		}
	}
	return moves
}
