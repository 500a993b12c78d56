package bundle

import (
	"context"
	"fmt"
	"io"
	"sync"
	"sync/atomic"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/steadyplan/steadyplan/internal/plugin/provider"
	"github.com/steadyplan/steadyplan/internal/plugin/relay"
	"github.com/steadyplan/steadyplan/internal/report"
	"github.com/steadyplan/steadyplan/internal/run/session"
	"github.com/steadyplan/steadyplan/internal/tf/engine"
)

// process is one running bundle. The engine starts one for each provider
// configuration, and others just to read the schema or to validate.
type process struct {
	env    engine.Env
	stderr io.Writer

	// configuration is nil until the engine has configured the provider.
	configuration atomic.Pointer[configuration]
	crashShown    sync.Once
}

// hook is the relay's: it sees every call of the engine.
func (p *process) hook(ctx context.Context, call relay.Call, next relay.Handler) ([]byte, error) {
	response, err := p.route(ctx, call, next)
	// After an error the engine does not close a provider before it shows traces.
	if status.Code(err) == codes.Unavailable {
		ctx, cancel := context.WithTimeout(ctx, crashWait)
		defer cancel()
		p.showCrash(call.Conn.Crash(ctx))
	}
	return response, err
}

// route sends plans and applies through the guard, and the rest straight on.
func (p *process) route(ctx context.Context, call relay.Call, next relay.Handler) ([]byte, error) {
	c := p.configuration.Load()
	switch {
	case call.Method == provider.Configure:
		return p.configure(ctx, call, next)
	case c != nil && call.Method == provider.Plan:
		return c.plan(ctx, call, next)
	case c != nil && call.Method == provider.Apply:
		return c.apply(ctx, call, next)
	default:
		return next(ctx, call)
	}
}

// configure reads the user's rules here, where a mistake in them can stop the run before any plan.
func (p *process) configure(ctx context.Context, call relay.Call, next relay.Handler) ([]byte, error) {
	c, err := newConfiguration(call, p.env)
	if err != nil {
		return provider.ConfigureResponse(nil).WithDiagnostic(provider.Diagnostic{
			Error:   true,
			Summary: "steadyplan could not read its rules",
			Detail: report.InertLines(err.Error()) +
				"\n\nCorrect this, or set STEADYPLAN_OFF=1 to run the official provider by itself.",
		}), nil
	}
	answer, err := next(ctx, call)
	if err != nil {
		return nil, err
	}
	p.configuration.Store(c)
	response := provider.ConfigureResponse(answer)
	for _, problem := range session.CheckRules(c.rules, call.Conn.Relay()) {
		response = response.WithDiagnostic(provider.Diagnostic{
			Summary: "A steadyplan rule can never apply",
			Detail:  report.InertLines(problem.String()),
		})
	}
	return response, nil
}

const (
	// crashWait is how long a provider that has stopped answering gets to die.
	crashWait = 5 * time.Second
	// traceLead lets the engine read a trace before the error that ends its run.
	traceLead = 250 * time.Millisecond
)

// showCrash leaves the trace where the engine looks for that of a provider.
func (p *process) showCrash(trace string) {
	if trace == "" {
		return
	}
	p.crashShown.Do(func() {
		fmt.Fprintln(p.stderr, trace)
		time.Sleep(traceLead)
	})
}
