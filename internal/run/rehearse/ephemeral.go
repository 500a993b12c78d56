package rehearse

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/steadyplan/steadyplan/internal/plugin/provider"
	"github.com/steadyplan/steadyplan/internal/plugin/relay"
)

// This file keeps each ephemeral resource open until all planning is over.
//
// A provider that was configured with a token goes on answering the other runs, so the token must outlive
// the run that opened it. The runs therefore share it, which also keeps their requests alike and never
// opens a tunnel twice. An engine's call to close it is answered at once, and made at the end.

// lease is an open ephemeral resource.
type lease struct {
	conn    *relay.Conn
	release func()

	mu      sync.Mutex
	current provider.Lease
	// privates holds every name that an engine may know it by. Each renewal gives it another.
	privates []string
}

// closeTimeout keeps a provider that does not answer from holding up a run that was interrupted.
const closeTimeout = 10 * time.Second

// opening returns a handler that opens an ephemeral resource on a connection, and keeps it.
func (m *memory) opening(conn *relay.Conn) relay.Handler {
	return func(ctx context.Context, call relay.Call) ([]byte, error) {
		response, err := conn.Forward(ctx, call)
		if opened, ok := provider.LeaseOf(call.Request, response); ok && err == nil {
			m.mu.Lock()
			defer m.mu.Unlock()
			m.leases = append(m.leases, &lease{
				conn: conn, release: conn.Keep(), current: opened, privates: []string{opened.Private()},
			})
		}
		return response, err
	}
}

// renew renews every lease that a request may mean.
func (m *memory) renew(ctx context.Context, call relay.Call) (response []byte, err error) {
	m.mu.Lock()
	leases := slices.Clone(m.leases)
	m.mu.Unlock()
	for _, l := range leases {
		if l.isMeantBy(call) && err == nil {
			response, err = l.renew(ctx)
		}
	}
	return response, err
}

func (l *lease) isMeantBy(call relay.Call) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	asked := provider.Lease(call.Request)
	return l.conn.Relay() == call.Conn.Relay() && l.current.Type() == asked.Type() &&
		slices.Contains(l.privates, asked.Private())
}

func (l *lease) renew(ctx context.Context) ([]byte, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	response, err := l.conn.Forward(ctx, relay.Call{Method: provider.RenewEphemeral, Request: l.current})
	if err == nil {
		l.current = l.current.Renewed(response)
		l.privates = append(l.privates, l.current.Private())
	}
	return response, err
}

// closeLeases closes the last one first, since it may have been opened by means of an earlier one.
// Once ctx has ended, it waits only for closeTimeout.
func (m *memory) closeLeases(ctx context.Context) (warnings []string) {
	m.mu.Lock()
	leases := m.leases
	m.leases = nil
	m.mu.Unlock()

	patient, giveUp := context.WithCancel(context.WithoutCancel(ctx))
	defer giveUp()
	stopWatching := context.AfterFunc(ctx, func() { time.AfterFunc(closeTimeout, giveUp) })
	defer stopWatching()
	for _, l := range slices.Backward(leases) {
		if err := l.close(patient); err != nil {
			warnings = append(warnings, err.Error())
		}
	}
	return warnings
}

func (l *lease) close(ctx context.Context) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	defer l.release()
	response, err := l.conn.Forward(ctx, relay.Call{Method: provider.CloseEphemeral, Request: l.current})
	if err != nil || provider.EphemeralDiagnostics(response).HasError() {
		// What the provider says may hold a value.
		return fmt.Errorf("an ephemeral %s of the plan could not be closed, and may still be open. "+
			"TF_LOG=error shows the provider's reason", l.current.Type())
	}
	return nil
}
