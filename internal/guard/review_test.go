package guard

import (
	"slices"
	"testing"

	"github.com/zclconf/go-cty/cty"

	"github.com/steadyplan/steadyplan/internal/plugin/provider"
	"github.com/steadyplan/steadyplan/internal/tf/addr"
	"github.com/steadyplan/steadyplan/internal/tf/contract"
	"github.com/steadyplan/steadyplan/internal/tf/plan"
	"github.com/steadyplan/steadyplan/test/testkit/planner"
)

func keeping(prior cty.Value) func(cty.Value) cty.Value {
	return func(cty.Value) cty.Value { return prior }
}

func TestPromise3NoWideningForcesReplacement(t *testing.T) {
	prior := thing(members{"name": text("old")})
	c := call{
		plans: keeping(with(prior, members{"digest": text("new")})),
		prior: prior, config: thing(members{"name": unknown}),
		requiresReplace: []cty.Path{cty.GetAttrPath("name")},
	}
	got := c.review()
	if action := contract.ChooseAction(thingBlock, prior, got.planned, c.requiresReplace); action != plan.Update {
		t.Errorf("the update became %s", action)
	}
	if len(got.withheld) != 1 || got.withheld[0].obstacle.Kind != ForcesReplacement {
		t.Errorf("withheld %+v", got.withheld)
	}
}

func TestPromise5WithholdsByAttribute(t *testing.T) {
	config := thing(members{"name": unknown, "list": cty.ListVal(entries(unknown))})
	got := call{plans: planner.Zeroing, config: config, graph: blocking{"name"}}.review()
	if !slices.Equal(got.paths(), []string{"list[0].key"}) || len(got.withheld) != 1 ||
		!got.planned.GetAttr("name").IsKnown() {
		t.Errorf("widened %v, withheld %+v", got.paths(), got.withheld)
	}
}

func TestPromise5LeavesNoOpHalfRepaired(t *testing.T) {
	prior := thing(members{"name": text("old"), "list": cty.ListVal(entries(text("a")))})
	config := thing(members{"name": unknown, "list": cty.ListVal(entries(unknown))})
	got := call{plans: keeping(prior), prior: prior, config: config, graph: blocking{"name"}}.review()
	if !got.planned.RawEquals(prior) || len(got.withheld) != 2 {
		t.Errorf("widened %v, withheld %+v", got.paths(), got.withheld)
	}
}

func TestPromise5NothingIsWidenedWithoutAGraph(t *testing.T) {
	p := call{plans: planner.Zeroing, config: thing(members{"name": unknown})}.planning()
	if got := p.review(p.guard.Cautiously); len(got.admitted) > 0 || len(got.withheld) != 1 {
		t.Errorf("widened %v, withheld %+v", got.paths(), got.withheld)
	}
}

func TestCheckedPlansKeepConfiguredValues(t *testing.T) {
	config := thing(members{"name": text("web")})
	p := call{plans: keeping(with(config, members{"digest": text("d")})), config: config, strict: true}.planning()
	p.proposal.Edits = []edit{
		{Path: cty.GetAttrPath("name"), Value: unknown},
		{Path: cty.GetAttrPath("digest"), Value: unknown},
	}
	if got := p.review(blocking{}.judge).paths(); !slices.Equal(got, []string{"digest"}) {
		t.Errorf("widened %v", got)
	}
}

func TestFinalPlansKeepOnlyApprovedUnknowns(t *testing.T) {
	final := func(name string, first *approved) cty.Value {
		config := thing(members{"name": text(name)})
		p := call{plans: keeping(with(config, members{"digest": text("d")})), config: config, strict: true}.planning()
		p.proposal.Edits = first.keepUnknowns(p)
		return p.review(blocking{}.judge).planned.GetAttr("digest")
	}
	saved := &plan.Plan{}
	approve := func(planned cty.Value) *approved {
		encoded, _ := provider.Encode(planned, thingBlock.Type())
		change := &plan.Change{Address: addr.MustParse("thing.a"), Action: plan.Create, After: encoded.Untyped()}
		saved.Changes = append(saved.Changes, change)
		return newApproved(saved.Changes)
	}
	approve(thing(members{"name": text("open"), "digest": unknown}))
	approved := approve(thing(members{"name": text("fixed"), "digest": text("d")}))
	if final("open", approved).IsKnown() || !final("fixed", approved).IsKnown() ||
		!final("unplanned", approved).IsKnown() {
		t.Error("a final plan was not matched to its own first plan")
	}
	approved = approve(thing(members{"name": unknown, "digest": text("d")}))
	if !final("open", approved).IsKnown() {
		t.Error("widened what one possible first plan showed as known")
	}
}
