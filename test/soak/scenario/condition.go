package scenario

import (
	"fmt"
	"slices"
)

// Condition is a check that the configuration makes of a value.
type Condition struct {
	Kind    ConditionKind
	Reads   Expr
	Verdict Verdict `json:",omitempty"`
}

// ConditionKind is the name of a condition's block.
type ConditionKind string

const (
	precondition  ConditionKind = "precondition"
	postcondition ConditionKind = "postcondition"
	// validation is on a variable of the innermost module around the block, which may be the root.
	validation ConditionKind = "validation"
)

// Verdict is what a condition says in the update. In the other steps it holds.
type Verdict string

const (
	holds   Verdict = ""
	refuses Verdict = "refuses"
	// refusesAlways refuses in the other steps too.
	refusesAlways Verdict = "refuses-always"
	// holdsWhileStale refuses only the serial that a volatile resource has after its update.
	holdsWhileStale Verdict = "holds-while-stale"
)

// HasCondition tells whether any block has one.
func (s Scenario) HasCondition() bool {
	return slices.ContainsFunc(s.Blocks, func(b Block) bool { return b.Condition != nil })
}

// checked writes what the block's condition reads, or nothing if it has none.
func (w *writer) checked(b Block) string {
	if b.Condition == nil {
		return ""
	}
	if _, ok := w.find(b.Condition.Reads.From); !ok {
		return "path.module" // the engine refuses a condition that refers to nothing
	}
	return w.expr(b, &b.Condition.Reads)
}

// condition writes the block's condition on checked, if it is of one of those kinds.
func (w *writer) condition(b Block, checked string, kinds ...ConditionKind) string {
	if b.Condition == nil || !slices.Contains(kinds, b.Condition.Kind) {
		return ""
	}
	test := `!= "never"`
	switch {
	case b.Condition.Verdict == refusesAlways:
		test = `== "never"`
	case w.step != Update:
	case b.Condition.Verdict == refuses:
		test = `== "never"`
	case b.Condition.Verdict == holdsWhileStale:
		test = fmt.Sprintf(`!= "s+t${substr(sha256(%q), 0, 6)}"`, Changed)
	}
	condition := set("condition", checked+" "+test)
	return hclBlock(string(b.Condition.Kind), condition, fmt.Sprintf(`error_message = "Refused by %s."`, w.name(b)))
}

// validatedVariable writes a root variable whose validation reads a resource, if the block has such a condition.
func (w *writer) validatedVariable(b Block, checked string) {
	// A validation has to read its own variable.
	both := fmt.Sprintf(`var.%s == "set" && %s`, w.name(b), checked)
	if condition := w.condition(b, both, validation); condition != "" {
		w.toRoot(hclBlock(fmt.Sprintf("variable %q", w.name(b)), `default = "set"`, condition))
	}
}
