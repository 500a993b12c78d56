package rehearse

import (
	"bytes"
	"errors"
	"slices"

	"github.com/steadyplan/steadyplan/internal/guard"
	"github.com/steadyplan/steadyplan/internal/tf/attrpath"
	"github.com/steadyplan/steadyplan/internal/tf/config"
	"github.com/steadyplan/steadyplan/internal/tf/graph"
)

// This file says which widenings a run gets.

// decision is the smallest thing that can be withheld: one widening of one instance or, without a path,
// the change that a reader has only because it reads one. That is withheld by shielding the reader.
type decision struct {
	// subject is the instance, by the question that the baseline asked about it.
	subject question
	path    string
}

// withheld says which decisions are against the widening, and why. It changes only between side plans.
type withheld map[decision]guard.Obstacle

// decisionsOn returns one decision for each instance that a call may be about.
func (r *Rehearsal) decisionsOn(call *planCall, path string) []decision {
	counterparts := r.baseline.counterparts(call)
	if len(counterparts) == 0 {
		return []decision{{call.question, path}}
	}
	decisions := make([]decision, len(counterparts))
	for i, counterpart := range counterparts {
		decisions[i] = decision{counterpart.question, path}
	}
	return decisions
}

func (w withheld) obstacleTo(decisions []decision) guard.Obstacle {
	for _, d := range decisions {
		if obstacle := w[d]; obstacle.Exists() {
			return obstacle
		}
	}
	return guard.Obstacle{}
}

// needsRehearsal reports whether an edit may matter to anything but a root output that only passes it on. If not, the
// reference graph has proved it harmless.
func (r *Rehearsal) needsRehearsal(e guard.Edit) bool {
	if e.Widening.NewChange || e.ShowsInput {
		return true
	}
	reached := r.Graph.Reach(e.Widening)
	isNoOutput := func(reader graph.Reader) bool { return reader.Kind != config.Output }
	return len(reached.Blockers) > 0 || reached.MayFailAt != (config.Pos{}) ||
		slices.ContainsFunc(reached.Readers, isNoOutput)
}

var (
	notRehearsed         = guard.Obstacle{Kind: guard.NotRehearsed}
	changedConfiguration = guard.Obstacle{Kind: guard.ChangedConfiguration}
)

// obstacleTo returns what the side plans so far have against an edit.
func (r *Rehearsal) obstacleTo(call *planCall, e guard.Edit) guard.Obstacle {
	if r.isNeedless(call, e) {
		return guard.Obstacle{Kind: guard.Needless}
	}
	// A baseline that failed may not have come as far as a condition that refuses the plan, nor as far as the call.
	if r.baseline.Plan == nil {
		blockers := r.Graph.Reach(e.Widening).Blockers
		if i := slices.IndexFunc(blockers, isCondition); i >= 0 {
			return guard.Obstacle{Kind: guard.ReachesPlace, Reader: blockers[i].Address, Place: blockers[i].String()}
		}
	}
	for _, reader := range r.Graph.Reach(e.Widening).Readers {
		if r.mayBeReplacedUnseen(reader) {
			return guard.Obstacle{Kind: guard.MayDestroyReader, Reader: reader.Address}
		}
	}
	return r.withheld.obstacleTo(r.decisionsOn(call, e.Widening.Path.String()))
}

// mayBeReplacedUnseen reports whether the real run may replace a reader although no side plan did. Its trigger
// has to read a file or the time as well, and the engine has to plan it without a call that we could answer.
func (r *Rehearsal) mayBeReplacedUnseen(reader graph.Reader) bool {
	if reader.Type != "terraform_data" || !reader.Argument.Overlaps(attrpath.Path{attrpath.Attr("triggers_replace")}) {
		return false
	}
	isFile := func(source graph.Source) bool { return source.Kind == graph.FromFile && source.Direct }
	mayDiffer := r.timed() || slices.ContainsFunc(r.Graph.Sources(reader.Address, reader.Argument), isFile)
	return mayDiffer && !r.Guard.MayReplace(reader.Address) && r.baseline.kept[reader.Address]
}

// sideJudge allows a side plan all that is not withheld.
func (r *Rehearsal) sideJudge(call *planCall) guard.Judge {
	return func(e guard.Edit) guard.Obstacle {
		switch {
		case r.graphIsStale.Load():
			return changedConfiguration
		case !r.needsRehearsal(e):
			return guard.Obstacle{}
		case r.baseline == nil:
			return notRehearsed
		default:
			return r.obstacleTo(call, e)
		}
	}
}

// realJudge allows the real run only what a side plan has shown to be harmless.
func (r *Rehearsal) realJudge(call *planCall) guard.Judge {
	return func(e guard.Edit) guard.Obstacle {
		switch {
		case r.graphIsStale.Load():
			return changedConfiguration
		case !r.needsRehearsal(e):
			return guard.Obstacle{}
		case !r.isDone():
			return r.Guard.Cautiously(e)
		// Where the baseline came this far, a widening might take away the error that it met next.
		case errors.Is(r.failure, errBaselineFailed) && len(r.baseline.counterparts(call)) > 0:
			return notRehearsed
		case r.failure != nil:
			return r.Guard.Cautiously(e)
		}
		decisions := r.decisionsOn(call, e.Widening.Path.String())
		isUntried := func(d decision) bool { return !r.made[d] }
		obstacle := r.obstacleTo(call, e)
		if !obstacle.Exists() && slices.ContainsFunc(decisions, isUntried) {
			return notRehearsed
		}
		return obstacle
	}
}

// wideningsOf returns the decisions that a side plan took for the widening.
func (r *Rehearsal) wideningsOf(side *sideRun) map[decision]bool {
	made := map[decision]bool{}
	for _, t := range side.allTurns() {
		answer := t.answer
		// If the baseline is all that is left, what the search has allowed beyond it has come to nothing.
		if side == r.baseline.sideRun && t.call.isPutOff() {
			if again := t.call.examination.Decide(r.sideJudge(t.call)); bytes.Equal(again.Response, answer.Response) {
				answer = again
			}
		}
		for _, path := range answer.Allowed {
			for _, d := range r.decisionsOn(t.call, path.String()) {
				made[d] = true
			}
		}
	}
	return made
}
