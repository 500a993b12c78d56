package supervise

import (
	"fmt"
	"os"
	"os/exec"
	"syscall"

	"github.com/steadyplan/steadyplan/internal/settings"
)

// A console gives Ctrl-C to all its processes, so nothing needs passing on.
// Windows has no keeper, and the worker has no links.

var forwarded = []os.Signal{os.Interrupt, syscall.SIGTERM}

// Front runs this executable again as the worker, and returns its status.
func Front(args, env []string) (Status, error) {
	self, err := os.Executable()
	if err != nil {
		return failed, fmt.Errorf("finding our own executable: %w", err)
	}
	return Become(self, args, append(env, settings.WorkerVariable+"=1"))
}

// Become runs another program in this one's stead, and returns its status.
func Become(path string, args, env []string) (Status, error) {
	cmd := exec.Command(path, args...)
	cmd.Env, cmd.Stdin, cmd.Stdout, cmd.Stderr = env, os.Stdin, os.Stdout, os.Stderr
	listen(func(syscall.Signal) {})
	if err := cmd.Start(); err != nil {
		return failed, err
	}
	return await(cmd)
}

// IsKeeper reports whether a steadyplan of this name is to call Keep.
func IsKeeper(string) bool { return false }

// Keep has nothing to do on Windows.
func Keep() {}

type (
	frontLink  struct{}
	keeperLink struct{}
)

func openLinks(string) (*frontLink, *keeperLink) { return nil, nil }

func (*frontLink) listen(func(syscall.Signal), func()) {}
func (*frontLink) settle()                             {}
func (*keeperLink) update(func(*cleanup), ...*os.File) {}
func (*keeperLink) providerGroup() int                 { return 0 }
func (*keeperLink) passToProviders(syscall.Signal)     {}

func catchMarker(chan<- os.Signal) {}
func sendMarker() bool             { return false }
func raise(syscall.Signal)         {}

// detach keeps the console's Ctrl-C from a command.
func detach(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP}
}

func killDetached(p *os.Process) { _ = p.Kill() }
