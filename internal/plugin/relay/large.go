package relay

import (
	"runtime"
	"runtime/debug"
	"sync"
	"time"
)

// This file keeps a very large value from costing many times its size in memory. Passing one on and
// looking into it leaves copies behind. Left alone, Go lets the heap grow to twice what is in use,
// and holds on to that while the engine reaches its own peak.

const (
	// largeRequest is the size in bytes from which the copies are worth the time to collect them.
	largeRequest = 2 << 20
	// tightGCPercent is how far the heap may outgrow what is in use, during large calls.
	tightGCPercent = 25
	// quietTime lets an answer leave, and a row of large calls count as one.
	quietTime = 30 * time.Millisecond
)

// largeCalls serves all relays, as the garbage collector does.
var largeCalls = &heapTrimmer{setGCPercent: debug.SetGCPercent, giveBack: giveBackMemory}

// heapTrimmer has garbage collected early while any large call is under way, and gives the memory back
// to the system after the last.
type heapTrimmer struct {
	setGCPercent func(percent int) (previous int)
	giveBack     func()

	mu       sync.Mutex
	underWay int
	// usualPercent is the user's setting, while ours is in force.
	usualPercent int
	quiet        *time.Timer
}

// begin notes a large call. The caller must call end after it.
func (h *heapTrimmer) begin() {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.underWay++
	if h.underWay > 1 {
		return
	}
	if h.quiet != nil {
		h.quiet.Stop()
	}
	h.usualPercent = h.setGCPercent(tightGCPercent)
}

func (h *heapTrimmer) end() {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.underWay--
	if h.underWay > 0 {
		return
	}
	h.setGCPercent(h.usualPercent)
	h.quiet = time.AfterFunc(quietTime, h.giveBack)
}

func giveBackMemory() {
	runtime.GC() // pooled buffers outlive one collection, and the next line makes the second
	debug.FreeOSMemory()
}
