package draft_test

import (
	"context"
	"testing"

	"github.com/zclconf/go-cty/cty"

	"github.com/steadyplan/steadyplan/internal/plugin/provider"
	"github.com/steadyplan/steadyplan/internal/probe/ask"
	"github.com/steadyplan/steadyplan/internal/probe/draft"
	"github.com/steadyplan/steadyplan/internal/probe/driver"
	"github.com/steadyplan/steadyplan/internal/probe/scenario"
	"github.com/steadyplan/steadyplan/internal/tf/plan"
	"github.com/steadyplan/steadyplan/test/testkit"
)

// picky returns a builder for a real SDKv2 resource with every common kind of
// validation, and its base configuration.
func picky(t *testing.T) (*draft.Builder, scenario.Config) {
	t.Parallel()
	const name = "sdk_sound_picky"
	process, err := provider.Start(t.Context(), provider.Command{Path: testkit.ProviderPath(t, testkit.SDK, "")})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(process.Kill)
	schemas, err := process.Schemas(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	resource, err := schemas.Resource(name)
	if err != nil {
		t.Fatal(err)
	}
	b := draft.NewBuilder(draft.Options{
		Client: ask.NewClient(t.Context(), planner{process}, name, resource.Block),
		Root:   scenario.NewRoot(resource.Block), Spent: func() bool { return false },
		OnCrash: func(_ scenario.Config, crash *driver.CrashError) { t.Error(crash) },
	})
	base, complaint := b.Base()
	if base == nil {
		t.Fatal(complaint)
	}
	return b, base
}

func requireValid(t *testing.T, b *draft.Builder, config scenario.Config) {
	t.Helper()
	if answer := b.Client.Validate(b.Client.Encode(config.Value(b.Root, nil))); !answer.OK() {
		t.Fatal(answer.Complaint())
	}
}

func TestEveryArgumentCanBeSetAndVaried(t *testing.T) {
	b, base := picky(t)
	if len(base) != 6 { // five are required, and one of two others
		t.Errorf("the base sets %d arguments", len(base))
	}
	for _, slot := range b.Root.Members() {
		config, ok := b.With(base, slot)
		if slot.Name == "id" && b.IsReadOnly(slot) {
			continue // SDKv2 calls it optional, and refuses it
		}
		if !ok || !config.Has(slot) {
			t.Fatalf("%s was not set", slot.Name)
		}
		requireValid(t, b, config)
		varied := b.Varied(config, []*scenario.Slot{slot})
		requireValid(t, b, varied)
		if varied[slot].RawEquals(config[slot]) {
			t.Errorf("%s was not varied", slot.Name)
		}
	}
}

func TestABatchLeavesOutOnlyWhatConflicts(t *testing.T) {
	b, base := picky(t)
	all := b.Root.Members()
	config, ok := b.WithBatch(base, all)
	if !ok || len(config) < len(all)-4 { // id, left or right, and one side of the conflict with plain
		t.Fatalf("%d of %d arguments are set", len(config), len(all))
	}
	requireValid(t, b, config)
}

func TestAnExampleIsCompletedCorrectedAndPared(t *testing.T) {
	b, _ := picky(t)
	serial := cty.StringVal("sn-7777")
	config, complaint := b.FromExample(cty.ObjectVal(map[string]cty.Value{
		"serial": serial, "mode": cty.StringVal("WRONG"), "net": cty.DynamicVal, "note": serial,
	}))
	if config == nil {
		t.Fatal(complaint)
	}
	pared, note := b.Pared(config), b.Root.Child("note", 0)
	requireValid(t, b, pared)
	if !pared[b.Root.Child("serial", 0)].RawEquals(serial) || !config.Has(note) || pared.Has(note) {
		t.Errorf("got %#v", pared.Value(b.Root, nil))
	}
}

func TestAMadeUpStateIsKnownAndNeedsNoChange(t *testing.T) {
	b, base := picky(t)
	state, ok := b.StateOf(base)
	if !ok || !state.Value.IsWhollyKnown() {
		t.Fatalf("got %#v: %s", state.Value, b.StateRefusal())
	}
	if action := b.Client.Plan(state, b.Client.Encode(base.Value(b.Root, nil))).Action; action != plan.NoOp {
		t.Errorf("got %s", action)
	}
}

type planner struct{ *provider.Process }

func (p planner) Validate(ctx context.Context, name string, config provider.Encoded) (provider.Diagnostics, error) {
	return p.ValidateResource(ctx, name, config)
}
