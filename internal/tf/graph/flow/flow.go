// Package flow describes how a value is made from others, in a form that can be read both ways:
//
//   - Forwards: given the unknown parts of what it refers to, which of its own parts are unknown?
//   - Backwards: given a part of it, which parts of what it refers to is that made from?
//
// So one attribute of a resource can pass through locals, loops and merge without tainting the attributes beside it.
// HCL is translated once, into the few kinds of node in this file. Both readings may say too much, and never too
// little. The package sees one declaration at a time, and leaves it to the graph to follow references.
package flow

import (
	"slices"

	"github.com/steadyplan/steadyplan/internal/tf/attrpath"
	"github.com/steadyplan/steadyplan/internal/tf/config"
	"github.com/steadyplan/steadyplan/internal/tf/config/syntax"
)

// Flow is the way that one value is made.
type Flow interface {
	// Unknowns returns the unknown parts of the value, or nil if there are none.
	Unknowns(f *Forward) *Mask
	// Trace reports what the part at a path is made from. The empty path is the whole value.
	Trace(b *Backward, wanted attrpath.Path)
}

// Forward is one reading forwards. It remembers answers, so make another when Symbols has changed.
type Forward struct {
	// Symbols holds the unknown parts of a module's symbols. What it lacks is known.
	Symbols map[string]*Mask
	// OldEngine is for engines before 1.7, whose try and can give up on any unknown in a value that they mention.
	OldEngine bool

	done map[*shared]*Mask
}

// Backward is one reading backwards in one module. It may report a thing more than once, but it ends on a cycle.
type Backward struct {
	// Reference is told of a part of a symbol. The path may end with the step that WantsKeys looks for.
	Reference func(symbol string, wanted attrpath.Path, pos config.Pos)
	// Call is told of a function that is a source itself.
	Call func(Call)

	done map[*shared][]string
}

// onlyKeys ends a path when only the keys or the length of a collection matter.
var onlyKeys = attrpath.Step{Kind: attrpath.KindAny, Name: "keys"}

// WantsKeys reports whether a path asks for nothing but the keys or the length of a collection.
func WantsKeys(path attrpath.Path) bool { return len(path) > 0 && path[0] == onlyKeys }

// reference is the value of a symbol, or a part of it.
type reference struct {
	symbol string
	path   attrpath.Path
	pos    config.Pos
}

func (r reference) Unknowns(f *Forward) *Mask { return f.Symbols[r.symbol].at(r.path...) }

func (r reference) Trace(b *Backward, wanted attrpath.Path) {
	b.Reference(r.symbol, r.path.With(wanted...), r.pos)
}

// either has the parts of all its flows. With none, it is a constant.
type either []Flow

func (e either) Unknowns(f *Forward) *Mask {
	var all *Mask
	for _, flow := range e {
		all = Join(all, flow.Unknowns(f))
	}
	return all
}

func (e either) Trace(b *Backward, wanted attrpath.Path) {
	for _, flow := range e {
		flow.Trace(b, wanted)
	}
}

// derived is a value that an operation makes from one other.
type derived struct {
	operation
	operand Flow
}

func (d derived) Unknowns(f *Forward) *Mask { return d.forward(d.operand.Unknowns(f)) }

func (d derived) Trace(b *Backward, wanted attrpath.Path) { d.operand.Trace(b, d.backward(wanted)) }

// branches is the two results of a conditional.
type branches struct {
	either
	// mayBeSet tells for each whether it is written in a way that can give a set.
	mayBeSet [2]bool
}

func (c branches) Unknowns(f *Forward) *Mask {
	yes, no := c.either[0].Unknowns(f), c.either[1].Unknowns(f)
	both := Join(yes, no)
	// Both results take one type, so a set on one side makes a set of a tuple on the other.
	if both.mayBe(List) && ((yes == nil && c.mayBeSet[0]) || (no == nil && c.mayBeSet[1])) {
		return Join(both, both.asSet())
	}
	return both
}

// container is an object, a list, the body of a block, or the nested blocks of one type.
type container struct {
	forms Form
	items []item
	// size, if set, is unknown when the number of items is.
	size Flow
	// open says that the provider may fill in any attribute that is not among the items.
	open bool
	// mayBeOnlyBlock covers JSON, which may leave the array out around a list's only block.
	mayBeOnlyBlock bool
}

// item has the key [*] if its place is computed.
type item struct {
	key   attrpath.Step
	value Flow
}

func (c container) Unknowns(f *Forward) *Mask {
	if c.size != nil && c.size.Unknowns(f) != nil {
		return Unknown
	}
	members := map[string]*Mask{}
	var anywhere, rest *Mask
	for _, item := range c.items {
		// Nested blocks may be a set, which does not keep their order.
		if item.key.Kind == attrpath.KindAny || c.forms == ListOrSet {
			anywhere = Join(anywhere, item.value.Unknowns(f))
		} else {
			name := syntax.StepName(item.key)
			members[name] = Join(members[name], item.value.Unknowns(f))
		}
	}
	if c.open {
		rest = Unknown
	}
	return Join(New(c.forms, members, rest), CollectionOf(c.forms, anywhere))
}

func (c container) Trace(b *Backward, wanted attrpath.Path) {
	if WantsKeys(wanted) {
		if c.size != nil {
			c.size.Trace(b, nil)
		}
		return
	}
	key, inside := c.selection(wanted)
	for _, item := range c.items {
		computed := key.Kind == attrpath.KindAny || item.key.Kind == attrpath.KindAny
		if computed || syntax.StepName(key) == syntax.StepName(item.key) {
			item.value.Trace(b, inside)
		}
	}
	if c.mayBeOnlyBlock && len(wanted) > 0 && wanted[0].Matches(attrpath.Index(0)) {
		c.Trace(b, wanted[1:])
	}
}

// selection parts a path into the key of the items that it may lead to, and the path inside them.
func (c container) selection(path attrpath.Path) (key attrpath.Step, inside attrpath.Path) {
	switch {
	case len(path) == 0:
		return attrpath.Any(), nil
	case c.forms == Object:
		return path[0], path[1:]
	case path[0].Kind == attrpath.KindAttr:
		return attrpath.Any(), path // a single block has no index, and JSON may put it in an array
	case path[0].Kind != attrpath.KindIndex:
		return attrpath.Any(), path[1:]
	case c.forms == ListOrSet && path[0].Index >= len(c.items):
		return attrpath.Any(), path[1:] // the provider has made that block from the others
	default:
		return path[0], path[1:]
	}
}

// shared is a flow that can be reached by several routes. Each reading goes through it once.
type shared struct{ Flow }

func (s *shared) Unknowns(f *Forward) *Mask {
	mask, done := f.done[s]
	if !done {
		mask = s.Flow.Unknowns(f)
		if f.done == nil {
			f.done = map[*shared]*Mask{}
		}
		f.done[s] = mask
	}
	return mask
}

// maxParts is how many parts of one flow are traced before all of it is, which ends every cycle.
const maxParts = 64

func (s *shared) Trace(b *Backward, wanted attrpath.Path) {
	if len(b.done[s]) >= maxParts {
		wanted = nil
	}
	spelled := wanted.String()
	if slices.Contains(wanted, onlyKeys) {
		spelled += " keys"
	}
	if slices.Contains(b.done[s], spelled) {
		return
	}
	if b.done == nil {
		b.done = map[*shared][]string{}
	}
	b.done[s] = append(b.done[s], spelled)
	s.Flow.Trace(b, wanted)
}

// Call is a call of a function whose result does not follow from its arguments alone.
type Call struct {
	Name string
	// ReadsFile is false for a function that gives another result each time.
	ReadsFile bool
	// File is the name of that file, or nil if it depends on a name that a loop binds.
	File syntax.Expression
	Pos  config.Pos
}

// Unknowns returns nil: no widening changes what the call itself adds.
func (Call) Unknowns(*Forward) *Mask { return nil }

// Trace reports the call.
func (c Call) Trace(b *Backward, _ attrpath.Path) { b.Call(c) }

// onOldEngines is a flow that only they have. It adds no source.
type onOldEngines struct{ flow Flow }

func (o onOldEngines) Unknowns(f *Forward) *Mask {
	if !f.OldEngine {
		return nil
	}
	return o.flow.Unknowns(f)
}

func (onOldEngines) Trace(*Backward, attrpath.Path) {}
