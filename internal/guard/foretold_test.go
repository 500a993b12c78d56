package guard

import (
	"testing"

	"github.com/steadyplan/steadyplan/internal/tf/addr"
	"github.com/steadyplan/steadyplan/internal/tf/plan"
)

func TestAForetoldChangeIsNotedIfAReaderWithoutAChangeIsNowStale(t *testing.T) {
	const reads = "name = acme_box.a.serial"
	old, open := box("name=a serial=1"), box("name=b serial=?")
	changed := exchange{prior: old, config: box("name=b"), planned: open, state: box("name=b serial=2")}
	ending := func(state string) exchange { return changed.but(func(e *exchange) { e.state = box(state) }) }
	for name, c := range map[string]struct {
		exchange
		reader       string
		readerAction plan.Action
		want         string
	}{
		"stale":                  {changed, reads, plan.NoOp, "[serial]"},
		"the value has gone":     {ending("name=b"), reads, plan.NoOp, "[serial]"},
		"the value has stayed":   {ending("name=b serial=1"), reads, plan.NoOp, "[]"},
		"the apply has failed":   {changed.but(func(e *exchange) { e.failed = true }), reads, plan.NoOp, "[]"},
		"the reader is updated":  {changed, reads, plan.Update, "[]"},
		"it reads another value": {changed, "name = acme_box.a.zone", plan.NoOp, "[]"},
		"it ignores the change":  {changed, reads + "; lifecycle { ignore_changes = [name] }", plan.NoOp, "[]"},
	} {
		reader := savedChange(plan.NoOp, box("name=1"), box("name=1"))
		if c.readerAction == plan.Update {
			reader = savedChange(plan.Update, box("name=1"), box("name=?"))
		}
		reader.Address = addr.MustParse("acme_box.b")
		h := newHarness(t, `resource "acme_box" "b" {;`+c.reader+`;}`, "")
		h.following(savedChange(plan.Update, old, open), reader).apply(c.exchange)
		var foretold []string
		for _, seen := range h.guard.Contradictions() {
			if seen.Foretold {
				foretold = append(foretold, seen.Path.String())
			}
		}
		h.expect(name, foretold, c.want)
	}
}
