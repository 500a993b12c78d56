// Package enginelog reads the output of Terraform and OpenTofu as a stream, in
// bounded memory: what was planned, what was applied, and which errors ended
// the run. It takes the output as the engine writes it, and as it looks after
// a CI system, a terminal or a web page has had it. It keeps no values.
//
// A guarded run feeds a Scanner as the engine writes, and the explain command calls Read. The
// package only reads text: it judges nothing, and knows no configuration.
package enginelog

import (
	"github.com/steadyplan/steadyplan/internal/tf/attrpath"
	"github.com/steadyplan/steadyplan/internal/tf/plan"
)

// Log is what some output says about a run.
type Log struct {
	// Errors holds every error, of any kind, in order.
	Errors []Error
	// Truncated is set if something was left out because of MaxErrors or
	// MaxEntries.
	Truncated bool
	// Tolerated holds the faults that the engine only logged, under TF_LOG.
	Tolerated []Tolerated
	// Planned holds the changes of the plan, without drift. Applying a saved
	// plan does not print them, except with -json.
	Planned []Change
	// Started and Completed hold the steps of the apply. A replacement is two
	// steps, a Delete and a Create. Data sources read before the first planned
	// change are left out.
	Started, Completed []Change
	// Refreshed holds the resource instances that existed before the run. It is
	// empty for a saved plan and with -refresh=false.
	Refreshed []string
	// OffersApply is set if a live engine printed a plan that has anything to apply, but for -json.
	OffersApply bool
	// Asked is set if it went on to ask for approval.
	Asked bool
}

// Change is one action on one resource instance.
type Change struct {
	Address string
	// Action is NoOp for an import that changes nothing else.
	Action plan.Action
	// Deposed is set if the change is to an old object that a replacement set
	// aside. The engine does not always say so: never with -json, and not when
	// the step completes.
	Deposed bool
	// Tainted is set if that is the reason for a planned replacement.
	Tainted bool
}

// Kind is the frame of an error.
type Kind uint8

// The kinds of error.
const (
	Other                Kind = iota
	FinalPlan                 // the second plan gave an attribute another value
	ChangedAction             // the second plan chose another action
	ResultAfterApply          // the result of the apply contradicts the plan
	InvalidPlan               // the plan contradicts the configuration
	InconsistentFunction      // a function gave another result during apply
)

// Reason is the way in which two values disagree.
type Reason uint8

// The reasons.
const (
	ReasonUnknown    Reason = iota // missing, cut off or not recognised
	ValueChanged                   // was A, but now B
	NullToValue                    // was null, but now B
	ValueToNull                    // was A, but now null
	KnownToUnknown                 // was known, but now unknown
	Sensitive                      // inconsistent values for sensitive attribute
	SetElement                     // set element does not correlate
	ElementAppeared                // new element, or block key, has appeared
	ElementVanished                // element, or block key, has vanished
	BlockCount                     // block count changed
	BlockSetLength                 // block set length changed
	LengthChanged                  // length changed
	WrongType                      // wrong final value type
	BecameAbsent                   // was present, but now absent
	BecamePresent                  // was absent, but now present
	BrokenRefinement               // does not conform to planning placeholder
)

var reasonTexts = [...]string{
	ReasonUnknown:    "no reason was given",
	ValueChanged:     "was one value, but now another",
	NullToValue:      "was null, but now has a value",
	ValueToNull:      "had a value, but is now null",
	KnownToUnknown:   "was known, but is now unknown",
	Sensitive:        "a sensitive value changed",
	SetElement:       "a set element has no match",
	ElementAppeared:  "an element appeared",
	ElementVanished:  "an element vanished",
	BlockCount:       "the number of blocks changed",
	BlockSetLength:   "the number of blocks in a set changed",
	LengthChanged:    "the number of elements changed",
	WrongType:        "the type changed",
	BecameAbsent:     "was present, but is now absent",
	BecamePresent:    "was absent, but is now present",
	BrokenRefinement: "does not fit what was promised about the unknown value",
}

// String describes the reason without values.
func (r Reason) String() string { return reasonTexts[r] }

// Error is one error diagnostic. Fields that the text does not give are zero.
type Error struct {
	Kind Kind
	// Address is the resource that the engine blamed. It lacks module and keys
	// if it was taken from a source snippet, and Partial is then set.
	Address string
	Partial bool
	// Provider is the blamed provider's source address, or in 0.12 its name.
	Provider string
	// Path may hold map keys: print it through Public.
	Path   attrpath.Path
	Reason Reason
	Shape  Shape
	// From and To are the engine's names for the actions of a ChangedAction.
	From, To string
	// Engine is set if the engine blamed itself and not a provider.
	Engine bool
	// File and Line place the expression at fault.
	File string
	Line int
	// Function is the name of an inconsistent function.
	Function string
	// NotKnownYet is set if the engine cannot plan because a count, for_each or import is not known yet.
	NotKnownYet bool
	// RefusedByConfiguration is set for a failed condition or validation, and for prevent_destroy.
	RefusedByConfiguration bool
	// MissingTargets lists what a targeted plan has to cover as well, because it is being moved.
	MissingTargets []string
}

// BreaksPlan reports whether the error is one of those that a broken promise in
// a plan leads to during apply: FinalPlan, ChangedAction, ResultAfterApply or
// InconsistentFunction. An InvalidPlan is not: planning again repeats it.
func (e Error) BreaksPlan() bool { return e.Kind != Other && e.Kind != InvalidPlan }

// Shape is all that is kept of the values in a reason.
type Shape struct {
	// WasZero and NowZero mark "", 0, false and empty collections.
	WasZero, NowZero bool
	// NullOrEmpty marks null on one side, and "" or an empty collection on the other.
	NullOrEmpty bool
	// Placeholder marks a planned value that stands in for an unknown one.
	Placeholder bool
	// AllUnknown marks a set element with no known member.
	AllUnknown bool
	// Respelled marks strings that differ only in case, space or punctuation at
	// the ends, or of which one is the last part of the other.
	Respelled bool
	// WasCount is the planned number of blocks or elements.
	WasCount int
	// Change is a digest of the part in which two strings or numbers differ, or
	// zero. It is the same where one value was made from the other, and means
	// nothing outside this process.
	Change uint64
}

// Tolerated is one difference that the engine let a legacy provider get away
// with.
type Tolerated struct {
	Address, Provider string
	// Path may hold map keys: print it through Public.
	Path   attrpath.Path
	Reason Reason
	Shape  Shape
	// AfterApply is set if a result contradicted its plan. Otherwise a plan
	// gave a known value for an unknown one in the configuration; the other
	// faults of plans are too common to mean anything, and are not kept.
	AfterApply bool
}

// Merge joins the logs of several streams, such as standard output and standard
// error, in the order given.
func Merge(logs ...Log) Log {
	var all Log
	for _, log := range logs {
		all.Errors = append(all.Errors, log.Errors...)
		all.OffersApply = all.OffersApply || log.OffersApply
		all.Asked = all.Asked || log.Asked
		all.Truncated = all.Truncated || log.Truncated
		all.Tolerated = append(all.Tolerated, log.Tolerated...)
		all.Planned = append(all.Planned, log.Planned...)
		all.Started = append(all.Started, log.Started...)
		all.Completed = append(all.Completed, log.Completed...)
		all.Refreshed = append(all.Refreshed, log.Refreshed...)
	}
	return all
}
