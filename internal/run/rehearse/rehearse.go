// Package rehearse finds out what the guard's widenings do to the rest of a plan, by asking the engine
// on the side.
//
//	real run:   lock ─ refresh and plan ─┬─ (waits) ─┬─ its plan ─ its question ─ apply ─ unlock
//	side plans:                          └ baseline, widened, … ┘
//
// The real run gets at once the widenings that nothing reads, and most runs have no others. At the first
// that has a reader it waits, and keeps its lock. The first side plan is the baseline, which is the plain
// engine's plan but for those harmless widenings. The next has them all. Whatever does harm there is
// withheld or shielded, until a side plan does none (search.go). The real run then goes on with the
// decisions of that one. All the runs share one memory of the providers' answers (memory.go).
//
// Package run calls it, and makes the side plans for it. It applies nothing, and prints nothing.
package rehearse

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/steadyplan/steadyplan/internal/diagnose/enginelog"
	"github.com/steadyplan/steadyplan/internal/guard"
	"github.com/steadyplan/steadyplan/internal/plugin/relay"
	"github.com/steadyplan/steadyplan/internal/tf/plan"
)

// MaxSidePlans is how often the engine may plan in one rehearsal, the baseline included.
const MaxSidePlans = 16

// Options set up a rehearsal.
type Options struct {
	Guard *guard.Guard
	// Options are those of Guard. They must have a graph.
	guard.Options
	// SidePlan plans what the real run plans, with the hook before every provider. Its error says why
	// that cannot be done.
	SidePlan func(ctx context.Context, hook relay.Hook) (SidePlan, error)
	// FilesUnchanged reports whether the configuration is still the one in the graph.
	FilesUnchanged func() bool
	// Eager has the rehearsal made at the real run's first call, for a caller that needs Plan in any case.
	Eager bool
}

// SidePlan is what came of a side plan.
type SidePlan struct {
	// Plan is nil if the engine refused to plan. Errors then holds what it said, and Partial what it
	// could plan, if that has been read.
	Plan, Partial *plan.Plan
	Errors        []enginelog.Error
}

// Rehearsal looks after the planning of one real run.
type Rehearsal struct {
	Options
	memory *memory
	real   *calls
	// timed says that the configuration calls plantimestamp, so that no two runs send quite the same requests.
	timed func() bool

	firstCall sync.Once
	// graphIsStale says that the engine may have read another configuration than the graph was made from.
	graphIsStale atomic.Bool
	ended        atomic.Bool
	// applies is set if the real run applies although nobody has said that its plan is over.
	applies atomic.Bool

	// lifetime ends the side plans.
	lifetime context.Context
	cancel   context.CancelFunc
	started  atomic.Bool
	// done is closed when the side plans are over. Until then, only they may touch the fields below.
	done chan struct{}

	baseline *baseline
	// best is the last side plan that did no harm, and made holds its widenings.
	best      *sideRun
	made      map[decision]bool
	withheld  withheld
	sidePlans int
	// reachesProvider says that a widening may make a setting of a provider unknown.
	reachesProvider bool
	// failure is why there is no side plan to go by.
	failure error
}

// New prepares a rehearsal. The caller must call End.
func New(options Options) *Rehearsal {
	r := &Rehearsal{
		Options: options, memory: newMemory(), real: newCalls(), done: make(chan struct{}), withheld: withheld{},
		timed: sync.OnceValue(func() bool { return options.Graph.Mentions("plantimestamp") }),
	}
	r.lifetime, r.cancel = context.WithCancel(context.Background())
	return r
}

// Plan returns a plan like the real run's, or nil if there can be none. It makes a side plan, unless
// that has been done.
func (r *Rehearsal) Plan() *plan.Plan {
	r.start()
	<-r.done
	return r.rehearsedPlan()
}

// rehearsedPlan is Plan, but makes none.
func (r *Rehearsal) rehearsedPlan() *plan.Plan {
	if !r.isDone() || r.failure != nil {
		return nil
	}
	return r.best.Plan
}

// End closes the ephemeral resources, lets the providers' processes go, and passes all further calls
// on as they are. It returns warnings for the user. Calling it twice is harmless.
func (r *Rehearsal) End(ctx context.Context) (warnings []string) {
	if r.ended.Swap(true) {
		return nil
	}
	r.cancel()
	if r.started.Load() {
		<-r.done
	}
	return r.memory.release(ctx)
}

// start begins the side plans, once.
func (r *Rehearsal) start() {
	if r.started.Swap(true) {
		return
	}
	go func() {
		defer close(r.done)
		defer func() {
			// The panic's own text may hold a value, so only its type is kept.
			if cause := recover(); cause != nil {
				r.failure = fmt.Errorf("it failed with a panic of type %T, which is worth reporting", cause)
			}
		}()
		r.failure = r.rehearse()
	}()
}

func (r *Rehearsal) isDone() bool {
	select {
	case <-r.done:
		return true
	default:
		return false
	}
}

var errBaselineFailed = errors.New("a plan on the side failed, as it does if the state cannot be read while it " +
	"is locked, or if something is typed at a prompt. Give variables with -var or TF_VAR_ instead")

// rehearse makes the side plans. It fails if the real run cannot go by any of them.
func (r *Rehearsal) rehearse() error {
	first, err := r.planAside()
	if err != nil {
		return err
	}
	r.baseline, r.best = newBaseline(first), first
	if first.isRefused() {
		return errBaselineFailed
	}
	// A side plan that has done no harm stays good, whatever ends the search.
	if err := r.search(); err != nil && r.best == first {
		return err
	}
	r.made = r.wideningsOf(r.best)
	return nil
}

// planAside makes one side plan, with every widening that is not withheld. The first has none that is read.
func (r *Rehearsal) planAside() (*sideRun, error) {
	r.sidePlans++
	side := &sideRun{calls: newCalls()}
	answerer := &answerer{Rehearsal: r, calls: side.calls, informed: r.baseline != nil, judgeOf: r.sideJudge}
	var err error
	side.SidePlan, err = r.SidePlan(r.lifetime, answerer.hook)
	return side, err
}
