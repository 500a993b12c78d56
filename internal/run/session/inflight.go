package session

import (
	"context"
	"sync/atomic"

	"github.com/steadyplan/steadyplan/internal/plugin/provider"
	"github.com/steadyplan/steadyplan/internal/plugin/relay"
	"github.com/steadyplan/steadyplan/internal/run/supervise"
)

// finishingInFlight wraps one relay's hook. When steadyplan is killed, the worker
// interrupts the engine so that it starts nothing new. The engine then asks the
// provider to stop, which would cut short a create and leave its object tainted.
// Nobody asked for that, so the provider is not told.
func finishingInFlight(worker *supervise.Worker, hook relay.Hook) relay.Hook {
	var applying atomic.Int64
	return func(ctx context.Context, call relay.Call, next relay.Handler) ([]byte, error) {
		if call.Method == provider.Stop && applying.Load() > 0 && worker.Orphaned() {
			return nil, nil
		}
		if call.Method == provider.Apply {
			applying.Add(1)
			defer applying.Add(-1)
		}
		return hook(ctx, call, next)
	}
}

// afterSignals wraps one relay's hook, and holds each answer back while a signal is on its way to the engine.
// Passing one on takes a moment, in which an engine that got its answer could run far ahead.
func afterSignals(worker *supervise.Worker, hook relay.Hook) relay.Hook {
	return func(ctx context.Context, call relay.Call, next relay.Handler) ([]byte, error) {
		defer worker.AwaitDelivery()
		return hook(ctx, call, next)
	}
}
