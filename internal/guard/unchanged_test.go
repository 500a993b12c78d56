package guard

import (
	"testing"

	"github.com/zclconf/go-cty/cty"

	"github.com/steadyplan/steadyplan/internal/tf/addr"
	"github.com/steadyplan/steadyplan/internal/tf/plan"
)

func TestAFinalPlanKeepsToAnUpdateThatChangesNoValue(t *testing.T) {
	stored, changed := box("name=a"), box("name=b")
	update := func(before, after cty.Value) *plan.Change {
		return &plan.Change{
			Address: addr.MustParse("acme_box.a"), Action: plan.Update,
			Before: encodeBox(before).Untyped(), After: encodeBox(after).Untyped(),
		}
	}
	same, different := update(stored, stored), update(stored, changed)
	for name, c := range map[string]struct {
		approved []*plan.Change
		want     cty.Value
	}{
		"no value changes":             {[]*plan.Change{same}, stored},
		"nor does one of its twin":     {[]*plan.Change{same, same}, stored},
		"a twin is deleted":            {[]*plan.Change{same, savedChange(plan.Delete, stored, noBox)}, stored},
		"a value changes":              {[]*plan.Change{different}, changed},
		"an earlier twin's changes":    {[]*plan.Change{different, same}, changed},
		"a later twin's changes":       {[]*plan.Change{same, different}, changed},
		"another object's values stay": {[]*plan.Change{update(changed, changed)}, changed},
	} {
		t.Run(name, func(t *testing.T) {
			h := newHarness(t, "", "").following(c.approved...)
			h.expectPlan(exchange{prior: stored, config: changed, planned: changed}, c.want)
		})
	}
}
