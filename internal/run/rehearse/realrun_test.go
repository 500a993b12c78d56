package rehearse_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/steadyplan/steadyplan/internal/diagnose/enginelog"
	"github.com/steadyplan/steadyplan/internal/plugin/provider"
	"github.com/steadyplan/steadyplan/internal/plugin/relay"
	"github.com/steadyplan/steadyplan/internal/run/rehearse"
	"github.com/steadyplan/steadyplan/internal/tf/plan"
)

const shieldedReader = source + "x_box.b: key = x_src.a.out\n"

// expect compares by the printed form.
func expect(t *testing.T, what string, got any, want string) {
	t.Helper()
	if fmt.Sprint(got) != want {
		t.Errorf("%s: got %v, want %s", what, got, want)
	}
}

// planned makes the real run, and ends the rehearsal with the test.
func planned(t *testing.T, s setup, o order) (*rehearsal, rehearse.SidePlan) {
	r, made := newWorld(s).guarded(o)
	t.Cleanup(func() { r.End(context.Background()) })
	return r, made
}

func noPlan() *plan.Plan { return nil }

func TestAllRunsSeeOneWorld(t *testing.T) {
	const config = shieldedReader + `data.x_dice.d: count = 2
		x_box.c: count = 2; in = data.x_dice.d[count.index].out`
	rolled := func(p *plan.Plan) (rolls []string) {
		for _, address := range []string{"x_box.c[0]", "x_box.c[1]"} {
			rolls = append(rolls, spell(p.ByAddress()[address].After.Cty(), "in"))
		}
		return slices.Sorted(slices.Values(rolls))
	}
	for _, o := range []order{forwards, backwards, atOnce} {
		t.Run(string(o), func(t *testing.T) {
			r, made := planned(t, with(config), o)
			rolls := rolled(made.Plan)
			expect(t, "the twins' answers differ", rolls[0] != rolls[1], "true")
			expect(t, "on the side", rolled(r.Plan()), fmt.Sprint(rolls))
			expect(t, "reads", slices.Sorted(slices.Values(noted("read", "roll"))),
				"[read x_box.b read x_box.c[0] read x_box.c[1] read x_src.a roll roll]")
		})
	}
}

func TestEphemeralResourcesOutliveEveryRun(t *testing.T) {
	// The provider refuses every call once its token is closed.
	const config = shieldedReader + `ephemeral.x_token.first: name = "first"
		provider.x: alias = "p"; in = ephemeral.x_token.first.name
		ephemeral.x_token.second: provider = x.p; name = "second"
		provider.x: alias = "q"; in = ephemeral.x_token.second.name
		x_box.c: provider = x.q; in = x_src.a.out`
	for _, o := range []order{forwards, backwards} { // a side plan opens them, or the real run
		t.Run(string(o), func(t *testing.T) {
			config := config
			if o == backwards {
				config += "\nx_box.d: provider = x.q"
			}
			r, made := planned(t, setup{config: config, ownProcesses: true}, o)
			expect(t, "plan", describePlan(made), "update x_box.c ?in, "+widened)
			expect(t, "before the end", noted("open", "close"), "[open first open second]")
			expect(t, "each run's renewal", noted("renew first"), "[renew first renew first+ renew first++]")
			expect(t, "warnings", r.End(t.Context()), "[]")
			r.End(t.Context())
			expect(t, "at the end", noted("close"), "[close second+++ close first+++]")
		})
	}
}

func TestAnEphemeralResourceThatStaysOpenIsAWarning(t *testing.T) {
	const config = `ephemeral.x_token.a: name = "a"` + "\n" + `ephemeral.x_token.b: name = "stuck"`
	r, _ := planned(t, setup{config: config, ownProcesses: true}, forwards)
	interrupted, interrupt := context.WithCancel(t.Context())
	interrupt()
	warnings := r.End(interrupted)
	if len(warnings) != 1 || !strings.Contains(warnings[0], "x_token") || strings.Contains(warnings[0], secret) {
		t.Errorf("got %q", warnings)
	}
	expect(t, "closed", noted("close"), "[close stuck+ close a+]")
}

func TestTheRealRunIsReleasedWhileItIsHeld(t *testing.T) {
	type hold struct {
		*rehearsal
		run    *walk
		giveUp func()
	}
	for name, c := range map[string]struct {
		release func(hold)
		want    string
	}{
		"Stop":                {func(h hold) { h.run.call("x.default", provider.Stop, nil) }, notWidened},
		"End":                 {func(h hold) { h.End(context.Background()) }, notWidened},
		"the engine gives up": {func(h hold) { h.giveUp() }, "fails"},
	} {
		t.Run(name, func(t *testing.T) {
			held, made := make(chan struct{}), make(chan rehearse.SidePlan)
			hang := func(ctx context.Context, _ int) (*rehearse.SidePlan, error) {
				close(held)
				<-ctx.Done()
				return &rehearse.SidePlan{}, ctx.Err()
			}
			w := newWorld(setup{config: shieldedReader, mishap: hang, ownProcesses: true})
			r := w.rehearse(forwards)
			defer r.End(t.Context())
			run := w.realWalk(r.Hook, forwards)
			ctx, giveUp := context.WithCancel(t.Context())
			defer giveUp()
			run.ctx = ctx
			go func() { made <- run.run() }()
			<-held
			c.release(hold{r, run, giveUp})
			expect(t, "plan", describePlan(<-made), c.want)
		})
	}
}

func TestAnApplyThatNobodyAnnouncedGetsTheProvidersOwnPlan(t *testing.T) {
	w := newWorld(setup{config: source + "x_src.b: name = var.v\nx_box.c: key = x_src.b.out", ownProcesses: true})
	r := w.rehearse(forwards)
	defer r.End(t.Context())
	// This engine applies each x_src as soon as it is planned.
	applying := func(ctx context.Context, call relay.Call, next relay.Handler) ([]byte, error) {
		response, err := r.Hook(ctx, call, next)
		if request := provider.PlanRequest(call.Request); call.Method == provider.Plan && request.Type() == "x_src" {
			call.Method = provider.Apply
			call.Request = field(1, []byte("x_src")).Plus(2, request.Prior()).
				Plus(3, provider.PlanResponse(response).Planned()).Plus(4, request.Config())
			_, err = r.Hook(ctx, call, next)
		}
		return response, err
	}
	expect(t, "plan", describePlan(w.realWalk(applying, forwards).run()), widened+", update x_src.b ?out")
	expect(t, "applied", noted("apply"), "[apply with out of x_src.a apply with out of x_src.b]")
}

func TestAfterTheEndCallsPassAsTheyAre(t *testing.T) {
	w := newWorld(with(shieldedReader))
	r := w.rehearse(forwards)
	r.End(t.Context())
	expect(t, "plan", describePlan(w.realWalk(r.Hook, forwards).run()), notWidened)
	expect(t, "side plans", r.sidePlans, "0")
}

func TestPlanIsLikeTheRealRuns(t *testing.T) {
	for name, c := range map[string]struct {
		setup
		before, after string
	}{
		"rehearsed already": {with(shieldedReader), "2", "2"},
		"on demand":         {with(source), "0", "1"},
		"eager":             {setup{config: source, eager: true}, "1", "1"},
		"changed files":     {setup{config: shieldedReader, eager: true, filesChanged: true}, "1", "1"},
	} {
		t.Run(name, func(t *testing.T) {
			r, made := planned(t, c.setup, forwards)
			expect(t, "side plans of the run", r.sidePlans, c.before)
			expect(t, "plan", describePlan(rehearse.SidePlan{Plan: r.Plan()}), describePlan(made))
			expect(t, "side plans in all", r.sidePlans, c.after)
		})
	}
	r, _ := planned(t, with(`x_box.b: picky = uuid()`), forwards)
	expect(t, "a plan that is refused", r.Plan(), "<nil>")
}

func TestChangesAreWhatTheApplyNeeds(t *testing.T) {
	r, _ := planned(t, with(shieldedReader+"x_box.same:\nx_old.new: count = var.n"), forwards)
	var got []string
	for _, c := range r.Changes() {
		got = append(got, fmt.Sprint(c.Action, " ", c.Address.Type, ".", c.Address.Name, ": ",
			spell(c.After.Cty(), "out"), ", stays ", c.Before.Fingerprint() == c.After.Fingerprint()))
	}
	expect(t, "changes", strings.Join(got, "; "),
		"update x_src.: ?, stays false; update x_box.b: out of x_box.b, stays true; create x_old.: fresh, stays false")
}

func TestUnforeseen(t *testing.T) {
	const reads = source + `terraform_data.d: key = var.real ? x_src.a.out : "out of x_src.a"`
	for name, c := range map[string]struct{ config, want string }{
		"a widening may be the cause": {reads, "[terraform_data.d]"},
		"none reaches it":             {shieldedReader + `x_box.c: key = var.real ? "b" : "a"`, "[]"},
		"the side plan had it too":    {source + `x_box.b: key = var.v; in = x_src.a.out`, "[]"},
		"it is only an update":        {strings.Replace(reads, "key", "in", 1), "[]"},
		"nothing was rehearsed":       {source + `x_box.c: key = var.real ? "b" : "a"`, "[]"},
	} {
		t.Run(name, func(t *testing.T) {
			r, made := planned(t, with(c.config), forwards)
			expect(t, "unforeseen", r.Unforeseen(printed(made.Plan)), c.want)
			deposed := []enginelog.Change{{Address: "terraform_data.d", Action: plan.Delete, Deposed: true}}
			expect(t, "a deposed object", r.Unforeseen(deposed), "[]")
		})
	}
}

func TestAddressesComeFromThePrintedPlanWhereThatIsEnough(t *testing.T) {
	for name, c := range map[string]struct {
		setup
		said, sidePlans string
	}{
		"one":             {with(source + "x_src.same:\nx_box.b: name = var.v"), widens, "0"},
		"all alike":       {with(source + "x_src.b: count = var.n"), "widens out of x_src.a x_src.b[0].", "0"},
		"only one of two": {with("x_box.a: lossy = uuid()\nx_box.b: name = var.v"), "widens lossy of x_box.a.", "1"},
		"a replacement":   {with("x_src.a: key = var.v"), widens, "1"},
		"each with its own": {
			with("x_box.a: lossy = uuid()\nx_box.b: zone = uuid()"),
			"may replace x_box.b for zone widens lossy of x_box.a.", "1",
		},
	} {
		t.Run(name, func(t *testing.T) {
			r, made := planned(t, c.setup, forwards)
			said := describeSummary(r.Summarize(noPlan, printed(made.Plan)))
			expect(t, "summary", strings.Join(said, " "), c.said)
			expect(t, "side plans", r.sidePlans, c.sidePlans)
		})
	}
}
