package whatif_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/zclconf/go-cty/cty"

	"github.com/steadyplan/steadyplan/internal/guard/repair"
	"github.com/steadyplan/steadyplan/internal/guard/whatif"
	"github.com/steadyplan/steadyplan/internal/tf/schema"
	"github.com/steadyplan/steadyplan/internal/tf/values"
	"github.com/steadyplan/steadyplan/test/testkit/planner"
)

type members = planner.Members

var (
	text    = cty.StringVal
	unknown = cty.UnknownVal(cty.String)
	block   = &schema.Block{Attributes: map[string]*schema.Attribute{
		"name":    {Type: cty.String, Optional: true},
		"input":   {Type: cty.String, Optional: true},
		"size":    {Type: cty.Number, Optional: true},
		"items":   {Type: cty.List(cty.String), Optional: true},
		"derived": {Type: cty.String, Computed: true},
		"steady":  {Type: cty.String, Computed: true},
	}}
)

func thing(changed members) cty.Value { return planner.With(block.Empty(), changed) }

// deriving returns a provider that plans "derived" with a function of the configuration.
func deriving(derive func(config cty.Value) string) *planner.Fake {
	return &planner.Fake{Block: block, Plans: func(config cty.Value) cty.Value {
		return planner.With(config, members{"derived": text(derive(config)), "steady": text("same")})
	}}
}

func propose(t *testing.T, r *whatif.Repair, plan repair.Plan) repair.Proposal {
	t.Helper()
	proposal := repair.Run(t.Context(), []repair.Repair{r}, plan)
	if len(proposal.Failures) > 0 {
		t.Fatal(proposal.Failures)
	}
	return proposal
}

func widened(proposal repair.Proposal) string { return strings.Join(planner.Paths(proposal), " ") }

// known returns a string argument, or "" if it is null or unknown.
func known(config cty.Value, name string) string {
	if v := config.GetAttr(name); values.Present(v) {
		return v.AsString()
	}
	return ""
}

func copyInput(config cty.Value) string { return known(config, "input") }

// when derives a value that differs from the first plan's only if the condition holds.
func when(holds func(config cty.Value) bool) func(cty.Value) string {
	return func(config cty.Value) string { return fmt.Sprint(config.IsWhollyKnown() && holds(config)) }
}

func TestEachKindOfSampleIsTried(t *testing.T) {
	list := members{"items": cty.UnknownVal(cty.List(cty.String))}
	length := func(config cty.Value) int { return config.GetAttr("items").LengthInt() }
	inputStays := func(config cty.Value) bool { return known(config, "input") == "old" }
	for name, c := range map[string]struct {
		config members
		derive func(cty.Value) string
		want   string
	}{
		"different": {members{"input": unknown}, copyInput, "derived"},
		"unchanged": {members{"input": unknown}, when(inputStays), "derived"},
		"empty":     {list, when(func(c cty.Value) bool { return length(c) == 0 }), "derived"},
		"longer":    {list, when(func(c cty.Value) bool { return length(c) > 1 }), "derived"},
		"minus one": {
			members{"size": cty.UnknownVal(cty.Number)},
			when(func(c cty.Value) bool { return c.GetAttr("size").RawEquals(cty.NumberIntVal(-1)) }), "derived",
		},
		"unrelated": {members{"name": unknown, "input": text("x")}, copyInput, ""},
		"unset": {
			members{"name": unknown}, when(func(c cty.Value) bool { return c.GetAttr("name").IsNull() }), "derived",
		},
		"one of two changes": {
			members{"name": unknown, "input": unknown},
			when(func(c cty.Value) bool { return inputStays(c) && known(c, "name") != "" }), "derived",
		},
		"equal to a sibling": {
			members{"items": cty.ListVal([]cty.Value{text("a"), unknown})},
			when(func(c cty.Value) bool { return c.GetAttr("items").AsValueSlice()[1].RawEquals(text("a")) }),
			"derived",
		},
	} {
		t.Run(name, func(t *testing.T) {
			fake := deriving(c.derive)
			prior := thing(members{"input": text("old"), "items": cty.ListVal([]cty.Value{text("old")})})
			got := propose(t, whatif.New(fake.Asker()), fake.Update(prior, thing(c.config)))
			if widened(got) != c.want || !got.Tested {
				t.Errorf("widened %q, want %q; tested: %v", widened(got), c.want, got.Tested)
			}
		})
	}
}

func TestAnUnknownWithoutSamplesDoesNotHideTheOthers(t *testing.T) {
	fake := deriving(copyInput)
	fake.Refuses = func(config cty.Value) string {
		if config.GetAttr("name").IsKnown() {
			return "name is not signed"
		}
		return ""
	}
	got := propose(t, whatif.New(fake.Asker()), fake.Create(thing(members{"input": unknown, "name": unknown})))
	if widened(got) != "derived" || got.Tested {
		t.Errorf("widened %q; tested: %v", widened(got), got.Tested)
	}
}

func TestChanceAndTheClockAreFound(t *testing.T) {
	calls := 0
	for name, derive := range map[string]func(cty.Value) string{
		"clock": func(cty.Value) string { return time.Now().Format(time.RFC3339) },
		"chance": func(cty.Value) string {
			calls++
			return fmt.Sprint(calls)
		},
	} {
		fake := deriving(derive)
		got := propose(t, whatif.New(fake.Asker()), fake.Create(thing(nil)))
		if widened(got) != "derived" || len(fake.Planned) != 1 {
			t.Errorf("%s: widened %q in %d calls", name, widened(got), len(fake.Planned))
		}
	}
}

func TestAListInARandomOrderKeepsItsLength(t *testing.T) {
	items := []cty.Value{text("a"), text("b")}
	config := thing(members{"items": cty.ListVal(items)})
	fake := &planner.Fake{Block: block, Plans: func(config cty.Value) cty.Value {
		slices.Reverse(items)
		return planner.With(config, members{"items": cty.ListVal(items)})
	}}
	plan := fake.Create(config)
	got := planner.Edited(plan, propose(t, whatif.New(fake.Asker()), plan)).GetAttr("items")
	if !got.RawEquals(cty.ListVal([]cty.Value{unknown, unknown})) {
		t.Errorf("planned %#v", got)
	}
}

func TestAReplacementIsNotedAndWidensNothing(t *testing.T) {
	fake := deriving(func(c cty.Value) string { return fmt.Sprint(strings.HasSuffix(known(c, "input"), "invalid")) })
	fake.ForceNew = "input"
	plan := fake.Update(thing(members{"input": text("old")}), thing(members{"input": unknown}))
	got := propose(t, whatif.New(fake.Asker()), plan)
	if widened(got) != "" || len(got.MayReplace) != 1 || !got.MayReplace[0].Equals(cty.GetAttrPath("input")) {
		t.Errorf("widened %q, may replace %#v", widened(got), got.MayReplace)
	}
}

func TestInstancesShareOnlyWhatWasShownNotToMatter(t *testing.T) {
	fake := deriving(func(config cty.Value) string {
		if config.GetAttr("size").RawEquals(cty.NumberIntVal(2)) {
			return copyInput(config)
		}
		return ""
	})
	r := whatif.New(fake.Asker())
	instance := func(n int, size int64) repair.Proposal {
		config := members{"name": text(fmt.Sprint("web-", n)), "size": cty.NumberIntVal(size), "input": unknown}
		return propose(t, r, fake.Create(thing(config)))
	}
	for n := range 50 {
		instance(n, 1)
	}
	if len(fake.Planned) != 12 {
		t.Errorf("50 instances took %d plans", len(fake.Planned))
	}
	if got := widened(instance(50, 2)); got != "derived" {
		t.Errorf("an instance with another size had %q widened", got)
	}
}

// Each fault here shows only where two of ten options are set, whichever instances come first.
func TestInstancesOfOtherShapesShareWithoutMissingAFault(t *testing.T) {
	const options = 10
	wide := &schema.Block{Attributes: maps.Clone(block.Attributes)}
	for i := range options {
		wide.Attributes[fmt.Sprint("option", i)] = &schema.Attribute{Type: cty.String, Optional: true}
	}
	for seed := range uint64(8) {
		random := rand.New(rand.NewPCG(seed, 0))
		needed := random.Perm(options)[:2]
		isFaulty := func(config cty.Value) bool {
			isUnset := func(i int) bool { return config.GetAttr(fmt.Sprint("option", i)).IsNull() }
			return seed > 0 && !slices.ContainsFunc(needed, isUnset)
		}
		fake := deriving(func(config cty.Value) string {
			if isFaulty(config) {
				return copyInput(config)
			}
			return ""
		})
		fake.Block = wide
		var configs []cty.Value
		for _, bits := range random.Perm(1 << options)[:200] {
			set := members{"name": text(fmt.Sprint("web-", bits)), "input": unknown}
			for i := range options {
				if bits>>i&1 == 1 {
					set[fmt.Sprint("option", i)] = text("on")
				}
			}
			configs = append(configs, planner.With(wide.Empty(), set))
		}
		// The worst order: those with the fault come last.
		sound, faulty := slices.DeleteFunc(slices.Clone(configs), isFaulty), slices.Clone(configs)
		faulty = slices.DeleteFunc(faulty, func(config cty.Value) bool { return !isFaulty(config) })
		r := whatif.New(fake.Asker())
		for _, config := range slices.Concat(sound, faulty) {
			if got := widened(propose(t, r, fake.Create(config))); (got == "derived") != isFaulty(config) {
				t.Fatalf("seed %d: widened %q in %#v", seed, got, config)
			}
		}
		if seed == 0 && len(fake.Planned) > 25 {
			t.Errorf("200 instances without a fault took %d plans", len(fake.Planned))
		}
	}
}

func TestNothingIsAskedWhereNoValidAnswerCouldDiffer(t *testing.T) {
	planning := func(derived cty.Value) func(cty.Value) cty.Value {
		return func(config cty.Value) cty.Value {
			return planner.With(config, members{"derived": derived, "steady": unknown})
		}
	}
	config := thing(members{"name": text("a"), "input": unknown})
	for name, c := range map[string]struct {
		fake    *planner.Fake
		prior   cty.Value
		wantAsk bool
	}{
		"all that is computed is unknown": {fake: &planner.Fake{Plans: planning(unknown), Strict: true}},

		"a computed value is known": {fake: &planner.Fake{Plans: planning(text("")), Strict: true}, wantAsk: true},
		"the legacy SDK":            {fake: &planner.Fake{Plans: planning(unknown)}, wantAsk: true},
		"an update, which may turn into a replacement": {
			fake: &planner.Fake{Plans: planning(unknown), Strict: true}, prior: thing(nil), wantAsk: true,
		},
	} {
		c.fake.Block = block
		plan := c.fake.Create(config)
		if c.prior.Type() != cty.NilType {
			plan = c.fake.Update(c.prior, config)
		}
		propose(t, whatif.New(c.fake.Asker()), plan)
		if asked := len(c.fake.Planned) > 0; asked != c.wantAsk {
			t.Errorf("%s: asked: %v", name, asked)
		}
	}
}
