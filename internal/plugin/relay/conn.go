package relay

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/steadyplan/steadyplan/internal/plugin/provider"
)

// connState says which process serves a connection. The package comment has the diagram.
type connState uint8

const (
	// sharing has not been configured, and borrows the shared process for each call.
	sharing connState = iota
	// owning has a process to itself.
	owning
	// dormant was taken to be finished and has lost its process. Its next call starts another.
	dormant
	// pinned has a process to itself for good: it made a call whose effects a second process would lack.
	pinned
	// closed fails every call.
	closed
)

// Conn is one connection from an engine, which stands for one instance of the
// provider: one configuration in one graph walk.
type Conn struct {
	relay  *Relay
	socket string
	// stopped is cancelled when the engine interrupts this instance, and when the connection closes.
	stopped context.Context
	stop    context.CancelFunc

	state connState
	// own is the process of a connection that is owning or pinned, and otherwise nil.
	own *slot
	// configure is the engine's Configure request, which any further process gets too. It is nil until one comes.
	configure provider.ConfigureRequest
	users     users

	exposure exposure
	// extraCalls is read-locked by each extra call on the own process, so that locking it waits for them.
	extraCalls sync.RWMutex
	spare      spare
}

// users counts who still needs a connection's process.
type users struct {
	// engine is true until the engine disconnects.
	engine bool
	// keepers have called Keep, and not yet released.
	keepers int
	// calls are in flight.
	calls int
	// ephemerals are open ephemeral resources, which live in the process.
	ephemerals int
}

func (r *Relay) newConn() *Conn {
	c := &Conn{relay: r, users: users{engine: true}}
	c.stopped, c.stop = context.WithCancel(r.lifetime)
	return c
}

// Relay returns the relay that the connection belongs to.
func (c *Conn) Relay() *Relay { return c.relay }

// Socket returns the address that the engine dialled, which tells one engine from another.
func (c *Conn) Socket() string { return c.socket }

// Crash returns the stack trace of the process that serves this connection, if
// it has died or does so before ctx ends.
func (c *Conn) Crash(ctx context.Context) string {
	c.relay.mu.Lock()
	s := cmp.Or(c.own, c.relay.shared)
	c.relay.mu.Unlock()
	if s == nil {
		return ""
	}
	process, _ := s.wait(ctx) // one that failed to configure may still have a trace
	if process == nil {
		return ""
	}
	select {
	case <-process.Exited():
		process.Close()
		return process.Crash()
	case <-ctx.Done():
		return ""
	}
}

// Keep holds the connection's process for the caller: Forward, Plan and Validate go on working after the engine has
// gone, until release or the relay's Close. Call it while the engine is connected, as from a hook; it does not bring
// a closed connection back. Calling release twice is harmless.
func (c *Conn) Keep() (release func()) {
	c.relay.mu.Lock()
	defer c.relay.mu.Unlock()
	c.users.keepers++
	return sync.OnceFunc(func() {
		c.relay.mu.Lock()
		defer c.relay.mu.Unlock()
		c.users.keepers--
		c.closeIfUnused()
	})
}

// disconnect says that the engine has gone. Saying so twice is harmless.
func (c *Conn) disconnect() {
	c.relay.mu.Lock()
	defer c.relay.mu.Unlock()
	c.users.engine = false
	c.closeIfUnused()
}

// isStopped reports whether the engine has interrupted this instance, or the connection has closed.
func (c *Conn) isStopped() bool { return c.stopped.Err() != nil }

// The transitions follow. The caller of each holds the lock.

// takeShared leads from sharing to owning. The next connection that shares gets a fresh process.
func (c *Conn) takeShared() {
	r := c.relay
	c.state = owning
	c.own = r.sharedSlot()
	r.shared = nil
	r.conns = append(r.conns, c)
}

// sleep leads from owning to dormant.
func (c *Conn) sleep() {
	c.state = dormant
	c.endProcesses()
}

// wake leads from dormant to owning: the connection was not finished after all.
func (c *Conn) wake() {
	c.state = owning
	c.own = c.relay.launch(c.configure)
	c.relay.walk.grow()
}

// pin leads from owning or dormant to pinned.
func (c *Conn) pin() {
	if c.state == dormant {
		c.wake()
	}
	if c.state == owning {
		c.state = pinned
	}
}

// closeIfUnused leads from any state to closed, once the engine has gone and nobody keeps the connection.
func (c *Conn) closeIfUnused() {
	if c.users.engine || c.users.keepers > 0 {
		return
	}
	c.state = closed
	c.stop()
	c.endProcesses()
	c.relay.conns = slices.DeleteFunc(c.relay.conns, func(other *Conn) bool { return other == c })
}

func (c *Conn) endProcesses() {
	c.relay.end(c.own)
	c.relay.end(c.spare.slot)
	c.own, c.spare.slot = nil, nil
}
