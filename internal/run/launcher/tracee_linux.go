//go:build amd64 || arm64

package launcher

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"
)

// tracee is the id of a traced thread. Most of its methods need it to be stopped.
type tracee int

const (
	anyTracee tracee = -1
	// syscallStop is the signal reported on the way into and out of a system call.
	syscallStop = unix.SIGTRAP | 0x80
	// wordSize is the size of a pointer, in bytes.
	wordSize = 8
)

// systemCall is a call that a thread is entering, with its first arguments.
type systemCall struct {
	number    uint64
	arguments [3]uint64
}

// awaitTracee waits until a thread stops or ends.
func awaitTracee(which tracee) (tracee, unix.WaitStatus, error) {
	for {
		var status unix.WaitStatus
		id, err := unix.Wait4(int(which), &status, unix.WALL, nil)
		if !errors.Is(err, unix.EINTR) {
			return tracee(id), status, err
		}
	}
}

// eventOf returns the PTRACE_EVENT that caused a stop, or zero.
func eventOf(status unix.WaitStatus) int { return int(status >> 16) }

// request makes a ptrace call that takes no address.
func (t tracee) request(request int, data uintptr) error {
	if _, _, errno := unix.Syscall6(unix.SYS_PTRACE, uintptr(request), uintptr(t), 0, data, 0, 0); errno != 0 {
		return errno
	}
	return nil
}

// nextStop says how far a thread runs before it stops again.
type nextStop int

const (
	toSystemCall nextStop = unix.PTRACE_SYSCALL
	// toEvent stops only for signals, and for new threads, processes and programs.
	toEvent nextStop = unix.PTRACE_CONT
)

// resume lets the thread run, with a signal unless that is zero.
func (t tracee) resume(p nextStop, sig unix.Signal) {
	_ = t.request(int(p), uintptr(sig)) // if it was killed, the next wait says so
}

// release stops tracing the thread.
func (t tracee) release() {
	_ = t.request(unix.PTRACE_DETACH, 0) // it may have been killed
}

// passOn lets a stop that is not our business take its ordinary course.
func (t tracee) passOn(status unix.WaitStatus, p nextStop) {
	switch event := eventOf(status); {
	case event == 0:
		t.resume(p, status.StopSignal())
	case event == unix.PTRACE_EVENT_STOP && status.StopSignal() != unix.SIGTRAP:
		// Job control, as by Ctrl-Z: it stays stopped until it is continued.
		_ = t.request(unix.PTRACE_LISTEN, 0)
	default:
		t.resume(p, 0)
	}
}

func (t tracee) registers() (registers, error) {
	var regs unix.PtraceRegs
	err := unix.PtraceGetRegs(int(t), &regs)
	return registers(regs), err
}

func (t tracee) setRegisters(regs registers) error {
	return unix.PtraceSetRegs(int(t), (*unix.PtraceRegs)(&regs))
}

func (t tracee) read(address uint64, size int) ([]byte, error) {
	content := make([]byte, size)
	n, err := unix.PtracePeekData(int(t), uintptr(address), content)
	return content[:n], err
}

func (t tracee) write(address uint64, content []byte) error {
	_, err := unix.PtracePokeData(int(t), uintptr(address), content)
	return err
}

// readString returns the path at an address, or "" if there is none.
func (t tracee) readString(address uint64) string {
	const chunkSize = 64
	var text []byte
	for len(text) < unix.PathMax {
		// The string may end just before memory that cannot be read.
		chunk, err := t.read(address+uint64(len(text)), chunkSize)
		text = append(text, chunk...)
		if path, _, ended := bytes.Cut(text, []byte{0}); ended {
			return string(path)
		}
		if err != nil {
			break
		}
	}
	return ""
}

// proc returns the path of one of the thread's entries in /proc.
func (t tracee) proc(name string) string { return fmt.Sprintf("/proc/%d/%s", t, name) }

// resolve returns a path under which we find the file that the thread calls path.
func (t tracee) resolve(path string) string {
	if filepath.IsAbs(path) {
		return t.proc("root") + path
	}
	return t.proc("cwd") + "/" + path
}

// arguments returns the command line, less the program's name.
func (t tracee) arguments() []string {
	text, _ := os.ReadFile(t.proc("cmdline"))
	return strings.Split(strings.TrimSuffix(string(text), "\x00"), "\x00")[1:]
}
