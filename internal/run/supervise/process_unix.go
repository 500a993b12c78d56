//go:build unix

package supervise

import (
	"os"
	"os/exec"
	"os/signal"
	"syscall"
	"time"
)

// forwarded are the signals that an engine should get.
var forwarded = []os.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT}

// These names differ from ours so that "pkill steadyplan" reaches the front
// alone. Reaching the worker too would look like a signal to the whole group.
const (
	workerName = "plan-worker"
	keeperName = "plan-keeper"
)

// rename sets the name that Linux lists this process under.
func rename(name string) { _ = os.WriteFile("/proc/self/comm", []byte(name), 0) }

// The marker is harmless, and of several pending signals it is delivered last.
func catchMarker(signals chan<- os.Signal) { signal.Notify(signals, syscall.SIGWINCH) }
func sendMarker() bool                     { return syscall.Kill(os.Getpid(), syscall.SIGWINCH) == nil }

// hasTerminal reports whether this process has a controlling terminal.
func hasTerminal() bool {
	terminal, err := os.Open("/dev/tty")
	if err != nil {
		return false
	}
	terminal.Close()
	return true
}

// raise dies of sig, where Go lets a program do so quietly.
func raise(sig syscall.Signal) {
	if sig == syscall.SIGINT || sig == syscall.SIGTERM || sig == syscall.SIGHUP || sig == syscall.SIGKILL {
		signal.Reset(sig)
		_ = syscall.Kill(os.Getpid(), sig)
		time.Sleep(time.Second) // another thread may be the one that takes it
	}
}

// Become turns this process into another program. It returns only on an error.
func Become(path string, args, env []string) (Status, error) {
	return failed, syscall.Exec(path, append([]string{path}, args...), env)
}

// detach gives a command a session of its own.
func detach(cmd *exec.Cmd) { cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true} }

// killDetached also ends what the process has started. Its group has its id, and so is never the user's.
func killDetached(p *os.Process) { _ = syscall.Kill(-p.Pid, syscall.SIGKILL) }
