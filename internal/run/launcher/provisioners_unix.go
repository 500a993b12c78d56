//go:build unix

package launcher

import (
	"errors"
	"os"
	"os/exec"
	"runtime"

	"github.com/steadyplan/steadyplan/internal/run/supervise"
)

// engineStarterName is the name of a process that starts a watcher, and then
// becomes a guarded engine.
const engineStarterName = "engine-starter"

// HideRelays changes the command of a guarded engine so that its provisioners do
// not inherit the way to our relays. An engine that one of them starts then works
// as it does without us, even by its absolute path. It takes Linux.
func HideRelays(cmd *exec.Cmd) {
	self, err := os.Executable()
	if err != nil || runtime.GOOS != "linux" {
		return
	}
	cmd.Args = append([]string{engineStarterName, cmd.Path}, cmd.Args[1:]...)
	cmd.Path = self
}

// becomeWatchedEngine takes the engine's path, and then its arguments.
func becomeWatchedEngine(args []string) error {
	if len(args) == 0 {
		return errors.New(engineStarterName + " is for steadyplan's own use")
	}
	// The watcher follows one thread, which must be the one that executes the engine.
	runtime.LockOSThread()
	// Few provisioners start an engine by its path, so the run goes ahead without a watcher too.
	_, _, _ = startWatcher(watchRequest{Launch: launch{Path: args[0]}, Provisioners: true}, os.Environ())
	_, err := supervise.Become(args[0], args[1:], os.Environ())
	return err
}
