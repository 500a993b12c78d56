package soak

import "encoding/json"

// runReport is what the soak reads of STEADYPLAN_REPORT. It is spelt out here,
// so that it holds the published format and not the product's types.
type runReport struct {
	Repairs, Withheld []widening
	Actions, Shielded []announcement
	Readers           []reader

	text string
}

type announcement struct{ Address string }

type reader struct {
	Address string
	Hides   []string
}

type widening struct {
	Type, Path       string
	Addresses, Hides []string
	// Because is why it was withheld.
	Because string
}

// readReport returns an empty report where none was written, as in a plain run.
func (w *workspace) readReport() *runReport {
	report := &runReport{text: w.readIfThere(w.Env["STEADYPLAN_REPORT"])}
	if report.text != "" {
		w.must(json.Unmarshal([]byte(report.text), report))
	}
	return report
}
