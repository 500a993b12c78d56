package report

import (
	"fmt"
	"strings"
)

// Tolerated is where results of one resource type differed from their plans, and were accepted.
type Tolerated struct {
	Type  string   `json:"type"`
	Paths []string `json:"paths"`
	// Block names the tolerate block that accepted them. Without one, they are either values that the
	// configuration leaves to the provider, which Computed says, or null against empty.
	Block    string `json:"tolerate,omitempty"`
	Computed bool   `json:"computed,omitempty"`
}

// Warning words the warning that the engine shows at the resource. The engine folds warnings that
// share a summary, so each tolerate block has its own.
func (t Tolerated) Warning() (summary, detail string) {
	const kept = "The state holds the provider's answer, and nothing is tainted. " +
		"The next plan may show the difference as a change."
	paths := Inert(Names(t.Paths, maxNames))
	if t.Computed {
		return "steadyplan accepted another result for a computed value", fmt.Sprintf(
			"The provider returned %s otherwise than it had planned. "+
				"Your configuration leaves that to the provider. %s"+
				"\n\nSet tolerate_computed = false in .steadyplan.hcl to make this an error.", paths, kept)
	}
	if t.Block == "" {
		return "steadyplan accepted null for an empty value, or the reverse", fmt.Sprintf(
			"The provider returned %s otherwise than it had planned, but only as null differs from an empty value. %s"+
				"\n\nSet tolerate_empty = false in .steadyplan.hcl to make this an error.", paths, kept)
	}
	return fmt.Sprintf("steadyplan tolerated a different result (tolerate %q)", t.Block), fmt.Sprintf(
		"The provider returned another value for %s than it had planned, "+
			"so you may not have got what you asked for. %s"+
			"\n\nRemove the tolerate block from .steadyplan.hcl to make this an error.", paths, kept)
}

// RefusedResultWarning words a bundle's warning beside "inconsistent result after apply". entries
// is the text for .steadyplan.hcl that would have had the result accepted, if there is any.
func RefusedResultWarning(created bool, entries string) (summary, detail string) {
	var paragraphs []string
	if created {
		paragraphs = append(paragraphs, "The object exists, but is now tainted: the next apply will destroy it and "+
			"create it again. To keep it, run terraform untaint or tofu untaint with this resource's address.")
	}
	if entries != "" {
		// The engine does not wrap a line that is indented.
		indented := "  " + strings.ReplaceAll(InertLines(strings.TrimSpace(entries)), "\n", "\n  ")
		paragraphs = append(paragraphs, "To have such a result accepted, add this to .steadyplan.hcl. A rule is for a "+
			"value that the provider computes. A tolerate block accepts another value than you asked for.", indented)
	}
	return "steadyplan could not accept this result", strings.Join(paragraphs, "\n\n")
}
