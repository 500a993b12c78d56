package guard

import (
	"testing"

	"github.com/zclconf/go-cty/cty"
)

func TestPromise5AnAddedUpdateThatWouldStopTheApplyIsLeftOut(t *testing.T) {
	stored, other := box("name=a note=x"), box("name=z note=x")
	renamed := box("name=b note=x")
	for name, c := range map[string]struct {
		exchange
		want     cty.Value
		warnings string
	}{
		"it holds":       {exchange{prior: stored, planned: renamed}, renamed, "0"},
		"it replaces":    {exchange{prior: stored, planned: renamed, requiresReplace: "name"}, stored, "1"},
		"it contradicts": {exchange{prior: stored, planned: box("name=b note=y")}, stored, "1"},
		"it is deleted":  {exchange{prior: stored, planned: noBox}, noBox, "0"},
		"the user's own": {exchange{prior: other, planned: renamed, requiresReplace: "name"}, renamed, "0"},
	} {
		t.Run(name, func(t *testing.T) {
			h := newHarness(t, "", "")
			added := AddedUpdate{Type: "acme_box", Prior: encodeBox(stored), Planned: encodeBox(box("name=? note=x"))}
			h.hook = h.guard.Following(nil).WithAdded([]AddedUpdate{added}).Hook
			c.config = c.planned
			h.expectPlan(c.exchange, c.want)
			h.expect("warnings", len(h.guard.Report().Warnings), c.warnings)
		})
	}
}
