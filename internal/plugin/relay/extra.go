package relay

import (
	"context"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/steadyplan/steadyplan/internal/plugin/provider"
)

// This file holds the calls that a hook makes of its own accord. None of them
// may cost the engine an answer, whatever the provider does.
//
// While a connection has only read and planned, they go to its own process,
// which spares a start, a login and the memory of a second one. If one brings
// that process down, it is replaced and the engine's calls are made again.
// From then on, and once a call could not be made again, they go to a spare.

// exposure says whether extra calls go to a connection's own process. The package comment has the diagram.
type exposure uint8

const (
	// unexposed has had none. If the process dies, that is not our doing.
	unexposed exposure = iota
	// exposed has had some, which may be why the process dies.
	exposed
	// draining takes no more, and waits for those in flight.
	draining
	// sheltered sends them all to a spare.
	sheltered
)

// extraCall is a question to whichever process is picked for it.
type extraCall func(context.Context, *provider.Process) error

// Validate checks a configuration that the engine did not ask about.
func (c *Conn) Validate(
	ctx context.Context, resourceType string, config provider.Encoded,
) (provider.Diagnostics, error) {
	var diagnostics provider.Diagnostics
	err := c.extra(ctx, func(ctx context.Context, process *provider.Process) (err error) {
		diagnostics, err = process.ValidateResource(ctx, resourceType, config)
		return err
	})
	return diagnostics, err
}

// Plan makes a plan call that the engine did not ask for.
func (c *Conn) Plan(ctx context.Context, request provider.PlanRequest) (provider.PlanResponse, error) {
	var response provider.PlanResponse
	err := c.extra(ctx, func(ctx context.Context, process *provider.Process) (err error) {
		response, err = process.Plan(ctx, request)
		return err
	})
	return response, err
}

func (c *Conn) extra(ctx context.Context, call extraCall) error {
	// The engine's Stop ends our calls as it does its own.
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	stopWatching := context.AfterFunc(c.stopped, cancel)
	defer stopWatching()

	s := c.expose()
	if s == nil {
		return c.onSpare(ctx, call)
	}
	defer c.extraCalls.RUnlock()
	process, err := s.wait(ctx)
	if err == nil {
		err = call(ctx, process)
	}

	c.relay.mu.Lock()
	defer c.relay.mu.Unlock()
	c.users.calls--
	if err != nil && !c.isStopped() {
		c.replaceOwn(s)
	}
	return err
}

// expose returns the own process, with c.extraCalls read-locked, or nil if it may not take an extra call.
func (c *Conn) expose() *slot {
	c.extraCalls.RLock()
	c.relay.mu.Lock()
	defer c.relay.mu.Unlock()
	open := c.exposure == unexposed || c.exposure == exposed
	if !open || c.own == nil || c.configure == nil || c.isStopped() {
		c.extraCalls.RUnlock()
		return nil
	}
	c.exposure = exposed
	c.users.calls++
	return c.own
}

// shelter comes before a call that could not be made again. It waits for the extra calls on the own process, and
// allows no more.
func (c *Conn) shelter() {
	c.relay.mu.Lock()
	defer c.relay.mu.Unlock()
	switch {
	case c.configure == nil:
		// There can be no extra calls yet.
	case c.exposure == exposed || c.exposure == draining:
		c.exposure = draining
		c.relay.mu.Unlock()
		c.extraCalls.Lock()
		defer c.extraCalls.Unlock()
		c.relay.mu.Lock()
		c.exposure = sheltered
	default:
		c.exposure = sheltered
	}
}

// shouldRetry reports whether an engine's call on s may have failed because of an extra one, and so deserves
// another try on the process that replaces s.
func (c *Conn) shouldRetry(s *slot, err error) bool {
	c.relay.mu.Lock()
	defer c.relay.mu.Unlock()
	processLost := status.Code(err) == codes.Unavailable
	mayBeOurDoing := c.exposure == exposed || c.exposure == draining
	if processLost && mayBeOurDoing && !c.isStopped() {
		c.replaceOwn(s)
	}
	if s.expendable && c.state != closed {
		return true
	}
	if processLost {
		s.failedEngine = true
	}
	return false
}

// replaceOwn exchanges a process that an extra call has crashed or hung, unless that has been done. The caller holds
// the lock.
func (c *Conn) replaceOwn(s *slot) {
	if c.own != s {
		return
	}
	s.expendable = true
	c.exposure = sheltered
	c.relay.end(s)
	c.own = c.relay.launch(c.configure)
}
