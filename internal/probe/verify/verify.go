// Package verify puts the probe's findings to a real engine: plainly, under the
// guard and, if that does not help, in stages. Package probe calls it.
//
// The provider is served through a relay that refuses
// every call which could read or change anything.
//
// Starting an engine and a provider costs far more than planning a resource, so
// many findings share one run, each under a name of its own.
package verify

import (
	"context"
	"slices"
	"strconv"

	"github.com/steadyplan/steadyplan/internal/plugin/provider"
	"github.com/steadyplan/steadyplan/internal/probe/cause"
	"github.com/steadyplan/steadyplan/internal/probe/reproducer"
	"github.com/steadyplan/steadyplan/internal/probe/scenario"
	"github.com/steadyplan/steadyplan/internal/report"
	"github.com/steadyplan/steadyplan/internal/tf/engine"
)

// Options say how to run the engine and the provider.
type Options struct {
	Engine   engine.Engine
	Env      engine.Env
	Provider reproducer.Provider
	Command  provider.Command
	// Progress is told how many findings are done.
	Progress func(done int)
}

// Outcome is what the engine made of one finding.
type Outcome struct {
	// Confirmed is set if the plain engine showed the fault, at its path.
	Confirmed bool `json:"confirmed"`
	// Repaired is set if, under the guard, the engine got as far as applying the
	// resource, or rightly found nothing to apply.
	Repaired bool `json:"repaired"`
	// Staged is set if it is not repaired, but a stage has the resource wait, and the engine then gets that far.
	Staged bool `json:"staged"`
	// Waits is why a stage has it wait, if one does.
	Waits report.WaitReason `json:"waits,omitempty"`
	// Note says what happened instead.
	Note string `json:"note,omitempty"`
}

// batchSize is the most findings in one run.
const batchSize = 400

// Run returns an outcome for each resource; nil for those that an error kept it from.
func Run(ctx context.Context, options Options, resources []reproducer.Resource) ([]*Outcome, error) {
	outcomes := make([]*Outcome, len(resources))
	r, err := newRunner(ctx, options)
	if err != nil {
		return outcomes, err
	}
	defer r.close()
	checks := make([]*check, len(resources))
	for i, resource := range resources {
		resource.Name = "f" + strconv.Itoa(i)
		checks[i] = &check{Resource: resource, index: i}
	}
	done := 0
	for _, batch := range batches(checks) {
		options.Progress(done)
		if err := r.verify(ctx, batch); err != nil {
			return outcomes, err
		}
		for _, t := range batch {
			outcomes[t.index] = &t.Outcome
		}
		done += len(batch)
	}
	return outcomes, nil
}

// check is one finding on its way through the engine.
type check struct {
	reproducer.Resource
	Outcome
	index int
}

// batches keeps apart what would disturb each other: an invalid plan stops a
// run before its apply, a crash fails every call in flight, and an unknown
// setting holds for the whole provider.
func batches(checks []*check) [][]*check {
	type batchKey struct {
		invalid bool
		setting *scenario.Setting
	}
	var out [][]*check
	open := map[batchKey]int{} // the position in out of the batch being filled
	for _, t := range checks {
		if t.Class == cause.Crash {
			out = append(out, []*check{t})
			continue
		}
		key := batchKey{t.Class == cause.Invalid, t.Scenario.Setting}
		at, begun := open[key]
		if !begun || len(out[at]) == batchSize {
			at = len(out)
			open[key] = at
			out = append(out, nil)
		}
		out[at] = append(out[at], t)
	}
	return out
}

func (r *runner) verify(ctx context.Context, batch []*check) error {
	err := r.runBatch(ctx, batch, r.observePlain, func(t *check, seen observation) {
		t.Confirmed = seen.shows(t.Finding)
		if !t.Confirmed {
			t.Note = "the plain engine " + seen.String()
		}
	})
	if err != nil {
		return err
	}
	confirmed := slices.DeleteFunc(slices.Clone(batch), func(t *check) bool { return !t.Confirmed })
	err = r.runBatch(ctx, confirmed, r.observeGuarded, func(t *check, seen observation) {
		t.Repaired = seen.isSound()
		if !t.Repaired {
			t.Note = "under the guard, the engine " + seen.String()
		}
	})
	if err != nil {
		return err
	}
	unrepaired := slices.DeleteFunc(confirmed, func(t *check) bool { return t.Repaired })
	return r.runBatch(ctx, unrepaired, r.observeStages, func(t *check, seen observation) {
		t.Waits, t.Staged = seen.waited, seen.waited != "" && seen.isSound()
		switch {
		case t.Waits == "":
			t.Note += "; no stage has it wait"
		case !t.Staged:
			t.Note += "; in stages, it " + seen.String()
		}
	})
}

// runBatch runs a batch until each of its findings has a conclusive result.
func (r *runner) runBatch(ctx context.Context, batch []*check, how observer, judge func(*check, observation)) error {
	if len(batch) == 0 {
		return nil
	}
	seen, err := r.observe(ctx, batch, how)
	if err != nil {
		return err
	}
	var again []*check
	for i, t := range batch {
		if len(batch) == 1 || seen[i].conclusive() {
			judge(t, seen[i])
		} else {
			again = append(again, t)
		}
	}
	if len(again) < len(batch) {
		return r.runBatch(ctx, again, how, judge)
	}
	// No finding was singled out, so the batch is halved.
	if err := r.runBatch(ctx, again[:len(again)/2], how, judge); err != nil {
		return err
	}
	return r.runBatch(ctx, again[len(again)/2:], how, judge)
}
