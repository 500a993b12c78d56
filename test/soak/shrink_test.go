package soak

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/steadyplan/steadyplan/test/soak/scenario"
	"github.com/steadyplan/steadyplan/test/testkit"
)

// shrinkTime bounds the shrinking of one harm.
const shrinkTime = 45 * time.Second

// trial is all that it takes to look for a harm again.
type trial struct {
	Engine string
	Step   scenario.Step
	way
	// Seed is the scenario that was harmed. The others share its working directory.
	Seed      int
	Scenarios []scenario.Scenario
}

// replay is a trial that has been run.
type replay struct {
	// subjects have the state from before the trial's step.
	subjects       []subject
	plain, guarded *outcome
	harms          []harm
}

// TestReplay runs the saved trial in the directory STEADYPLAN_SOAK_REPLAY, and
// those in testdata, which once did harm or hid a change without naming it.
func TestReplay(t *testing.T) {
	files, _ := filepath.Glob("testdata/*.json")
	if dir := os.Getenv("STEADYPLAN_SOAK_REPLAY"); dir != "" {
		files = []string{filepath.Join(dir, trialFile)}
	}
	for _, file := range files {
		t.Run(filepath.Base(file), func(t *testing.T) {
			t.Parallel()
			var tr trial
			content, err := os.ReadFile(file)
			if err == nil {
				err = json.Unmarshal(content, &tr)
			}
			if err != nil {
				t.Fatal(err)
			}
			result := newWorkspace(t, testkit.NamedEngine(t, tr.Engine), binaryUnderTest(t), tr.Backend).replay(tr)
			if result.guarded == nil {
				t.Fatal("the plain engine does not get as far as this trial's step")
			}
			for _, h := range result.harms {
				t.Errorf("%s: %s", h.kind, h.detail)
			}
			for _, change := range hiddenChanges(result.plain, result.guarded) {
				if !change.named {
					t.Errorf("the report does not name the hidden change of %s at %s", change.address, change.path)
				}
			}
		})
	}
}

func (w *workspace) replay(tr trial) replay {
	var subjects []subject
	for _, s := range tr.Scenarios {
		subjects = append(subjects, subject{Scenario: s})
	}
	steps := []scenario.Step{scenario.Create, scenario.Update, scenario.Destroy}
	for _, step := range steps[:slices.Index(steps, tr.Step)] {
		subjects = w.advance(step, subjects)
	}
	i := slices.IndexFunc(subjects, func(s subject) bool { return s.Seed == tr.Seed })
	if i < 0 {
		return replay{}
	}
	plain, guarded := w.runBoth(tr.way, tr.Step, subjects)
	if guarded[tr.Seed] == nil {
		return replay{}
	}
	harms := judge(subjects[i].Scenario, plain[tr.Seed], guarded[tr.Seed])
	return replay{subjects, plain[tr.Seed], guarded[tr.Seed], harms}
}

// advance gets past a step as soakStep does, with fewer runs.
func (w *workspace) advance(step scenario.Step, subjects []subject) []subject {
	guarded := w.guarded(way{}, step, subjects)
	if next := survivors(subjects, guarded); len(next) == len(subjects) {
		return next
	}
	return survivors(subjects, guarded, w.plain(way{}, step, subjects))
}

// reportHarm fails the test. It prints at once, since the test's log is held back until the batch ends.
// The first few harms of each kind are shrunk and saved.
func (w *workspace) reportHarm(tr trial, h harm, totals *tally) {
	w.t.Fail()
	fmt.Printf("%s: seed %d, %s, %s (%v): %s\n", h.kind, tr.Seed, tr.Engine, tr.Step, tr.way, h.detail)
	limit, err := strconv.Atoi(cmp.Or(os.Getenv("STEADYPLAN_SOAK_SHRINK"), "1"))
	w.must(err)
	if totals.addHarm(h.kind) > limit {
		return
	}
	tr, result := w.shrink(tr, h.kind)
	if result.guarded == nil {
		fmt.Printf("%s: seed %d did not show it again, so it depends on chance or on timing\n", h.kind, tr.Seed)
		return
	}
	command := "make soak REPLAY=" + w.save(tr, h.kind, result)
	if binary := os.Getenv("STEADYPLAN_SOAK_BINARY"); binary != "" {
		command += " BINARY=" + binary
	}
	fmt.Printf("%s: seed %d is shrunk and saved; to see it again: %s\n", h.kind, tr.Seed, command)
}

// shrink returns the smallest trial that it finds with that kind of harm, and its replay.
func (w *workspace) shrink(tr trial, kind harmKind) (trial, replay) {
	var smallest replay
	deadline := time.Now().Add(shrinkTime)
	// try makes the scenarios the trial's own, if they still come to that harm.
	try := func(scenarios []scenario.Scenario) bool {
		if smallest.guarded != nil && time.Now().After(deadline) {
			return false
		}
		candidate := tr
		candidate.Scenarios = scenarios
		result := w.replay(candidate)
		if !slices.ContainsFunc(result.harms, func(h harm) bool { return h.kind == kind }) {
			return false
		}
		tr, smallest = candidate, result
		return true
	}
	without := func(unwanted func(scenario.Scenario) bool) []scenario.Scenario {
		return slices.DeleteFunc(slices.Clone(tr.Scenarios), unwanted)
	}

	alone := without(func(s scenario.Scenario) bool { return s.Seed != tr.Seed })
	if !try(alone) {
		if !try(tr.Scenarios) {
			return tr, replay{}
		}
		for _, other := range without(func(s scenario.Scenario) bool { return s.Seed == tr.Seed }) {
			try(without(func(s scenario.Scenario) bool { return s.Seed == other.Seed }))
		}
	}
	for i, s := range tr.Scenarios {
		s.Shrink(func(simpler scenario.Scenario) bool {
			return try(slices.Replace(slices.Clone(tr.Scenarios), i, i+1, simpler))
		})
	}
	return tr, smallest
}

const trialFile = "trial.json"

// save writes a working directory that stands just before the harmful step,
// with the trial and what was seen. It returns that directory.
func (w *workspace) save(tr trial, kind harmKind, result replay) string {
	files := standaloneFiles(tr.Step, result.subjects)
	files[trialFile] = asJSON(tr)
	files["plain.log"], files["guarded.log"] = result.plain.log, result.guarded.log
	files["report.json"] = result.guarded.report.text
	for _, h := range result.harms {
		files["harm.txt"] += fmt.Sprintf("%s: %s\n", h.kind, h.detail)
	}
	return w.saveFiles(fmt.Sprintf("%d-%s", tr.Seed, kind), files)
}

// standaloneFiles returns a whole working directory that stands just before a step.
func standaloneFiles(step scenario.Step, subjects []subject) testkit.Files {
	files := filesOf(step, subjects)
	files["main.tf"], files[".steadyplan.hcl"] = scenario.Requirements, scenario.Rules
	for _, s := range subjects {
		files["terraform.tfvars"] += fmt.Sprintf("%s = %q\n", s.SensitiveVariable(), s.Planted())
	}
	return files
}

// saveFiles writes files to a directory of that label, and returns its path.
func (w *workspace) saveFiles(label string, files testkit.Files) string {
	// With this as TF_CLI_CONFIG_FILE, init finds the test providers.
	config, err := os.ReadFile(w.Env["TF_CLI_CONFIG_FILE"])
	w.must(err)
	files["cli.tfrc"] = string(config)

	dir := filepath.Join(testkit.Root(), ".tools", "soak", label)
	w.must(os.RemoveAll(dir))
	for name, content := range files {
		path := filepath.Join(dir, name)
		w.must(os.MkdirAll(filepath.Dir(path), 0o755))
		w.must(os.WriteFile(path, []byte(content), 0o644))
	}
	return dir
}
