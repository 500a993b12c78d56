package contract_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"
	"github.com/zclconf/go-cty/cty/msgpack"

	"github.com/steadyplan/steadyplan/internal/tf/contract"
	"github.com/steadyplan/steadyplan/internal/tf/plan"
	"github.com/steadyplan/steadyplan/internal/tf/schema"
	"github.com/steadyplan/steadyplan/internal/tf/values"
	"github.com/steadyplan/steadyplan/test/testkit"
	"github.com/steadyplan/steadyplan/test/testkit/script"
)

var (
	seed   = flag.Uint64("seed", 1, "seed of the differential test")
	trials = flag.Int("trials", 400, "resources in each engine run of the differential test")
	only   = flag.Int("trial", -1, "run only this trial of the differential test")
)

// TestAgreesWithTheEngine serves random schemas and answers to a real engine.
// Each trial is a resource type of its own, so one run judges hundreds.
func TestAgreesWithTheEngine(t *testing.T) {
	if testing.Short() {
		t.Skip("runs real engines")
	}
	testkit.EachEngine(t, func(t *testing.T, engine testkit.Engine) {
		if engine.Name == "terraform-1.5" {
			t.Skip("Terraform 1.5 crashes on some of the generated configurations")
		}
		d := newDifferential(t, engine)
		d.learnConfigurations()
		d.writeState()
		d.comparePlans()
		d.compareActions()
		d.compareApplies()
		d.checkVariety()
	})
}

// trial is one resource, with the values of its latest plan call.
type trial struct {
	name, provider, hcl     string
	dice                    dice
	block                   *schema.Block
	prior, config, proposed cty.Value
	replace                 []cty.Path
	action                  plan.Action
	planned, final, result  cty.Value
}

type differential struct {
	t       *testing.T
	w       *testkit.Workspace
	dialect contract.Engine
	trials  []*trial
	seen    map[string]int
}

func newDifferential(t *testing.T, engine testkit.Engine) *differential {
	d := &differential{t: t, seen: map[string]int{}}
	if engine.IsTofu() {
		d.dialect = contract.OpenTofu
	}
	knowsWriteOnly := !strings.HasPrefix(engine.Name, "terraform-")
	var hcl strings.Builder
	for i := range *trials {
		if *only >= 0 && i != *only {
			continue
		}
		tr := &trial{provider: testkit.Scripted6, dice: dice{rand.New(rand.NewPCG(*seed, uint64(i)))}}
		if i%3 == 0 {
			tr.provider = testkit.Scripted5
		}
		tr.name = fmt.Sprintf("%s_t%d", strings.TrimPrefix(tr.provider, "steadyplan/"), i)
		tr.block = tr.dice.block(
			allowed{depth: 2, nestedTypes: tr.provider == testkit.Scripted6, dynamic: true, writeOnly: knowsWriteOnly},
		)
		tr.hcl = fmt.Sprintf("resource %q \"x\" {\n%s}\n", tr.name, tr.dice.body(tr.block))
		hcl.WriteString(tr.hcl)
		d.trials = append(d.trials, tr)
	}
	d.w = testkit.NewWorkspaceOn(t, engine, testkit.Files{
		"main.tf": testkit.Require(testkit.Scripted5, testkit.Scripted6) + lateZero + hcl.String(),
	})
	d.w.Init()
	return d
}

// run has the engine run against the answers, and notes what it sent in each
// trial's first plan call.
func (d *differential) run(answers func(*trial) script.Resource, args ...string) engineRun {
	s, byName := script.Script{}, map[string]*trial{}
	for _, tr := range d.trials {
		resource := answers(tr)
		resource.Block = tr.block
		s[tr.name], byName[tr.name] = resource, tr
	}
	d.w.Script(s)
	d.w.ClearJournal()
	run := readRun(d.t, d.w.Plain(slices.Insert(args, 1, "-json")...))
	for _, call := range d.w.Journal() {
		if tr := byName[call.Type]; tr != nil && call.Call == "plan" {
			tr.prior, tr.config, tr.proposed = d.decode(
				tr,
				call.Prior,
			), d.decode(
				tr,
				call.Config,
			), d.decode(
				tr,
				call.Planned,
			)
			delete(byName, tr.name)
		}
	}
	return run
}

func (d *differential) decode(tr *trial, encoded []byte) cty.Value {
	v, err := msgpack.Unmarshal(encoded, tr.block.Type())
	if err != nil {
		d.t.Fatalf("%s: %v", tr.name, err)
	}
	return v
}

// answer returns a value near v, as it is after crossing the wire.
func (d *differential) answer(tr *trial, v cty.Value, how drift) cty.Value {
	how.dice, how.rate = tr.dice, pick(tr.dice, 0, 6, 15, 30)
	v = how.object(tr.block, v)
	if !how.writeOnly && len(contract.WriteOnlyNull(tr.block, v)) > 0 {
		v = drift{dice: tr.dice}.object(tr.block, v) // resolves the unknown elements that hide them
	}
	encoded, err := msgpack.Marshal(v, tr.block.Type())
	if err != nil {
		d.t.Fatalf("%s: %v", tr.name, err)
	}
	return d.decode(tr, encoded)
}

// learnConfigurations has the engine evaluate the HCL, in a plan from nothing.
func (d *differential) learnConfigurations() {
	run := d.run(func(*trial) script.Resource { return script.Resource{Legacy: true} }, "plan")
	for _, tr := range d.trials {
		if tr.config.Type() == cty.NilType {
			d.t.Fatalf("%s was not planned: %v\n%s", tr.name, run.errors, tr.hcl)
		}
		d.compareProposal(tr)
	}
}

// writeState gives most trials a prior state near their configuration.
func (d *differential) writeState() {
	type object = map[string]any
	resources := []object{}
	for _, tr := range d.trials {
		if tr.dice.percent(15) {
			continue
		}
		tr.prior = d.answer(tr, tr.config, drift{resolve: 80})
		attributes, err := ctyjson.Marshal(tr.prior, tr.block.Type())
		if err != nil {
			d.t.Fatalf("%s: %v", tr.name, err)
		}
		resources = append(resources, object{
			"mode": "managed", "type": tr.name, "name": "x",
			"provider":  fmt.Sprintf(`provider["%s/%s"]`, d.w.Engine.Registry(), tr.provider),
			"instances": []object{{"attributes": json.RawMessage(attributes)}},
		})
	}
	state, err := json.Marshal(
		object{"version": 4, "terraform_version": "1.5.0", "serial": 1, "lineage": "trials", "resources": resources},
	)
	if err != nil {
		d.t.Fatal(err)
	}
	d.w.Write("terraform.tfstate", string(state))
}

// plausiblePlan starts from what a provider would: the proposal or the prior.
func (d *differential) plausiblePlan(tr *trial, fromPrior int, how drift) cty.Value {
	from := contract.ProposedNew(tr.block, tr.prior, tr.config)
	if !tr.prior.IsNull() && tr.dice.percent(fromPrior) {
		from = tr.prior
	}
	how.unknowns, how.resolve = true, pick(tr.dice, 0, 0, 30)
	return d.answer(tr, from, how)
}

func (d *differential) comparePlans() {
	run := d.run(func(tr *trial) script.Resource {
		tr.planned = d.plausiblePlan(tr, 20, drift{writeOnly: tr.dice.percent(50)})
		return script.Resource{Plan: tr.planned}
	}, "plan")
	for _, tr := range d.trials {
		d.compareProposal(tr)
		d.compare(tr, "plan", run.verdict(tr.name, "Provider produced invalid plan", "Invalid provider response"),
			contract.PlanValid(d.dialect, tr.block, tr.prior, tr.config, tr.planned))
	}
}

func (d *differential) compareProposal(tr *trial) {
	ours := contract.ProposedNew(tr.block, tr.prior, tr.config)
	encoded, err := msgpack.Marshal(ours, tr.block.Type())
	if err != nil {
		d.t.Fatalf("%s: %v", tr.name, err)
	}
	ours, theirs := d.decode(tr, encoded), tr.proposed
	if d.dialect == contract.Terraform {
		ours, theirs = openObjects(ours, false), openObjects(theirs, false)
	}
	if !ours.RawEquals(theirs) {
		d.disagree(tr, "proposal", show(theirs), show(ours))
	}
	d.seen[fmt.Sprint("proposal is the configuration: ", tr.proposed.RawEquals(tr.config))]++
}

// openObjects evens out the one difference that ProposedNew admits to: below a
// map, it turns unknown objects into objects of unknown members.
func openObjects(v cty.Value, belowMap bool) cty.Value {
	children := values.Children(v)
	if belowMap && !v.IsKnown() && v.Type().IsObjectType() {
		members := map[string]cty.Value{}
		for name := range v.Type().AttributeTypes() {
			members[name] = openObjects(v.GetAttr(name), true)
		}
		return cty.ObjectVal(members)
	}
	if len(children) == 0 {
		return v
	}
	for i, child := range children {
		name, _ := values.Name(child.Step)
		children[i].Value = openObjects(child.Value, belowMap || slices.Contains(someKeys, name))
	}
	opened, _ := values.Rebuild(v, children)
	return opened
}

// compareActions saves a plan. The legacy flag lets any planned value into it.
func (d *differential) compareActions() {
	run := d.run(func(tr *trial) script.Resource {
		tr.planned = d.plausiblePlan(tr, 25, drift{compared: true})
		if from := pick(tr.dice, tr.prior, tr.planned); !from.IsNull() && tr.dice.percent(40) {
			tr.replace = []cty.Path{tr.dice.pathInto(from)}
		}
		return script.Resource{Plan: tr.planned, RequiresReplace: tr.replace, Legacy: true}
	}, "plan", "-out=saved.plan")
	if len(run.errors) > 0 {
		d.t.Fatalf("no plan was saved: %v", run.errors)
	}
	for _, tr := range d.trials {
		tr.action = run.actions[tr.name]
		if ours := contract.ChooseAction(tr.block, tr.prior, tr.planned, tr.replace); ours != tr.action {
			d.disagree(tr, "action", tr.action, ours)
		}
		d.seen["action: "+tr.action.String()]++
	}
}

func (d *differential) compareApplies() {
	run := d.run(func(tr *trial) script.Resource {
		tr.final = d.answer(tr, tr.planned, drift{unknowns: true, resolve: 60, compared: true})
		tr.result = d.answer(tr, tr.final, drift{})
		return script.Resource{
			Plan:            tr.final,
			Result:          tr.result,
			RequiresReplace: tr.replace,
			Legacy:          true,
			StrictApply:     true,
		}
	}, "apply", "saved.plan")
	for _, tr := range d.trials {
		if tr.action == plan.NoOp || len(run.verdict(tr.name, "Provider produced invalid plan")) > 0 {
			continue // not planned again, or its requires-replace path has gone
		}
		faults := contract.Compatible(tr.block, tr.planned, tr.final)
		action := contract.ChooseAction(tr.block, tr.prior, tr.final, tr.replace)
		if !contract.ActionHolds(tr.action, action) {
			faults = append(faults, contract.Fault{Kind: actionChanged})
		}
		final := run.verdict(tr.name, "Provider produced inconsistent final plan")
		d.compare(tr, "final plan", final, faults)
		if len(final) == 0 && action != plan.NoOp {
			d.compare(tr, "result", run.verdict(tr.name, "Provider produced inconsistent result after apply"),
				contract.Compatible(tr.block, tr.final, tr.result))
		}
	}
}

func (d *differential) compare(tr *trial, check string, theirs verdict, faults []contract.Fault) {
	if ours := verdictOf(faults).maskedLike(theirs); !slices.Equal(ours, theirs) {
		d.disagree(tr, check, theirs, ours)
	}
	d.seen[fmt.Sprint(check, " passes: ", len(theirs) == 0)]++
	for _, fault := range faults {
		d.seen[string(fault.Kind)]++
	}
}

func (d *differential) disagree(tr *trial, check string, theirs, ours any) {
	_, number, _ := strings.Cut(tr.name, "_t")
	var replace []string
	for _, path := range tr.replace {
		replace = append(replace, enginePath(path))
	}
	d.t.Errorf("%s differs (-seed %d -trial %s)\nengine   %q\ncontract %q\n"+
		"schema   %s\nprior    %s\nconfig   %s\nplanned  %s %s\nfinal    %s\nresult   %s",
		check, *seed, number, theirs, ours, describe(tr.block),
		show(tr.prior), show(tr.config), show(tr.planned), replace, show(tr.final), show(tr.result))
}

// checkVariety keeps the agreement from being about nothing.
func (d *differential) checkVariety() {
	d.t.Logf("outcomes: %v", d.seen)
	if len(d.trials) < 400 {
		return
	}
	often := []string{"action: no-op", "action: create", "action: update", "action: replace"}
	for _, outcome := range []string{
		"proposal is the configuration", "plan passes", "final plan passes", "result passes",
	} {
		often = append(often, outcome+": true", outcome+": false")
	}
	for _, outcome := range often {
		if d.seen[outcome] < len(d.trials)/25 {
			d.t.Errorf("%q came up only %d times in %d trials", outcome, d.seen[outcome], len(d.trials))
		}
	}
}
