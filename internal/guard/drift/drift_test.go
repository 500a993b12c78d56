package drift_test

import (
	"strings"
	"testing"

	"github.com/zclconf/go-cty/cty"

	"github.com/steadyplan/steadyplan/internal/guard/drift"
	"github.com/steadyplan/steadyplan/internal/guard/repair"
	"github.com/steadyplan/steadyplan/internal/plugin/provider"
	"github.com/steadyplan/steadyplan/internal/tf/schema"
	"github.com/steadyplan/steadyplan/test/testkit/planner"
)

type members = planner.Members

var (
	text  = cty.StringVal
	block = &schema.Block{Attributes: map[string]*schema.Attribute{
		"name":   {Type: cty.String, Optional: true},
		"zone":   {Type: cty.String, Optional: true, Computed: true},
		"token":  {Type: cty.String, Computed: true},
		"unread": {Type: cty.String, Computed: true},
		"nodes":  {Type: cty.List(cty.String), Computed: true},
	}}
)

func list(items ...string) cty.Value {
	var elements []cty.Value
	for _, item := range items {
		elements = append(elements, text(item))
	}
	return cty.ListVal(elements)
}

func encode(t *testing.T, v cty.Value) provider.Encoded {
	t.Helper()
	encoded, err := provider.Encode(v, block.Type())
	if err != nil {
		t.Fatal(err)
	}
	return encoded
}

func TestOnlyAComputedValueThatMovedIsWidened(t *testing.T) {
	refreshed := planner.With(block.Empty(), members{
		"name": text("a"), "zone": text("z"), "token": text("t"), "unread": text("u"), "nodes": list("x", "y"),
	})
	renamed := members{"name": text("b")}
	for name, c := range map[string]struct {
		stored, config, planned members
		want                    string
	}{
		"it moved":              {members{"token": text("old")}, renamed, renamed, "token"},
		"nothing moved":         {nil, renamed, renamed, ""},
		"there is no update":    {members{"token": text("old")}, nil, nil, ""},
		"nothing reads it":      {members{"unread": text("old")}, renamed, renamed, ""},
		"it was only filled in": {members{"token": text("")}, renamed, renamed, ""},
		"an argument moved":     {members{"name": text("old")}, nil, members{"zone": text("y")}, ""},
		"it could be set":       {members{"zone": text("old")}, renamed, renamed, "zone"},
		"it is set":             {members{"zone": text("old")}, members{"zone": text("z")}, renamed, ""},
		"the plan foresees it":  {members{"token": text("old")}, nil, members{"token": text("next")}, ""},
		"one element moved":     {members{"nodes": list("x", "old")}, renamed, renamed, "nodes[1]"},
		"an element came":       {members{"nodes": list("x")}, renamed, renamed, "nodes"},
	} {
		t.Run(name, func(t *testing.T) {
			var r drift.Repair
			stored := planner.With(refreshed, c.stored)
			r.Note(provider.Refresh{Type: "thing", Stored: encode(t, stored), Found: encode(t, refreshed)})
			// What has happened to another object says nothing about this one.
			other := planner.With(refreshed, members{"name": text("other")})
			moved := planner.With(other, members{"token": text("old")})
			r.Note(provider.Refresh{Type: "thing", Stored: encode(t, moved), Found: encode(t, other)})

			fake := planner.Fake{Block: block, Plans: func(cty.Value) cty.Value {
				return planner.With(refreshed, c.planned)
			}}
			plan := fake.Update(refreshed, planner.With(block.Empty(), c.config))
			if got := widened(t, &r, plan); got != c.want {
				t.Errorf("widened %q, want %q", got, c.want)
			}
		})
	}
}

func TestACopyOfAChangedArgumentIsWidened(t *testing.T) {
	for name, c := range map[string]struct{ was, is, zone, token, want string }{
		"a plain copy":             {was: "blue", is: "green", token: "blue", want: "token"},
		"in another format":        {was: "colour: blue\n", is: "colour: red\n", token: `["blue"]`, want: "token"},
		"a part that stays":        {was: "a: blue\nb: teal\n", is: "a: blue\nb: pink\n", token: `{"a":"blue"}`},
		"another argument has it":  {was: "blue", is: "green", zone: "blue", token: "blue"},
		"only a part of the value": {was: "blue", is: "green", token: "arn:blue"},
		"too short to tell":        {was: "on", is: "off", token: "on"},
	} {
		t.Run(name, func(t *testing.T) {
			config := planner.With(block.Empty(), members{"name": text(c.is), "zone": text(c.zone)})
			computed := members{"token": text(c.token), "unread": text(c.token)}
			prior := planner.With(planner.With(config, computed), members{"name": text(c.was)})
			fake := planner.Fake{Block: block, Plans: func(config cty.Value) cty.Value {
				return planner.With(config, computed)
			}}
			if got := widened(t, &drift.Repair{}, fake.Update(prior, config)); got != c.want {
				t.Errorf("widened %q, want %q", got, c.want)
			}
		})
	}
}

func widened(t *testing.T, r *drift.Repair, plan repair.Plan) string {
	t.Helper()
	plan.IsRead = func(path cty.Path) bool { return !path.Equals(cty.GetAttrPath("unread")) }
	proposal := repair.Run(t.Context(), []repair.Repair{r}, plan)
	if len(proposal.Failures) > 0 {
		t.Fatal(proposal.Failures)
	}
	return strings.Join(planner.Paths(proposal), " ")
}
