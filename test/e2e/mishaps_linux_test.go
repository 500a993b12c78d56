package e2e

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/steadyplan/steadyplan/test/testkit"
)

// smallDisk mounts a small file system on dir, in the mount namespace that comes
// with the test's PID namespace. It returns a function that fills it.
func (s site) smallDisk(dir string) (fill func()) {
	s.t.Helper()
	testkit.PIDNamespace(s.t)
	s.must(os.MkdirAll(dir, 0o700))
	const size = 1 << 20
	if err := syscall.Mount("tmpfs", dir, "tmpfs", 0, "size=1m"); err != nil {
		s.t.Skipf("cannot mount a file system to fill: %v", err)
	}
	s.t.Cleanup(func() { _ = syscall.Unmount(dir, syscall.MNT_DETACH) })
	return func() {
		if os.WriteFile(filepath.Join(dir, "filler"), make([]byte, 2*size), 0o600) == nil {
			s.t.Fatal("the disk is not full")
		}
	}
}

// plainAndGuarded runs a test once with each program.
func plainAndGuarded(t *testing.T, config string, test func(s site, program string)) {
	t.Parallel()
	t.Run("plain", func(t *testing.T) {
		s := newSite(t, config)
		test(s, s.Engine.Path)
		s.killLeftovers()
		s.forget()
	})
	t.Run("guarded", func(t *testing.T) {
		s := newSite(t, config)
		test(s, testkit.Steadyplan(t))
		s.checkNothingIsLeftSoon()
	})
}

var allThree = []string{"sdk_errand.before", "sdk_errand.during", "sdk_errand.later"}

func TestFullTemporaryDirectory(t *testing.T) {
	plainAndGuarded(t, threeErrands, func(s site, program string) {
		full := filepath.Join(s.Private, "full")
		s.smallDisk(full)()
		cmd := s.Command(program, "apply", "-auto-approve")
		cmd.Env = append(cmd.Env, "TMPDIR="+full)
		s.Run(cmd).OK()
		s.checkState(allThree...)
		if left, _ := filepath.Glob(filepath.Join(full, "steady*")); len(left) > 0 {
			s.t.Errorf("left behind: %v", left)
		}
	})
}

func TestDiskOfTheStateFillsDuringACreate(t *testing.T) {
	// A long errand makes the state outgrow the pages that it has.
	config := strings.Replace(waitingIn("create"), `"wait"`, `"wait"`+"\n"+`on_plan = format("true%20000s", "")`, 1)
	plainAndGuarded(t, config, func(s site, program string) {
		fill := s.smallDisk(s.Path("disk"))
		j := s.start(s.Command(program, "apply", "-auto-approve", "-state=disk/state"))
		s.await("waiting")
		fill()
		s.release()
		j.endsWith(1)
		if rescued := s.stored("errored.tfstate"); !slices.Contains(rescued, "sdk_errand.during") {
			s.t.Errorf("the rescued state holds %v:\n%.3000s", rescued, j.text())
		}
		if s.has("disk/.state.lock.info") {
			s.t.Error("the state is still locked")
		}
	})
}

func TestOutputThatCannotBeWritten(t *testing.T) {
	plainAndGuarded(t, threeErrands, func(s site, program string) {
		for _, redirection := range []string{">/dev/full", ">&-"} {
			s.must(os.RemoveAll(s.Path(stateFile)))
			s.Run(s.Command("/bin/sh", "-c", `exec "$0" apply -auto-approve `+redirection, program)).OK()
			s.checkState(allThree...)
		}
	})
}

func TestProviderThatHangsInACreate(t *testing.T) {
	testkit.PIDNamespace(t)
	plainAndGuarded(t, waitingIn("create"), func(s site, program string) {
		j := s.start(s.Command(program, "apply", "-auto-approve"))
		s.await("waiting")
		s.must(j.Process.Signal(syscall.SIGTERM))
		s.await("stopped")
		s.awaitSaved("sdk_errand.before")
		// The state is not checked again: at a second signal even the plain
		// engine may exit halfway through rewriting the file.
		s.must(j.Process.Signal(syscall.SIGTERM))
		j.endsWith(1)
	})
}

func TestTwoRunsInOneDirectory(t *testing.T) {
	plainAndGuarded(t, waitingIn("create"), func(s site, program string) {
		first := s.start(s.Command(program, "apply", "-auto-approve"))
		s.await("waiting")
		s.Run(s.Command(program, "apply", "-auto-approve")).Exits(1).Says("Error acquiring the state lock")
		patient := s.start(s.Command(program, "apply", "-auto-approve", "-lock-timeout=3m"))
		s.release()
		first.endsWith(0)
		patient.endsWith(0)
		s.checkState(allThree...)
		if creates := len(s.callers("waiting")); creates != 1 {
			s.t.Errorf("the errand was created %d times", creates)
		}
	})
}

func TestSteadyplanAndItsRelayAreKilledTogether(t *testing.T) {
	t.Parallel()
	testkit.PIDNamespace(t)
	s := newSite(t, waitingIn("create"))
	j, _ := s.startInSession(s.steadyplan("apply", "-auto-approve"), false)
	s.await("waiting")
	for _, pid := range append(s.find(theWorker, j), j.Process.Pid) {
		s.must(syscall.Kill(pid, syscall.SIGKILL))
	}
	j.end()
	s.checkState("sdk_errand.before")
	s.checkNothingIsLeftSoon()
}

// A pipeline could go on to apply the file, although its rehearsal never ended.
// The engine may leave a file of its own, marked as errored, which it will not apply.
func TestPlanLeavesNothingToApplyWhenTheEngineAloneIsInterrupted(t *testing.T) {
	t.Parallel()
	testkit.PIDNamespace(t)
	for name, inSecondRound := range map[string]bool{"first round": false, "second round": true} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newSite(t, rehearsed)
			planning := moment{
				guarded: "plan -out=saved.tfplan", reached: scriptWaits,
				prepare: func(s site, _ bool) { prepareRehearsal(s, inSecondRound) },
			}

			after, _ := cell{moment: planning, signal: syscall.SIGINT, target: theEngine}.run(s, true)

			if after.status == 0 {
				t.Errorf("the plan succeeded:\n%s", after.output)
			}
			if !s.has("saved.tfplan") {
				return
			}
			shown := s.Run(s.Command(s.Engine.Path, "show", "-json", "saved.tfplan")).OK()
			if !strings.Contains(shown.Stdout, `"errored":true`) {
				t.Errorf("a plan that can be applied is left:\n%s", after.output)
			}
		})
	}
}
