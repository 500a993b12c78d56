package supervise

import (
	"slices"
	"syscall"
	"time"
)

// The engine must get each signal exactly once: at a second interrupt it exits
// without saving its state. Nothing tells a process whether a signal was for its
// whole group, as Ctrl-C is. But such a one arrives twice, at the front and at the
// worker, and has then reached the engine too. One that arrives once is passed on.

// arrival is a signal at one of our two processes.
type arrival struct {
	signal  syscall.Signal
	atFront bool
}

// sameSignal is how far apart a sender's two deliveries of one signal may be.
const sameSignal = 200 * time.Millisecond

func (w *Worker) arrive(a arrival) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.stop(a.signal)
	if w.front == nil {
		return // a Windows console signals all its processes
	}
	isSame := func(other *arrival) bool { return other.signal == a.signal && other.atFront != a.atFront }
	if i := slices.IndexFunc(w.unmatched, isSame); i >= 0 {
		w.unmatched = slices.Delete(w.unmatched, i, i+1)
		w.keeper.passToProviders(a.signal)
		return
	}
	w.unmatched = append(w.unmatched, &a)
	delivered := make(chan struct{})
	w.delivered = delivered
	w.decideLater(func() {
		defer close(delivered)
		if i := slices.Index(w.unmatched, &a); i >= 0 {
			w.unmatched = slices.Delete(w.unmatched, i, i+1)
			w.signalEngine(a.signal)
		}
	})
}

// AwaitDelivery waits until the engine has been given any signal that has come here.
func (w *Worker) AwaitDelivery() {
	w.mu.Lock()
	delivered := w.delivered
	w.mu.Unlock()
	if delivered != nil {
		<-delivered
	}
}

// decideLater calls decide, under the lock, once any signal that was sent along
// with the present event has arrived.
func (w *Worker) decideLater(decide func()) {
	time.AfterFunc(sameSignal, func() {
		w.receiver.settle()
		w.front.settle()
		w.mu.Lock()
		defer w.mu.Unlock()
		decide()
	})
}

// frontKilled keeps the engine from starting changes that nobody waits for.
func (w *Worker) frontKilled() {
	w.receiver.settle()
	w.mu.Lock()
	defer w.mu.Unlock()
	// Some callers answer Ctrl-C by killing their child, before it can tell us that it had the signal too.
	w.unmatched = slices.DeleteFunc(w.unmatched, func(a *arrival) bool { return !a.atFront })
	w.orphaned = w.stoppedBy == 0
	w.interruptOnce(syscall.SIGINT)
}

// outputClosed stops an engine whose reader has gone. Alone it would have died
// of SIGPIPE; an interrupt lets it save its state first.
func (w *Worker) outputClosed() {
	w.decideLater(func() { w.interruptOnce(syscall.SIGPIPE) })
}

// The methods below need the lock.

// stop notes that the run is to end.
func (w *Worker) stop(cause syscall.Signal) {
	w.stoppedBy = cause
	w.cancel()
	w.keeper.update(func(c *cleanup) { c.Interrupted = true })
}

// interruptOnce interrupts the engine, unless something else has.
func (w *Worker) interruptOnce(cause syscall.Signal) {
	if w.stoppedBy == 0 {
		w.stop(cause)
		w.signalEngine(syscall.SIGINT)
	}
}

func (w *Worker) signalEngine(sig syscall.Signal) {
	if w.engine != nil {
		_ = w.engine.Signal(sig) // it may have just ended
	}
}
