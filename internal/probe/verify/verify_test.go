package verify_test

import (
	"os"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/zclconf/go-cty/cty"

	"github.com/steadyplan/steadyplan/internal/plugin/provider"
	"github.com/steadyplan/steadyplan/internal/probe/cause"
	"github.com/steadyplan/steadyplan/internal/probe/reproducer"
	"github.com/steadyplan/steadyplan/internal/probe/scenario"
	"github.com/steadyplan/steadyplan/internal/probe/search"
	"github.com/steadyplan/steadyplan/internal/probe/verify"
	"github.com/steadyplan/steadyplan/internal/report"
	"github.com/steadyplan/steadyplan/internal/tf/attrpath"
	"github.com/steadyplan/steadyplan/internal/tf/engine"
	"github.com/steadyplan/steadyplan/internal/tf/schema"
	"github.com/steadyplan/steadyplan/test/testkit"
)

// claim says that creating a resource with its host unknown spoils a path.
func claim(resourceType, path string) reproducer.Resource {
	block := &schema.Block{Attributes: map[string]*schema.Attribute{"host": {Type: cty.String, Optional: true}}}
	root := scenario.NewRoot(block)
	host := root.Child("host", 0)
	return reproducer.Resource{Type: resourceType, Finding: search.Finding{
		Fault: search.Fault{Class: cause.Inconsistent, Path: attrpath.MustParse(path)},
		Root:  root, State: cty.NullVal(block.Type()),
		Scenario: scenario.Scenario{
			After: scenario.Config{host: cty.StringVal("a")}, Hidden: scenario.Hidden{host: scenario.Whole},
		},
	}}
}

// lateReplacement says that an update with its host unknown turns into a replacement.
func lateReplacement(resourceType string) reproducer.Resource {
	r := claim(resourceType, "host")
	r.Class = cause.Action
	r.State = cty.ObjectVal(map[string]cty.Value{"id": cty.StringVal("one"), "host": cty.StringVal("old")})
	r.Schema = &schema.Resource{Block: &schema.Block{
		Attributes: map[string]*schema.Attribute{"id": {Type: cty.String}, "host": {Type: cty.String}},
	}}
	return r
}

// requireOutcomes also requires that nothing was applied.
func requireOutcomes(t *testing.T, found testkit.Engine, resources []reproducer.Resource, want []*verify.Outcome) {
	t.Helper()
	touched := filepath.Join(t.TempDir(), "touched")
	options := verify.Options{
		Engine:  engine.Engine{Path: found.Path, Tofu: found.IsTofu()},
		Env:     engine.Env{"HOME=" + t.TempDir()},
		Command: provider.Command{Path: testkit.ProviderPath(t, testkit.SDK, "")},
		Provider: reproducer.Provider{
			Name: "sdk", Source: testkit.SDK, Block: `provider "sdk" { label = ` + strconv.Quote(touched) + ` }`,
		},
		Progress: func(int) {},
	}
	got, err := verify.Run(t.Context(), options, resources)
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
	if _, err := os.Stat(touched); err == nil {
		t.Error("the provider was asked to read or change something")
	}
}

func TestOnlyATrueClaimIsConfirmedAndNothingIsApplied(t *testing.T) {
	requireOutcomes(t, testkit.DefaultEngine(t), []reproducer.Resource{
		claim("sdk_derived_before", "url"), claim("sdk_derived_before", "note"), claim("sdk_derived_after", "url"),
	}, []*verify.Outcome{
		{Confirmed: true, Repaired: true},
		{Note: "the plain engine reported an inconsistent final plan at url"},
		{Note: "the plain engine went on to apply the resource"},
	})
}

// Both faults are of one class, and share their runs.
func TestOnlyAFaultThatAStageWaitsForCountsAsStaged(t *testing.T) {
	const unrepaired = "under the guard, the engine reported a changed action"
	testkit.EachEngine(t, func(t *testing.T, found testkit.Engine) {
		requireOutcomes(t, found, []reproducer.Resource{
			lateReplacement("sdk_moving_anywhere"), lateReplacement("sdk_moving_secretly"),
		}, []*verify.Outcome{
			{Confirmed: true, Staged: true, Waits: report.MayBeReplaced, Note: unrepaired},
			{Confirmed: true, Note: unrepaired + "; no stage has it wait"},
		})
	})
}

func TestAnUpdateWaitsIfTheProviderRefusesEverySample(t *testing.T) {
	requireOutcomes(t, testkit.DefaultEngine(t), []reproducer.Resource{lateReplacement("sdk_untried_value")},
		[]*verify.Outcome{{
			Confirmed: true, Staged: true, Waits: report.ValueMayChange,
			Note: "under the guard, the engine reported a changed action",
		}})
}
