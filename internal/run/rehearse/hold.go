package rehearse

import (
	"crypto/sha256"

	"github.com/steadyplan/steadyplan/internal/guard"
	"github.com/steadyplan/steadyplan/internal/report"
	"github.com/steadyplan/steadyplan/internal/tf/graph"
)

// subject tells one resource instance from another in every round, without an address.
type subject struct {
	provider *configured
	object
	// config is set for a create and for twins: instances that have the same prior value.
	config digest
}

func subjectOf(call *planCall) subject {
	s := subject{provider: call.provider, object: objectOf(call.request)}
	if isCreate(call.request) || len(call.provider.callsAbout(s.object)) > 1 {
		s.config = sha256.Sum256(call.request.Config())
	}
	return s
}

// unit is the smallest thing that can be withheld: one widening of one instance or, without a path,
// the change that a reader has only because it reads one. That is withheld by shielding the reader.
type unit struct {
	subject
	path string
}

// holds says which units are withheld, and why. It changes only between rounds.
type holds map[unit]report.Obstacle

// judgeOf returns the judge of one call's widenings.
func (r *Rehearsal) judgeOf(call *planCall) guard.Judge {
	return func(w graph.Widening) report.Obstacle {
		return r.holds[unit{subjectOf(call), w.Path.String()}]
	}
}

// lastJudgeOf is judgeOf for the baseline, where that is the plan to keep. It withholds what the
// baseline did, for the best reason that the rehearsal has found.
func (r *Rehearsal) lastJudgeOf(call *planCall) guard.Judge {
	return func(w graph.Widening) report.Obstacle {
		obstacle := r.judgeOf(call)(w)
		if !obstacle.Exists() && !call.isSettled(w) {
			obstacle.Kind = report.NotRehearsed
		}
		return obstacle
	}
}
