//go:build unix

package provider_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/steadyplan/steadyplan/internal/plugin/provider"
	"github.com/steadyplan/steadyplan/test/testkit/fake"
)

func TestMain(m *testing.M) {
	fake.Main()
	m.Run()
}

func checkNothingLeft(t *testing.T, p *fake.Provider) {
	t.Helper()
	if left, _ := os.ReadDir(p.SocketDir); len(left) > 0 || len(p.Running()) > 0 {
		t.Errorf("left behind: files %v, processes %v", left, p.Running())
	}
}

func start(t *testing.T, p *fake.Provider) *provider.Process {
	t.Helper()
	process, err := provider.Start(t.Context(), p.Command)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		process.Close()
		checkNothingLeft(t, p)
	})
	return process
}

func instruct(t *testing.T, process *provider.Process, instruction string) fake.Answer {
	t.Helper()
	response, err := process.Call(t.Context(), provider.ValidateResource, []byte(instruction))
	if err != nil {
		t.Fatal(err)
	}
	return fake.Read(t, response)
}

func TestStartSpeaksEitherProtocol(t *testing.T) {
	t.Parallel()
	for protocol, name := range map[provider.Protocol]string{
		5: "/tfplugin5.Provider/ValidateResourceTypeConfig", 6: "/tfplugin6.Provider/ValidateResourceConfig",
	} {
		process := start(t, fake.New(t, protocol, fake.Ordinary))
		if answer := instruct(
			t,
			process,
			"",
		); process.Protocol() != protocol || answer.Method != name ||
			answer.PID != process.Pid() {
			t.Errorf("protocol %d came as %d, %+v", protocol, process.Protocol(), answer)
		}
		if schemas, err := process.Schemas(t.Context()); err != nil || len(schemas.ResourceTypes()) != 1 {
			t.Errorf("schemas: %v", err)
		}
	}
}

func TestFailedStartSaysWhy(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		quirk  fake.Quirk
		change func(*provider.Command)
		want   string
	}{
		"exits":        {quirk: fake.ExitsAtStart, want: "(exit status 3). It said:\n\ncannot load libfake"},
		"panics":       {quirk: fake.PanicsAtStart, want: "panic: too early"},
		"no handshake": {quirk: fake.Babbles, want: "no plugin handshake"},
		"hangs": {
			fake.HangsAtStart, func(c *provider.Command) { c.StartTimeout = 50 * time.Millisecond }, "timeout",
		},
		"missing": {change: func(c *provider.Command) { c.Path += "-missing" }, want: "no such file"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := fake.New(t, 5, c.quirk)
			if c.change != nil {
				c.change(&p.Command)
			}
			_, err := provider.Start(t.Context(), p.Command)
			if err == nil || !strings.Contains(err.Error(), "would not start") ||
				!strings.Contains(err.Error(), c.want) ||
				strings.Contains(err.Error(), "PASSWORD") {
				t.Errorf("got %v, want %q", err, c.want)
			}
			checkNothingLeft(t, p)
		})
	}
}

func TestBinaryIsNotRunUnlessItsCheckPasses(t *testing.T) {
	t.Parallel()
	p := fake.New(t, 6, fake.Ordinary)
	mismatch := errors.New("another checksum")
	p.Verified = func() error { return mismatch }
	if _, err := provider.Start(t.Context(), p.Command); !errors.Is(err, mismatch) {
		t.Errorf("got %v, want the check's error", err)
	}
	if started := p.Noted("start"); len(started) > 0 {
		t.Errorf("started %v", started)
	}
	checkNothingLeft(t, p)

	p.Verified = func() error { return nil }
	instruct(t, start(t, p), "")
}

func TestCancellingMattersOnlyDuringTheStart(t *testing.T) {
	t.Parallel()
	p := fake.New(t, 6, fake.Ordinary)
	ctx, cancel := context.WithCancel(t.Context())
	process, err := provider.Start(ctx, p.Command)
	cancel()
	if err != nil {
		t.Fatal(err)
	}
	instruct(t, process, "")
	process.Kill()
	if _, err := provider.Start(ctx, p.Command); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	checkNothingLeft(t, p)
}

func TestCloseEndsAnyProvider(t *testing.T) {
	t.Parallel()
	for _, quirk := range []fake.Quirk{fake.Ordinary, fake.NeverEnds, fake.LeavesOrphan} {
		t.Run(string(quirk), func(t *testing.T) {
			t.Parallel()
			p := fake.New(t, 5, quirk)
			process := start(t, p)
			instruct(t, process, "flood")
			process.Close()
			<-process.Exited()
			if crash := process.Crash(); crash != "" {
				t.Errorf("crash: %s", crash)
			}
		})
	}
}

func TestCrashKeepsTheTraceAlone(t *testing.T) {
	t.Parallel()
	process := start(t, fake.New(t, 6, fake.Ordinary))
	instruct(t, process, "say an earlier line")
	if _, err := process.Call(t.Context(), provider.Plan, []byte("crash")); err == nil {
		t.Fatal("the call succeeded")
	}
	process.Close()
	if crash := process.Crash(); !strings.HasPrefix(crash, "panic: as asked") || !strings.Contains(crash, "server.go") {
		t.Errorf("crash: %q", crash)
	}
}

func TestLostProcessIsUnavailableBeforeAndAfterItIsClosed(t *testing.T) {
	t.Parallel()
	process := start(t, fake.New(t, 6, fake.Ordinary))
	_, err := process.Call(t.Context(), provider.Plan, []byte("crash"))
	if status.Code(err) != codes.Unavailable {
		t.Errorf("the call that crashed it: %v", err)
	}
	process.Close()
	_, err = process.Call(t.Context(), provider.Plan, nil)
	if status.Code(err) != codes.Unavailable {
		t.Errorf("a call that finds it closed: %v", err)
	}
}

func TestLoggedPanicIsNoCrash(t *testing.T) {
	t.Parallel()
	p := fake.New(t, 6, fake.Ordinary)
	process := start(t, p)
	instruct(t, process, "say panic: recovered from")
	process.Close()
	// On a busy machine it may have been killed before it could end.
	if crash := process.Crash(); crash != "" && len(p.Noted("end")) > 0 {
		t.Errorf("crash: %q", crash)
	}
}

func TestLogsGoWhereTheEngineWouldPutThem(t *testing.T) {
	t.Parallel()
	p := fake.New(t, 5, fake.Ordinary)
	env := map[string]string{"TF_LOG": "info", "TF_LOG_PATH": filepath.Join(p.Dir, "log")}
	p.Log = provider.EngineLog(func(name string) string { return env[name] })
	process := start(t, p)
	instruct(t, process, "say [WARN] loud")
	instruct(t, process, "say [DEBUG] quiet")
	process.Close()
	if log, _ := os.ReadFile(
		env["TF_LOG_PATH"],
	); !strings.Contains(string(log), "loud") ||
		strings.Contains(string(log), "quiet") {
		t.Errorf("the log holds:\n%s", log)
	}
}
