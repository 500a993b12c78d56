package session

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/steadyplan/steadyplan/internal/diagnose/enginelog"
	"github.com/steadyplan/steadyplan/internal/plugin/relay"
	"github.com/steadyplan/steadyplan/internal/run/memfile"
	"github.com/steadyplan/steadyplan/internal/run/rehearse"
	"github.com/steadyplan/steadyplan/internal/run/supervise"
	"github.com/steadyplan/steadyplan/internal/tf/engine"
)

// This file runs the engine on the side: unseen, without the lock, and without a way to ask anything.

// SidePlan makes the plan that a plan or apply command makes, into memory. An error says why there is no
// such plan to be had.
func (s *Session) SidePlan(
	ctx context.Context, line engine.CommandLine, env engine.Env, hook relay.Hook,
) (rehearse.SidePlan, error) {
	line, err := line.SamePlan()
	if err != nil {
		return rehearse.SidePlan{}, err
	}
	if err := s.CheckInputs(); err != nil {
		return rehearse.SidePlan{}, err
	}
	if line, err = s.withReadableState(line); err != nil {
		return rehearse.SidePlan{}, err
	}
	sink, err := memfile.NewSink(s.dir)
	if err != nil {
		return rehearse.SidePlan{}, err
	}
	// Under -json the engine is spared the drawing of the plan, and gives the place of each error.
	line = line.With("lock", "false").With("input", "false").With("json", "true").With("out", sink.Path)
	scanner := enginelog.NewScanner()
	status, err := s.runAside(ctx, line, env, hook, scanner, scanner)
	content := sink.Take()
	if err == nil {
		err = s.CheckInputs()
	}
	if err != nil {
		return rehearse.SidePlan{}, err
	}
	if !status.OK() {
		partial, _ := s.ReadPlan(content) // a plan that fails early leaves no file
		return rehearse.SidePlan{Partial: partial, Errors: scanner.Close().Errors}, nil
	}
	made, err := s.ReadPlan(content)
	return rehearse.SidePlan{Plan: made}, err
}

// query runs an engine command that only reads, and returns its output, which may hold secrets.
func (s *Session) query(line engine.CommandLine) ([]byte, error) {
	var stdout bytes.Buffer
	status, err := s.runAside(context.Background(), line, s.Env, nil, &stdout, io.Discard)
	if err != nil {
		return nil, err
	}
	if !status.OK() {
		return nil, fmt.Errorf("%q ended with status %d", line.Command, status.Code)
	}
	// A warning about the CLI configuration may come first.
	output := stdout.Bytes()
	if start := bytes.Index(output, []byte("\n{")); start >= 0 && !bytes.HasPrefix(output, []byte("{")) {
		output = output[start:]
	}
	return output, nil
}

// queryLine returns a command with the flags that OpenTofu may need to find or decrypt what it reads.
func (s *Session) queryLine(command string, positional ...string) engine.CommandLine {
	if s.Engine.Tofu {
		return s.Line.Only(engine.VariableFlags...).As(command, positional...)
	}
	return s.Line.Only().As(command, positional...)
}

var errStuck = errors.New("a run of the engine on the side waited for something, such as a pipe, and was ended")

func (s *Session) runAside(
	ctx context.Context, line engine.CommandLine, env engine.Env, hook relay.Hook, stdout, stderr io.Writer,
) (supervise.Status, error) {
	if err := s.listenAside(); err != nil {
		return Failure, err
	}
	ctx, end := context.WithCancelCause(ctx)
	defer end(nil)
	watch := &watchdog{}
	go watch.run(ctx, s.opened, func() { end(errStuck) })
	s.aside.serve(watch.wrap(hook))
	defer s.aside.stop()

	env = slices.DeleteFunc(slices.Clone(env), func(entry string) bool { return strings.HasPrefix(entry, "TF_LOG") })
	env = env.With("TF_WORKSPACE", s.Workspace).With("CHECKPOINT_DISABLE", "1")
	cmd := s.command(line, env, s.aside)
	cmd.Stdout, cmd.Stderr = stdout, stderr
	status, err := s.Worker.RunAside(ctx, cmd)
	if errors.Is(context.Cause(ctx), errStuck) {
		return status, errStuck
	}
	return status, err
}

// watchdog notices an engine that has stopped calling its providers, and does not end.
type watchdog struct {
	inFlight, calls atomic.Int64
}

// leastPatience is how long an engine may be idle even in a small configuration.
const leastPatience = 20 * time.Second

func (w *watchdog) wrap(hook relay.Hook) relay.Hook {
	return func(ctx context.Context, call relay.Call, next relay.Handler) ([]byte, error) {
		w.calls.Add(1)
		w.inFlight.Add(1)
		defer w.inFlight.Add(-1)
		if hook == nil {
			return next(ctx, call)
		}
		return hook(ctx, call, next)
	}
}

// run is the more patient the longer the command has taken, since a large plan has long pauses.
func (w *watchdog) run(ctx context.Context, begun time.Time, stuck func()) {
	ticker := time.NewTicker(time.Second)
	defer ticker.Stop()
	active, seen := time.Now(), int64(0)
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		if calls := w.calls.Load(); calls != seen || w.inFlight.Load() > 0 {
			active, seen = time.Now(), calls
		}
		if time.Since(active) > leastPatience+3*active.Sub(begun) {
			stuck()
			return
		}
	}
}
