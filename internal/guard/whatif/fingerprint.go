package whatif

import (
	"hash/maphash"

	"github.com/zclconf/go-cty/cty"

	"github.com/steadyplan/steadyplan/internal/guard/repair"
	"github.com/steadyplan/steadyplan/internal/tf/attrpath"
	"github.com/steadyplan/steadyplan/internal/tf/values"
)

var seed = maphash.MakeSeed()

// fingerprint splits a plan in two: what its whole group has in common, and its own leaves. It
// keeps only hashes.
type fingerprint struct {
	group  maphash.Hash
	leaves []uint64
}

func fingerprintOf(plan repair.Plan) (group uint64, leaves []uint64) {
	var f fingerprint
	f.group.SetSeed(seed)
	f.group.WriteString(plan.Type)
	f.add(plan.Config, plan.Prior)
	f.add(plan.Planned, plan.Prior)
	f.add(plan.Prior, cty.DynamicVal)
	// A finding leaves out what the repairs before it have widened already.
	for _, edit := range plan.SoFar.Edits {
		f.group.WriteString(attrpath.FromCty(edit.Path).String())
		f.add(edit.Value, cty.DynamicVal)
	}
	return f.group.Sum64(), f.leaves
}

// add walks a value beside the prior one, because whether a leaf changes sets groups apart.
func (f *fingerprint) add(v, prior cty.Value) {
	switch ty := v.Type(); {
	case v.IsNull():
		f.group.WriteByte('0')
	case !v.IsKnown():
		f.group.WriteByte('?')
		f.leaves = append(f.leaves, maphash.String(seed, spell(v)))
	case ty == cty.Bool:
		maphash.WriteComparable(&f.group, v.True())
	case ty.IsPrimitiveType():
		text := spell(v)
		unchanged, empty := v.RawEquals(prior), text == ""
		maphash.WriteComparable(&f.group, [2]bool{unchanged, empty})
		f.leaves = append(f.leaves, maphash.String(seed, text))
	default:
		f.addMembers(v, prior)
	}
}

func (f *fingerprint) addMembers(v, prior cty.Value) {
	isSet := v.Type().IsSetType()
	f.group.WriteByte('(')
	// A set's elements cannot be held against their prior ones singly.
	maphash.WriteComparable(&f.group, isSet && v.RawEquals(prior))
	for _, child := range values.Children(v) {
		name, named := values.Name(child.Step)
		if named && !isSet {
			f.group.WriteString(name)
		}
		f.add(child.Value, values.GetOr(prior, child.Step, cty.DynamicVal))
	}
	f.group.WriteByte(')')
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
