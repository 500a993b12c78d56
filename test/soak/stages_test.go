package soak

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/steadyplan/steadyplan/test/soak/scenario"
	"github.com/steadyplan/steadyplan/test/testkit"
	"github.com/steadyplan/steadyplan/test/testkit/journal"
	"github.com/steadyplan/steadyplan/test/testkit/toolbox"
)

// quickStagedSeeds is the slice that `make test` runs. It spans two batches, and so two engines.
const quickStagedSeeds = "7-14"

// maxFullApplies is the most that the reference tries after its targeted applies.
const maxFullApplies = 5

func TestStages(t *testing.T) {
	first, last := seedRange(t, "STEADYPLAN_SOAK_STAGES_SEEDS", quickStagedSeeds)
	totals := &stagesTally{counts: map[string]int{}}
	t.Cleanup(func() { fmt.Printf("\nStaged seeds %d-%d:\n%v\n", first, last, totals) })

	// A seed has its engine and its output wherever the range starts.
	batches := map[int][]scenario.Staged{}
	for seed := first; seed <= last; seed++ {
		turn := (seed - 1) / batchSize
		batches[turn] = append(batches[turn], scenario.GenerateStaged(seed))
	}
	engines := toolbox.SelectedEngines()
	for _, turn := range slices.Sorted(maps.Keys(batches)) {
		batch := batches[turn]
		t.Run(fmt.Sprintf("%d-%d", batch[0].Seed, batch[len(batch)-1].Seed), func(t *testing.T) {
			t.Parallel()
			how := way{Human: turn/len(engines)%2 == 0}
			newStagesSoak(t, engines[turn%len(engines)], how, totals).run(batch)
		})
	}
}

// stagesSoak takes staged scenarios through create and update.
type stagesSoak struct {
	*workspace
	how           way
	totals        *stagesTally
	harmsReported int
}

func newStagesSoak(t *testing.T, engine string, how way, totals *stagesTally) *stagesSoak {
	w := newWorkspace(t, testkit.NamedEngine(t, engine), binaryUnderTest(t), how.Backend)
	delete(w.Env, journal.WatcherVariable)
	return &stagesSoak{workspace: w, how: how, totals: totals}
}

func (w *stagesSoak) run(batch []scenario.Staged) {
	subjects := make([]subject, len(batch))
	for i, s := range batch {
		subjects[i].Scenario = s.Scenario
		for _, obstacle := range s.Obstacles {
			w.totals.add("obstacles: " + obstacle)
		}
	}
	for _, step := range []scenario.Step{scenario.Create, scenario.Update} {
		reference := w.byHand(step, subjects)
		w.judgeSound(step, subjects, reference)
		for i, s := range batch {
			if s.Flaw != nil && s.Flaw.Step == step {
				w.judgeFlawed(s.Flaw, subjects[i].state, reference.partOf(s.Seed))
			}
			subjects[i].state = reference.state.partOf(s.Seed)
		}
	}
}

// ending is what some commands have done, and the actions of the plain engine's next plan.
type ending struct {
	outcome
	left map[string]string
}

// byHand is the reference: the plain engine applies one block after another, and then everything until its
// plan is empty or stays the same.
func (w *stagesSoak) byHand(step scenario.Step, subjects []subject) ending {
	w.load(step, subjects)
	var rounds [][]string
	for _, s := range subjects {
		for i, addresses := range s.Targets(step) {
			if i == len(rounds) {
				rounds = append(rounds, nil)
			}
			for _, address := range addresses {
				rounds[i] = append(rounds[i], "-target="+address)
			}
		}
	}
	apply := func(targets ...string) *transcript {
		seen := w.command(w.Engine.Path, way{}, append([]string{"apply", "-auto-approve"}, targets...)...)
		if len(seen.errors) > 0 {
			w.t.Fatalf("the reference fails in the %s, so the generator is at fault: %s", step, seen.errors[0])
		}
		return seen
	}
	for _, targets := range rounds {
		apply(targets...)
	}
	var before map[string]string
	for range maxFullApplies {
		seen := apply()
		if len(seen.actions) == 0 || maps.Equal(seen.actions, before) {
			return w.endingOf(seen, step, subjects)
		}
		before = seen.actions
	}
	w.t.Fatalf("the reference does not settle in the %s: %v", step, before)
	return ending{}
}

func (w *stagesSoak) command(program string, how way, args ...string) *transcript {
	ended := w.Run(w.Command(program, append(args, how.format()...)...))
	seen := &transcript{outcome: outcome{actions: map[string]string{}}}
	seen.read(how, result{ended.Stdout, ended.Stderr, ended.Status})
	return seen
}

// endingOf plans from the state without its times, so that a stamped block has a change however soon that is.
func (w *stagesSoak) endingOf(seen *transcript, step scenario.Step, subjects []subject) ending {
	w.readEffects(seen)
	after := slices.Clone(subjects)
	for i := range after {
		after[i].state = seen.state.partOf(after[i].Seed)
	}
	w.load(step, after)
	next := w.command(w.Engine.Path, way{}, "plan")
	seen.errors = append(seen.errors, next.errors...)
	return ending{seen.outcome, next.actions}
}

func (w *stagesSoak) inStages(step scenario.Step, subjects []subject) *transcript {
	w.load(step, subjects)
	seen := w.command(w.binary, w.how, "apply", "-stages", "-auto-approve")
	seen.report = w.readReport()
	return seen
}

// judgeSound runs the subjects together. One can stop them all, so after a harm each runs again alone.
func (w *stagesSoak) judgeSound(step scenario.Step, subjects []subject, reference ending) {
	staged := w.endingOf(w.inStages(step, subjects), step, subjects)
	var harms []harm
	for _, s := range subjects {
		harms = append(harms, judgeStaged(s.Scenario, reference, staged)...)
	}
	if len(harms) == 0 {
		for range subjects {
			w.totals.add("steps that end as the reference does")
		}
		return
	}
	before := w.harmsReported
	if len(subjects) > 1 {
		for _, s := range subjects {
			w.judgeSound(step, []subject{s}, reference)
		}
	}
	if w.harmsReported == before {
		w.report(harms[0], step, subjects, &staged.outcome)
	}
}

// judgeFlawed runs a flawed scenario alone. reference is what became of it without the flaw.
func (w *stagesSoak) judgeFlawed(flaw *scenario.Flaw, before state, reference *outcome) {
	subjects := []subject{{flaw.Scenario, before}}
	w.load(flaw.Step, subjects)
	isShown := showsFlaw(flaw, &w.command(w.Engine.Path, way{}, "plan").outcome)
	staged := w.inStages(flaw.Step, subjects)
	w.readEffects(staged)

	harms := judgeHiddenFlaw(flaw, reference, &staged.outcome)
	figure := "flaws that no first plan shows"
	if isShown {
		harms = append(judgeShownFlaw(before, &staged.outcome), harms...)
		figure = "flaws that the plain plan shows"
	}
	w.totals.add(figure)
	if len(harms) > 0 {
		w.report(harms[0], flaw.Step, subjects, &staged.outcome)
	}
}

// report fails the test, prints at once, and saves the directory as it was before the step.
func (w *stagesSoak) report(h harm, step scenario.Step, subjects []subject, staged *outcome) {
	w.t.Fail()
	w.harmsReported++
	w.totals.add("harms: " + string(h.kind))
	seeds := fmt.Sprintf("%d-%d", subjects[0].Seed, subjects[len(subjects)-1].Seed)
	files := standaloneFiles(step, subjects)
	files["guarded.log"], files["report.json"] = staged.log, staged.report.text
	dir := w.saveFiles(fmt.Sprintf("stages-%s-%s-%s", seeds, step, h.kind), files)
	fmt.Printf("%s: %s, %s: %s\n  saved in %s; to see it again: make soak-stages SEEDS=%s\n",
		h.kind, w.Engine.Name, step, h.detail, dir, seeds)
}

// stagesTally counts by the name of a figure.
type stagesTally struct {
	mu     sync.Mutex
	counts map[string]int
}

func (t *stagesTally) add(figure string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.counts[figure]++
}

func (t *stagesTally) String() string {
	var text strings.Builder
	for _, figure := range keysOf(t.counts) {
		fmt.Fprintf(&text, "%6d  %s\n", t.counts[figure], figure)
	}
	return text.String()
}
