package report

// The names of the repairs.
const (
	Restore = "restore"
	Rules   = "rules"
	WhatIf  = "what-if"
	Drift   = "drift"
)

// Reason is why a repair widens a value.
type Reason uint8

// The reasons.
const (
	// ApprovedUnknown keeps unknown, in a final plan, what the approved plan left unknown.
	ApprovedUnknown Reason = iota + 1
	// LostValue is an unknown argument that the provider planned as known.
	LostValue
	// LostElements is a collection whose unknown elements cannot be found in the plan.
	LostElements
	// LostPrefix is an unknown text whose known start the provider may rewrite.
	LostPrefix
	// DerivedValue is a known value that the provider works out from an unknown one.
	DerivedValue
	// UnstableValue is a value that the provider plans differently each time.
	UnstableValue
	// ByRule is a value that a rule says the apply will change.
	ByRule
	// ReadsTolerated is an argument that is made from a value which a tolerate block lets change.
	ReadsTolerated
	// Drifted is a computed value that the refresh has just found changed.
	Drifted
	// CopiesArgument is a computed value that holds the old value of an argument which the update changes.
	CopiesArgument
)

var reasons = map[Reason]struct{ repair, words string }{
	LostValue:     {Restore, "the provider planned a value where the configuration's is not known yet"},
	LostElements:  {Restore, "the provider's plan lost track of the elements that are not known yet"},
	LostPrefix:    {Restore, "the provider may rewrite this text, so not even its start is known"},
	DerivedValue:  {WhatIf, "the provider's plan depends on an unknown value"},
	UnstableValue: {WhatIf, "the provider's plan differs each time"},
	Drifted:       {Drift, "the refresh found a new value, and the update may bring another"},
	ByRule:        {Rules, ""}, // each rule has words of its own

	CopiesArgument: {Drift, "it holds the old value of an argument that changes"},
	ReadsTolerated: {Rules, "the source of the value is tolerated to come back different"},
}

// Repair names the repair that gives this reason.
func (r Reason) Repair() string { return reasons[r].repair }

// String puts the reason in words.
func (r Reason) String() string { return reasons[r].words }
