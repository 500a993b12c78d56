package probe

import (
	"github.com/steadyplan/steadyplan/internal/probe/cause"
	"github.com/steadyplan/steadyplan/internal/probe/search"
	"github.com/steadyplan/steadyplan/internal/report"
)

// Result is the published report, with what the probe adds to it.
type Result struct {
	report.Report
	// Causes come most harmful first.
	Causes   []Cause   `json:"causes"`
	Findings []Finding `json:"findings"`

	Provider        string     `json:"provider"`
	ProviderVersion string     `json:"provider_version,omitempty"`
	Seed            uint64     `json:"seed"`
	Coverage        []Coverage `json:"coverage"`
}

// Coverage is how much of one resource type was tried.
type Coverage struct {
	Type string `json:"type"`
	// Create and Update tell whether the provider planned one.
	Create bool `json:"create"`
	Update bool `json:"update"`
	// Tried counts those of the Arguments that were unknown in some plan.
	Arguments int `json:"arguments"`
	Tried     int `json:"tried"`
	// Untried names the others. A block stands for all its arguments.
	Untried []string `json:"untried,omitempty"`
	Calls   int      `json:"calls"`
	// Gaps says what was not covered, and why. Shortfalls is the same, not yet worded.
	Gaps       []string     `json:"gaps,omitempty"`
	Shortfalls []search.Gap `json:"-"`
}

// Totals are the counts of a Result.
type Totals struct {
	Types, Covered, Updated, Arguments, Tried, Calls int
	Tally
	// CrashesAside leaves out the findings in which the provider crashes.
	CrashesAside Tally
}

// Tally counts findings by what is known of them.
type Tally struct {
	Findings int `json:"count"`
	// New counts those that are not in the baseline.
	New int `json:"new"`
	// Verified counts those that were put to the engine.
	Verified  int `json:"verified"`
	Confirmed int `json:"confirmed"`
	Repaired  int `json:"repaired"`
	// Staged counts those that are not repaired, and that stages take care of.
	Staged int `json:"staged"`
}

// Totals adds up the result.
func (r *Result) Totals() Totals {
	t := Totals{Types: len(r.Coverage)}
	for _, c := range r.Coverage {
		t.Covered += oneIf(c.Create)
		t.Updated += oneIf(c.Update)
		t.Arguments += c.Arguments
		t.Tried += c.Tried
		t.Calls += c.Calls
	}
	for _, f := range r.Findings {
		t.add(f)
		if f.Class != string(cause.Crash) {
			t.CrashesAside.add(f)
		}
	}
	return t
}

func (t *Tally) add(f Finding) {
	t.Findings++
	t.New += oneIf(!f.InBaseline)
	if f.Verified != nil {
		t.Verified++
		t.Confirmed += oneIf(f.Verified.Confirmed)
		t.Repaired += oneIf(f.Verified.Repaired)
		t.Staged += oneIf(f.Verified.Staged)
	}
}

// Neither counts the confirmed findings that neither a repair nor stages take care of.
func (t Tally) Neither() int { return t.Confirmed - t.Repaired - t.Staged }

func oneIf(yes bool) int {
	if yes {
		return 1
	}
	return 0
}
