//go:build unix

package supervise

import (
	"encoding/json"
	"fmt"
	"os"
	"os/signal"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"
)

// linksFormat is the value of settings.WorkerVariable: the descriptors that lead to the
// front and to the keeper, and the keeper's process id.
const linksFormat = "%d %d %d"

// socketPair returns the two ends of a link, which no child inherits.
func socketPair() (a, b *os.File, err error) {
	ends, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM, 0)
	if err != nil {
		return nil, nil, fmt.Errorf("linking our own processes: %w", err)
	}
	return private(ends[0]), private(ends[1]), nil
}

// private opens a descriptor, and keeps it from this process's children.
func private(descriptor int) *os.File {
	unix.CloseOnExec(descriptor)
	return os.NewFile(uintptr(descriptor), "link")
}

// inheritable lets the next child have a file under its present number. Moving it
// to 3 could cover one that the user means for the engine, as in -var-file=/dev/fd/3.
func inheritable(file *os.File) (descriptor int) {
	_, _ = unix.FcntlInt(file.Fd(), unix.F_SETFD, 0) // cannot fail on an open file
	return int(file.Fd())
}

// openLinks makes this process the worker. Without a front it returns no links.
func openLinks(links string) (*frontLink, *keeperLink) {
	// With a handler, a write to a closed output fails instead of ending us.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	rename(workerName)
	var toFront, toKeeper, keeperPID int
	if _, err := fmt.Sscanf(links, linksFormat, &toFront, &toKeeper, &keeperPID); err != nil {
		return nil, nil
	}
	front := &frontLink{socket: private(toFront), answers: make(chan struct{})}
	keeper := &keeperLink{socket: private(toKeeper)}
	// At a terminal, a provider may ask for a password, which only the user's group can.
	if !hasTerminal() {
		keeper.group = keeperPID
	}
	return front, keeper
}

// frontLink is the worker's end of its link to the front. Each byte from the front
// is the number of a signal that it got, or settled.
type frontLink struct {
	socket *os.File
	asking sync.Mutex
	// answers is closed when the front has gone.
	answers chan struct{}
}

// settled is the worker's question whether there are more signals, and the answer.
const settled = 0

// listen returns when the front has gone.
func (f *frontLink) listen(signalled func(syscall.Signal), gone func()) {
	defer close(f.answers)
	defer gone()
	message := make([]byte, 1)
	for {
		if _, err := f.socket.Read(message); err != nil {
			return
		}
		if message[0] == settled {
			f.answers <- struct{}{}
		} else {
			signalled(syscall.Signal(message[0]))
		}
	}
}

// settle returns once the signals that the front has had so far have been handled.
func (f *frontLink) settle() {
	if f == nil {
		return
	}
	f.asking.Lock()
	defer f.asking.Unlock()
	_, _ = f.socket.Write([]byte{settled}) // listen notices a front that has gone
	<-f.answers
}

// keeperLink is the worker's end of its link to the keeper. A nil one does nothing.
type keeperLink struct {
	socket *os.File
	// group is the keeper's process group if providers are to join it, or zero.
	group int

	mu      sync.Mutex
	cleanup cleanup
}

// update changes the cleanup and sends it, along with any new outputs of the engine.
func (k *keeperLink) update(change func(*cleanup), outputs ...*os.File) {
	if k == nil {
		return
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	change(&k.cleanup)
	k.cleanup.Outputs = len(outputs)
	text, _ := json.Marshal(k.cleanup)
	var rights []byte
	if len(outputs) > 0 {
		var descriptors []int
		for _, output := range outputs {
			descriptors = append(descriptors, int(output.Fd()))
		}
		rights = unix.UnixRights(descriptors...)
	}
	_ = unix.Sendmsg(int(k.socket.Fd()), text, rights, nil, 0) // a run can do without its keeper
}

func (k *keeperLink) providerGroup() int {
	if k == nil {
		return 0
	}
	return k.group
}

// passToProviders gives their group a signal that the user's group has had, for
// the sake of the programs that they run. SIGTERM would end a change in flight,
// so that one waits until the run is over.
func (k *keeperLink) passToProviders(sig syscall.Signal) {
	switch {
	case k.providerGroup() == 0:
	case sig == syscall.SIGTERM:
		k.update(func(c *cleanup) { c.Terminated = true })
	default:
		_ = syscall.Kill(-k.group, sig)
	}
}
