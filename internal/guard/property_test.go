package guard

import (
	"flag"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/zclconf/go-cty/cty"
	"pgregory.net/rapid"

	"github.com/steadyplan/steadyplan/internal/guard/repair"
	"github.com/steadyplan/steadyplan/internal/guard/rules"
	"github.com/steadyplan/steadyplan/internal/plugin/provider"
	"github.com/steadyplan/steadyplan/internal/plugin/relay"
	"github.com/steadyplan/steadyplan/internal/settings"
	"github.com/steadyplan/steadyplan/internal/tf/attrpath"
	"github.com/steadyplan/steadyplan/internal/tf/contract"
	"github.com/steadyplan/steadyplan/internal/tf/protomsg"
	"github.com/steadyplan/steadyplan/internal/tf/values"
	"github.com/steadyplan/steadyplan/test/testkit/planner"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1") // the command line may choose another
	os.Exit(m.Run())
}

// guarded is a guard with its real repairs, in front of a made-up provider. Nothing reads its plans.
type guarded struct {
	*rapid.T
	fake  *planner.Fake
	guard *Guard
	owner *configuredProvider
}

func newGuarded(t *rapid.T, fake *planner.Fake, whatIf bool) guarded {
	chosen := settings.Settings{Restore: true, WhatIf: whatIf, WhatIfTimeout: time.Minute, WhatIfBudget: time.Hour}
	g := New(Options{Rules: &rules.Config{Settings: chosen}})
	return guarded{t, fake, g, &configuredProvider{schemas: schemasOf(t, fake.Block), repairs: g.repairsFor(fake)}}
}

func (g guarded) encode(v cty.Value) provider.Encoded {
	encoded, err := provider.Encode(v, g.fake.Block.Type())
	if err != nil {
		g.Fatal(err)
	}
	return encoded
}

func (g guarded) decode(encoded provider.Encoded) cty.Value {
	v, err := encoded.Decode(g.fake.Block.Type())
	if err != nil {
		g.Fatal(err)
	}
	return v
}

// plan returns the provider's own plan, the one that the engine gets, and the edits proposed.
func (g guarded) plan(prior, config cty.Value) (own, edited cty.Value, edits []repair.Edit) {
	request := provider.NewPlanRequest("thing", g.encode(prior), g.encode(config), g.encode(config))
	response, err := g.fake.Plan(g.Context(), request)
	if err != nil {
		g.Fatal(err)
	}
	g.guard.providers[nil] = g.owner
	examination := g.guard.Examine(g.Context(), relay.Call{Request: request}, response)
	answer := examination.Decide(func(Edit) Obstacle { return Obstacle{} })
	if examination.planning != nil {
		edits = examination.planning.proposal.Edits
	}
	if len(g.guard.ledger.warnings) > 0 {
		g.Fatal(g.guard.ledger.warnings)
	}
	return g.decode(response.Planned()), g.decode(answer.Response.Planned()), edits
}

// apply returns the planned value that the provider receives when the engine sends planned.
func (g guarded) apply(prior, config, planned cty.Value) cty.Value {
	request := protomsg.Message(nil).Plus(1, []byte("thing")).
		Plus(2, g.encode(prior)).Plus(3, g.encode(planned)).Plus(4, g.encode(config))
	unedited, err := g.owner.unedited(provider.ApplyRequest(request))
	if err != nil {
		g.Fatal(err)
	}
	return g.decode(unedited.Planned())
}

// drawPrior returns null for a create, or else the state that a similar configuration has left.
func drawPrior(t *rapid.T, fake *planner.Fake, config cty.Value) cty.Value {
	if !rapid.Bool().Draw(t, "update") {
		return cty.NullVal(config.Type())
	}
	return fake.Plans(drawVariation(t, config))
}

func TestRepairedPlansHold(t *testing.T) {
	for name, mode := range map[string]struct {
		plans          func(cty.Value) cty.Value
		strict, whatIf bool
	}{
		"zeroing, restore alone":   {plans: planner.Zeroing},
		"zeroing, with what-ifs":   {plans: planner.Zeroing, whatIf: true},
		"sorting, with what-ifs":   {plans: planner.Sorting, whatIf: true},
		"merging, restore alone":   {plans: planner.Merging},
		"merging, with what-ifs":   {plans: planner.Merging, whatIf: true},
		"checked, restore alone":   {plans: planner.Zeroing, strict: true},
		"checked, with what-ifs":   {plans: planner.Zeroing, strict: true, whatIf: true},
		"faithful, nothing to fix": {plans: planner.Faithful, strict: true, whatIf: true},
	} {
		t.Run(name, rapid.MakeCheck(func(t *rapid.T) {
			fake := &planner.Fake{Block: drawBlock(t, 2, true), Plans: mode.plans, Strict: mode.strict}
			finalConfig := drawValue(t, fake.Block.Type())
			prior, config := drawPrior(t, fake, finalConfig), drawUnknowns(t, finalConfig)

			own, edited, edits := newGuarded(t, fake, mode.whatIf).plan(prior, config)
			final := fake.Plans(finalConfig)
			t.Logf("prior  %#v\nconfig %#v\nown    %#v\nedited %#v\nfinal  %#v", prior, config, own, edited, final)

			if faults := contract.Compatible(fake.Block, edited, final); len(faults) > 0 {
				t.Fatalf("the final plan breaks %v", faults)
			}
			if made := invented(edited, own, config); len(made) > 0 {
				t.Fatalf("promise 1: invented %v", made)
			}
			if lost := unnamed(hiddenChanges(prior, own, edited, final), edits); len(lost) > 0 {
				t.Fatalf("hidden from the reviewer, and not named: %v", lost)
			}
			if !mode.strict {
				return
			}
			if faults := contract.PlanValid(contract.Terraform, fake.Block, prior, config, edited); len(faults) > 0 {
				t.Fatalf("the plan is invalid: %v", faults)
			}
			if own.RawEquals(config) && !edited.RawEquals(own) {
				t.Fatal("a plan without fault was edited")
			}
		}))
	}
}

// A plan is edited on its way to an apply where the phase is not known, as in a bundle. By then the
// configuration is known, so this provider leaves parts of each plan to chance.
func TestPromise2TheProviderAppliesItsOwnPlan(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		fake := &planner.Fake{Block: drawBlock(t, 2, true)}
		fake.Plans = func(config cty.Value) cty.Value { return drawVariation(t, config) }
		config := drawValue(t, fake.Block.Type())
		prior := drawPrior(t, fake, config)

		g := newGuarded(t, fake, true)
		want, sent, _ := g.plan(prior, config)

		// After the legacy SDK's plan, the engine puts the prior value back for ignore_changes.
		for range rapid.IntRange(0, 2).Draw(t, "ignored") {
			path := drawPath(t, sent)
			ignored, inPrior := values.At(prior, path)
			if len(path) > 0 && inPrior {
				sent, _ = values.Replace(sent, path, ignored)
				want, _ = values.Replace(want, path, ignored)
			}
		}
		if got := g.apply(prior, config, sent); !got.RawEquals(want) {
			t.Fatalf("prior %#v\nsent  %#v\ngot   %#v\nwant  %#v", prior, sent, got, want)
		}
	})
}

func TestPromise2AnIgnoredValueStaysInsideAPartlyUnknownList(t *testing.T) {
	listOf := func(elements ...cty.Value) cty.Value { return cty.ListVal(elements) }
	original, edited := listOf(text("a"), text("b")), listOf(unknown, unknown)
	got, _ := withoutEdits(listOf(unknown, text("prior")), edited, original)
	if want := listOf(text("a"), text("prior")); !got.RawEquals(want) {
		t.Errorf("the provider got %#v", got)
	}
}

// leaf is a known string or number, and the attribute names that lead to it. Indexes are left out,
// because elements move.
type leaf struct{ names, value string }

func countLeaves(v cty.Value) map[leaf]int {
	counts := map[leaf]int{}
	_ = cty.Walk(v, func(path cty.Path, part cty.Value) (bool, error) {
		if values.Present(part) && part.Type().IsPrimitiveType() {
			counts[leaf{namesIn(attrpath.FromCty(path)), part.GoString()}]++
		}
		return true, nil
	})
	return counts
}

func namesIn(path attrpath.Path) string {
	var names []string
	for _, step := range path {
		if step.Kind == attrpath.KindAttr {
			names = append(names, step.Name)
		}
	}
	return strings.Join(names, ".")
}

// invented lists the leaves of edited that are neither the provider's own nor the configuration's.
func invented(edited, own, config cty.Value) []leaf {
	inOwn, inConfig := countLeaves(own), countLeaves(config)
	var found []leaf
	for l := range countLeaves(edited) {
		if inOwn[l]+inConfig[l] == 0 {
			found = append(found, l)
		}
	}
	return found
}

// hiddenChanges lists the new values that the provider's plan rightly shows, and ours does not.
func hiddenChanges(prior, own, edited, final cty.Value) []leaf {
	before, shown, applied := countLeaves(prior), countLeaves(edited), countLeaves(final)
	var found []leaf
	for l, count := range countLeaves(own) {
		if before[l] == 0 && count <= applied[l] && count > shown[l] {
			found = append(found, l)
		}
	}
	return found
}

// unnamed drops the leaves that an edit names, as its own path or as hidden.
func unnamed(hidden []leaf, edits []repair.Edit) []leaf {
	var named []string
	for _, e := range edits {
		if e.Value.Type().IsPrimitiveType() {
			named = append(named, namesIn(attrpath.FromCty(e.Path)))
		}
		for _, path := range e.Hides {
			named = append(named, namesIn(path))
		}
	}
	return slices.DeleteFunc(hidden, func(l leaf) bool { return slices.Contains(named, l.names) })
}
