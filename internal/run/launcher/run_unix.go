//go:build unix

package launcher

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"syscall"

	"github.com/steadyplan/steadyplan/internal/run/supervise"
	"github.com/steadyplan/steadyplan/internal/tf/engine"
)

// run starts the watcher and then becomes the launcher, which so has the very
// process, signals and exit status that it would have had without us.
func (l launch) run(args []string, env engine.Env) (supervise.Status, error) {
	// The watcher follows one thread, which must be the one that executes the launcher.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	_, reply, err := startWatcher(watchRequest{Launch: l}, env)
	if err != nil {
		return supervise.Status{}, err
	}
	if reply.CannotFollow != "" {
		l.warnByNameOnly(reply.CannotFollow)
	}
	return supervise.Become(l.Path, args, l.environment(env, reply.Shims))
}

// CanFollow returns nil if the launcher is guarded however it starts the engine.
// Otherwise it is guarded only if it does so by name, and the error says why.
// The launcher is not run.
func CanFollow(launcher engine.Engine, env engine.Env) error {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	watcher, reply, err := startWatcher(watchRequest{Launch: launch{Path: launcher.Path}, OnlyAsk: true}, env)
	if err != nil {
		return err
	}
	if err := watcher.Wait(); err != nil {
		return err
	}
	if reply.CannotFollow != "" {
		return errors.New(reply.CannotFollow)
	}
	return nil
}

// startWatcher returns once a watcher is ready for the calling thread to go on.
func startWatcher(req watchRequest, env engine.Env) (*exec.Cmd, watchReply, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, watchReply{}, fmt.Errorf("finding our own executable: %w", err)
	}
	watcher := &exec.Cmd{Path: self, Args: []string{watcherName}, Env: env, Stderr: os.Stderr}
	// In a session of its own, it gets none of the signals that are meant for the run.
	watcher.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	requests, inErr := watcher.StdinPipe()
	replies, outErr := watcher.StdoutPipe()
	if err := errors.Join(inErr, outErr); err != nil {
		return nil, watchReply{}, err
	}
	if err := watcher.Start(); err != nil {
		return nil, watchReply{}, fmt.Errorf("starting the launcher's watcher: %w", err)
	}

	req.Process = os.Getpid()
	req.Thread = inviteTracer(watcher.Process.Pid)
	_ = json.NewEncoder(requests).Encode(req) // if this fails, so does reading the reply
	var reply watchReply
	if err := json.NewDecoder(replies).Decode(&reply); err != nil {
		return nil, watchReply{}, fmt.Errorf("the launcher's watcher did not start: %w", err)
	}
	return watcher, reply, nil
}
