package supervise

import (
	"os"

	"golang.org/x/sys/windows"
	"golang.org/x/term"
)

// openTerminal has no terminal to give. It does to the user's console what the
// engine would have done, so that colours show.
func (t *tap) openTerminal(user *os.File) bool {
	var mode uint32
	if console := windows.Handle(user.Fd()); windows.GetConsoleMode(console, &mode) == nil {
		_ = windows.SetConsoleMode(console, mode|windows.ENABLE_VIRTUAL_TERMINAL_PROCESSING)
	}
	return false
}

// sameOutput reports whether what is written to a and to b surely ends up in one place. On Windows,
// os.SameFile takes any two pipes or devices for the same.
func sameOutput(a, b *os.File) bool {
	if a.Fd() == b.Fd() || term.IsTerminal(int(a.Fd())) && term.IsTerminal(int(b.Fd())) {
		return true // a process has at most one console
	}
	infoA, errA := a.Stat()
	infoB, errB := b.Stat()
	return errA == nil && errB == nil && infoA.Mode().IsRegular() && os.SameFile(infoA, infoB)
}
