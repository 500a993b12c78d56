package rehearse

import (
	"bytes"
	"context"
	"errors"
	"slices"

	"github.com/steadyplan/steadyplan/internal/guard"
	"github.com/steadyplan/steadyplan/internal/plugin/provider"
	"github.com/steadyplan/steadyplan/internal/plugin/relay"
	"github.com/steadyplan/steadyplan/internal/tf/contract"
)

// This file takes a call of any run to the memory, or to the process that should answer it.
//
// A widening can make a provider's settings unknown. Such a connection is served by the process that the
// baseline's settings configured, so no provider is ever configured with a value that only we made unknown.

// answerer answers the calls of one run.
type answerer struct {
	*Rehearsal
	calls  *calls
	isReal bool
	// informed says that the baseline has been made, and may be looked at.
	informed bool
	judgeOf  func(*planCall) guard.Judge
}

// link ties an engine's connection to the configurations that it may stand for. There are several if the
// settings that told them apart are now unknown.
type link struct {
	candidates []*configured
	// own says that the connection has a configured process to itself.
	own bool
}

// process returns the connection whose process answers for one of the candidates.
func (l *link) process(call relay.Call, c *configured) *relay.Conn {
	if l.own {
		return call.Conn
	}
	return c.conn
}

func (a *answerer) hook(ctx context.Context, call relay.Call, next relay.Handler) ([]byte, error) {
	link := a.calls.linkOf(call.Conn)
	switch {
	case call.Method == provider.Configure:
		return a.configure(ctx, call, next)
	case call.Method == provider.Stop && link != nil:
		return link.process(call, link.candidates[0]).Forward(ctx, call)
	case call.Method == provider.Stop, call.Method == provider.GetSchema, call.Method == provider.GetIdentitySchemas:
		return next(ctx, call) // an order, and two calls that the relay answers itself
	case link == nil:
		return a.respond(ctx, a.memory.beforeConfiguring(call), call, next)
	case call.Method == provider.CloseEphemeral:
		return nil, nil
	case call.Method == provider.RenewEphemeral:
		return a.memory.renew(ctx, call)
	case call.Method == provider.Plan:
		return a.plan(ctx, call, link)
	}
	chosen := a.choose(call, link.candidates)
	send := a.Guard.WatchingRefreshes(link.process(call, chosen).Forward)
	if call.Method == provider.OpenEphemeral {
		send = a.memory.opening(link.process(call, chosen))
	}
	return a.respond(ctx, chosen.world, call, send)
}

func (a *answerer) ask(ctx context.Context, to *configured, call relay.Call, send relay.Handler) (*answer, error) {
	return a.memory.ask(ctx, questionOf(to, call), a.calls, a.informed, call, send)
}

func (a *answerer) respond(ctx context.Context, to *configured, call relay.Call, send relay.Handler) ([]byte, error) {
	answer, err := a.ask(ctx, to, call, send)
	if err != nil {
		return nil, err
	}
	return answer.response, nil
}

// configure links a connection to the configurations that its own is, or could turn out to be.
func (a *answerer) configure(ctx context.Context, call relay.Call, next relay.Handler) ([]byte, error) {
	if a.informed {
		if candidates := a.candidatesFor(call); len(candidates) > 0 {
			a.calls.setLink(call.Conn, &link{candidates: candidates})
			return candidates[0].response, nil
		}
		if !a.isReal && a.reachesProvider && a.baseline.Plan != nil && hasUnknowns(call.Request) {
			a.calls.noteAmbiguity()
			return nil, errUnknownSettings
		}
	}
	own := false
	response, err := a.respond(ctx, a.memory.beforeConfiguring(call), call,
		func(ctx context.Context, call relay.Call) ([]byte, error) {
			response, err := next(ctx, call)
			own = err == nil
			if own {
				a.Guard.Configure(call)
				a.memory.addProvider(call, response)
			}
			return response, err
		})
	if err == nil {
		a.calls.setLink(call.Conn, &link{keep(a.memory.configurationsOf(call), hasSettingsOf(call)), own})
	}
	return response, err
}

var errUnknownSettings = errors.New("these settings are like none of the baseline's")

func (a *answerer) candidatesFor(call relay.Call) []*configured {
	known, isSame := a.memory.configurationsOf(call), hasSettingsOf(call)
	candidates := keep(known, isSame)
	// A widening can make one alias's settings the very same as another's, which were unknown anyway.
	if a.reachesProvider {
		others := keep(known, func(c *configured) bool { return !isSame(c) && couldBecome(call, c.request) })
		candidates = append(candidates, others...)
	}
	return candidates
}

func hasUnknowns(settings provider.ConfigureRequest) bool {
	return !settings.Config().Untyped().Cty().IsWhollyKnown()
}

// couldBecome reports whether a call's configuration is the baseline's with some values unknown.
func couldBecome(call relay.Call, baseline provider.ConfigureRequest) bool {
	block, err := call.Conn.Relay().Schemas().Provider()
	if err != nil {
		return false
	}
	decoded, ok := decodeAll(block, provider.ConfigureRequest(call.Request).Config(), baseline.Config())
	return ok && len(contract.Compatible(block, decoded[0], decoded[1])) == 0
}

// choose picks the configuration that a call is for. It goes by the baseline alone, and not by the order
// of calls, so that the real run chooses as the side plans did.
func (a *answerer) choose(call relay.Call, candidates []*configured) *configured {
	if len(candidates) == 1 {
		return candidates[0]
	}
	knowing := keep(candidates, func(c *configured) bool { return a.baseline.hasAsked(questionOf(c.world, call)) })
	if len(knowing) == 0 {
		if call.Method != provider.ValidateResource && call.Method != provider.ValidateData {
			a.calls.noteAmbiguity()
		}
		return candidates[0]
	}
	first := a.memory.responsesTo(questionOf(knowing[0].world, call))
	for _, other := range knowing[1:] {
		if !slices.EqualFunc(a.memory.responsesTo(questionOf(other.world, call)), first, bytes.Equal) {
			a.calls.noteAmbiguity()
		}
	}
	return knowing[0]
}

// plan answers a plan call. Where several configurations may be meant, all must give the same answer.
func (a *answerer) plan(ctx context.Context, call relay.Call, link *link) ([]byte, error) {
	candidates := link.candidates
	if len(candidates) > 1 {
		candidates = a.baseline.owners(call, candidates)
	}
	var chosen *planCall
	for _, candidate := range candidates {
		answer, err := a.ask(ctx, candidate, call, link.process(call, candidate).Forward)
		if err != nil {
			return nil, err
		}
		if chosen == nil {
			chosen = answer.plan
		} else if !bytes.Equal(chosen.response, answer.response) {
			a.calls.noteAmbiguity()
		}
	}
	decide := a.takeTurn
	if a.isReal {
		decide = a.realTurn
	}
	t, err := decide(ctx, chosen)
	if err != nil {
		return nil, err
	}
	a.calls.note(t)
	return t.answer.Response, nil
}

// keep returns a new list of the items that pass a test.
func keep[T any](items []T, wanted func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !wanted(item) })
}

// narrow is keep, but returns all the items if none passes.
func narrow[T any](items []T, likely func(T) bool) []T {
	if fewer := keep(items, likely); len(fewer) > 0 {
		return fewer
	}
	return items
}
