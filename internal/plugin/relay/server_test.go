//go:build unix

package relay_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"

	"github.com/steadyplan/steadyplan/internal/plugin/provider"
	"github.com/steadyplan/steadyplan/internal/plugin/relay"
	"github.com/steadyplan/steadyplan/test/testkit/fake"
)

func TestCallsPassUnchanged(t *testing.T) {
	eachProtocol(t, func(t *testing.T, protocol provider.Protocol) {
		r := newRig(t, protocol)
		c := r.configured("east")
		if r.relay.Protocol() != protocol {
			t.Fatalf("the relay speaks protocol %d", r.relay.Protocol())
		}
		const odd = "echo \x00\xff\x9a\x06\x03not protobuf"
		for _, method := range []provider.Method{
			provider.ValidateResource, provider.Plan, provider.Apply, "GetFunctions", "FromTheFuture",
		} {
			if answer := c.ask(method, ""); answer.Method != protocol.FullName(method) || answer.Configured != "east" {
				t.Errorf("%s arrived as %+v", method, answer)
			}
			if response, err := c.call(method, odd); string(response) != odd {
				t.Errorf("%s: got %q, %v", method, response, err)
			}
			for _, code := range []codes.Code{
				codes.Unimplemented, codes.Unavailable, codes.Canceled, codes.InvalidArgument,
			} {
				_, err := c.call(method, fmt.Sprintf("status %d", code))
				if s := status.Convert(err); s.Code() != code || s.Message() != "as asked" {
					t.Errorf("%s: status %v came as %v", method, code, err)
				}
			}
		}
		if schema, err := c.call(provider.GetSchema, ""); !bytes.Equal(schema, fake.Schema(fake.Ordinary)) {
			t.Errorf("the schema came as %q, %v", schema, err)
		}
		if calls, starts := len(r.Noted("status")), len(r.Noted("start")); calls != 20 || starts != 1 {
			t.Errorf("20 failing calls became %d, on %d processes", calls, starts)
		}
	})
}

func TestStreamsPass(t *testing.T) {
	eachProtocol(t, func(t *testing.T, protocol provider.Protocol) {
		c := newRig(t, protocol).configured("east")

		list := c.stream(t.Context(), c.name("ListResource"))
		send(t, list, "one two")
		must(t, list.CloseSend())
		expect(t, list, "one")
		expect(t, list, "two")
		if err := list.RecvMsg(new([]byte)); status.Code(err) != codes.OutOfRange {
			t.Errorf("the server stream ended with %v", err)
		}

		write := c.stream(t.Context(), c.name("WriteStateBytes"))
		send(t, write, "one")
		send(t, write, "two")
		must(t, write.CloseSend())
		expect(t, write, "onetwo")

		both := c.stream(metadata.AppendToOutgoingContext(t.Context(), "said", "hello"), "/another.Service/Converse")
		for _, word := range []string{"a", "", "b"} {
			send(t, both, word)
			expect(t, both, word)
		}
		must(t, both.CloseSend())
		expect(t, both, "ab")
		if err := both.RecvMsg(new([]byte)); !errors.Is(err, io.EOF) {
			t.Errorf("the stream ended with %v", err)
		}
		if header, _ := both.Header(); !slices.Equal(header["heard"], []string{"hello"}) ||
			len(both.Trailer()["last"]) != 1 {
			t.Errorf("header %v, trailer %v", header, both.Trailer())
		}
	})
}

func TestLargestMessagePasses(t *testing.T) {
	t.Parallel()
	// The race detector would shadow each copy of the message, gigabytes in all.
	if info, ok := debug.ReadBuildInfo(); ok &&
		slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		if output, err := exec.Command(
			"go",
			"test",
			"-race=false",
			"-vet=off",
			"-run=^"+t.Name()+"$",
		).CombinedOutput(); err != nil {
			t.Errorf("without the race detector: %v\n%s", err, output)
		}
		return
	}
	c := newRig(t, 6).configured("east")
	request := make([]byte, 256<<20)
	copy(request, "echo ")
	copy(request[len(request)-3:], "end")
	var response []byte
	must(t, c.Invoke(t.Context(), c.name(provider.Read), &request, &response, raw))
	if !bytes.Equal(request, response) {
		t.Errorf("%d bytes came back as %d others", len(request), len(response))
	}
}

func TestStopReachesItsOwnProcessDuringACall(t *testing.T) {
	eachProtocol(t, func(t *testing.T, protocol provider.Protocol) {
		r := newRig(t, protocol)
		east, west, unconfigured := r.configured("east"), r.configured("west"), r.dial()
		unconfigured.ask(provider.ValidateResource, "")
		finish := west.begin(provider.Apply, "wait")
		r.Await("wait")
		for _, c := range []*client{unconfigured, west} {
			_, err := c.call(provider.Stop, "")
			must(t, err)
		}
		if applied, stopped := finish().PID, r.Noted(
			"stop",
		); !slices.Equal(stopped, []int{applied}) ||
			applied == east.pid() {
			t.Errorf("process %d applied, and %v were stopped", applied, stopped)
		}
	})
}

func TestHookEditsBothWaysOrAnswers(t *testing.T) {
	t.Parallel()
	hook := func(ctx context.Context, call relay.Call, next relay.Handler) ([]byte, error) {
		if call.Method == provider.Read {
			return nil, status.Error(codes.Aborted, "by the hook")
		}
		call.Request = append([]byte("echo "), call.Request...)
		response, err := next(ctx, call)
		return append(response, " after"...), err
	}
	c := newRigFor(t, fake.New(t, 5, fake.Ordinary), relay.Options{Hook: hook}).dial()
	if response, err := c.call(provider.ValidateResource, "middle"); string(response) != "echo middle after" {
		t.Errorf("got %q, %v", response, err)
	}
	if _, err := c.call(provider.Read, ""); status.Code(err) != codes.Aborted {
		t.Errorf("got %v", err)
	}
}

func TestCrashIsPassedOnWithItsTrace(t *testing.T) {
	eachProtocol(t, func(t *testing.T, protocol provider.Protocol) {
		r := newRig(t, protocol)
		east, west := r.configured("east"), r.configured("west")
		if _, err := east.call(provider.Apply, "crash"); status.Code(err) != codes.Unavailable {
			t.Errorf("got %v", err)
		}
		if _, err := east.call(provider.Read, ""); err == nil {
			t.Error("a crashed process was replaced behind the engine's back")
		}
		west.pid()
		if traces := r.close(); len(traces) != 1 || !strings.HasPrefix(traces[0], "panic: as asked") ||
			!strings.Contains(traces[0], "goroutine") {
			t.Errorf("traces: %q", traces)
		}
		if tries := len(r.Noted("crash")); tries != 1 {
			t.Errorf("the apply was made %d times", tries)
		}
	})
}

func TestProviderThatWillNotStartIsAnError(t *testing.T) {
	t.Parallel()
	_, err := relay.New(t.Context(), relay.Options{Command: fake.New(t, 5, fake.ExitsAtStart).Command})
	if err == nil || !strings.Contains(err.Error(), "cannot load libfake") {
		t.Errorf("got %v", err)
	}
}

func TestHangingStartCanBeGivenUp(t *testing.T) {
	t.Parallel()
	p := fake.New(t, 5, fake.HangsAtStart)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	failed := make(chan error)
	go func() {
		_, err := relay.New(ctx, relay.Options{Command: p.Command})
		failed <- err
	}()
	pid := p.Await("start")
	cancel()
	if err := <-failed; !errors.Is(err, context.Canceled) || fake.Alive(pid) {
		t.Errorf("got %v; the provider lives: %v", err, fake.Alive(pid))
	}
}
