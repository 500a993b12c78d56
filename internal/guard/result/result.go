// Package result holds what an apply returned against its final plan, as the engine does before it
// says "Provider produced inconsistent result after apply".
//
// The guard calls it on each result. The engine can only be told to skip its check as a whole, so
// Differences has to find every difference, and a Policy excuses the result only if it can excuse
// them all. The check is pure. It never edits a value, and nothing that it returns holds one.
//
// Readers is a repair, which the guard shows every plan.
package result

import (
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/steadyplan/steadyplan/internal/tf/attrpath"
	"github.com/steadyplan/steadyplan/internal/tf/contract"
	"github.com/steadyplan/steadyplan/internal/tf/schema"
)

// Applied is one create or update, and what came of it.
type Applied struct {
	Block *schema.Block
	// Planned is the final plan as the engine knows it, and State the provider's answer.
	Config, Planned, State cty.Value
}

// Kind is the way in which a result differs from its plan.
type Kind uint8

// The kinds of difference.
const (
	// OtherValue is any difference between two values of one type.
	OtherValue Kind = iota
	// NullOrEmpty is null on one side, and "", [] or {} on the other.
	NullOrEmpty
	// OtherType can only occur inside a dynamically typed attribute.
	OtherType
	// StillUnknown is a value that the apply left unknown.
	StillUnknown
	// Absent is a result that has no object at all.
	Absent
)

// Excuse is why a difference need not fail the apply.
type Excuse uint8

// The excuses.
const (
	NoExcuse Excuse = iota
	// ByRule is for a computed value that a rule says the apply will change.
	ByRule
	// AsEmpty is for a difference of the kind NullOrEmpty.
	AsEmpty
	// ByTolerate is for a path that the user has named in a tolerate block.
	ByTolerate
	// AsComputed is for a value that the configuration leaves to the provider.
	AsComputed
)

// Difference is one place where a result contradicts its plan.
type Difference struct {
	Kind Kind
	// Path is the narrowest place that differs. [*] stands for an element of a set. It may hold
	// map keys, which are the user's data.
	Path attrpath.Path
	// General is Path for a rule or a message: it has [*] for every index and key, and does not
	// end in one.
	General attrpath.Path
	// Computed says that the configuration leaves the value to the provider, so that a plan may
	// show it as unknown.
	Computed bool

	Excuse Excuse
	// Tolerate is the name of the block that gives the excuse ByTolerate.
	Tolerate string
	// Refused says that the result fails the apply, for this difference or for another beside it.
	Refused bool
}

// Policy says what may be excused. The zero value excuses nothing.
type Policy struct {
	// Empty allows null in place of an empty value, and the reverse.
	Empty bool
	// Computed allows any difference in a computed value that is not configured, as the engine does for the legacy SDK.
	Computed bool
	// Ruled holds the paths that rules plan as unknown in this change.
	Ruled []attrpath.Path
	// Tolerates returns the name of the tolerate block that covers a path, or "". It may be nil.
	Tolerates func(attrpath.Path) string
}

// Excuse gives each difference of one result its excuse, if it has one. It reports whether they
// all do, so that the engine may be told to skip its check.
func (p Policy) Excuse(differences []Difference) (excused bool) {
	excused = len(differences) > 0
	for i := range differences {
		d := &differences[i]
		d.Excuse, d.Tolerate = p.excuse(*d)
		excused = excused && d.Excuse != NoExcuse
	}
	for i := range differences {
		differences[i].Refused = !excused
	}
	return excused
}

// CanBeTolerated reports whether a tolerate block could excuse the difference.
func (d Difference) CanBeTolerated() bool { return len(d.Path) > 0 && d.Kind != OtherType }

// Holds reports whether the engine accepts a result for a plan.
func Holds(block *schema.Block, planned, state cty.Value) bool {
	if planned.IsNull() {
		return true // a delete
	}
	return !state.IsNull() && state.IsWhollyKnown() && len(contract.Compatible(block, planned, state)) == 0
}

// Differences lists where a result contradicts its plan. It returns at least one difference for
// each result that the engine refuses, and none for any other.
func Differences(applied Applied) []Difference {
	switch {
	case Holds(applied.Block, applied.Planned, applied.State):
		return nil
	case applied.State.IsNull():
		return []Difference{{Kind: Absent}}
	case !applied.State.IsWhollyKnown():
		return []Difference{{Kind: StillUnknown}}
	}
	found := compare(rootPlace(applied), applied.Planned, applied.State)
	if len(found) == 0 {
		// The two walks disagree, which is a fault of ours. No excuse covers the whole object.
		return []Difference{{Kind: OtherValue}}
	}
	return found
}

func (p Policy) excuse(d Difference) (excuse Excuse, tolerate string) {
	if len(d.Path) == 0 {
		return NoExcuse, ""
	}
	ruled := slices.ContainsFunc(p.Ruled, func(path attrpath.Path) bool { return path.Contains(d.Path) })
	if p.Tolerates != nil {
		tolerate = p.Tolerates(d.Path)
	}
	switch {
	case ruled && d.Computed:
		// The plan said, or would have said if it could, that anything may come back here.
		return ByRule, ""
	case d.Kind == NullOrEmpty && p.Empty:
		return AsEmpty, ""
	case d.CanBeTolerated() && tolerate != "":
		return ByTolerate, tolerate
	case d.Computed && p.Computed:
		return AsComputed, ""
	default:
		return NoExcuse, ""
	}
}
