package supervise

import (
	"bytes"
	"errors"
	"io"
	"os"
	"sync"
	"sync/atomic"
	"syscall"
	"time"
)

// tap stands between the engine and one of the user's outputs.
type tap struct {
	engineEnd, ourEnd *os.File
	// stopResizing ends the copying of the user's terminal size.
	stopResizing func()
	drained      chan struct{}
	// reads goes up before and after each read, so it is odd while we wait for the engine.
	reads atomic.Int64
	// broken says that the user's reader has gone.
	broken atomic.Bool

	// catchingUp lets one caller at a time wait for a marker, and markerSent says that one is on its way.
	catchingUp sync.Mutex
	markerSent atomic.Bool
	markerSeen chan struct{}
}

// newTap starts to pass on whatever is written to the tap's engineEnd.
func (w *Worker) newTap(user *os.File, show io.Writer) (*tap, error) {
	t := &tap{drained: make(chan struct{}), stopResizing: func() {}, markerSeen: make(chan struct{}, 1)}
	if !t.openTerminal(user) {
		var err error
		t.ourEnd, t.engineEnd, err = os.Pipe()
		if err != nil {
			return nil, err
		}
	}
	go func() {
		if w.held != nil && !w.held() {
			show = io.Discard
		}
		t.drain(show, w.outputClosed)
	}()
	return t, nil
}

// drain goes on reading when the user's end has closed, so that the engine
// neither blocks nor dies.
func (t *tap) drain(show io.Writer, closed func()) {
	defer close(t.drained)
	defer t.stopResizing()
	pass := func(text []byte) {
		if _, err := show.Write(text); errors.Is(err, syscall.EPIPE) && !t.broken.Swap(true) {
			closed()
		}
	}
	buffer := make([]byte, 64<<10)
	for {
		t.reads.Add(1)
		n, err := t.ourEnd.Read(buffer)
		t.reads.Add(1)
		if err != nil {
			return
		}
		text := buffer[:n]
		if before, after, found := bytes.Cut(text, outputMarker); found && t.markerSent.Swap(false) {
			pass(before)
			t.markerSeen <- struct{}{}
			text = after
		}
		pass(text)
	}
}

// outputMarker is one byte, so that no read divides it, and one that an engine does not print.
var outputMarker = []byte{0}

// catchUp sends a marker after what the engine has written, and waits for it to come out.
func (t *tap) catchUp() {
	t.catchingUp.Lock()
	defer t.catchingUp.Unlock()
	t.markerSent.Store(true)
	if _, err := t.engineEnd.Write(outputMarker); err != nil {
		return // the engine has ended
	}
	select {
	case <-t.markerSeen:
	case <-t.drained:
	}
}

// Silence is counted in ticks, so that a stall of the whole process counts once.
const (
	tick        = 100 * time.Millisecond
	silentTicks = 15
)

// close waits for what the engine wrote, but not for a child of its that keeps
// the other end open and says nothing.
func (t *tap) close() {
	t.engineEnd.Close()
	go func() {
		<-t.drained // which may be long after we have stopped waiting
		t.ourEnd.Close()
	}()
	for silent := 0; silent < silentTicks; silent++ {
		before := t.reads.Load()
		select {
		case <-t.drained:
			return
		case <-time.After(tick):
		}
		waitedThroughout := before%2 == 1 && t.reads.Load() == before
		if !waitedThroughout {
			silent = 0
		}
	}
	t.stopResizing()
}
