package supervise

import (
	"context"
	"os/exec"
	"time"
)

// RunAside runs an engine that takes no lock and changes nothing, also while another is running. It has
// no terminal to ask at and gets none of the user's signals: it is killed when ctx or the run ends.
func (w *Worker) RunAside(ctx context.Context, cmd *exec.Cmd) (Status, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	stopWatching := context.AfterFunc(w.ctx, cancel)
	defer stopWatching()
	if ctx.Err() != nil || w.ctx.Err() != nil {
		return failed, ErrInterrupted
	}
	detach(cmd)
	cmd.WaitDelay = time.Second // a child of its may keep the output open
	if err := cmd.Start(); err != nil {
		return failed, err
	}
	stopKilling := context.AfterFunc(ctx, func() { killDetached(cmd.Process) })
	status, err := await(cmd)
	if !stopKilling() {
		return failed, ErrInterrupted
	}
	return status, err
}
