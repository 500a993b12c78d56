package relay

import (
	"bytes"
	"slices"

	"github.com/steadyplan/steadyplan/internal/plugin/provider"
)

// This file guesses which connections belong to a graph walk that is over, and ends their processes. Without it a
// run would hold a process for each configuration in every walk. A wrong guess costs one more start: see Conn.wake.
//
// The caller of each function but EndWalk holds the lock.

// walkSize is what is known about how many configurations of the provider one walk uses.
type walkSize struct {
	// most is their greatest number, or zero if that is unknown.
	most int
	// hasTwins says that several have the same settings. It matters only while their number is unknown.
	hasTwins bool
}

// grow learns from a wrong guess, so that it is not made again.
func (w *walkSize) grow() {
	if w.most > 0 {
		w.most++
	} else {
		w.hasTwins = true
	}
}

// EndWalk says that the engine's graph walk is over, so that there is nothing to guess.
func (r *Relay) EndWalk() {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, c := range r.conns {
		if c.maySleep() && c.isIdle() {
			c.sleep()
		}
	}
}

// endBeyondWalk makes room for one more configuration, where their number is known. The oldest give way.
func (r *Relay) endBeyondWalk() {
	if r.walk.most == 0 {
		return
	}
	owners := slices.DeleteFunc(slices.Clone(r.conns), func(c *Conn) bool { return !c.maySleep() })
	excess := len(owners) + 1 - r.walk.most
	for _, c := range owners {
		if excess > 0 && c.isIdle() {
			c.sleep()
			excess--
		}
	}
}

// endEarlierWalkOf makes room where the number of configurations is unknown: the same settings again are taken for
// the same configuration in a later walk.
func (r *Relay) endEarlierWalkOf(configure provider.ConfigureRequest) {
	if r.walk.most > 0 || r.walk.hasTwins {
		return
	}
	for _, c := range r.conns {
		if c.maySleep() && c.isIdle() && bytes.Equal(c.configure, configure) {
			c.sleep()
			return
		}
	}
}

// maySleep reports whether the connection has a process that another could replace.
func (c *Conn) maySleep() bool { return c.state == owning && c.users.keepers == 0 }

// isIdle reports whether the own process holds nothing for the engine just now.
func (c *Conn) isIdle() bool { return c.users.calls == 0 && c.users.ephemerals == 0 }
