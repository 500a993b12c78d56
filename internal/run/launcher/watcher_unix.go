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

// watchRequest is what a watcher reads from its input.
type watchRequest struct {
	Launch launch
	// Process is the watcher's parent, whose Thread is about to execute the launcher.
	Process, Thread int
	// OnlyAsk says to follow nothing, and only to tell whether the launcher could be followed.
	OnlyAsk bool
	// Provisioners says that the program is a guarded engine, and no launcher.
	Provisioners bool
}

// watchReply is what a watcher writes to its output when it is ready.
type watchReply struct {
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
	var req watchRequest
	if err := json.NewDecoder(os.Stdin).Decode(&req); err != nil {
		return err
	}
	follow, cannotFollow := attachIfAllowed(req)
	var reply watchReply
	if cannotFollow != nil {
		reply.CannotFollow = cannotFollow.Error()
	}
	if !req.OnlyAsk && !req.Provisioners {
		var err error
		reply.Shims, err = newShims(os.Environ())
		// A launcher that is followed seldom needs the links.
		if err != nil && cannotFollow != nil {
			return err
		}
	}
	_ = json.NewEncoder(os.Stdout).Encode(reply) // a parent that has gone is noticed next

	switch {
	case req.OnlyAsk:
	case cannotFollow == nil:
		follow(reply.Shims)
	case !req.Provisioners:
		req.awaitLauncher()
		req.Launch.conclude(reply.Shims, false)
	}
	return nil
}

// attachIfAllowed returns a function that follows the launcher to its end.
func attachIfAllowed(req watchRequest) (follow func(shims), err error) {
	if wanted, err := strconv.ParseBool(os.Getenv(settings.FollowVariable)); err == nil && !wanted {
		return nil, errors.New("STEADYPLAN_FOLLOW turns that off")
	}
	return attach(req)
}

// awaitLauncher returns when the launcher has ended. No call waits for a parent
// on every system, but an orphan is always given another.
func (req watchRequest) awaitLauncher() {
	for os.Getppid() == req.Process {
		time.Sleep(20 * time.Millisecond)
	}
}
