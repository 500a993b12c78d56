package whatif

import (
	"hash/maphash"

	"github.com/zclconf/go-cty/cty"

	"github.com/steadyplan/steadyplan/internal/guard/repair"
	"github.com/steadyplan/steadyplan/internal/tf/attrpath"
	"github.com/steadyplan/steadyplan/internal/tf/values"
)

// hash stands for a place in a plan, or for a fact about one.
type hash uint64

var seed = maphash.MakeSeed()

// and returns the hash of something more about the same.
func (h hash) and(text string, number int) hash {
	type parts struct {
		h      hash
		text   string
		number int
	}
	return hash(maphash.Comparable(seed, parts{h, text, number}))
}

// fingerprint is what may matter about a plan. It keeps only hashes.
type fingerprint struct {
	// question covers the type, where the unknowns are, and what earlier repairs have done about them.
	question hash
	// traits has one entry for each place: whether it is null, empty, true or unchanged, or how long it is.
	traits []hash
	// leaves has the texts and numbers.
	leaves []leaf
}

// leaf is a value at a place. The hash of the value covers the place.
type leaf struct{ place, value hash }

func fingerprintOf(plan repair.Plan) fingerprint {
	var root hash
	f := fingerprint{question: root.and(plan.Type, int(plan.Action))}
	f.add(root.and("config", 0), plan.Config, plan.Prior, true)
	f.add(root.and("planned", 0), plan.Planned, plan.Prior, false)
	f.add(root.and("prior", 0), plan.Prior, cty.DynamicVal, false)
	// A finding leaves out what the repairs before it have widened already.
	for _, edit := range plan.SoFar.Edits {
		f.add(root.and(attrpath.FromCty(edit.Path).String(), 1), edit.Value, cty.DynamicVal, true)
	}
	return f
}

// shape covers all but the texts and numbers.
func (f fingerprint) shape() hash {
	shape := f.question
	for _, trait := range f.traits {
		shape = (shape ^ trait).and("", 0)
	}
	return shape
}

// add walks a value beside the prior one. asked says that its unknowns are part of the question.
func (f *fingerprint) add(place hash, v, prior cty.Value, asked bool) {
	note := func(trait string, number int) { f.traits = append(f.traits, place.and(trait, number)) }
	switch ty := v.Type(); {
	case v.IsNull():
		note("null", 0)
	case !v.IsKnown():
		note("unknown", 0)
		f.leaves = append(f.leaves, leaf{place, place.and(spell(v), -1)})
		if asked {
			f.question = (f.question ^ place).and("", 0)
		}
	case ty == cty.Bool:
		note("flag", oneIf(v.True()))
	case ty.IsPrimitiveType():
		text := spell(v)
		note("text", 2*oneIf(text == "")+oneIf(v.RawEquals(prior)))
		f.leaves = append(f.leaves, leaf{place, place.and(text, -1)})
	default:
		children := values.Children(v)
		// A set's elements cannot be held against their prior ones singly.
		note("members", 2*len(children)+oneIf(ty.IsSetType() && v.RawEquals(prior)))
		for i, child := range children {
			inner := place.and("", i)
			if name, named := values.Name(child.Step); named && !ty.IsSetType() {
				inner = place.and(name, -2)
			}
			f.add(inner, child.Value, values.GetOr(prior, child.Step, cty.DynamicVal), asked)
		}
	}
}

func oneIf(condition bool) int {
	if condition {
		return 1
	}
	return 0
}

// spell tells apart the values that one leaf can have. It spares the common ones GoString, which
// would be a tenth of the guard's work on a large plan.
func spell(v cty.Value) string {
	switch ty := v.Type(); {
	case v.IsKnown() && ty == cty.String:
		return v.AsString()
	case !v.IsKnown() && !ty.HasDynamicTypes() && v.RawEquals(cty.UnknownVal(ty)):
		return "?"
	default:
		return v.GoString()
	}
}
