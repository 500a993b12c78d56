package supervise

import (
	"os"
	"os/signal"
	"slices"
	"sync"
	"syscall"
	"time"
)

// A receiver takes this process's signals, and can tell when it has had them all.
type receiver struct {
	settling sync.Mutex
	marked   chan struct{}
}

// listen calls handle with each signal that an engine should get, one at a time.
//
// It catches rather than ignores, so that children start with the default
// handling. A hangup that nohup had us ignore stays ignored for them. An interrupt
// does not, since the engines answer one even as a background job.
func listen(handle func(syscall.Signal)) *receiver {
	signals := make(chan os.Signal, 64)
	for _, sig := range forwarded {
		if sig == os.Interrupt || !signal.Ignored(sig) {
			signal.Notify(signals, sig)
		}
	}
	catchMarker(signals)

	r := &receiver{marked: make(chan struct{}, 1)}
	go func() {
		for sig := range signals {
			if slices.Contains(forwarded, sig) {
				handle(sig.(syscall.Signal))
				continue
			}
			select {
			case r.marked <- struct{}{}:
			default:
			}
		}
	}()
	return r
}

// markerTimeout only keeps a lost marker from hanging the run.
const markerTimeout = 2 * time.Second

// settle returns once the signals sent so far have been handled. It sends a marker
// the same way, because on a busy machine no length of time is sure to be enough.
func (r *receiver) settle() {
	r.settling.Lock()
	defer r.settling.Unlock()
	select {
	case <-r.marked: // left by a marker that was not ours
	default:
	}
	if !sendMarker() {
		return
	}
	select {
	case <-r.marked:
	case <-time.After(markerTimeout):
	}
}
