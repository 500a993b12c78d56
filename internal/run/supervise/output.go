package supervise

import (
	"errors"
	"io"
	"os"
	"os/exec"
	"sync"
	"syscall"
)

// Run runs cmd on the user's own input. stdout and stderr get what it prints, and must pass that on to
// the user's outputs. If those are one file, the engine's are too, which keeps their order; all then
// goes to stdout.
func (w *Worker) Run(cmd *exec.Cmd, stdout, stderr io.Writer) (Status, error) {
	out, err := w.newTap(os.Stdout, stdout)
	if err != nil {
		return failed, err
	}
	errs, ourEnds := out, []*os.File{out.ourEnd}
	if !sameOutput(os.Stdout, os.Stderr) {
		errs, err = w.newTap(os.Stderr, stderr)
		if err != nil {
			out.close()
			return failed, err
		}
		ourEnds = append(ourEnds, errs.ourEnd)
	}
	w.stdout.Store(out)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, out.engineEnd, errs.engineEnd
	status, err := w.runEngine(cmd, ourEnds...)
	out.close()
	errs.close()
	if out.broken.Load() || errs.broken.Load() {
		w.cancel()
		status = killedBy(syscall.SIGPIPE)
	}
	return status, err
}

// CatchUp returns once all that the engine has printed so far has been written to Run's stdout.
func (w *Worker) CatchUp() { w.stdout.Load().catchUp() }

// Interrupt stops the engine as Ctrl-C does, unless something has already.
func (w *Worker) Interrupt() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.interruptOnce(syscall.SIGINT)
}

// Write writes to one of the user's outputs in an engine's place. If the reader has gone,
// the run ends as the engine's would have.
func (w *Worker) Write(user *os.File, text []byte) {
	if _, err := user.Write(text); errors.Is(err, syscall.EPIPE) {
		w.mu.Lock()
		defer w.mu.Unlock()
		w.interruptOnce(syscall.SIGPIPE)
	}
}

// HoldOutput keeps back what engines print until show returns. If that is with
// false, the user never sees it, and the engine is interrupted.
func (w *Worker) HoldOutput(show func() bool) {
	w.held = sync.OnceValue(func() bool {
		shown := show()
		if !shown {
			w.withdraw()
		}
		return shown
	})
}

// withdraw stops the engine that is running, and any that starts later.
func (w *Worker) withdraw() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.withdrawn = true
	if w.engine == nil {
		return
	}
	if err := w.engine.Signal(os.Interrupt); err != nil {
		_ = w.engine.Kill() // Windows has no other signal
	}
}
