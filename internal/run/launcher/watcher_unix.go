//go:build unix

package launcher

import (
	"encoding/json"
	"errors"
	"os"
	"os/signal"
	"runtime"
	"strconv"
	"syscall"
	"time"

	"github.com/steadyplan/steadyplan/internal/settings"
)

// watcherName is the name of the process that stays beside a launcher.
const watcherName = "launcher-watcher"

// order is what a watcher reads from its input.
type order struct {
	Launch launch
	// Process is the watcher's parent, whose Thread is about to execute the launcher.
	Process, Thread int
	// Trial asks only whether the launcher could be followed.
	Trial bool
	// Provisioners says that the program is a guarded engine, and no launcher.
	Provisioners bool
}

// answer is what a watcher writes to its output when it is ready.
type answer struct {
	// CannotFollow gives the reason why the launcher has only the Shims.
	CannotFollow string
	Shims        shims
}

// Helper returns the whole life of a process that this package starts under
// that name, or nil for any other name.
func Helper(calledAs string) func(args []string) error {
	switch calledAs {
	case watcherName:
		return func([]string) error { return watch() }
	case engineStarterName:
		return becomeWatchedEngine
	default:
		return nil
	}
}

// watch gets steadyplan into the engine's place, and says so if the launcher
// ends without that having happened.
func watch() error {
	// It ends when the launcher does, and has to tidy up then.
	signal.Ignore(syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGPIPE)
	// To ptrace, the tracer is a thread.
	runtime.LockOSThread()
	var o order
	if err := json.NewDecoder(os.Stdin).Decode(&o); err != nil {
		return err
	}
	follow, cannotFollow := attachIfAllowed(o)
	var reply answer
	if cannotFollow != nil {
		reply.CannotFollow = cannotFollow.Error()
	}
	if !o.Trial && !o.Provisioners {
		var err error
		reply.Shims, err = newShims(os.Environ())
		// A launcher that is followed seldom needs the links.
		if err != nil && cannotFollow != nil {
			return err
		}
	}
	_ = json.NewEncoder(os.Stdout).Encode(reply) // a parent that has gone is noticed next

	switch {
	case o.Trial:
	case cannotFollow == nil:
		follow(reply.Shims)
	case !o.Provisioners:
		o.awaitLauncher()
		o.Launch.conclude(reply.Shims, false)
	}
	return nil
}

// attachIfAllowed returns a function that follows the launcher to its end.
func attachIfAllowed(o order) (follow func(shims), err error) {
	if wanted, err := strconv.ParseBool(os.Getenv(settings.FollowVariable)); err == nil && !wanted {
		return nil, errors.New("STEADYPLAN_FOLLOW turns that off")
	}
	return attach(o)
}

// awaitLauncher returns when the launcher has ended. No call waits for a parent
// on every system, but an orphan is always given another.
func (o order) awaitLauncher() {
	for os.Getppid() == o.Process {
		time.Sleep(20 * time.Millisecond)
	}
}
