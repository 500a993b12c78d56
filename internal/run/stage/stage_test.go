package stage

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/steadyplan/steadyplan/internal/diagnose/enginelog"
	"github.com/steadyplan/steadyplan/internal/plugin/provider"
	"github.com/steadyplan/steadyplan/internal/report"
	"github.com/steadyplan/steadyplan/internal/run/rehearse"
	"github.com/steadyplan/steadyplan/internal/tf/addr"
	"github.com/steadyplan/steadyplan/internal/tf/config"
	"github.com/steadyplan/steadyplan/internal/tf/graph"
	"github.com/steadyplan/steadyplan/internal/tf/plan"
	"github.com/steadyplan/steadyplan/internal/tf/untyped"
	"github.com/steadyplan/steadyplan/test/testkit/layout"
)

// The errors below go by its line numbers.
const testConfig = `resource "t" "size" {}
resource "t" "node" { count = t.size.out }
provider "k" { host = t.size.out }
resource "k_thing" "app" {}
resource "t" "object" { depends_on = [t.size] }
resource "t" "alone" {}
resource "t" "late" { name = t.size.out }
resource "t" "later" { name = t.late.out }
resource "t" "disk" { count = 2 }
resource "t" "user" { name = t.disk[0].out }
resource "file" "config" {}
`

func load(t *testing.T, text string) *graph.Graph {
	t.Helper()
	g, err := graph.Load(config.Options{Dir: layout.Write(t, text)})
	if err != nil {
		t.Fatal(err)
	}
	return g
}

// planOf changes each address, and leaves its attribute out unknown.
func planOf(action plan.Action, addresses string) *plan.Plan {
	p := &plan.Plan{}
	for address := range strings.FieldsSeq(addresses) {
		p.Changes = append(p.Changes, &plan.Change{
			Address: addr.MustParse(address), Action: action,
			Before: untyped.FromJSON([]byte(`{"id":"i","name":"n","out":"o"}`), []byte(`{}`)),
			After:  untyped.FromJSON([]byte(`{"id":"i","name":"kubeconfig"}`), []byte(`{"out":true}`)),
		})
	}
	return p
}

func spell(changes []*plan.Change) string {
	var addresses []string
	for _, c := range changes {
		addresses = append(addresses, c.Address.String())
	}
	return strings.Join(addresses, " ")
}

func TestChoose(t *testing.T) {
	count := enginelog.Error{File: "main.tf", Line: 2, NotKnownYet: true}
	at := func(address string) []enginelog.Error { return []enginelog.Error{{Address: address}} }
	failed := func(source, resourceType string, unknown bool) []rehearse.Trouble {
		outcome := provider.Outcome{Type: resourceType, Failed: true}
		return []rehearse.Trouble{{Provider: "hashicorp/" + source, Outcome: outcome, UnknownSettings: unknown}}
	}
	gone := func(unknown bool) []rehearse.Trouble {
		return []rehearse.Trouble{{Outcome: provider.Outcome{Type: "k_thing", Gone: true}, UnknownSettings: unknown}}
	}
	doubt := func(address string) rehearse.Doubt {
		return rehearse.Doubt{Kind: rehearse.MayBeReplaced, Address: addr.MustParse(address)}
	}
	type survey = rehearse.Survey
	for _, c := range []struct {
		name, pending string
		survey
		targets     string
		reason      report.WaitReason
		unexplained int
	}{
		{"nothing waits", "t.size t.alone", survey{}, "", "", 0},
		{"a count", "t.size t.alone", survey{Errors: []enginelog.Error{count}}, "t.size", report.InstancesUnknown, 0},
		{"a count on nothing pending", "t.alone", survey{Errors: []enginelog.Error{count}}, "", "", 1},
		{"a count beside another error", "t.size", survey{Errors: append(at("t.alone"), count)}, "", "", 1},
		{"a failure without errors", "t.size", survey{Failed: true, Troubles: gone(true)}, "", "", 0},
		{"unknown settings", "t.size", survey{Errors: at("k_thing.app"), Troubles: failed("k", "k_thing", true)},
			"t.size", report.SettingsUnknown, 0},
		{"a provider's error", "t.size", survey{Errors: at("t.object"), Troubles: failed("t", "t", false)},
			"t.size", report.CannotPlanYet, 0},
		{"a rejected argument", "t.size", survey{Errors: at("t.object"), Troubles: []rehearse.Trouble{
			{Provider: "hashicorp/t", Outcome: provider.Outcome{Type: "t", Failed: true, AtArgument: true}},
		}}, "", "", 1},
		{"the engine's error", "t.size", survey{Errors: at("t.object")}, "", "", 1},
		{"no declared dependency", "t.size", survey{Errors: at("t.alone"), Troubles: failed("t", "t", false)},
			"", "", 1},
		{"a refusal", "t.size", survey{
			Errors:   []enginelog.Error{{Address: "t.object", RefusedByConfiguration: true}},
			Troubles: failed("t", "t", false),
		}, "", "", 1},
		{"taken for gone", "t.size k_thing.app", survey{Troubles: gone(true)}, "t.size", report.SettingsUnknown, 0},
		{"really gone", "t.size k_thing.app", survey{Troubles: gone(false)}, "", "", 0},
		{"a file", "file.config k_thing.app", survey{Settings: map[string][]string{"hashicorp/k": {"./kubeconfig"}}},
			"file.config", report.FileNotWritten, 0},
		{"a source that waits itself", "t.size t.late t.later",
			survey{Doubts: []rehearse.Doubt{doubt("t.late"), doubt("t.later")}}, "t.size", report.MayBeReplaced, 0},
	} {
		c.Plan, c.Failed = planOf(plan.Create, c.pending), c.Failed || len(c.Errors) > 0
		choice := Choose(Input{
			Survey: &c.survey, Graph: load(t, testConfig), Resolve: filepath.Clean,
			IsFile: func(_, resourceType string) bool { return resourceType == "file" },
		})
		var reason report.WaitReason
		if len(choice.Waits) > 0 {
			reason = choice.Waits[0].Reason
		}
		got := spell(choice.Targets)
		if got != c.targets || reason != c.reason || len(choice.Unexplained) != c.unexplained {
			t.Errorf("%s: got %q for %q, and unexplained %v", c.name, got, reason, choice.Unexplained)
		}
	}
}

func TestWithout(t *testing.T) {
	changes := planOf(plan.Create, "t.size t.later t.disk[0] t.disk[1] t.user").Changes
	for address, want := range map[string]string{
		"t.size":    "t.disk[0] t.disk[1] t.user",
		"t.later":   "t.size t.disk[0] t.disk[1] t.user",
		"t.disk[1]": "t.size t.later t.disk[0]",
	} {
		if got := spell(Without(load(t, testConfig), changes, []string{address})); got != want {
			t.Errorf("without %s: got %q, want %q", address, got, want)
		}
	}
}

func TestWithDependenciesAddsOnlyWhatThePlanHas(t *testing.T) {
	all := planOf(plan.Create, "t.user t.disk[0] t.alone")
	if got := spell(WithDependencies(load(t, testConfig), all.Changes[:1], all)); got != "t.user t.disk[0]" {
		t.Errorf("got %q", got)
	}
}

func TestAddresses(t *testing.T) {
	all := planOf(plan.Create, "module.m[0].t.a[0] module.m[0].t.a[1] t.new")
	all.Changes[2].MovedFrom = "t.old"
	for _, c := range []struct {
		wanted int
		whole  bool
		want   string
	}{
		{2, true, "module.m[0].t.a t.old t.new"},
		{1, true, "module.m[0].t.a[0] t.old t.new"},
		{2, false, "module.m[0].t.a[0] module.m[0].t.a[1] t.old t.new"},
	} {
		if got := strings.Join(Addresses(all.Changes[:c.wanted], all, c.whole), " "); got != c.want {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}

func TestDescribeGathersLikeWaits(t *testing.T) {
	got := fmt.Sprintf("%q", Describe([]Wait{
		{"t.z", report.CannotPlanYet, planOf(plan.Create, "t.a t.b").Changes},
		{"t.y", report.InstancesUnknown, planOf(plan.Create, "t.b t.a t.b").Changes},
		{"t.x", report.InstancesUnknown, planOf(plan.Create, "t.a t.b").Changes},
	}))
	want := fmt.Sprintf("%q", []report.Wait{
		{Addresses: []string{"t.x", "t.y"}, For: []string{"t.a", "t.b"}, Reason: report.InstancesUnknown},
		{Addresses: []string{"t.z"}, For: []string{"t.a", "t.b"}, Reason: report.CannotPlanYet},
	})
	if got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestHiddenFollowersAreRevealed(t *testing.T) {
	for _, c := range []struct {
		trigger, replace string
		left             int
	}{
		{"t.source", "t.f[0] t.f[1]", 0},
		{"t.source[1].out", "t.f[0] t.f[1]", 0},
		{"t.source[1].id", "", 0},
		{"t.source[0]", "", 0},
		{"t.source[count.index].name", "t.f[1]", 0},
		{"t.source[count.index + 1]", "", 1},
	} {
		g := load(t, layout.Lines(`resource "t" "source" { count = 2 }
			resource "t" "f" {; count = 3; lifecycle { replace_triggered_by = [`+c.trigger+`] }; }`))
		partial, later := planOf(plan.Update, "t.source[1]"), planOf(plan.NoOp, "t.f[0] t.f[1] t.f[2]")
		later.Changes[2].Action = plan.Create
		replace, left := Reveal(HiddenFollowers(g, partial, partial.Changes), later)
		if got := strings.Join(replace, " "); got != c.replace || len(left) != c.left {
			t.Errorf("%s: got %q, and left %v", c.trigger, got, left)
		}
	}
}
