package repair_test

import (
	"context"
	"strings"
	"testing"

	"github.com/zclconf/go-cty/cty"

	"github.com/steadyplan/steadyplan/internal/guard/repair"
	"github.com/steadyplan/steadyplan/internal/tf/plan"
	"github.com/steadyplan/steadyplan/internal/tf/schema"
)

var block = &schema.Block{Attributes: map[string]*schema.Attribute{
	"name":   {Type: cty.String, Optional: true},
	"labels": {Type: cty.Map(cty.String), Optional: true},
	"any":    {Type: cty.DynamicPseudoType, Computed: true},
}}

func named(name cty.Value) cty.Value {
	attributes := block.Empty().AsValueMap()
	attributes["name"] = name
	return cty.ObjectVal(attributes)
}

type repairFunc func(repair.Plan) repair.Proposal

func (f repairFunc) Propose(_ context.Context, plan repair.Plan) repair.Proposal { return f(plan) }

func TestEachRepairSeesTheOnesBefore(t *testing.T) {
	widen := repair.Edit{Path: cty.GetAttrPath("name"), Value: cty.UnknownVal(cty.String)}
	first := repairFunc(func(repair.Plan) repair.Proposal {
		return repair.Proposal{Edits: []repair.Edit{widen}, Tested: true}
	})
	second := repairFunc(func(plan repair.Plan) repair.Proposal {
		if plan.Repaired.GetAttr("name").IsKnown() || !plan.Planned.IsWhollyKnown() || !plan.SoFar.Tested {
			t.Errorf("the second repair saw %#v", plan)
		}
		return repair.Proposal{MayReplace: []cty.Path{widen.Path}}
	})
	all := repair.Run(t.Context(), []repair.Repair{first, second}, repair.Plan{Planned: named(cty.StringVal("a"))})
	if len(all.Edits) != 1 || !all.Tested || len(all.MayReplace) != 1 {
		t.Errorf("got %#v", all)
	}
}

func TestADifferenceThatMayBeIgnoredIsNoChange(t *testing.T) {
	old, rewritten := named(cty.StringVal("a")), named(cty.StringVal("#a"))
	plan := repair.Plan{Block: block, Prior: old, Config: old, Planned: rewritten, Action: plan.Update}
	if !plan.Changes() {
		t.Error("the engine ignores nothing in a plan that it checks")
	}
	plan.Legacy = true
	if plan.Changes() {
		t.Error("an argument configured as its prior value may be ignored")
	}
	plan.Config = rewritten
	if !plan.Changes() {
		t.Error("a newly configured value is a change")
	}
}

func TestPromise7KeysStayOutOfPaths(t *testing.T) {
	plan := repair.Plan{Block: block}
	for want, path := range map[string]cty.Path{
		"any":    cty.GetAttrPath("any").GetAttr("secret"),
		"labels": cty.GetAttrPath("labels").IndexString("secret"),
	} {
		if got := plan.PublicPath(path).String(); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestPromise5APanicCostsOnlyThatRepairsEdits(t *testing.T) {
	widening := func(name string) repair.Repair {
		return repairFunc(func(repair.Plan) repair.Proposal {
			return repair.Proposal{Edits: []repair.Edit{{Path: cty.GetAttrPath(name), Value: cty.DynamicVal}}}
		})
	}
	panicking := repairFunc(func(plan repair.Plan) repair.Proposal { panic(plan.Planned.GoString()) })
	repairs := []repair.Repair{widening("name"), panicking, widening("any")}

	all := repair.Run(t.Context(), repairs, repair.Plan{Block: block, Planned: named(cty.StringVal("hunter2"))})
	if len(all.Edits) != 2 || len(all.Failures) != 1 {
		t.Fatalf("got %#v", all)
	}
	if strings.Contains(all.Failures[0].Error(), "hunter2") {
		t.Errorf("promise 7: the failure holds a value: %v", all.Failures[0])
	}
}
