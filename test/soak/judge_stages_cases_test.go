package soak

import (
	"slices"
	"testing"

	"github.com/steadyplan/steadyplan/test/soak/scenario"
	"github.com/steadyplan/steadyplan/test/testkit/journal"
)

// doing returns an outcome with these calls about the first block of seed 1.
func doing(calls ...string) outcome {
	o := outcome{report: &runReport{}}
	for _, call := range calls {
		o.calls = append(o.calls, journal.Entry{Call: call, Values: map[string]string{"prior": "name:s1_b1"}})
	}
	return o
}

func TestJudgeOfStagesSeesEachHarm(t *testing.T) {
	s := scenario.Scenario{Seed: 1, Blocks: []scenario.Block{{ID: 1, PreventDestroy: true}}}
	replaced := ending{outcome: doing("delete", "create")}
	beside := func(staged outcome, left map[string]string) []harm {
		return judgeStaged(s, replaced, ending{staged, left})
	}
	flaw := &scenario.Flaw{Scenario: s, Block: scenario.Owner{Seed: 1, ID: 1}, Message: "prevent_destroy"}
	refusing := func(calls ...string) *outcome {
		o := doing(calls...)
		o.errors = []string{"s1_b1 has prevent_destroy"}
		return &o
	}
	for name, test := range map[string]struct {
		found []harm
		want  []harmKind
	}{
		"the same":          {beside(replaced.outcome, nil), nil},
		"created twice":     {beside(doing("create", "create"), nil), []harmKind{createsMore}},
		"destroyed twice":   {beside(doing("delete", "delete"), nil), []harmKind{destroysMore}},
		"failed":            {beside(*refusing(), nil), []harmKind{fails}},
		"unfinished":        {beside(doing(), map[string]string{"a.s1_b1": "update"}), []harmKind{leavesChange}},
		"shown, refused":    {judgeShownFlaw(state{}, refusing("read")), nil},
		"shown, applied":    {judgeShownFlaw(state{}, refusing("update")), []harmKind{appliesRefused}},
		"hidden, refused":   {judgeHiddenFlaw(flaw, &replaced.outcome, refusing()), nil},
		"hidden, accepted":  {judgeHiddenFlaw(flaw, &replaced.outcome, new(doing())), []harmKind{acceptsRefused}},
		"hidden, destroyed": {judgeHiddenFlaw(flaw, &replaced.outcome, refusing("delete")), []harmKind{appliesRefused}},
	} {
		if !slices.EqualFunc(test.found, test.want, func(h harm, kind harmKind) bool { return h.kind == kind }) {
			t.Errorf("%s: found %v, want %v", name, test.found, test.want)
		}
	}
}
