package report

import "io"

// Finish tells what apply -finish did about a fault.
type Finish struct {
	Finished bool `json:"finished"`
	// Rounds counts the new plans that were applied after the approved one.
	Rounds int `json:"rounds"`
	// Differences lists where those plans differed from the approved one.
	Differences []Deviation `json:"differences,omitempty"`
	// Reason says why the run was not finished.
	Reason string `json:"reason,omitempty"`
	// Objections lists where the last plan went beyond the approved one.
	Objections []Deviation `json:"objections,omitempty"`
	// Plan is the file that holds that plan. Review and Apply are commands for it.
	Plan   string `json:"plan,omitempty"`
	Review string `json:"review,omitempty"`
	Apply  string `json:"apply,omitempty"`
}

// Deviation is one place where a new plan is not the approved one.
type Deviation struct {
	Address string `json:"address"`
	Path    string `json:"path,omitempty"`
	What    string `json:"what"`
}

// WriteDeviations writes an indented line for each.
func WriteDeviations(w io.Writer, deviations []Deviation) error {
	t := textFor(w)
	for _, d := range deviations {
		t.deviation(d)
	}
	return t.writeTo(w)
}

func (t *text) deviation(d Deviation) { t.line("  %s %s", dotted(d.Address, d.Path), d.What) }

func (t *text) finish(f *Finish) {
	switch {
	case f == nil:
	case f.Finished && f.Rounds == 0:
		t.line("steadyplan: finished: a new plan found nothing left to do.")
	case f.Finished:
		t.line("steadyplan: finished in %s, within what was approved.", Count(f.Rounds, "more round"))
	default:
		t.line("steadyplan: not finished: %s.", f.Reason)
		each(t, f.Objections, "  and %d more", t.deviation)
		if f.Plan != "" {
			t.line("  The new plan was not applied. It is saved for review, and holds secrets as any plan does.")
		}
		t.commandField("review", f.Review)
		t.commandField("apply", f.Apply)
	}
}
