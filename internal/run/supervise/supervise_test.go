//go:build unix

package supervise

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/steadyplan/steadyplan/internal/settings"
	"github.com/steadyplan/steadyplan/test/testkit"
	"github.com/steadyplan/steadyplan/test/testkit/fake"
)

// The test binary also plays the front, the worker, the keeper and an engine.
const roleVariable = "STEADYPLAN_TEST_ROLE"

func TestMain(m *testing.M) {
	switch role := os.Getenv(roleVariable); {
	case role == "engine":
		playEngine()
	case IsKeeper(os.Args[0]):
		Keep()
		os.Exit(0)
	case IsWorker():
		playWorker()
	case role == "front":
		status, _ := Front(os.Args[1:], os.Environ())
		status.Exit()
	}
	m.Run()
}

// playWorker runs its arguments as a shell command, or else the test's engine.
func playWorker() {
	w := NewWorker()
	answerWhenCaughtUp(w)
	_ = os.Mkdir("private", 0o700)
	w.RemoveIfKilled("private")
	self, _ := os.Executable()
	cmd := exec.Command(self)
	if len(os.Args) > 1 {
		cmd = exec.Command("/bin/sh", "-c", os.Args[1])
	}
	cmd.Env = append(os.Environ(), roleVariable+"=engine")
	var stdout, stderr strings.Builder
	status, _ := w.Run(cmd, io.MultiWriter(&stdout, os.Stdout), io.MultiWriter(&stderr, os.Stderr))
	note := fmt.Appendf(nil, "%q %q cancelled=%v", &stdout, &stderr, w.Context().Err() != nil)
	_ = os.WriteFile("copied", note, 0o600)
	_ = os.Remove("private")
	status.Exit()
}

// answerWhenCaughtUp answers a SIGUSR1 on standard error, once the worker has told the keeper of its
// engine, and has decided about all that happened before.
func answerWhenCaughtUp(w *Worker) {
	asked := make(chan os.Signal, 1)
	signal.Notify(asked, syscall.SIGUSR1)
	var answer func()
	answer = func() {
		if w.engine == nil {
			w.decideLater(answer)
			return
		}
		fmt.Fprintln(os.Stderr, "caught up")
	}
	go func() {
		<-asked
		w.decideLater(answer)
	}()
}

// playEngine names its worker and then each signal on standard error, and echoes
// its input until that ends.
func playEngine() {
	signals := make(chan os.Signal, 16)
	signal.Notify(signals, forwarded...)
	go func() {
		for sig := range signals {
			fmt.Fprintln(os.Stderr, sig)
		}
	}()
	fmt.Fprintln(os.Stderr, os.Getppid())
	_, _ = io.Copy(os.Stdout, os.Stdin)
	os.Exit(7)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// front returns the command of a front in a process group of its own. The
// shell runs before first.
func front(t *testing.T, before string, args ...string) *exec.Cmd {
	self, err := os.Executable()
	must(t, err)
	shellArgs := []string{"-c", before + "\n" + `exec "$0" "$@"`, self}
	cmd := exec.CommandContext(t.Context(), "/bin/sh", append(shellArgs, args...)...)
	cmd.Dir, cmd.SysProcAttr = t.TempDir(), &syscall.SysProcAttr{Setpgid: true}
	cmd.Env = append(os.Environ(), roleVariable+"=front", "GORACE=atexit_sleep_ms=0")
	return cmd
}

func checkCopied(t *testing.T, cmd *exec.Cmd, want string) {
	t.Helper()
	if got, _ := os.ReadFile(cmd.Dir + "/copied"); !strings.HasSuffix(string(got), want) {
		t.Errorf("the worker noted %.200s, want %s", got, want)
	}
}

// running is a front whose engine is ready.
type running struct {
	*exec.Cmd
	t              *testing.T
	stdin          io.WriteCloser
	stdout, stderr *os.File
	lines          *bufio.Scanner
	worker         int
}

func startFront(t *testing.T, before string) *running {
	t.Helper()
	testkit.PIDNamespace(t)
	r := &running{Cmd: front(t, before), t: t}
	pipe := func() (reader, writer *os.File) {
		reader, writer, err := os.Pipe()
		must(t, err)
		t.Cleanup(func() { reader.Close(); writer.Close() })
		return reader, writer
	}
	var stdin, stdout, stderr *os.File
	stdin, r.stdin = pipe()
	r.stdout, stdout = pipe()
	r.stderr, stderr = pipe()
	r.Stdin, r.Stdout, r.Stderr = stdin, stdout, stderr
	must(t, r.Start())
	stdout.Close()
	stderr.Close()
	must(t, r.stderr.SetReadDeadline(time.Now().Add(3*time.Minute))) // only so that a failure does not hang
	r.lines = bufio.NewScanner(r.stderr)
	r.lines.Scan()
	var err error
	r.worker, err = strconv.Atoi(r.lines.Text())
	must(t, err)
	return r
}

func (r *running) expect(want string) {
	r.t.Helper()
	if r.lines.Scan(); r.lines.Text() != want {
		r.t.Fatalf("the engine said %q, want %q (%v)", r.lines.Text(), want, r.lines.Err())
	}
}

// expectNoMoreSignals sends one more by the slow way, so that any other arrives first.
func (r *running) expectNoMoreSignals() {
	r.t.Helper()
	must(r.t, r.Process.Signal(syscall.SIGQUIT))
	r.expect("quit")
}

func (r *running) awaitWorker() {
	r.t.Helper()
	must(r.t, syscall.Kill(r.worker, syscall.SIGUSR1))
	r.expect("caught up")
}

// finish lets the engine end, and waits for front and worker.
func (r *running) finish(want Status) {
	r.t.Helper()
	r.stdin.Close()
	r.expect("")
	_ = r.Wait()
	if got := statusOf(r.ProcessState); got != want {
		r.t.Errorf("ended with %+v, want %+v", got, want)
	}
}

func TestEngineGetsEachSignalOnce(t *testing.T) {
	t.Parallel()
	for _, targets := range []string{"front front", "group group", "worker worker", "group front worker group"} {
		t.Run(targets, func(t *testing.T) {
			t.Parallel()
			r := startFront(t, "")
			r.expectNoMoreSignals() // after this, the worker knows too that the engine has started
			for _, sig := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM} {
				for target := range strings.FieldsSeq(targets) {
					ids := map[string]int{"front": r.Process.Pid, "group": -r.Process.Pid, "worker": r.worker}
					must(t, syscall.Kill(ids[target], sig))
					r.expect(sig.String())
					r.expectNoMoreSignals()
				}
			}
			r.finish(Status{Code: 7})
			checkCopied(t, r.Cmd, "cancelled=true")
		})
	}
}

// A script's background job starts with interrupts ignored, and nohup ignores hangups.
func TestIgnoredSignals(t *testing.T) {
	t.Parallel()
	r := startFront(t, `trap "" INT HUP`)
	must(t, r.Process.Signal(syscall.SIGHUP))
	must(t, r.Process.Signal(syscall.SIGINT))
	r.expect("interrupt")
	r.expectNoMoreSignals()
	r.finish(Status{Code: 7})
}

func TestKilledFrontInterruptsTheEngine(t *testing.T) {
	t.Parallel()
	r := startFront(t, "")
	must(t, r.Process.Kill())
	_ = r.Wait()
	r.expect("interrupt")
	fmt.Fprint(r.stdin, "still here")
	r.finish(killedBy(syscall.SIGKILL))
	if output, _ := io.ReadAll(r.stdout); string(output) != "still here" {
		t.Errorf("output: %q", output)
	}
}

// A caller may answer Ctrl-C by killing its child.
func TestKilledFrontAddsNoSecondInterrupt(t *testing.T) {
	t.Parallel()
	r := startFront(t, "")
	r.expectNoMoreSignals()
	must(t, r.Process.Signal(syscall.SIGSTOP)) // it is not to report the interrupt
	must(t, syscall.Kill(-r.Process.Pid, syscall.SIGINT))
	r.expect("interrupt")
	must(t, r.Process.Kill())
	r.awaitWorker()
	must(t, syscall.Kill(r.worker, syscall.SIGQUIT)) // a second interrupt would arrive before it
	r.expect("quit")
	r.finish(killedBy(syscall.SIGKILL))
}

func TestKeeperSeesTheEngineOfAKilledWorkerToItsEnd(t *testing.T) {
	t.Parallel()
	for name, interruptedBefore := range map[string]bool{"at work": false, "interrupted already": true} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := startFront(t, "")
			r.awaitWorker()
			if interruptedBefore {
				must(t, r.Process.Signal(syscall.SIGTERM))
				r.expect("terminated")
			}
			must(t, syscall.Kill(r.worker, syscall.SIGKILL))
			if !interruptedBefore {
				r.expect("interrupt")
			}
			// What the worker reads as it dies is lost.
			fake.Eventually(t, "the worker is gone", func() bool { return syscall.Kill(r.worker, 0) != nil })
			fmt.Fprint(r.stdin, "still here")
			r.finish(killedBy(syscall.SIGKILL))
			if output, _ := io.ReadAll(r.stdout); string(output) != "still here" {
				t.Errorf("output: %q", output)
			}
			if _, err := os.Stat(r.Dir + "/private"); err == nil {
				t.Error("the private directory is left")
			}
		})
	}
}

func TestClosedOutputInterruptsTheEngineOnce(t *testing.T) {
	t.Parallel()
	r := startFront(t, "")
	r.stdout.Close()
	// More than the pipes hold, and more than once.
	_, err := r.stdin.Write(make([]byte, 1<<20))
	must(t, err)
	r.expect("interrupt")
	r.expectNoMoreSignals()
	r.finish(Status{Code: 128 + int(syscall.SIGPIPE)})
}

func TestStatusIsTheEngines(t *testing.T) {
	t.Parallel()
	for script, want := range map[string]Status{
		"exit 0": {}, "exit 2": {Code: 2},
		"kill -TERM $$": killedBy(syscall.SIGTERM), "kill -KILL $$": killedBy(syscall.SIGKILL),
	} {
		cmd := front(t, "", script)
		_ = cmd.Run()
		if got := statusOf(cmd.ProcessState); got != want {
			t.Errorf("%s: got %+v", script, got)
		}
	}
}

func TestOutputsPassAndAreCopied(t *testing.T) {
	t.Parallel()
	const script = "printf 1; printf 2 >&2; printf 3"
	apart := front(t, "", script)
	if output, _ := apart.Output(); string(output) != "13" {
		t.Errorf("standard output: %q", output)
	}
	checkCopied(t, apart, `"13" "2" cancelled=false`)
	together := front(t, "", script)
	if output, _ := together.CombinedOutput(); string(output) != "123" {
		t.Errorf("both outputs: %q", output)
	}
	checkCopied(t, together, `"123" "" cancelled=false`)
}

func TestEngineInheritsTheUsersDescriptorsOnly(t *testing.T) {
	t.Parallel()
	cmd := front(t, "echo given >file; exec 3<file", `cat <&3; echo "[$`+settings.WorkerVariable+`]"`)
	output, _ := cmd.CombinedOutput()
	if string(output) != "given\n[]\n" {
		t.Errorf("output: %q", output)
	}
}

func TestSilentChildOfTheEngineIsNotWaitedFor(t *testing.T) {
	t.Parallel()
	output, err := front(t, "", "sleep 3600 & echo $!").CombinedOutput()
	must(t, err)
	child, err := strconv.Atoi(strings.TrimSpace(string(output)))
	must(t, err)
	must(t, syscall.Kill(child, syscall.SIGKILL))
}

func TestNoEngineStartsAfterASignal(t *testing.T) {
	w := NewWorker()
	defer signal.Reset(slices.Concat(forwarded, []os.Signal{syscall.SIGWINCH, syscall.SIGPIPE})...)
	must(t, syscall.Kill(os.Getpid(), syscall.SIGTERM))
	<-w.Context().Done()
	cmd := exec.Command("/bin/sh", "-c", "exit 0")
	_, err := w.Run(cmd, io.Discard, io.Discard)
	if !errors.Is(err, ErrInterrupted) || cmd.Process != nil || w.Interrupted() != killedBy(syscall.SIGTERM) {
		t.Errorf("got %v, %+v", err, w.Interrupted())
	}
}
