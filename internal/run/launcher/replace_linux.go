//go:build amd64 || arm64

package launcher

import (
	"encoding/binary"
	"errors"
	"fmt"
	"os"

	"golang.org/x/sys/unix"

	"github.com/steadyplan/steadyplan/internal/tf/engine"
)

// replaceEngine makes a process that has just loaded an engine execute
// steadyplan instead, with the same arguments, environment and descriptors.
// After an error the engine is as it was, and can run unguarded.
func (t tracee) replaceEngine(steadyplan string, own []engine.Flag) error {
	path, err := os.Readlink(t.proc("exe"))
	if err != nil {
		return err
	}
	if !engine.SameFile(t.resolve(path), t.proc("exe")) {
		return errors.New("it has no path under which to run it again")
	}
	if platform := engine.Identify(t.proc("exe")).Platform; platform != "" && platform != engine.Platform {
		return fmt.Errorf("it is built for %s", platform)
	}
	// Registers that are set before the engine's own execve returns would not last.
	if _, err := t.advance(); err != nil {
		return err
	}
	return t.execute(steadyplan, note{Engine: path, OwnFlags: own}.processName())
}

// execute has a program that is at its first instruction call execve. Its stack
// then holds the count of arguments, their addresses, a zero, and the addresses
// of the variables: the very arrays that execve takes.
func (t tracee) execute(program, name string) error {
	original, err := t.registers()
	if err != nil {
		return err
	}
	count, err := t.read(original.stack(), wordSize)
	if err != nil {
		return err
	}
	arguments := original.stack() + wordSize
	variables := arguments + (binary.NativeEndian.Uint64(count)+1)*wordSize
	// The two strings go in the unused space below the stack.
	nameAt := original.stack() - uint64(len(name)+1)
	programAt := nameAt - uint64(len(program)+1)

	patches := map[uint64][]byte{
		programAt:              []byte(program + "\x00" + name + "\x00"),
		arguments:              binary.NativeEndian.AppendUint64(nil, nameAt),
		original.instruction(): systemCallInstruction,
	}
	undo, err := t.patch(patches)
	if err == nil {
		err = t.callExecve(original.forExecve(programAt, arguments, variables))
	}
	if err != nil {
		_, _ = t.patch(undo) // these fail only if the process has been killed
		_ = t.setRegisters(original)
	}
	return err
}

// patch writes to memory by address, and returns what was there before.
func (t tracee) patch(patches map[uint64][]byte) (undo map[uint64][]byte, err error) {
	undo = map[uint64][]byte{}
	for address, content := range patches {
		before, err := t.read(address, len(content))
		if err != nil {
			return undo, err
		}
		undo[address] = before
		if err := t.write(address, content); err != nil {
			return undo, err
		}
	}
	return undo, nil
}

// callExecve runs the system call that regs describe, until it has loaded the
// program or failed.
func (t tracee) callExecve(regs registers) error {
	if err := t.setRegisters(regs); err != nil {
		return err
	}
	// The first stop is on the way into the call.
	if _, err := t.advance(); err != nil {
		return err
	}
	loaded, err := t.advance()
	if err != nil || loaded {
		return err
	}
	after, err := t.registers()
	if err != nil {
		return err
	}
	return fmt.Errorf("executing steadyplan there: %w", unix.Errno(-after.result()))
}

// advance runs the thread to the next edge of a system call, or until it has
// loaded a program. Signals reach it on the way.
func (t tracee) advance() (loaded bool, err error) {
	t.resume(toSystemCall, 0)
	for {
		_, status, err := awaitTracee(t)
		switch {
		case err != nil:
			return false, err
		case !status.Stopped():
			return false, errors.New("it was ended by a signal")
		case status.StopSignal() == syscallStop:
			return false, nil
		case eventOf(status) == unix.PTRACE_EVENT_EXEC:
			return true, nil
		}
		t.passOn(status, toSystemCall)
	}
}
