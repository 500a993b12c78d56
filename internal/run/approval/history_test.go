package approval

import (
	"fmt"
	"slices"
	"testing"

	"github.com/steadyplan/steadyplan/internal/diagnose/enginelog"
	"github.com/steadyplan/steadyplan/internal/tf/plan"
)

// stageOf records a stage that makes one change, and completes it unless it fails.
func stageOf(h *History, change string, fails bool) {
	planned := planOf(change)
	step := []enginelog.Change{{Address: planned.Changes[0].Address.String(), Action: planned.Changes[0].Action}}
	log := enginelog.Log{Started: step}
	if !fails {
		log.Completed = step
	}
	h.Record(planned, log)
}

func TestHistoryTellsARepeat(t *testing.T) {
	const writesX, writesY = `t.a update {"x":1,"y":1} {"x":2,"y":1}`, `t.a update {"x":2,"y":1} {"x":2,"y":2}`
	for _, c := range []struct {
		made    []string
		next    string
		repeats bool
	}{
		{[]string{"t.a create"}, "t.a create", true},
		{[]string{"t.a create"}, "t.a delete,create", true},
		{[]string{"t.a create"}, "t.a delete", true},
		{[]string{"t.a create"}, "t.a delete null null deposed=k", false},
		{[]string{"t.a create"}, "t.b create", false},
		{[]string{"t.a create"}, writesX, false},
		{[]string{writesX}, writesX, true},
		{[]string{writesX}, writesY, false},
		{[]string{writesX}, "t.a delete,create", false},
		{[]string{writesX, writesY}, `t.a update {"z":1} {"z":2}`, true},
	} {
		h := NewHistory()
		for _, change := range c.made {
			stageOf(h, change, false)
		}
		repeats, remaining := h.Divide(planOf(c.next))
		if len(repeats)+len(remaining) != 1 || len(repeats) == 1 != c.repeats || c.repeats && repeats[0].Failed {
			t.Errorf("%q after %q: got %v and %v", c.next, c.made, repeats, remaining)
		}
	}
}

func TestHistoryRemembersAFailureBeyondTheNextStage(t *testing.T) {
	h := NewHistory()
	stageOf(h, "t.a create", true)
	stageOf(h, "t.b create", false)
	if repeats, _ := h.Divide(planOf("t.a create")); len(repeats) != 1 || !repeats[0].Failed {
		t.Errorf("got %+v", repeats)
	}
}

func TestHistoryNamesWhatUndidAChange(t *testing.T) {
	const update = `t.a update {"x":1} {"x":2}`
	h := NewHistory()
	stageOf(h, update, false)
	h.Divide(planOf("t.a no-op"))
	stageOf(h, "t.b create", false)
	if repeats, _ := h.Divide(planOf(update)); len(repeats) != 1 || fmt.Sprint(repeats[0].UndoneBy) != "[t.b]" {
		t.Errorf("got %+v", repeats)
	}
}

func TestHistoryForbidsDestroyingWhatWasCreated(t *testing.T) {
	h := NewHistory()
	stageOf(h, "t.a create", false)
	for change, want := range map[enginelog.Change]bool{
		{Address: "t.a", Action: plan.DeleteThenCreate}:      true,
		{Address: "t.a", Action: plan.Delete}:                true,
		{Address: "t.a", Action: plan.Delete, Deposed: true}: false,
		{Address: "t.a", Action: plan.Update}:                false,
		{Address: "t.b", Action: plan.Delete}:                false,
	} {
		if got := slices.Contains(h.Forbidden([]enginelog.Change{change}), change.Address); got != want {
			t.Errorf("%+v: got %v", change, got)
		}
	}
}
