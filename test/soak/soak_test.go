package soak

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"slices"
	"testing"

	"github.com/steadyplan/steadyplan/test/soak/scenario"
	"github.com/steadyplan/steadyplan/test/testkit"
	"github.com/steadyplan/steadyplan/test/testkit/toolbox"
)

// batchSize is the number of scenarios in one working directory. Starting the
// engine costs far more than a scenario does.
const batchSize = 10

// quickSeeds is the slice that `make test` runs.
const quickSeeds = "1-20"

func TestSoak(t *testing.T) {
	first, last := seedRange(t, "STEADYPLAN_SOAK_SEEDS", quickSeeds)
	var scenarios []scenario.Scenario
	for seed := first; seed <= last; seed++ {
		scenarios = append(scenarios, scenario.Generate(seed))
	}

	totals := &tally{figures: figures{scenarios: len(scenarios)}, harms: map[harmKind]int{}}
	totals.lost = map[string][]int{}
	t.Cleanup(func() { fmt.Printf("\nSeeds %d-%d:\n%v\n", first, last, totals) })
	for batch := range slices.Chunk(scenarios, batchSize) {
		t.Run(fmt.Sprintf("%d-%d", batch[0].Seed, batch[len(batch)-1].Seed), func(t *testing.T) {
			t.Parallel()
			soakBatch(t, batch, totals)
		})
	}
}

// seedRange returns the seeds that a variable names, or else the quick ones.
func seedRange(t *testing.T, variable, quick string) (first, last int) {
	seeds := cmp.Or(os.Getenv(variable), quick)
	if _, err := fmt.Sscanf(seeds, "%d-%d", &first, &last); err != nil || first < 1 || last < first {
		t.Fatalf("%s is %q: want a range such as 1-200", variable, seeds)
	}
	return first, last
}

// binaryUnderTest returns STEADYPLAN_SOAK_BINARY, or else a build of this checkout.
func binaryUnderTest(t *testing.T) string {
	if binary := os.Getenv("STEADYPLAN_SOAK_BINARY"); binary != "" {
		return binary
	}
	return testkit.Steadyplan(t)
}

// soakBatch takes scenarios through the three steps. Batches take turns over the engines and the ways.
func soakBatch(t *testing.T, batch []scenario.Scenario, totals *tally) {
	engines := toolbox.SelectedEngines()
	first := batch[0].Seed
	turn := (first - 1) / batchSize
	how := ways[turn%len(ways)]
	w := newWorkspace(t, testkit.NamedEngine(t, engines[turn%len(engines)]), binaryUnderTest(t), how.Backend)

	var subjects []subject
	for _, s := range batch {
		if w.Engine.Name == "terraform-1.5" {
			s = s.ForTerraform15()
		}
		subjects = append(subjects, subject{Scenario: s})
	}
	steps := []scenario.Step{scenario.Create, scenario.Update, scenario.Destroy}
	if os.Getenv("STEADYPLAN_SOAK_UPDATES_ONLY") == "1" {
		subjects = survivors(subjects, w.guarded(way{}, scenario.Create, subjects))
		steps = []scenario.Step{scenario.Update}
	}
	for _, step := range steps {
		subjects = w.soakStep(how.at(step, first), step, subjects, totals)
	}
}

// soakStep judges a step. It returns the subjects that can go on, with their new states.
func (w *workspace) soakStep(how way, step scenario.Step, subjects []subject, totals *tally) []subject {
	plain, guarded := w.runBoth(how, step, subjects)
	if slices.ContainsFunc(subjects, func(s subject) bool { return metCycle(plain[s.Seed], guarded[s.Seed]) }) {
		planned := slices.DeleteFunc(slices.Clone(subjects), func(s subject) bool { return plain[s.Seed].refused })
		if reliable := w.reliablyPlanned(step, planned); len(reliable) < len(planned) {
			return w.soakStep(how, step, reliable, totals)
		}
	}
	totals.addStep(how, plain, guarded)

	counted := map[harmKind]bool{}
	for _, s := range subjects {
		if guarded[s.Seed] == nil {
			continue
		}
		for _, h := range judge(s.Scenario, plain[s.Seed], guarded[s.Seed]) {
			if !counted[h.kind] {
				w.reportHarm(trial{w.Engine.Name, step, how, s.Seed, scenariosOf(subjects)}, h, totals)
			}
			counted[h.kind] = h.kind.ofWholeRun()
		}
	}
	planned := slices.DeleteFunc(subjects, func(s subject) bool { return plain[s.Seed].refused })
	return survivors(planned, guarded, plain)
}

// runBoth runs a step plain, and then guarded from the same state. The subjects that must stay refused
// run apart from those that the plain engine plans. Any others get no guarded outcome.
func (w *workspace) runBoth(how way, step scenario.Step, subjects []subject) (plain, guarded map[int]*outcome) {
	plain, guarded = w.plain(how, step, subjects), map[int]*outcome{}
	var planned, refused []subject
	for _, s := range subjects {
		switch {
		case !plain[s.Seed].refused:
			planned = append(planned, s)
		case !plain[s.Seed].mustStayRefused():
		case s.HasCondition():
			// Alone, since another scenario's refusal would stop a run that has got past this one.
			maps.Copy(guarded, w.guarded(how.undisturbed(), step, []subject{s}))
		default:
			refused = append(refused, s)
		}
	}
	maps.Copy(guarded, w.guarded(how.undisturbed(), step, refused))
	maps.Copy(guarded, w.guarded(how, step, planned))
	return plain, guarded
}

// metCycle tells whether only the guarded run found a cycle.
func metCycle(plain, guarded *outcome) bool { return !plain.refused && guarded.failsWith(cycle) }

// reliablyPlanned returns the subjects that the plain engine plans time after time. Terraform finds
// a cycle in a few configurations only by chance, and a guarded run that meets it is not to blame.
func (w *workspace) reliablyPlanned(step scenario.Step, subjects []subject) []subject {
	const tries = 6
	reliable := slices.Clone(subjects)
	for range tries {
		plain := w.plain(way{}, step, reliable)
		reliable = slices.DeleteFunc(reliable, func(s subject) bool {
			if plain[s.Seed].refused {
				w.t.Logf("seed %d is left out: the plain engine only sometimes plans its %s", s.Seed, step)
			}
			return plain[s.Seed].refused
		})
	}
	return reliable
}

// survivors gives each subject the state from the first of the runs in which it
// succeeded, and leaves out those that succeeded in none.
func survivors(subjects []subject, runs ...map[int]*outcome) []subject {
	var next []subject
	for _, s := range subjects {
		for _, run := range runs {
			if o := run[s.Seed]; o != nil && len(o.errors) == 0 && !o.strayed && o.editedObject() == "" {
				next = append(next, subject{s.Scenario, o.state})
				break
			}
		}
	}
	return next
}

func scenariosOf(subjects []subject) []scenario.Scenario {
	scenarios := make([]scenario.Scenario, len(subjects))
	for i, s := range subjects {
		scenarios[i] = s.Scenario
	}
	return scenarios
}
