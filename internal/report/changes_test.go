package report_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/steadyplan/steadyplan/internal/report"
	"github.com/steadyplan/steadyplan/internal/tf/plan"
)

func TestChanges(t *testing.T) {
	t.Parallel()
	var fleet []string
	for i := range 200 {
		fleet = append(fleet, fmt.Sprintf("module.shop[%d].shop_cart.main", i))
	}
	got := textOf(t, report.Report{
		Repairs: []report.Repair{
			{Repair: report.Restore, Type: "shop_cart", Path: "note", Addresses: fleet},
			{Repair: report.Restore, Type: "shop_list", Path: "items", Hides: []string{"items[*].free"}},
			{Type: "shop_key", Path: "cert", Rule: "sign", Reason: "Signed again.", Addresses: []string{"shop_key.a"}},
		},
		Withheld: []report.Withheld{{Path: "cert", Because: "it would fail", Addresses: []string{"shop_key.b"}}},
		Actions: []report.ActionChange{
			{Address: "local_file.cert", Plain: plan.NoOp, Guarded: plan.DeleteThenCreate},
			{Address: "data.shop_key.a", Plain: plan.NoOp, Guarded: plan.Read},
		},
		Shielded: []report.Shielded{
			{Address: "random_password.a", Action: plan.NoOp, Avoided: report.AvoidedReplacement},
		},
	})
	want := `What steadyplan changed:

  200 instances of module.shop.shop_cart.main
    note is now known after apply (restore).

  shop_key.a
    cert is now known after apply (rule sign): Signed again.

  a resource of type shop_list
    items is now known after apply (restore).
      Inside it, these change but no longer show: items[*].free.

  shop_key.b
    cert may change during apply. Its repair is withheld: it would fail.

  data.shop_key.a
    will be read during apply. Without steadyplan: read while planning.

  random_password.a
    reads a value that may change, and is left alone, as without steadyplan.
    If that value does change, the next plan will replace it.

  local_file.cert
    will be replaced. Without steadyplan: no change.

  If a withheld value does change, the apply may stop on an inconsistent plan, as it would without
  steadyplan. ` + "`steadyplan apply -finish`" + ` then carries on within the approved plan.
`
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got)\n%s", diff)
	}
}

func TestALongListOfChangesKeepsItsReplacements(t *testing.T) {
	t.Parallel()
	r := report.Report{Actions: []report.ActionChange{{Address: "t.z", Guarded: plan.DeleteThenCreate}}}
	for i := range 100 {
		r.Repairs = append(
			r.Repairs,
			report.Repair{Path: fmt.Sprint("p", i), Addresses: []string{fmt.Sprint("t.a", i)}},
		)
	}
	if text := textOf(t, r); !strings.Contains(text, "t.z\n") || !strings.Contains(text, "And 41 more") {
		t.Errorf("got\n%s", text)
	}
}

func TestMergeSaysEachThingOnce(t *testing.T) {
	t.Parallel()
	of := func(address string) report.Report {
		return report.Report{
			Repairs:  []report.Repair{{Type: "t", Path: "p", Addresses: []string{address}}},
			Withheld: []report.Withheld{{Type: "t", Path: "q", Addresses: []string{address}}},
			Findings: []report.Finding{{Culprit: address}, {Culprit: "t.c"}},
			Warnings: []string{"w"},
		}
	}
	want := report.Report{
		Repairs:  []report.Repair{{Type: "t", Path: "p", Addresses: []string{"t.a", "t.b"}}},
		Withheld: []report.Withheld{{Type: "t", Path: "q", Addresses: []string{"t.a", "t.b"}}},
		Findings: []report.Finding{{Culprit: "t.b"}, {Culprit: "t.c"}, {Culprit: "t.a"}},
		Warnings: []string{"w"},
	}
	if diff := cmp.Diff(want, report.Merge(of("t.b"), of("t.a"))); diff != "" {
		t.Errorf("(-want +got)\n%s", diff)
	}
}
