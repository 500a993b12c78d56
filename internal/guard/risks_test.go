package guard

import (
	"testing"

	"github.com/zclconf/go-cty/cty"

	"github.com/steadyplan/steadyplan/internal/tf/attrpath"
	"github.com/steadyplan/steadyplan/internal/tf/schema"
)

func TestMayChangeOnUpdate(t *testing.T) {
	block := &schema.Block{
		Attributes: map[string]*schema.Attribute{
			"id": {Type: cty.String, Computed: true}, "name": {Type: cty.String, Optional: true},
			"tags": {Type: cty.Map(cty.String), Optional: true, Computed: true},
		},
		Blocks: map[string]*schema.Nested{"disk": {Nesting: schema.List, Block: &schema.Block{
			Attributes: map[string]*schema.Attribute{
				"id": {Type: cty.String, Computed: true}, "size": {Type: cty.Number, Optional: true},
			},
		}}},
	}
	for path, want := range map[string]bool{
		"id": false, "name": false, "disk[0].size": false,
		"tags": true, "tags.k": true, "disk": true, "disk[0].id": true,
	} {
		if got := MayChangeOnUpdate(block, attrpath.MustParse(path)); got != want {
			t.Errorf("%s: got %t", path, got)
		}
	}
	if !MayChangeOnUpdate(block, nil) {
		t.Error("the whole object may change")
	}
}

func TestOnlyAnAddedUpdateOfTheLegacySDKUnsettlesOtherValues(t *testing.T) {
	same := exchange{prior: box("name=a serial=1"), config: box("name=?"), planned: box("name=a serial=1")}
	for name, c := range map[string]struct {
		exchange
		want string
	}{
		"added":          {same, "[ids serial tags zone]"},
		"planned anyway": {same.but(func(e *exchange) { e.planned = box("name=b serial=1") }), "[]"},
		"strict":         {same.but(func(e *exchange) { e.strict = true }), "[]"},
	} {
		h := newHarness(t, "", "")
		h.expect(name, h.decide(c.exchange).Made[0].Unsettles, c.want)
	}
}

func TestAnEditShowsAnInputThatAComputedValueHolds(t *testing.T) {
	for name, c := range map[string]struct{ widened, prior, config, want string }{
		"it holds an argument":      {"serial", "name=hunter2 serial=of-hunter2", "name=hunter2", "true"},
		"the argument's old value":  {"serial", "name=hunter2 serial=of-hunter2", "name=other", "true"},
		"in a map":                  {"tags", "name=hunter2 tags.k=hunter2", "name=hunter2", "true"},
		"it holds none":             {"serial", "name=hunter2 serial=1", "name=hunter2", "false"},
		"it holds a computed value": {"serial", "zone=north serial=north-1", "", "false"},
		"it is configured itself":   {"zone", "name=hunter2 zone=hunter2", "name=hunter2 zone=hunter2", "false"},
		"it is not computed":        {"note", "name=hunter2 note=hunter2", "name=hunter2", "false"},
	} {
		h := newHarness(t, "", "").widening(c.widened)
		update := exchange{prior: box(c.prior), config: box(c.config), planned: box(c.prior + " ids=new")}
		h.expect(name, h.decide(update).Made[0].ShowsInput, c.want)
	}
}
