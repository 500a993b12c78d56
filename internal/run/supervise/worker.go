package supervise

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"sync"
	"sync/atomic"
	"syscall"

	"github.com/steadyplan/steadyplan/internal/settings"
)

// IsWorker reports whether this process is the worker.
func IsWorker() bool { return os.Getenv(settings.WorkerVariable) != "" }

// Worker starts engines and passes signals on to them.
type Worker struct {
	ctx      context.Context
	cancel   context.CancelFunc
	receiver *receiver
	// front and keeper are nil on Windows.
	front  *frontLink
	keeper *keeperLink
	// held is set by HoldOutput. It waits to know whether output may be shown.
	held func() bool
	// stdout is the standard output of the engine that is running, or that ran last.
	stdout atomic.Pointer[tap]

	mu sync.Mutex
	// engine is nil between runs.
	engine *os.Process
	// stoppedBy is the signal that is ending the run, or zero. Once it is set, the
	// engine has been interrupted or is about to be.
	stoppedBy syscall.Signal
	unmatched []*arrival
	// delivered is closed once the latest of those has been dealt with.
	delivered chan struct{}
	// withdrawn says that the engine's output is not to be shown, so it need not run.
	withdrawn bool
	orphaned  bool
}

// NewWorker takes over this process's signals.
func NewWorker() *Worker {
	w := &Worker{}
	w.ctx, w.cancel = context.WithCancel(context.Background())
	w.front, w.keeper = openLinks(os.Getenv(settings.WorkerVariable))
	os.Unsetenv(settings.WorkerVariable)
	// A signal that comes at once must find the receiver in place.
	w.mu.Lock()
	defer w.mu.Unlock()
	w.receiver = listen(func(sig syscall.Signal) { w.arrive(arrival{signal: sig}) })
	if w.front != nil {
		go w.front.listen(func(sig syscall.Signal) { w.arrive(arrival{signal: sig, atFront: true}) }, w.frontKilled)
	}
	return w
}

// Context is cancelled at the first signal, and when the front is gone. No
// further run of the engine begins after that.
func (w *Worker) Context() context.Context { return w.ctx }

// Interrupted returns the status to end with if a signal came and no engine
// was there to answer it.
func (w *Worker) Interrupted() Status {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.stoppedBy == 0 {
		return failed
	}
	return killedBy(w.stoppedBy)
}

// Orphaned reports whether the run is ending because the front was killed, and
// not because anyone asked the engine to stop.
func (w *Worker) Orphaned() bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.orphaned
}

// RemoveIfKilled names the run's private directory. If it is still there when
// this process has gone, it is removed, and the ProviderGroup is ended.
func (w *Worker) RemoveIfKilled(dir string) {
	w.keeper.update(func(c *cleanup) { c.Dir = []byte(dir) })
}

// ProviderGroup returns the process group for providers to join, or zero for
// this process's own. Outside the user's group, a SIGTERM to that does not end
// a change in flight.
func (w *Worker) ProviderGroup() int { return w.keeper.providerGroup() }

// ErrInterrupted means that the engine was not started, because of a signal.
var ErrInterrupted = errors.New("interrupted")

// runEngine runs cmd, of whose stdout and stderr outputs are our ends.
func (w *Worker) runEngine(cmd *exec.Cmd, outputs ...*os.File) (Status, error) {
	if w.ctx.Err() != nil {
		return failed, ErrInterrupted
	}
	if err := cmd.Start(); err != nil {
		return failed, err
	}
	w.keeper.update(func(c *cleanup) { c.Engine = cmd.Process.Pid }, outputs...)
	w.adopt(cmd.Process)

	status, err := await(cmd)
	w.keeper.update(func(c *cleanup) { c.Engine = 0 })
	w.mu.Lock()
	defer w.mu.Unlock()
	w.engine = nil
	return status, err
}

// adopt makes a process that has just started the one that signals go to.
func (w *Worker) adopt(engine *os.Process) {
	w.receiver.settle()
	w.mu.Lock()
	defer w.mu.Unlock()
	w.engine = engine
	switch {
	case w.withdrawn:
		_ = engine.Kill()
	case w.stoppedBy != 0:
		// It may have missed the signal, and has done no work yet that a second could spoil.
		w.unmatched = nil
		w.signalEngine(w.stoppedBy)
	}
}
