package enginelog

import (
	"slices"
	"testing"
)

func TestReadPlanning(t *testing.T) {
	for _, c := range []struct {
		summary, body    string
		unknown, refused bool
		targets          []string
	}{
		{"Invalid count argument", "It is not known until\napply.", true, false, nil},
		{"Invalid for_each argument", "Its keys are known only after apply.", true, false, nil},
		{"Invalid import id argument", "It cannot be determined yet.", true, false, nil},
		{"Invalid count argument", "It is negative.", false, false, nil},
		{"Something else", "It is not known until apply.", false, false, nil},
		{"Resource precondition failed", "Wait until apply.", false, true, nil},
		{"Invalid value for variable", "", false, true, nil},
		{"Instance cannot be destroyed", "", false, true, nil},
		{"Moved resource instances excluded by targeting", "Add:\n  -target=\"t.a\"\n  -target=\"t.b[\\\"k\\\"]\"\n",
			false, false, []string{"t.a", `t.b["k"]`}},
		{"Something else", "Add:\n  -target=\"t.a\"\n", false, false, nil},
	} {
		var e Error
		e.readPlanning(c.summary, c.body)
		if e.NotKnownYet != c.unknown || e.RefusedByConfiguration != c.refused ||
			!slices.Equal(e.MissingTargets, c.targets) {
			t.Errorf("%s, %q: got %+v", c.summary, c.body, e)
		}
	}
}
