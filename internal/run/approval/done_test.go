package approval

import (
	"testing"

	"github.com/steadyplan/steadyplan/internal/guard"
	"github.com/steadyplan/steadyplan/internal/tf/addr"
	"github.com/steadyplan/steadyplan/internal/tf/plan"
	"github.com/steadyplan/steadyplan/internal/tf/state"
	"github.com/steadyplan/steadyplan/internal/tf/untyped"
)

// withID returns an object, or null for "".
func withID(id string) untyped.Value {
	if id == "" {
		return untyped.Value{}
	}
	return untyped.FromJSON([]byte(`{"id":"`+id+`"}`), nil)
}

func TestWhatWasDone(t *testing.T) {
	t.Parallel()
	address := addr.MustParse("t.a")
	for name, c := range map[string]struct {
		action               plan.Action
		before, now, deposed string
		call                 *guard.Applied
		want                 done
	}{
		"created":             {action: plan.Create, now: "new", want: done{Created: true}},
		"not created":         {action: plan.Create},
		"updated":             {action: plan.Update, before: "old", now: "new", want: done{Updated: true}},
		"not updated":         {action: plan.Update, before: "old", now: "old"},
		"deleted":             {action: plan.Delete, before: "old", want: done{Deleted: true}},
		"not deleted":         {action: plan.Delete, before: "old", now: "old"},
		"replacement begun":   {action: plan.DeleteThenCreate, before: "old", want: done{Deleted: true}},
		"replacement waiting": {action: plan.DeleteThenCreate, before: "old", now: "old"},
		"old one set aside": {
			action: plan.CreateThenDelete, before: "old", now: "new", deposed: "old", want: done{Created: true},
		},
		"an older one set aside": {
			action: plan.CreateThenDelete, before: "old", now: "new", deposed: "older",
			want: done{Created: true, Deleted: true},
		},
		"replaced by its like": {
			action: plan.DeleteThenCreate, before: "old", now: "old",
			call: &guard.Applied{Type: "t", Result: withID("old")}, want: done{Created: true, Deleted: true},
		},
		"updated to no effect": {
			action: plan.Update, before: "old", now: "old",
			call: &guard.Applied{Type: "t", Prior: withID("old"), Result: withID("old")}, want: done{Updated: true},
		},
	} {
		approved := &plan.Plan{Changes: []*plan.Change{{Address: address, Action: c.action, Before: withID(c.before)}}}
		now := &state.State{}
		if c.now != "" {
			now.Objects = append(now.Objects, state.Object{Address: address, Value: withID(c.now)})
		}
		if c.deposed != "" {
			now.Objects = append(now.Objects, state.Object{Address: address, Deposed: "k", Value: withID(c.deposed)})
		}
		var calls []guard.Applied
		if c.call != nil {
			calls = append(calls, *c.call)
		}
		done, err := whatWasDone(approved, now, calls)
		if err != nil || done["t.a"] != c.want {
			t.Errorf("%s: got %+v, %v", name, done, err)
		}
	}
}

func TestTwinsThatWerePartlyAppliedAreInDoubt(t *testing.T) {
	t.Parallel()
	approved, now := &plan.Plan{}, &state.State{}
	for _, twin := range []addr.Resource{addr.MustParse("t.a[0]"), addr.MustParse("t.a[1]")} {
		change := &plan.Change{Address: twin, Action: plan.DeleteThenCreate, Before: withID("same")}
		approved.Changes = append(approved.Changes, change)
		now.Objects = append(now.Objects, state.Object{Address: twin, Value: withID("same")})
	}
	call := guard.Applied{Type: "t", Result: withID("same")}
	if _, err := whatWasDone(approved, now, []guard.Applied{call}); err == nil {
		t.Error("guessed which twin was replaced")
	}
	if done, err := whatWasDone(approved, now, []guard.Applied{call, call}); err != nil || !done["t.a[1]"].Created {
		t.Errorf("got %+v, %v", done, err)
	}
}
