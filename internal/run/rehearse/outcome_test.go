package rehearse_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/steadyplan/steadyplan/internal/diagnose/enginelog"
	"github.com/steadyplan/steadyplan/internal/run/rehearse"
	"github.com/steadyplan/steadyplan/internal/tf/plan"
)

// This file writes down what came of a run, and holds it against the promises.

// row is a setup, and what must come of it in whatever order the engine calls.
type row struct {
	setup
	// plan lists the real run's changes, each with its unknown attributes. It may be "fails".
	plan string
	// said has the start of each line of the summary.
	said      []string
	sidePlans int
}

type lines = []string

func runRows(t *testing.T, rows map[string]row) {
	for name, want := range rows {
		t.Run(name, func(t *testing.T) {
			w := newWorld(want.setup)
			for _, o := range []order{forwards, backwards, atOnce} {
				got := observe(t, w, o)
				if got.plan != want.plan || got.sidePlans != want.sidePlans ||
					!slices.EqualFunc(got.said, want.said, strings.HasPrefix) {
					t.Fatalf("%s:\ngot  %s\nwant %s", o, got, want)
				}
			}
		})
	}
}

func (r row) String() string {
	return fmt.Sprintf("%q after %d side plans\n\t%s", r.plan, r.sidePlans, strings.Join(r.said, "\n\t"))
}

// tester is a *testing.T or a *rapid.T.
type tester interface {
	Helper()
	Errorf(format string, args ...any)
}

// observe makes the plain run and the guarded one, and checks what must hold of every pair of them.
func observe(t tester, w *world, o order) row {
	t.Helper()
	plain := w.plain()
	plainReads, plainSettings := noted("read"), noted("configure")
	r, guarded := w.guarded(o)
	defer r.End(context.Background())
	got := row{plan: describePlan(guarded), sidePlans: r.sidePlans}

	if plain.Plan != nil && len(noted("read")) > len(plainReads) {
		t.Errorf("%s: the provider got %q, and without steadyplan %q", o, noted("read"), plainReads)
	}
	const unknownSettings = "configure ?"
	if plain.Plan != nil && slices.Contains(noted("configure"), unknownSettings) &&
		!slices.Contains(plainSettings, unknownSettings) {
		t.Errorf("%s: a provider was configured with an unknown of ours", o)
	}
	isRefusal := func(e enginelog.Error) bool { return e.Kind != enginelog.InvalidPlan }
	switch {
	case guarded.Plan == nil && plain.Plan != nil && !r.Refused():
		t.Errorf("%s: the plan fails only with steadyplan: %+v", o, guarded.Errors)
	case guarded.Plan != nil && slices.ContainsFunc(plain.Errors, isRefusal):
		t.Errorf("%s: the plan is refused only without steadyplan: %+v", o, plain.Errors)
	}
	if guarded.Plan == nil && !r.Refused() {
		return got
	}
	summary := r.Summarize(func() *plan.Plan { return guarded.Plan }, printed(guarded.Plan))
	got.said = describeSummary(summary)
	if guarded.Plan != nil && plain.Plan != nil {
		checkActions(t, w, plain.Plan, guarded.Plan, got.said)
	}
	if guarded.Plan != nil && got.sidePlans > 0 && r.Plan() != nil {
		if rehearsed := describePlan(rehearse.SidePlan{Plan: r.Plan()}); rehearsed != got.plan {
			t.Errorf("%s: the real run has planned %q, and the side plan %q", o, got.plan, rehearsed)
		}
	}
	if unforeseen := r.Unforeseen(printed(guarded.Plan)); len(unforeseen) > 0 {
		t.Errorf("%s: no side plan had what the real run does to %s", o, unforeseen)
	}
	return got
}

// checkActions is promise 3: no destruction is added, and any other action is announced.
func checkActions(t tester, w *world, plain, guarded *plan.Plan, said []string) {
	t.Helper()
	before := plain.ByAddress()
	for address, change := range guarded.ByAddress() {
		was := plan.NoOp
		if before[address] != nil {
			was = before[address].Action
		}
		isListed := slices.Contains(w.options.Rules.Settings.ReplaceReaders, change.Address.Type)
		if change.Action.Destroys() && !was.Destroys() && (!isListed || change.Action != plan.DeleteThenCreate) {
			t.Errorf("steadyplan has added the destruction of %s", address)
		}
		// Where nothing could be rehearsed, there is a warning instead.
		isWarning := func(line string) bool { return strings.HasPrefix(line, "warning") }
		announcement := fmt.Sprint("adds ", change.Action, " ", address)
		if (change.Action != was) != slices.Contains(said, announcement) && !slices.ContainsFunc(said, isWarning) {
			t.Errorf("%s goes from %s to %s, and the summary is %q", address, was, change.Action, said)
		}
	}
	if len(guarded.Invocations) > len(plain.Invocations) {
		t.Errorf("steadyplan has added an action to %q", guarded.Invocations)
	}
}

func printed(p *plan.Plan) (changes []enginelog.Change) {
	if p == nil {
		return nil
	}
	for _, change := range p.Changes {
		if change.Action != plan.NoOp {
			changes = append(changes, enginelog.Change{Address: change.Address.String(), Action: change.Action})
		}
	}
	return changes
}

// describePlan gives "update x_src.a ?out, ...". It leaves out the id, which is unknown in every new object.
func describePlan(made rehearse.SidePlan) string {
	if made.Plan == nil {
		return "fails"
	}
	var changes []string
	for _, change := range made.Plan.Changes {
		if change.Action == plan.NoOp {
			continue
		}
		words := fmt.Sprint(change.Action, " ", change.Address)
		for _, name := range block.Names() {
			if name != "id" && spell(change.After.Cty(), name) == "?" {
				words += " ?" + name
			}
		}
		changes = append(changes, words)
	}
	return strings.Join(changes, ", ")
}

func describeSummary(summary rehearse.Summary) (said []string) {
	say := func(format string, args ...any) { said = append(said, fmt.Sprintf(format, args...)) }
	list := func(addresses []string) string { return strings.Join(slices.Sorted(slices.Values(addresses)), " ") }
	for _, repair := range summary.Report.Repairs {
		say("widens %s of %s.", repair.Path, list(repair.Addresses))
		for _, address := range repair.Replaces {
			say("which replaces %s", address)
		}
	}
	for _, held := range summary.Report.Withheld {
		say("withholds %s of %s: %s", held.Path, list(held.Addresses), held.Because)
	}
	for _, shielded := range summary.Report.Shielded {
		say("shields %s from %s", shielded.Address, shielded.Avoided)
	}
	for _, action := range summary.Report.Actions {
		say("adds %s %s", action.Guarded, action.Address)
	}
	for _, reader := range summary.Report.Readers {
		say("hides %s of %s", list(reader.Hides), reader.Address)
	}
	for address, arguments := range summary.MayReplace {
		say("may replace %s for %s", address, list(arguments))
	}
	for _, warning := range summary.Report.Warnings {
		say("warning: %s", warning)
	}
	slices.Sort(said)
	return said
}
