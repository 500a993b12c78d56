package guard

import (
	"fmt"
	"testing"

	"github.com/zclconf/go-cty/cty"

	"github.com/steadyplan/steadyplan/internal/guard/repair"
	"github.com/steadyplan/steadyplan/internal/report"
	"github.com/steadyplan/steadyplan/internal/tf/attrpath"
	"github.com/steadyplan/steadyplan/internal/tf/schema"
)

func TestASummaryGivesEachRepairItsAddresses(t *testing.T) {
	h := newHarness(t, "", "").widening("serial", "tags")
	answer := h.decide(boxUpdate, "tags")
	answer.Addresses = []string{"acme_box.a[1]"}

	summary := Summarize([]Answer{answer})

	h.expect("made for", summary.Repairs[0].Addresses, "[acme_box.a[1]]")
	h.expect("withheld from", summary.Withheld[0].Addresses, "[acme_box.a[1]]")
}

func TestASummaryWarnsOfALateReplacementOnlyIfItHasNoAddress(t *testing.T) {
	h := newHarness(t, "", "").widening()
	decidedBy := func(argument string) Answer {
		h.proposal.MayReplace = []cty.Path{boxPath(argument)}
		return h.decide(boxUpdate)
	}
	placed := decidedBy("note")
	placed.Addresses = []string{"acme_box.a"}
	name, zone := decidedBy("name"), decidedBy("zone")

	// Plans arrive in any order, and the summary has to be the same.
	summary := Summarize([]Answer{zone, placed, name})

	want := "[" + lateReplacementWarning(name) + " " + lateReplacementWarning(zone) + "]"
	h.expect("warnings", summary.Warnings, want)
}

func TestAnEditNamesTheUnknownArgumentsBehindIt(t *testing.T) {
	unknown := []attrpath.Path{{attrpath.Attr("name")}, {attrpath.Attr("tags")}}
	for name, c := range map[string]struct {
		edit edit
		want string
	}{
		"a lost value":    {edit{Path: cty.GetAttrPath("tags").IndexString("k"), Reason: report.LostValue}, "[tags]"},
		"a derived value": {edit{Path: cty.GetAttrPath("serial"), Reason: report.DerivedValue}, "[name tags]"},
		"a value of luck": {edit{Path: cty.GetAttrPath("serial"), Reason: report.UnstableValue}, "[]"},
		"a sure rule":     {edit{Path: cty.GetAttrPath("serial"), Reason: report.ByRule}, "[]"},
		"a rule that may": {edit{Reason: report.ByRule, Undecided: unknown[:1]}, "[name]"},
	} {
		if got := fmt.Sprint(behind(c.edit, unknown)); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestUnknownArgumentsHoldNoKeyOrElement(t *testing.T) {
	late, secret := cty.UnknownVal(cty.String), cty.StringVal("secret")
	config := cty.ObjectVal(map[string]cty.Value{
		"known": secret,
		"list":  cty.ListVal([]cty.Value{secret, late}),
		"map":   cty.MapVal(map[string]cty.Value{"secret": late}),
		"set":   cty.SetVal([]cty.Value{secret, late}),
	})
	block := &schema.Block{Attributes: map[string]*schema.Attribute{}}
	for name, ty := range config.Type().AttributeTypes() {
		block.Attributes[name] = &schema.Attribute{Type: ty, Optional: true}
	}
	p := planning{Plan: repair.Plan{Block: block, Config: config}}
	if got := fmt.Sprint(p.unknownArguments()); got != "[list[1] map set]" {
		t.Errorf("got %s", got)
	}
}
