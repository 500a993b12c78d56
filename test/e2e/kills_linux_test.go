package e2e

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/steadyplan/steadyplan/test/testkit"
	"github.com/steadyplan/steadyplan/test/testkit/fake"
)

// This file sends each signal to each process at each moment of an apply, and
// holds what comes of it against the plain engine.

// target is whom a signal is sent to.
type target string

const (
	theCommand  target = "command" // steadyplan, or the plain engine
	theGroup    target = "group"
	theJob      target = "terminal's job" // the group, where it has a terminal
	theWorker   target = "worker"
	theKeeper   target = "keeper"
	theEngine   target = "engine"
	theProvider target = "provider"
	nobody      target = "nobody"
)

var (
	targets     = []target{theCommand, theGroup, theJob, theWorker, theKeeper, theEngine, theProvider}
	killSignals = []syscall.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGKILL}
)

// plainCounterpart returns whom the signal goes to in a run without steadyplan.
func (t target) plainCounterpart(sig syscall.Signal) target {
	switch {
	case t == theKeeper:
		return nobody
	case t == theWorker && sig == syscall.SIGKILL:
		return theProvider // the worker is that, to the engine
	case t == theWorker || t == theEngine:
		return theCommand
	default:
		return t
	}
}

// moment is a point at which an apply stands still until the test lets it go on.
type moment struct {
	name, config string
	// plain and guarded are the arguments of each way to get there.
	plain, guarded string
	// prepare, if any, is called before each run.
	prepare func(s site, guarded bool)
	reached func(s site, j *job) bool
}

func providerWaits(s site, _ *job) bool { return len(s.callers("waiting")) > 0 }
func scriptWaits(s site, _ *job) bool   { return s.has("waiting") }

const (
	applyAtOnce = "apply -auto-approve"
	waitScript  = "touch waiting; until [ -e release ]; do sleep 0.05; done"
)

// threeErrands is waitingIn without the wait.
var threeErrands = strings.Replace(waitingIn("create"), `"wait"`, `""`, 1)

// secondRound fails once, at copy. Then during waits in the next plan.
var secondRound = fmt.Sprintf(`
	resource "sdk_errand" "before" { on_create = "printf new >note.txt" }
	resource "terraform_data" "copy" {
		input      = file("note.txt")
		depends_on = [sdk_errand.before]
	}
	resource "sdk_errand" "during" {
		on_plan    = "if grep -q new note.txt; then %s; fi"
		depends_on = [terraform_data.copy]
	}
	resource "sdk_errand" "later" { depends_on = [sdk_errand.during] }`, waitScript)

// rehearsed has a widening that something reads, so it is planned in several rounds.
// Each of them fetches a remote state, which no relay can answer from memory.
const rehearsed = stepVariable + `
	variable "address" {}
	data "terraform_remote_state" "gate" {
		backend = "http"
		config  = { address = var.address }
	}
	resource "sdk_volatile" "a" { value = "a${var.step}" }
	resource "terraform_data" "reader" { input = sdk_volatile.a.serial }
`

// prepareRehearsal applies the first step, and has the remote state wait in the
// second round of the next plan. The plain engine has only a first.
func prepareRehearsal(s site, guarded bool) {
	var requests, waitsAt atomic.Int64
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if requests.Add(1) == waitsAt.Load() {
			_ = os.WriteFile(s.Path("waiting"), nil, 0o600)
			for !s.has("release") && r.Context().Err() == nil {
				time.Sleep(10 * time.Millisecond)
			}
		}
		fmt.Fprint(w, `{"version": 4, "serial": 1, "lineage": "gate", "outputs": {}}`)
	}))
	s.t.Cleanup(server.Close)
	s.Setenv("TF_VAR_address", server.URL)
	s.Plain("apply", "-auto-approve").OK()
	s.forget()

	perPlan := requests.Swap(0)
	waitsAt.Store(1)
	if guarded {
		waitsAt.Store(perPlan + 1)
	}
	s.Setenv("TF_VAR_step", "2")
	s.Write("errands.tf", threeErrands)
	s.Write(".steadyplan.hcl", serialRule)
}

var moments = []moment{
	{
		name: "start-up", config: threeErrands, plain: applyAtOnce, guarded: applyAtOnce, reached: scriptWaits,
		prepare: func(s site, _ bool) {
			s.trustAnyProvider()
			s.replaceProvider(waitScript + "; exec " + testkit.ProviderPath(s.t, testkit.SDK, ""))
		},
	},
	{name: "plan", config: waitingIn("plan"), plain: applyAtOnce, guarded: applyAtOnce, reached: providerWaits},
	{
		name: "rehearsal", config: rehearsed, plain: applyAtOnce, guarded: applyAtOnce, reached: scriptWaits,
		prepare: prepareRehearsal,
	},
	{
		name: "prompt", config: threeErrands, plain: "apply -input=true", guarded: "apply -input=true",
		reached: func(_ site, j *job) bool { return strings.Contains(j.text(), "Enter a value") },
	},
	{name: "create", config: waitingIn("create"), plain: applyAtOnce, guarded: applyAtOnce, reached: providerWaits},
	{
		name: "between rounds", config: secondRound, plain: applyAtOnce, guarded: applyAtOnce + " -finish",
		reached: scriptWaits,
		prepare: func(s site, guarded bool) {
			s.Write("note.txt", "old")
			if !guarded {
				s.Plain("apply", "-auto-approve").Exits(1)
			}
		},
	},
}

// cell is one run of the matrix.
type cell struct {
	moment moment
	signal syscall.Signal
	target target
}

func (c cell) String() string {
	return fmt.Sprintf("%s/%s/%s", c.moment.name, unix.SignalName(c.signal), c.target)
}

// quickCells run without STEADYPLAN_TEST_MATRIX=full.
var quickCells = []string{
	"rehearsal/SIGKILL/worker", "rehearsal/SIGINT/engine", "prompt/SIGKILL/command", "prompt/SIGKILL/group",
	"create/SIGKILL/command", "create/SIGKILL/worker", "create/SIGTERM/worker", "create/SIGTERM/group",
}

// aftermath is what a run left.
type aftermath struct {
	status int
	state  []string
	locked bool
	// stopped says that a provider was asked to give up a call in flight.
	stopped bool
	output  string
}

func TestSignalAtEachProcessAndMoment(t *testing.T) {
	t.Parallel()
	testkit.PIDNamespace(t)
	for _, m := range moments {
		for _, sig := range killSignals {
			for _, whom := range targets {
				c := cell{moment: m, signal: sig, target: whom}
				if fullCaseMatrix() || slices.Contains(quickCells, c.String()) {
					t.Run(c.String(), c.check)
				}
			}
		}
	}
}

func (c cell) check(t *testing.T) {
	t.Parallel()
	s := newSite(t, c.moment.config)
	guarded, hit := c.run(s, true)
	s.checkNothingIsLeftSoon()
	if !hit {
		t.Skipf("there is no %s at this moment", c.target)
	}
	counterpart := cell{moment: c.moment, signal: c.signal, target: c.target.plainCounterpart(c.signal)}
	plainSite := newSite(t, c.moment.config)
	plain, _ := counterpart.run(plainSite, false)
	plainSite.killLeftovers()
	plainSite.forget()
	if fault := c.judge(plain, guarded); fault != "" {
		t.Errorf("%s.\nPlain: %+v\nGuarded: %+v", fault, plain, guarded)
	}
}

// judge returns how the guarded run did worse than it should, or "".
func (c cell) judge(plain, guarded aftermath) string {
	const before, during, later = "sdk_errand.before", "sdk_errand.during", "sdk_errand.later"
	killed := func(whom target) bool { return c.target == whom && c.signal == syscall.SIGKILL }
	lost := func(address string) bool {
		return slices.Contains(plain.state, address) && !slices.Contains(guarded.state, address)
	}
	// Where the plain engine has no provider to lose, it goes on. A run without its worker cannot.
	endedEarly := killed(theWorker) && plain.status == 0
	// These end the plain engine's create in flight. Ours is to finish.
	spared := killed(theCommand) || (c.target == theGroup && c.signal == syscall.SIGTERM)
	switch {
	case guarded.locked && (!plain.locked || killed(theCommand)):
		return "the state is left locked"
	case (lost(before) || lost(during) || lost(later)) && !endedEarly:
		return "the state has less"
	case slices.Contains(guarded.state, later) && !slices.Contains(plain.state, later) && c.target != theProvider:
		return "the apply went on"
	case (guarded.status == 0) != slices.Contains(guarded.state, later):
		return "the exit status does not say whether the apply finished"
	case strings.Contains(guarded.output, "Two interrupts"):
		return "the engine got the signal twice"
	case c.moment.name == "create" && spared && !slices.Equal(guarded.state, []string{before, during}):
		return "the create in flight was not recorded"
	case c.moment.name == "create" && killed(theCommand) && guarded.stopped:
		return "the create in flight was asked to stop"
	}
	return ""
}

// run takes an apply to the cell's moment, sends the signal, and lets the apply go
// on. It reports whether the target was there.
func (c cell) run(s site, guarded bool) (aftermath, bool) {
	if c.moment.prepare != nil {
		c.moment.prepare(s, guarded)
	}
	cmd := s.Command(s.Engine.Path, strings.Fields(c.moment.plain)...)
	if guarded {
		cmd = s.steadyplan(strings.Fields(c.moment.guarded)...)
	}
	j, input := s.startInSession(cmd, c.target == theJob)
	fake.Eventually(s.t, "it gets to the moment", func() bool { return j.ended() || c.moment.reached(s, j) })
	if j.ended() {
		s.t.Fatalf("it ended too soon:\n%s", j.text())
	}

	pids := s.find(c.target, j)
	for _, pid := range pids {
		_ = syscall.Kill(pid, c.signal) // a spare provider may have just ended
	}
	if len(pids) > 0 && c.target != theProvider && c.target != theKeeper {
		s.awaitReaction(j)
	}
	s.release()
	_, _ = io.WriteString(input, "yes\n") // most runs do not read it
	status := j.end()
	return aftermath{
		status: status, state: s.stored(stateFile), locked: s.locked(),
		stopped: len(s.callers("stopped")) > 0, output: j.text(),
	}, len(pids) > 0
}

// startInSession starts a job with a terminal or with none, whatever the test has.
func (s site) startInSession(cmd *exec.Cmd, atTerminal bool) (j *job, input io.Writer) {
	if atTerminal {
		j = s.startAtTerminal(cmd, 100)
		return j, j.terminal
	}
	input, err := cmd.StdinPipe()
	s.must(err)
	reader, writer, err := os.Pipe()
	s.must(err)
	defer writer.Close()
	cmd.Stdout, cmd.Stderr = writer, writer
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	s.must(cmd.Start())
	return s.watch(cmd, reader), input
}

// find returns the ids that kill takes for a target. All are of the job's making.
func (s site) find(whom target, j *job) (pids []int) {
	switch whom {
	case theCommand:
		return []int{j.Process.Pid}
	case theGroup, theJob:
		return []int{-j.Process.Pid}
	case nobody:
		return nil
	}
	for pid, line := range s.processes() {
		matches := map[target]bool{
			theWorker:   strings.HasPrefix(line, "plan-worker "),
			theKeeper:   strings.HasPrefix(line, "plan-keeper "),
			theEngine:   strings.HasPrefix(line, s.Engine.Path+" "),
			theProvider: strings.Contains(line, "terraform-provider-"),
		}
		if matches[whom] {
			pids = append(pids, pid)
		}
	}
	return pids
}

// awaitReaction returns when a signal has done what it can while the moment lasts.
func (s site) awaitReaction(j *job) {
	// Some runs show nothing of it until they can go on.
	deadline := time.Now().Add(10 * time.Second)
	for time.Now().Before(deadline) && !j.ended() && len(s.callers("stopped")) == 0 {
		if strings.Contains(j.text(), "Interrupt received") {
			// The engine says so just before it stops starting changes.
			fake.Eventually(s.t, "the engine has done all it can", func() bool {
				return !slices.ContainsFunc(s.find(theEngine, j), isBusy)
			})
			return
		}
		time.Sleep(10 * time.Millisecond)
	}
}

// isBusy is false if there was an instant at which every thread of a process was asleep: two looks
// show none at work, and none has run in between.
func isBusy(pid int) bool {
	first := threadActivity(pid)
	return atWork.MatchString(first) || threadActivity(pid) != first
}

var (
	activityLine = regexp.MustCompile(`(?m)^(State|\w+_ctxt_switches):.*\n`)
	atWork       = regexp.MustCompile(`State:\s+[RDt]`)
)

// threadActivity returns each thread's state, and how often it has left the processor.
func threadActivity(pid int) string {
	files, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/status", pid))
	var lines []string
	for _, file := range files {
		status, _ := os.ReadFile(file) // a thread may have just ended
		lines = append(lines, activityLine.FindAllString(string(status), -1)...)
	}
	return strings.Join(lines, "")
}

// checkNothingIsLeftSoon allows for processes that have been killed and are not yet gone.
func (s site) checkNothingIsLeftSoon() {
	s.t.Helper()
	deadline := time.Now().Add(20 * time.Second)
	for len(s.processes()) > 0 && time.Now().Before(deadline) {
		time.Sleep(10 * time.Millisecond)
	}
	s.checkNothingLeft()
	s.must(filepath.WalkDir(s.Private, func(path string, entry os.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		content, err := os.ReadFile(path)
		if strings.HasPrefix(string(content), "PK") && strings.Contains(string(content), "tfplan") {
			s.t.Errorf("a plan file is left: %s", path)
		}
		return err
	}))
}
