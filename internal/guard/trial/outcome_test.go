package trial_test

import (
	"context"
	"errors"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/zclconf/go-cty/cty"

	"github.com/steadyplan/steadyplan/internal/guard/trial"
	"github.com/steadyplan/steadyplan/internal/plugin/provider"
	"github.com/steadyplan/steadyplan/test/testkit/planner"
)

// meddling changes what a provider says. Either function may be nil.
type meddling struct {
	*planner.Fake
	validated func() (provider.Diagnostics, error)
	planned   func(provider.PlanResponse) provider.PlanResponse
}

func (m meddling) Validate(ctx context.Context, name string, config provider.Encoded) (provider.Diagnostics, error) {
	if m.validated != nil {
		return m.validated()
	}
	return m.Fake.Validate(ctx, name, config)
}

func (m meddling) Plan(ctx context.Context, request provider.PlanRequest) (provider.PlanResponse, error) {
	response, err := m.Fake.Plan(ctx, request)
	if m.planned != nil {
		response = m.planned(response)
	}
	return response, err
}

func unhurried(p provider.Planner) *trial.Asker {
	return trial.NewAsker(p, trial.NewBudget(time.Minute, time.Hour))
}

func TestOutcomeSaysHowFarTheProviderWentAlong(t *testing.T) {
	saying := func(d provider.Diagnostic) meddling {
		return meddling{validated: func() (provider.Diagnostics, error) { return provider.Diagnostics{d}, nil }}
	}
	type flags struct{ answers, tested, finished, thorough, mayReplace bool }
	complete := flags{answers: true, tested: true, finished: true, thorough: true}
	for name, c := range map[string]struct {
		provider meddling
		forceNew string
		want     flags
	}{
		"it plans everything": {want: complete},
		"it only warns":       {provider: saying(provider.Diagnostic{Summary: "deprecated"}), want: complete},
		"it objects to a value that was there before": {
			provider: saying(provider.Diagnostic{Error: true, Path: cty.GetAttrPath("name")}), want: complete,
		},
		"it accepts no sample": {
			provider: saying(provider.Diagnostic{Error: true, Path: cty.GetAttrPath("input")}),
			want:     flags{answers: true, finished: true},
		},
		"it crashes in validating": {
			provider: meddling{validated: func() (provider.Diagnostics, error) { return nil, errors.New("gone") }},
			want:     flags{answers: true}, // to the repeat of the engine's own call
		},
		"it refuses to plan": {provider: meddling{planned: func(r provider.PlanResponse) provider.PlanResponse {
			return r.WithDiagnostic(provider.Diagnostic{Error: true, Summary: "no"})
		}}},
		"it plans nothing": {provider: meddling{planned: func(provider.PlanResponse) provider.PlanResponse {
			return nil
		}}},
		"a sample forces a replacement": {
			forceNew: "input", want: flags{answers: true, tested: true, finished: true, mayReplace: true},
		},
		"another argument would force one": {forceNew: "name", want: complete},
	} {
		fake := faithful()
		fake.ForceNew, c.provider.Fake = c.forceNew, fake
		prior := thing(members{"name": text("kept"), "input": text("old")})
		change := fake.Update(prior, planner.With(prior, members{"input": unknown}))
		o := change.Trials(unhurried(c.provider)).Thorough(t.Context())
		if got := (flags{len(o.Answers) > 0, o.Tested, o.Finished, o.Thorough, len(o.MayReplace) > 0}); got != c.want {
			t.Errorf("%s: got %+v, want %+v", name, got, c.want)
		}
	}
}

func TestEachWayThatAnUnknownCanTurnOutIsTried(t *testing.T) {
	list := func(elements ...cty.Value) cty.Value { return cty.ListVal(elements) }
	number, texts := cty.UnknownVal(cty.Number), cty.UnknownVal(cty.List(cty.String))
	old := members{"input": text("old"), "name": text("older")}
	for name, c := range map[string]struct {
		prior, config, want members
		onlyThorough        bool
	}{
		"as it was": {prior: old, config: members{"input": unknown, "name": unknown}, want: old},
		"minus one": {config: members{"size": number}, want: members{"size": cty.NumberIntVal(-1)}},
		"empty":     {config: members{"items": texts}, want: members{"items": cty.ListValEmpty(cty.String)}},
		"like its sibling": {
			config: members{"items": list(unknown, text("m"))}, want: members{"items": list(text("m"), text("m"))},
		},
		"like a further sibling": {
			config: members{"items": list(unknown, text("m"), text("n"))},
			want:   members{"items": list(text("n"), text("m"), text("n"))}, onlyThorough: true,
		},
		"unset": {config: members{"input": unknown}, want: members{}, onlyThorough: true},
		"zero":  {config: members{"input": unknown}, want: members{"input": text("")}, onlyThorough: true},
	} {
		fake := faithful()
		change := fake.Create(thing(c.config))
		if c.prior != nil {
			change = fake.Update(thing(c.prior), thing(c.config))
		}
		trials := change.Trials(fake.Asker())
		got := slices.ContainsFunc(trials.Basic(t.Context()).Answers, thing(c.want).RawEquals)
		if got == c.onlyThorough {
			t.Errorf("%s: among the basic answers: %v", name, got)
		}
		if !slices.ContainsFunc(trials.Thorough(t.Context()).Answers, thing(c.want).RawEquals) {
			t.Errorf("%s: not among %#v", name, fake.Planned)
		}
	}
}

func TestAKnownConfigurationIsAskedAgainOnlyIfItChanges(t *testing.T) {
	prior := thing(members{"input": text("old")})
	for input, want := range map[string]int{"old": 0, "new": 1} {
		fake := faithful()
		fake.Update(prior, thing(members{"input": text(input)})).Trials(fake.Asker()).Thorough(t.Context())
		if len(fake.Planned) != want {
			t.Errorf("%s: %d calls, want %d", input, len(fake.Planned), want)
		}
	}
}

func TestAFreshTimeIsAskedForInAnotherSecond(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		fake := &planner.Fake{Block: block, Plans: func(config cty.Value) cty.Value {
			return planner.With(config, members{"name": text(time.Now().Format(time.RFC3339))})
		}}
		change := fake.Create(thing(nil))
		got := change.Trials(fake.Asker()).Basic(t.Context())
		if len(got.Answers) != 1 || got.Answers[0].RawEquals(change.Planned) {
			t.Errorf("got %#v after %#v", got.Answers, change.Planned)
		}
	})
}

func TestCallsThatOverlapCountOnceAgainstTheBudget(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		budget := trial.NewBudget(time.Hour, 90*time.Second)
		askForAMinute := func() {
			fake := faithful()
			slow := meddling{Fake: fake, planned: func(r provider.PlanResponse) provider.PlanResponse {
				time.Sleep(time.Minute)
				return r
			}}
			fake.Create(thing(nil)).Trials(trial.NewAsker(slow, budget)).Basic(t.Context())
		}
		var together sync.WaitGroup
		for range 5 {
			together.Go(askForAMinute)
		}
		together.Wait()
		time.Sleep(time.Hour) // without a call, which costs nothing
		for _, wantSpent := range []bool{false, true} {
			askForAMinute()
			if budget.Spent() != wantSpent {
				t.Fatalf("want the budget to be spent: %v", wantSpent)
			}
		}
	})
}
