//go:build unix

package supervise

import (
	"os"
	"os/signal"
	"sync"
	"syscall"

	"github.com/creack/pty"
	"golang.org/x/term"
)

// openTerminal gives the engine a terminal of the user's size if the user's
// output is one, since the engine wraps its text to that width.
func (t *tap) openTerminal(user *os.File) bool {
	if !term.IsTerminal(int(user.Fd())) {
		return false
	}
	ours, engines, err := pty.Open()
	if err != nil {
		return false
	}
	// The user's terminal does the translating of line ends.
	_, _ = term.MakeRaw(int(engines.Fd()))
	_ = pty.InheritSize(user, ours)
	resized := make(chan os.Signal, 1)
	signal.Notify(resized, syscall.SIGWINCH)
	var resizing sync.WaitGroup
	resizing.Go(func() {
		for range resized {
			_ = pty.InheritSize(user, ours)
		}
	})
	t.ourEnd, t.engineEnd = ours, engines
	t.stopResizing = sync.OnceFunc(func() {
		signal.Stop(resized)
		close(resized)
		resizing.Wait()
	})
	return true
}

// sameOutput reports whether what is written to a and to b ends up in one place.
func sameOutput(a, b *os.File) bool {
	infoA, errA := a.Stat()
	infoB, errB := b.Stat()
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}
