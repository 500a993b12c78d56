// Package rehearse finds out what the guard's widenings do to the rest of a plan, by asking the engine.
//
// The first round is the baseline. It makes only the widenings that nothing reads, so apart from those
// it is the plain engine's plan. Most runs end there. If it had to put a widening off, more rounds
// follow, in which the providers' earlier answers come from memory:
//
//	baseline ─▶ all widenings ─▶ harm? ── no ──▶ regain what was withheld on mere suspicion ─▶ the plan
//	                 ▲             │ yes
//	                 └─ withhold ◀─┘
//
// The plan that is kept is always one that the engine made and that was seen to do no harm. At worst
// it is the baseline.
//
// Package session calls it, and runs the engine for it. It applies nothing, and prints nothing.
package rehearse

import (
	"sync/atomic"

	"github.com/steadyplan/steadyplan/internal/diagnose/enginelog"
	"github.com/steadyplan/steadyplan/internal/guard"
	"github.com/steadyplan/steadyplan/internal/guard/rules"
	"github.com/steadyplan/steadyplan/internal/plugin/relay"
	"github.com/steadyplan/steadyplan/internal/report"
	"github.com/steadyplan/steadyplan/internal/tf/config"
	"github.com/steadyplan/steadyplan/internal/tf/contract"
	"github.com/steadyplan/steadyplan/internal/tf/graph"
	"github.com/steadyplan/steadyplan/internal/tf/plan"
)

// MaxRounds is how often the engine may plan in one rehearsal, the baseline included.
const MaxRounds = 16

// Stage runs the engine's plan once, with the hook in front of every provider. An error ends the
// rehearsal, as an interrupt should.
type Stage func(hook relay.Hook) (Run, error)

// Run is one run of the engine's plan.
type Run interface {
	// Failed reports whether the engine refused to plan, and Errors returns what it said.
	Failed() bool
	Errors() []enginelog.Error
	// Plan reads the plan of a run that has not failed.
	Plan() (*plan.Plan, error)
}

// Result is the end of a rehearsal.
type Result struct {
	// Run made the plan to keep.
	Run Run
	// Answers lists the plan calls of that run about which there is something to say, with addresses.
	Answers []guard.Answer
	// Report tells how the plan differs from the plain engine's.
	Report report.Report
}

// Rehearsal makes one plan.
type Rehearsal struct {
	guard  *guard.Guard
	engine contract.Engine
	rules  *rules.Config
	graph  *graph.Graph
	stage  Stage

	memory *memory
	// putOff is set once the baseline has left a widening to later rounds.
	putOff atomic.Bool

	baseline *round
	// best is the last round that did no harm.
	best   *round
	rounds int
	holds  holds
	// protected holds the blocks that a widening can reach and that set prevent_destroy.
	protected map[string]bool
	// reachesProvider says that a widening may make a setting of a provider unknown.
	reachesProvider bool
	warnings        []string
}

// New prepares a rehearsal with a guard of its own.
func New(options guard.Options, stage Stage) *Rehearsal {
	options.Phase = guard.FirstPlans
	return &Rehearsal{
		guard: guard.New(options), engine: options.Engine, rules: options.Rules, graph: options.Graph,
		stage: stage, memory: newMemory(), holds: holds{},
	}
}

// Continues reports whether more rounds will follow the baseline, so that its plan is not yet one to
// show. It may be called while the baseline is under way.
func (r *Rehearsal) Continues() bool { return r.putOff.Load() }

// Run plans as often as it takes.
func (r *Rehearsal) Run() (Result, error) {
	defer r.memory.release()
	var err error
	r.baseline, err = r.runBaseline()
	if err != nil {
		return Result{}, err
	}
	r.best = r.baseline
	if r.Continues() && r.isReadable(r.baseline) {
		if err := r.search(); err != nil {
			return Result{}, err
		}
	}
	return r.result(), nil
}

// isReadable reports whether a round can be compared with another. One that failed can: by its errors.
func (r *Rehearsal) isReadable(rd *round) bool {
	if rd.run.Failed() {
		return true
	}
	_, err := rd.run.Plan()
	if err != nil {
		r.warnings = append(r.warnings, "repairs that other resources read were withheld, because steadyplan "+
			"could not compare plans: "+err.Error())
	}
	return err == nil
}

// needsRehearsal reports whether a widening may matter to anything but a root output. If not, the
// reference graph has proved it harmless.
func (r *Rehearsal) needsRehearsal(w graph.Widening) bool {
	if r.graph == nil {
		return true
	}
	reached := r.graph.Reach(w)
	for _, reader := range reached.Readers {
		if reader.Kind != config.Output {
			return true
		}
	}
	return len(reached.Blockers) > 0
}
