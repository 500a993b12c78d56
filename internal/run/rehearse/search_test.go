package rehearse

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/steadyplan/steadyplan/internal/diagnose/enginelog"
	"github.com/steadyplan/steadyplan/internal/guard"
	"github.com/steadyplan/steadyplan/internal/guard/rules"
	"github.com/steadyplan/steadyplan/internal/plugin/relay"
	"github.com/steadyplan/steadyplan/internal/report"
	"github.com/steadyplan/steadyplan/internal/tf/addr"
	"github.com/steadyplan/steadyplan/internal/tf/attrpath"
	"github.com/steadyplan/steadyplan/internal/tf/config"
	"github.com/steadyplan/steadyplan/internal/tf/graph"
	"github.com/steadyplan/steadyplan/internal/tf/plan"
)

// Rehearsals with real engines and providers are tested in test/e2e and test/soak.

// madeUpRun stands in for a run of the engine.
type madeUpRun struct {
	failed bool
	plan   plan.Plan
}

func (r *madeUpRun) Failed() bool              { return r.failed }
func (r *madeUpRun) Errors() []enginelog.Error { return nil }
func (r *madeUpRun) Plan() (*plan.Plan, error) { return &r.plan, nil }

func newRehearsal(t rapid.TB, settings string, stage Stage) *Rehearsal {
	config, err := rules.Parse(".steadyplan.hcl", []byte(settings), func(string) string { return "" })
	if err != nil {
		t.Fatal(err)
	}
	r := New(guard.Options{Rules: config}, stage)
	r.baseline = &round{run: &madeUpRun{}}
	r.best = r.baseline
	return r
}

func TestRegainingKeepsEveryHarmfulUnitAndFewOthers(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		units := make([]unit, rapid.IntRange(2, 64).Draw(t, "units"))
		for i := range units {
			units[i].path = fmt.Sprint(i)
		}
		harmful := rapid.SliceOfNDistinct(rapid.SampledFrom(units), 1, 2, rapid.ID).Draw(t, "harmful")
		var r *Rehearsal
		r = newRehearsal(t, "", func(relay.Hook) (Run, error) {
			return &madeUpRun{
				failed: slices.ContainsFunc(harmful, func(u unit) bool { return !r.holds[u].Exists() }),
			}, nil
		})
		for _, u := range units {
			r.holds[u] = report.Obstacle{Kind: report.BreaksPlan}
		}
		if err := r.regain(units); err != nil {
			t.Fatal(err)
		}
		if r.best.run.Failed() || r.rounds > MaxRounds {
			t.Fatalf("kept a harmful round, or ran %d", r.rounds)
		}
		for _, u := range harmful {
			if !r.holds[u].Exists() {
				t.Fatalf("released %s", u.path)
			}
		}
		if r.rounds < MaxRounds && len(r.holds) != len(harmful) {
			t.Fatalf("holds %d units with rounds to spare", len(r.holds))
		}
	})
}

func TestPromise3OnlyAListedTypeMayGainAReplacement(t *testing.T) {
	planOf := func(actions map[string]plan.Action, invocations ...string) *round {
		run := &madeUpRun{plan: plan.Plan{Invocations: invocations}}
		for address, action := range actions {
			run.plan.Changes = append(run.plan.Changes, &plan.Change{Address: addr.MustParse(address), Action: action})
		}
		return &round{run: run}
	}
	r := newRehearsal(t, `replace_readers = ["listed"]`, nil)
	r.baseline = planOf(
		map[string]plan.Action{"t.anyway": plan.DeleteThenCreate, "t.updated": plan.Update},
		"action.t.a",
	)
	var harmed []string
	for _, h := range r.harmsOf(planOf(map[string]plan.Action{
		"t.anyway": plan.CreateThenDelete, "t.updated": plan.DeleteThenCreate, "t.still": plan.Update,
		"t.forgotten": plan.Forget, "listed.replaced": plan.DeleteThenCreate, "listed.deleted": plan.Delete,
	}, "action.t.a", "action.t.a")) {
		harmed = append(harmed, h.obstacle.Reader)
	}
	slices.Sort(harmed)
	if want := []string{"action.t.a", "listed.deleted", "t.forgotten", "t.updated"}; !slices.Equal(harmed, want) {
		t.Errorf("got %v, want %v", harmed, want)
	}
}

func TestTheLikeliestSuspect(t *testing.T) {
	dir := t.TempDir()
	text := `resource "t" "up" { count = 3 }
resource "t" "other" {}
resource "t" "literal" { x = t.up[1].serial }
resource "t" "fleet" {
  count = 3
  x     = t.up[count.index].serial
}
resource "t" "all" { x = t.up[*].serial }
resource "t" "unrelated" {}`
	if err := os.WriteFile(filepath.Join(dir, "main.tf"), []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	loaded, err := graph.Load(config.Options{Dir: dir})
	if err != nil {
		t.Fatal(err)
	}
	l := newLineup(loaded)
	for _, address := range []string{"t.up[0]", "t.up[1]", "t.up[2]", "t.other"} {
		l.add(
			unit{path: address},
			addr.MustParse(address),
			graph.Widening{Type: "t", Path: attrpath.MustParse("serial")},
		)
	}
	for harmed, want := range map[string][]string{
		"t.literal":   {"t.up[1]"},
		"t.fleet[2]":  {"t.up[2]"},
		"t.all":       {"t.up[0]", "t.up[1]", "t.up[2]"},
		"t.unrelated": {"t.up[0]", "t.up[1]", "t.up[2]", "t.other"},
	} {
		var got []string
		for _, s := range l.likeliest(harmAt(report.DestroysReader, addr.MustParse(harmed)), holds{}) {
			got = append(got, s.path)
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s: got %v, want %v", harmed, got, want)
		}
	}
}
