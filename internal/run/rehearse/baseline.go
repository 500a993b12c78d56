package rehearse

import (
	"context"
	"sync"
	"sync/atomic"

	"github.com/steadyplan/steadyplan/internal/plugin/provider"
	"github.com/steadyplan/steadyplan/internal/plugin/relay"
	"github.com/steadyplan/steadyplan/internal/report"
	"github.com/steadyplan/steadyplan/internal/tf/graph"
)

// recorder is the hook of the first round. It forwards every call, and remembers the answer.
type recorder struct {
	*Rehearsal
	round *round
	// withholds is set once any widening has been withheld or put off.
	withholds atomic.Bool

	mu        sync.Mutex
	providers map[*relay.Conn]*configured
}

func (r *Rehearsal) runBaseline() (*round, error) {
	rec := &recorder{Rehearsal: r, round: &round{}, providers: map[*relay.Conn]*configured{}}
	r.rounds++
	var err error
	rec.round.run, err = r.stage(rec.hook)
	return rec.round, err
}

// isWorthRemembering is false for the calls that the relay answers itself, and for the one that is an order.
func isWorthRemembering(method provider.Method) bool {
	return method != provider.GetSchema && method != provider.GetIdentitySchemas && method != provider.Stop
}

func (rec *recorder) hook(ctx context.Context, call relay.Call, next relay.Handler) ([]byte, error) {
	response, err := next(ctx, call)
	if err != nil || !isWorthRemembering(call.Method) {
		return response, err
	}
	switch call.Method {
	case provider.Configure:
		rec.configure(call, response)
	case provider.Plan:
		return rec.plan(ctx, call, response), nil
	default:
		rec.providerOf(call.Conn).remember(questionOf(call), response)
	}
	return response, nil
}

func (rec *recorder) configure(call relay.Call, response []byte) {
	rec.guard.Configure(call)
	added := rec.memory.addProvider(call, response)
	rec.mu.Lock()
	defer rec.mu.Unlock()
	rec.providers[call.Conn] = added
}

func (rec *recorder) providerOf(conn *relay.Conn) *configured {
	rec.mu.Lock()
	defer rec.mu.Unlock()
	if known := rec.providers[conn]; known != nil {
		return known
	}
	return rec.memory.beforeConfiguring(conn.Relay().Source())
}

// plan makes the widenings that nothing reads, and puts the others off.
func (rec *recorder) plan(ctx context.Context, call relay.Call, response provider.PlanResponse) provider.PlanResponse {
	examination := rec.guard.Examine(ctx, call, response)
	putOff := false
	answer := examination.Decide(func(w graph.Widening) report.Obstacle {
		// An added change may meet a withheld value. Whatever it reads has been planned before it.
		mayBeExposed := w.NewChange && rec.withholds.Load()
		if !rec.needsRehearsal(w) && !mayBeExposed {
			return report.Obstacle{}
		}
		putOff = true
		return report.Obstacle{Kind: report.NotRehearsed}
	})
	remembered := &planCall{
		provider: rec.providerOf(call.Conn), request: call.Request, response: response,
		inBaseline: true, firstAnswer: answer,
	}
	if len(answer.Withheld) > 0 {
		rec.withholds.Store(true)
	}
	if putOff {
		remembered.examination = examination
		rec.putOff.Store(true)
	}
	remembered.provider.rememberPlan(remembered)
	rec.round.note(&turn{call: remembered, answer: answer, earlier: remembered})
	return answer.Response
}
