package report_test

import (
	"errors"
	"fmt"
	"regexp"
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

  local_file.cert
    will be replaced. Without steadyplan: no change.

  random_password.a
    reads a value that may change, and is left alone, as without steadyplan.
      If that value does change, the next plan will replace it.

  shop_key.b
    cert may change during apply. The repair is withheld.
      why:       it would fail

  data.shop_key.a
    will be read during apply. Without steadyplan: read while planning.

  a resource of type shop_list
    items is now known after apply.
      Inside, these change but no longer show: items[*].free.
      why:       restore

  200 instances of module.shop.shop_cart.main
    note is now known after apply.
      why:       restore

  shop_key.a
    cert is now known after apply.
      why:       Signed again (rule sign)

  If a withheld value does change, the apply may stop, as it would without steadyplan.
  ` + "`steadyplan apply -finish`" + ` then carries on within the approved plan.
`
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got)\n%s", diff)
	}
}

func TestEachCauseIsToldOnce(t *testing.T) {
	t.Parallel()
	repair := func(kind, path, unknown, source string) report.Repair {
		return report.Repair{
			Repair: kind, Path: path, Reason: "a guess", Addresses: []string{"t.a"},
			Origin: report.Origin{Unknown: []string{unknown}, WaitsFor: []string{source}},
		}
	}
	got := textOf(t, report.Report{Repairs: []report.Repair{
		repair(report.WhatIf, "day", "days", "t.policy"),
		repair(report.Restore, "host", "host", "t.server"),
		repair(report.WhatIf, "month", "days", "t.policy"),
		repair(report.Restore, "note", "note", "t.policy"),
		repair(report.Restore, "port", "port", "t.server"),
	}})
	want := `What steadyplan changed:

  t.a
    day, month are now known after apply.
      why:       a guess (what-if)
      unknown:   days
      waits for: t.policy
    host, port are now known after apply.
      why:       a guess (restore)
      waits for: t.server
    note is now known after apply.
      why:       a guess (restore)
      waits for: t.policy
`
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got)\n%s", diff)
	}
}

func TestColoursAreTheEnginesAndDangerComesFirst(t *testing.T) {
	t.Parallel()
	r := report.Report{
		Actions: []report.ActionChange{
			{Address: "t.a", Guarded: plan.Update}, {Address: "t.b", Guarded: plan.DeleteThenCreate},
		},
		TaintReplacements: []report.TaintReplacement{{Address: "t.c", Untaint: "steadyplan untaint t.c"}},
	}
	var coloured, plain strings.Builder
	if err := errors.Join(r.WriteChanges(&coloured, true), r.WriteChanges(&plain, false)); err != nil {
		t.Fatal(err)
	}
	rest := coloured.String()
	for _, next := range []string{
		"\x1b[31m  t.c will be destroyed", "\n      steadyplan untaint t.c\n", "\x1b[1m  t.b\x1b[0m\n",
		"\x1b[31m    will be replaced", "\x1b[33m    will be updated",
	} {
		var found bool
		if _, rest, found = strings.Cut(rest, next); !found {
			t.Fatalf("%q is missing or out of order in %q", next, coloured.String())
		}
	}
	if bare := regexp.MustCompile("\x1b.*?m").ReplaceAllString(coloured.String(), ""); bare != plain.String() {
		t.Errorf("with its colours taken out it is %q, and without any %q", bare, plain.String())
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
