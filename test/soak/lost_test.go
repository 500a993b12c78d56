package soak

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/steadyplan/steadyplan/test/soak/scenario"
)

// named matches a word that names something of one scenario.
var named = regexp.MustCompile(`\S*s\d+(_b\d|\.tf)\S*`)

// whyLost says why a guarded run failed where the plain one ended with an inconsistent plan.
// Of several reasons in the report it gives the first that applies.
func whyLost(seed int, how way, guarded *outcome) string {
	owned := func(address string) bool { return scenario.OwnerOf(address).Seed == seed }
	concerns := func(w widening) bool {
		if len(w.Addresses) > 0 {
			return slices.ContainsFunc(w.Addresses, owned)
		}
		ofType := func(r storedResource) bool { return r.Type == w.Type }
		return slices.ContainsFunc(guarded.state.Resources, ofType) || guarded.mentions(w.Type+".")
	}
	report := guarded.report
	withheld := slices.IndexFunc(report.Withheld, concerns)
	switch {
	case !guarded.failsWith(inconsistentPlan):
		return "the run meets another error, such as a condition"
	case withheld >= 0 && how.Intrusion == edit:
		return "withheld, in a run during which the files were edited"
	case withheld >= 0:
		return "withheld: " + named.ReplaceAllString(report.Withheld[withheld].Because, "X")
	case slices.ContainsFunc(report.Shielded, func(a announcement) bool { return owned(a.Address) }):
		return "a reader was shielded"
	case slices.ContainsFunc(report.Repairs, concerns):
		return "the repairs were not enough"
	default:
		return "no repair was proposed"
	}
}

func (o *outcome) mentions(text string) bool {
	return slices.ContainsFunc(o.errors, func(message string) bool { return strings.Contains(message, text) })
}

func TestWhyLost(t *testing.T) {
	own := []widening{{Addresses: []string{sourceAddress}, Because: "it would replace " + readerAddress}}
	foreign := []widening{{Addresses: []string{"legacy_volatile.s2_b1"}}}
	byType := []widening{{Type: "legacy_volatile", Because: "of caution"}}
	shielded := []announcement{{Address: readerAddress}}
	for want, c := range map[string]struct {
		report runReport
		how    way
		error  string
	}{
		"no repair was proposed":       {report: runReport{Repairs: foreign, Withheld: foreign}},
		"the repairs were not enough":  {report: runReport{Repairs: own}},
		"a reader was shielded":        {report: runReport{Repairs: own, Shielded: shielded}},
		"withheld: it would replace X": {report: runReport{Withheld: own, Shielded: shielded}},
		"withheld: of caution":         {report: runReport{Withheld: byType}},
		"withheld, in a run":           {report: runReport{Withheld: own}, how: way{Intrusion: edit}},
		"the run meets another error":  {report: runReport{Withheld: own}, error: "Not this: "},
	} {
		guarded := soundOutcome()
		guarded.report, guarded.errors = &c.report, []string{c.error + inconsistentPlan}
		if got := whyLost(1, c.how, guarded); !strings.HasPrefix(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
