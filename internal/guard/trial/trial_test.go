package trial_test

import (
	"context"
	"errors"
	"net/netip"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/zclconf/go-cty/cty"

	"github.com/steadyplan/steadyplan/internal/guard/trial"
	"github.com/steadyplan/steadyplan/internal/tf/contract"
	"github.com/steadyplan/steadyplan/internal/tf/schema"
	"github.com/steadyplan/steadyplan/internal/tf/values"
	"github.com/steadyplan/steadyplan/test/testkit/planner"
)

type members = planner.Members

var (
	text    = cty.StringVal
	unknown = cty.UnknownVal(cty.String)
	block   = &schema.Block{Attributes: map[string]*schema.Attribute{
		"name":  {Type: cty.String, Optional: true},
		"input": {Type: cty.String, Optional: true},
		"size":  {Type: cty.Number, Optional: true},
		"items": {Type: cty.List(cty.String), Optional: true},
		"keys":  {Type: cty.Set(cty.String), Optional: true},
	}}
	unknownInput = thing(members{"input": unknown})
)

func thing(changed members) cty.Value { return planner.With(block.Empty(), changed) }

func faithful() *planner.Fake { return &planner.Fake{Block: block, Plans: planner.Faithful} }

func starting(prefix string) cty.Value {
	return unknown.Refine().NotNull().StringPrefixFull(prefix).NewValue()
}

// knownInput returns the argument "input", or "" if it is null or unknown.
func knownInput(config cty.Value) string {
	if v := config.GetAttr("input"); values.Present(v) {
		return v.AsString()
	}
	return ""
}

func TestSamplesRespectRefinementsAndNameNoRealHost(t *testing.T) {
	ten, twelve := cty.NumberIntVal(10), cty.NumberIntVal(12)
	config := thing(members{
		"input": starting("https://"),
		"name":  unknown.RefineNotNull(),
		"size":  cty.UnknownVal(cty.Number).Refine().NotNull().NumberRangeInclusive(ten, twelve).NewValue(),
		"items": cty.ListVal([]cty.Value{starting("https://"), starting("https://a")}),
		"keys":  cty.UnknownVal(cty.Set(cty.String)).Refine().NotNull().CollectionLengthLowerBound(3).NewValue(),
	})
	prior := thing(members{"input": text("https://prior.example"), "name": text("prior.example")})
	fake := faithful()
	outcome := fake.Update(prior, config).Trials(fake.Asker()).Thorough(t.Context())
	if !outcome.Thorough || len(fake.Planned) < 8 {
		t.Fatalf("only %d samples", len(fake.Planned))
	}
	for _, sample := range fake.Planned {
		if faults := contract.Compatible(block, config, sample); len(faults) > 0 {
			t.Errorf("%v in %#v", faults, sample)
		}
		planner.Rewrite(sample, func(v cty.Value) cty.Value {
			if v.Type() != cty.String || v.IsNull() {
				return v
			}
			host := strings.TrimPrefix(v.AsString(), "https://")
			if host != "" && host != "prior.example" && !strings.HasSuffix(host, ".invalid") {
				t.Errorf("made up the host %q", host)
			}
			return v
		})
	}
}

func TestSamplesLearnFromValidation(t *testing.T) {
	isTime := func(s string) bool {
		_, err := time.Parse(time.RFC3339, s)
		return err == nil
	}
	isSpeed := func(s string) bool { return s == "fast" || s == "slow" }
	for message, accepts := range map[string]func(string) bool{
		`expected input to be one of ["fast" "slow"], got x`: isSpeed,
		`"input" must be a valid RFC3339 date`:               isTime,

		`no dots, please`: func(s string) bool { return !strings.Contains(s, ".") },
	} {
		refused := func(config cty.Value) bool { return !accepts(knownInput(config)) }
		fake := faithful()
		fake.Refuses = func(config cty.Value) string {
			if refused(config) {
				return message
			}
			return ""
		}
		got := fake.Create(unknownInput).Trials(fake.Asker()).Basic(t.Context())
		if !got.Tested || len(got.Answers) != 2 || slices.ContainsFunc(fake.Planned, refused) {
			t.Errorf("%s: planned %#v", message, fake.Planned)
		}
	}
}

func TestNoMessageOrPrefixLeadsToAStrangersHost(t *testing.T) {
	for prefix, message := range map[string]string{
		"":        `input must match the pattern ^[a-z]+\.service\.com$`,
		"a":       `input must end with ".example.org"`,
		"10.0.0.": `input must be a valid IP address`,
	} {
		fake := faithful()
		fake.Refuses = func(config cty.Value) string {
			input := knownInput(config)
			_, err := netip.ParseAddr(input)
			privateAddress := err == nil && prefix != ""
			if privateAddress || strings.HasSuffix(input, ".com") || strings.HasSuffix(input, ".org") {
				t.Errorf("tried %q", input)
			}
			return message
		}
		fake.Create(thing(members{"input": starting(prefix)})).Trials(fake.Asker()).Thorough(t.Context())
	}
}

func TestAReplacementIsFoundThoughNoSampleIsAccepted(t *testing.T) {
	signed := text("signed")
	prior := thing(members{"input": signed, "keys": cty.SetVal([]cty.Value{signed})})
	for name, changed := range map[string]cty.Value{
		"input": unknown,
		"name":  unknown, // it had no value before
		"keys":  cty.SetVal([]cty.Value{unknown}),
	} {
		fake := faithful()
		fake.ForceNew = name
		fake.Refuses = func(config cty.Value) string {
			if config.RawEquals(prior) {
				return ""
			}
			return name + " is not signed"
		}
		got := fake.Update(prior, planner.With(prior, members{name: changed})).Trials(fake.Asker()).Basic(t.Context())
		if len(got.MayReplace) != 1 || !got.MayReplace[0].Equals(cty.GetAttrPath(name)) {
			t.Errorf("%s: may replace %#v", name, got.MayReplace)
		}
		if slices.ContainsFunc(fake.Planned, func(config cty.Value) bool { return fake.Refuses(config) != "" }) {
			t.Errorf("%s: a refused configuration was planned", name)
		}
	}
}

func TestTheHighSampleIsLeftOutOnlyWhereItCanAddNothing(t *testing.T) {
	copying := func(config cty.Value) cty.Value {
		return planner.With(planner.Zeroing(config), members{"name": text(knownInput(config))})
	}
	for name, c := range map[string]struct {
		config  members
		plans   func(cty.Value) cty.Value
		samples int
	}{
		"text that is kept":   {members{"input": unknown}, planner.Faithful, 1},
		"text that is lost":   {members{"input": unknown}, planner.Zeroing, 1},
		"text that is copied": {members{"input": unknown}, copying, 2},
		"a number, also -1":   {members{"size": cty.UnknownVal(cty.Number)}, planner.Faithful, 3},
		"text in a list": {
			members{"items": cty.ListVal([]cty.Value{starting("a"), text("m")})}, planner.Faithful, 2,
		},
	} {
		fake := &planner.Fake{Block: block, Plans: c.plans}
		got := fake.Create(thing(c.config)).Trials(fake.Asker()).Basic(t.Context())
		if !got.Tested || len(fake.Planned) != c.samples {
			t.Errorf("%s: %d samples, want %d; tested: %v", name, len(fake.Planned), c.samples, got.Tested)
		}
	}
}

func TestNoTrialIsMadeTwice(t *testing.T) {
	fake := faithful()
	trials := fake.Update(thing(members{"input": text("old")}), unknownInput).Trials(fake.Asker())
	for range 2 {
		trials.Basic(t.Context())
		trials.Thorough(t.Context())
	}
	for i, config := range fake.Planned {
		if slices.ContainsFunc(fake.Planned[:i], config.RawEquals) {
			t.Errorf("%#v was planned twice", config)
		}
	}
}

func TestACrashTeachesNothing(t *testing.T) {
	fake := faithful()
	fake.Fails = func(context.Context) error { return errors.New("gone") }
	got := fake.Create(unknownInput).Trials(fake.Asker()).Thorough(t.Context())
	if len(got.Answers) > 0 || got.Tested || got.Finished || got.Thorough {
		t.Errorf("got %+v", got)
	}
}

func TestOneHangIsEnough(t *testing.T) {
	fake := faithful()
	fake.Fails = func(ctx context.Context) error {
		<-ctx.Done()
		return ctx.Err()
	}
	asker := trial.NewAsker(fake, trial.NewBudget(time.Millisecond, time.Hour))
	got := fake.Create(unknownInput).Trials(asker).Thorough(t.Context())
	if len(got.Answers) > 0 || len(fake.Planned) != 1 {
		t.Errorf("after %d hangs: %+v", len(fake.Planned), got)
	}
}

func TestRefusalsAreBounded(t *testing.T) {
	validations := 0
	fake := faithful()
	fake.Refuses = func(cty.Value) string {
		validations++
		return "no"
	}
	fake.Create(unknownInput).Trials(fake.Asker()).Thorough(t.Context())
	// The one plan is the repeat, which looks for chance.
	if validations > 48 || len(fake.Planned) != 1 {
		t.Errorf("%d validations, %d plans", validations, len(fake.Planned))
	}
}

func TestNoCallIsMadeBeyondTheBudget(t *testing.T) {
	fake := faithful()
	budget := trial.NewBudget(time.Minute, 0)
	fake.Create(unknownInput).Trials(trial.NewAsker(fake, budget)).Basic(t.Context())
	if len(fake.Planned) > 0 || !budget.Spent() {
		t.Errorf("%d calls beyond the budget", len(fake.Planned))
	}
}
