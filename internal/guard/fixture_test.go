package guard

import (
	"context"
	"slices"
	"time"

	"github.com/zclconf/go-cty/cty"

	"github.com/steadyplan/steadyplan/internal/guard/repair"
	"github.com/steadyplan/steadyplan/internal/guard/rules"
	"github.com/steadyplan/steadyplan/internal/plugin/provider"
	"github.com/steadyplan/steadyplan/internal/settings"
	"github.com/steadyplan/steadyplan/internal/tf/attrpath"
	"github.com/steadyplan/steadyplan/internal/tf/contract"
	"github.com/steadyplan/steadyplan/internal/tf/schema"
	"github.com/steadyplan/steadyplan/test/testkit/planner"
)

// blocking is a judge for which the listed paths reach a count.
type blocking []string

func (b blocking) judge(e Edit) Obstacle {
	if slices.Contains(b, e.Widening.Path.String()) {
		return Obstacle{Kind: BreaksPlan}
	}
	return Obstacle{}
}

// call describes one plan call for a test.
type call struct {
	plans           func(config cty.Value) cty.Value
	prior, config   cty.Value
	strict, whatIf  bool
	graph           blocking
	requiresReplace []cty.Path
}

func (c call) planning() *planning {
	chosen := settings.Settings{Restore: true, WhatIf: c.whatIf, WhatIfTimeout: time.Minute, WhatIfBudget: time.Hour}
	g := New(Options{Rules: &rules.Config{Settings: chosen}})
	if c.prior.Type() == cty.NilType {
		c.prior = cty.NullVal(thingBlock.Type())
	}
	config, _ := provider.Encode(c.config, thingBlock.Type())
	p := &planning{
		guard: g, owner: &configuredProvider{},
		Plan: repair.Plan{
			Type: "thing", Block: thingBlock, Request: provider.NewPlanRequest("thing", nil, nil, config),
			Legacy: !c.strict,
			Prior:  c.prior, Config: c.config, Planned: c.plans(c.config), RequiresReplace: c.requiresReplace,
		},
	}
	p.Action = contract.ChooseAction(p.Block, p.Prior, p.Planned, p.RequiresReplace)
	fake := &planner.Fake{Block: thingBlock, Plans: c.plans, Strict: c.strict}
	p.proposal = repair.Run(context.Background(), g.repairsFor(fake), p.Plan)
	return p
}

func (c call) review() outcome { return c.planning().review(c.graph.judge) }

func (o outcome) paths() (paths []string) {
	for _, e := range o.admitted {
		if !e.Invisible {
			paths = append(paths, attrpath.FromCty(e.Path).Public().String())
		}
	}
	return paths
}

var (
	text    = cty.StringVal
	unknown = cty.UnknownVal(cty.String)

	entryBlock = &schema.Block{Attributes: map[string]*schema.Attribute{
		"key": {Type: cty.String, Required: true}, "size": {Type: cty.Number, Optional: true},
	}}
	thingBlock = &schema.Block{
		Attributes: map[string]*schema.Attribute{
			"name":   {Type: cty.String, Optional: true},
			"digest": {Type: cty.String, Computed: true},
			"secret": {Type: cty.String, Optional: true, WriteOnly: true},
			"labels": {Type: cty.Map(cty.String), Optional: true},
			"rules":  {Type: cty.Set(entryBlock.Type()), Optional: true},
		},
		Blocks: map[string]*schema.Nested{
			"list": {Block: entryBlock, Nesting: schema.List}, "set": {Block: entryBlock, Nesting: schema.Set},
		},
	}
)

type members = map[string]cty.Value

func thing(set members) cty.Value { return with(thingBlock.Empty(), set) }

func with(object cty.Value, set members) cty.Value {
	all := object.AsValueMap()
	for name, v := range set {
		all[name] = v
	}
	return cty.ObjectVal(all)
}

func entries(keys ...cty.Value) []cty.Value {
	var all []cty.Value
	for _, key := range keys {
		all = append(all, cty.ObjectVal(members{"key": key, "size": cty.NullVal(cty.Number)}))
	}
	return all
}
