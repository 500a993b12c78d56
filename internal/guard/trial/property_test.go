package trial_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/zclconf/go-cty/cty"

	"github.com/steadyplan/steadyplan/internal/guard/trial"
	"github.com/steadyplan/steadyplan/internal/tf/contract"
	"github.com/steadyplan/steadyplan/test/testkit/planner"
)

func oneOf[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

// randomThing returns a configuration with all kinds of unknowns, or else a state.
func randomThing(r *rand.Rand, withUnknowns bool) cty.Value {
	either := func(known cty.Value, unknowns ...cty.Value) cty.Value {
		if withUnknowns && r.IntN(2) == 0 {
			return oneOf(r, unknowns...)
		}
		return known
	}
	word := func() cty.Value {
		known := text(oneOf(r, "a", "m", "1.2.3", `{"a":1}`, "2020-01-02T03:04:05Z"))
		return either(known, unknown, unknown.RefineNotNull(), starting("id-"), starting("https://"), starting(`{"a":`))
	}
	words := func() []cty.Value { return []cty.Value{word(), word(), word()}[r.IntN(3):] }
	number := cty.UnknownVal(cty.Number)
	bounded := number.Refine().NotNull().NumberRangeInclusive(cty.NumberIntVal(5), cty.NumberIntVal(9)).NewValue()
	list := cty.UnknownVal(cty.List(cty.String))
	short := list.Refine().NotNull().CollectionLengthLowerBound(1).CollectionLengthUpperBound(2).NewValue()

	chosen := members{"name": word(), "input": word()}
	chosen["size"] = either(cty.NumberIntVal(r.Int64N(10)), number, bounded)
	chosen["items"] = either(cty.ListVal(words()), list, short)
	chosen["keys"] = either(cty.SetVal(words()), cty.UnknownVal(cty.Set(cty.String)))
	delete(chosen, oneOf(r, "name", "input", "size", "items", "keys"))
	return thing(chosen)
}

// randomRefusal returns a validation that is about the argument input.
func randomRefusal(r *rand.Rand) func(cty.Value) string {
	unless := func(accepts func(string) bool, message string) func(cty.Value) string {
		return func(config cty.Value) string {
			if input := knownInput(config); input != "" && !accepts(input) {
				return message
			}
			return ""
		}
	}
	return oneOf(r,
		unless(func(string) bool { return true }, ""),
		unless(func(s string) bool { return s == "a" || s == "m" }, `expected input to be one of ["a" "m"]`),
		unless(func(s string) bool { return !strings.Contains(s, ".") }, "input takes no dots"),
		unless(func(string) bool { return false }, "no"),
	)
}

// randomTrials makes all the trials of one change. It returns the configuration, and those that were validated.
func randomTrials(t *testing.T, seed uint64) (*planner.Fake, cty.Value, []cty.Value, trial.Outcome) {
	r := rand.New(rand.NewPCG(seed, 0))
	refuses := randomRefusal(r)
	var validated []cty.Value
	fake := &planner.Fake{
		Block: block, Plans: planner.Faithful, ForceNew: oneOf(r, "", "", "name", "keys"),
		Refuses: func(config cty.Value) string {
			validated = append(validated, config)
			return refuses(config)
		},
	}
	config := randomThing(r, true)
	change := fake.Update(oneOf(r, cty.NullVal(block.Type()), randomThing(r, false)), config)
	outcome := change.Trials(fake.Asker()).Thorough(t.Context())
	return fake, config, validated, outcome
}

func TestTrialsKeepTheirRulesForAnyChange(t *testing.T) {
	const seeds, mostCalls = 400, 48 + 24
	thorough, replacing := 0, 0
	for seed := range uint64(seeds) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			fake, config, validated, outcome := randomTrials(t, seed)
			if calls := len(validated) + len(fake.Planned); calls > mostCalls {
				t.Errorf("%d calls", calls)
			}
			for i, sample := range validated {
				if faults := contract.Compatible(block, config, sample); len(faults) > 0 {
					t.Errorf("%#v\ncannot turn out as %#v: %v", config, sample, faults)
				}
				if slices.ContainsFunc(validated[:i], sample.RawEquals) {
					t.Errorf("%#v was tried twice", sample)
				}
			}
			for _, answer := range outcome.Answers {
				if !slices.ContainsFunc(fake.Planned, answer.RawEquals) && !answer.RawEquals(config) {
					t.Errorf("the provider never answered %#v", answer)
				}
			}
			if outcome.Thorough && !outcome.Finished || outcome.Finished && len(fake.Planned) == 0 {
				t.Errorf("after %d plans: %+v", len(fake.Planned), outcome)
			}
			if len(outcome.MayReplace) > 0 && fake.ForceNew == "" {
				t.Errorf("nothing forces a replacement, but got %#v", outcome.MayReplace)
			}
			again, _, _, _ := randomTrials(t, seed)
			if !slices.EqualFunc(fake.Planned, again.Planned, cty.Value.RawEquals) {
				t.Error("the same change got other samples, so a final plan could differ from the first")
			}
			if outcome.Thorough {
				thorough++
			}
			if len(outcome.MayReplace) > 0 {
				replacing++
			}
		})
	}
	t.Logf("%d were thorough, and %d found a replacement", thorough, replacing)
}
