//go:build amd64 || arm64

package launcher

import (
	"encoding/binary"
	"fmt"
	"os"

	"golang.org/x/sys/unix"

	"github.com/steadyplan/steadyplan/internal/tf/engine"
)

// followProvisioners traces an engine until it ends. Its own threads stop only
// for signals. A child is followed up to the program that it executes, which
// then runs untraced, with the user's own TF_REATTACH_PROVIDERS.
func followProvisioners(enginePID int) {
	users, _ := Unnested(os.Environ())
	ours := engine.ReattachVariable + "=" + os.Getenv(engine.ReattachVariable)
	own := engine.ReattachVariable + "=" + users.Get(engine.ReattachVariable)
	for {
		t, status, err := awaitTracee(anyTracee)
		switch {
		case err != nil:
			return // nothing is traced any more
		case !status.Stopped():
		case t.isThreadOf(enginePID):
			t.passOn(status, toEvent)
		case status.StopSignal() == syscallStop:
			t.atChildsSystemCall(ours, own)
		default:
			t.passOn(status, toSystemCall)
		}
	}
}

func (t tracee) isThreadOf(pid int) bool {
	_, err := os.Stat(fmt.Sprintf("/proc/%d/task/%d", pid, t))
	return err == nil
}

// atChildsSystemCall lets a child go just before it executes its program, so that
// one such as sudo keeps its privileges.
func (t tracee) atChildsSystemCall(ours, own string) {
	regs, err := t.registers()
	call := regs.systemCall()
	if err != nil || call.number != unix.SYS_EXECVE {
		t.resume(toSystemCall, 0)
		return
	}
	t.replaceVariable(call.arguments[2], ours, own)
	t.release()
}

// replaceVariable overwrites an entry of the environment that is given to execve.
// Go makes that copy for the one call, so the engine's own is untouched.
func (t tracee) replaceVariable(entries uint64, old, replacement string) {
	if len(replacement) > len(old) {
		return
	}
	for ; ; entries += wordSize {
		pointer, err := t.read(entries, wordSize)
		if err != nil {
			return
		}
		address := binary.NativeEndian.Uint64(pointer)
		if address == 0 {
			return
		}
		// A shorter entry may end just before memory that cannot be read.
		if entry, _ := t.read(address, len(old)+1); string(entry) == old+"\x00" {
			_ = t.write(address, []byte(replacement+"\x00")) // fails only if the child has been killed
			return
		}
	}
}
