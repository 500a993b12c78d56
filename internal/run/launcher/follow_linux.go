//go:build amd64 || arm64

package launcher

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"golang.org/x/sys/unix"

	"github.com/steadyplan/steadyplan/internal/tf/engine"
)

// inviteTracer lets a child trace this process, which the Yama security module
// forbids by default, and returns the id of the calling thread.
func inviteTracer(pid int) (thread int) {
	_ = unix.Prctl(unix.PR_SET_PTRACER, uintptr(pid), 0, 0, 0) // fails where there is no Yama
	return unix.Gettid()
}

// traceOptions follow every new process and thread, and tell the kinds of stop apart.
const traceOptions = unix.PTRACE_O_TRACEFORK | unix.PTRACE_O_TRACEVFORK | unix.PTRACE_O_TRACECLONE |
	unix.PTRACE_O_TRACEEXEC | unix.PTRACE_O_TRACESYSGOOD

// attach begins to trace the thread that will execute the launcher, or the engine.
func attach(req watchRequest) (follow func(shims), err error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	if gainsPrivilege(req.Launch.Path) {
		return nil, errors.New("it runs with privileges of its own")
	}
	if err := tracee(req.Thread).request(unix.PTRACE_SEIZE, traceOptions); err != nil {
		return nil, fmt.Errorf("ptrace: %w", err)
	}
	if req.Provisioners {
		return func(shims) { followProvisioners(req.Process) }, nil
	}
	f := &follower{watchRequest: req, self: self}
	return f.follow, nil
}

// follower traces a launcher and all that it starts, up to each engine. The
// engine itself is never traced.
type follower struct {
	watchRequest
	// self is the steadyplan executable.
	self string
	// accounted says that a command which plans has reached the guard, or that
	// the user has been told why it will not.
	accounted atomic.Bool
	// over says that the launcher has ended, has become steadyplan, or must be left alone.
	over bool
}

// follow returns when there is no more to see. The watcher's exit then frees
// whatever the launcher has left running.
func (f *follower) follow(links shims) {
	conclude := sync.OnceFunc(func() { f.Launch.conclude(links, f.accounted.Load()) })
	// A launcher that has been let go, or that one of its other threads replaces, ends without a report.
	go func() {
		f.awaitLauncher()
		conclude()
		os.Exit(0)
	}()
	for !f.over {
		t, status, err := awaitTracee(anyTracee)
		if err != nil {
			select {} // the launcher's end is noticed above
		}
		f.handle(t, status)
	}
	conclude()
}

// handle answers one report on a thread, and sets it going again.
func (f *follower) handle(t tracee, status unix.WaitStatus) {
	switch {
	case !status.Stopped():
		f.endIfLauncher(t)
	case status.StopSignal() == syscallStop:
		f.atSystemCall(t)
	case eventOf(status) == unix.PTRACE_EVENT_EXEC:
		f.atNewProgram(t)
	default:
		t.passOn(status, toSystemCall)
	}
}

func (f *follower) endIfLauncher(t tracee) {
	if int(t) == f.Process {
		f.over = true
	}
}

// atSystemCall steps aside before the two things that do not work under a tracer.
func (f *follower) atSystemCall(t tracee) {
	regs, err := t.registers()
	if err != nil {
		t.resume(toSystemCall, 0)
		return
	}
	call := regs.systemCall()
	switch call.number {
	case unix.SYS_PTRACE:
		warn("%s traces programs itself, so steadyplan cannot follow it further. "+
			"An engine that it starts from here on is not guarded.", f.Launch.Path)
		f.accounted.Store(true)
		f.over = true
		return
	case unix.SYS_EXECVE:
		program := t.readString(call.arguments[0])
		if gainsPrivilege(t.resolve(program)) {
			warn("%s runs %s, which has privileges of its own, so steadyplan cannot follow it. "+
				"An engine that it starts is guarded only if it does so by name, from the PATH that it is given.",
				f.Launch.Path, program)
			t.release()
			return
		}
	}
	t.resume(toSystemCall, 0)
}

// gainsPrivilege reports whether a program is like sudo. Linux denies it its
// privileges if it is executed under a tracer.
func gainsPrivilege(path string) bool {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return false
	}
	if info.Mode()&(os.ModeSetuid|os.ModeSetgid) != 0 {
		return true
	}
	_, err = unix.Getxattr(path, "security.capability", nil)
	return err == nil
}

// atNewProgram looks at a program that is loaded, and has not run an instruction yet.
func (f *follower) atNewProgram(t tracee) {
	isEngine := !engine.Identify(t.proc("exe")).Launcher
	// A steadyplan guards its own engine, and may have a launcher of its own to follow.
	if !isEngine && !isSteadyplan(t.proc("exe")) {
		f.warnIfHandedAway(t)
		t.resume(toSystemCall, 0)
		return
	}
	plans := parseTyped(t.arguments()).Plans()
	if plans {
		f.accounted.Store(true)
	}
	if isEngine {
		if err := t.replaceEngine(f.self, f.Launch.OwnFlags); err != nil && plans {
			warn("this run is not guarded: steadyplan could not take the place of the engine that %s starts (%v).",
				f.Launch.Path, err)
		}
	}
	t.release()
	f.endIfLauncher(t)
}

// remoteRunners have a command run by a process that is not their child.
var remoteRunners = []string{"docker", "docker-compose", "podman", "nerdctl", "kubectl", "ssh", "systemd-run"}

// warnIfHandedAway speaks before an engine runs in a container or on another host.
// For a runner that is not listed, the user is told when the launcher has ended.
func (f *follower) warnIfHandedAway(t tracee) {
	program, _ := os.Readlink(t.proc("exe"))
	if !slices.Contains(remoteRunners, filepath.Base(program)) {
		return
	}
	// A command for another host may be one argument.
	words := strings.Fields(strings.Join(t.arguments(), " "))
	if slices.ContainsFunc(words, func(word string) bool { return parseTyped([]string{word}).Plans() }) {
		warn("%s hands the command to %s, where steadyplan cannot follow. An engine there is not guarded.",
			f.Launch.Path, filepath.Base(program))
		f.accounted.Store(true)
	}
}
