// Package driver keeps provider processes ready for the probe, through crashes
// and hangs. Package probe starts them, and package ask calls them. It can ask
// for schemas, validate, configure and plan, and nothing else.
package driver

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"sync"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/steadyplan/steadyplan/internal/plugin/provider"
)

// engineVersion is what the probe tells a provider it is run by.
const engineVersion = "1.15.0"

// ErrHang is returned for a call that the provider did not answer in time.
var ErrHang = errors.New("the provider did not answer")

// CrashError is returned for a call during which the provider died.
type CrashError struct {
	// Function is where it panicked, or "" if it left no stack trace.
	Function string
}

func (e *CrashError) Error() string {
	if e.Function == "" {
		return "the provider exited"
	}
	return "the provider panicked in " + e.Function
}

// SetupError is returned when no configured process can be had.
type SetupError struct{ Cause error }

func (e *SetupError) Error() string { return e.Cause.Error() }
func (e *SetupError) Unwrap() error { return e.Cause }

// Process is one provider process, replaced when it dies or hangs. It makes one
// call at a time, so that the blame for either is certain. Set the exported
// fields before the first call that needs them.
type Process struct {
	Sandbox *Sandbox
	Binary  string
	// Timeout limits each call. A start and the schema call get at least a minute.
	Timeout time.Duration
	// Settings is the provider's configuration.
	Settings provider.Encoded
	// SkipSchema is set for a provider that works without being asked for its schema.
	SkipSchema bool
	// Light is set for a process that gets few calls, and should save memory rather than time.
	Light bool

	mu                    sync.Mutex
	process               *provider.Process
	described, configured bool
}

// Schemas asks for the provider's schemas.
func (p *Process) Schemas(ctx context.Context) (*provider.Schemas, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if err := p.start(ctx); err != nil {
		return nil, err
	}
	return p.describe(ctx)
}

// Configure makes the process ready, which its first call would do otherwise.
func (p *Process) Configure(ctx context.Context) error {
	return p.call(ctx, func(context.Context) error { return nil })
}

// Validate checks a resource's configuration.
func (p *Process) Validate(
	ctx context.Context, resourceType string, config provider.Encoded,
) (said provider.Diagnostics, err error) {
	err = p.call(ctx, func(ctx context.Context) (err error) {
		said, err = p.process.ValidateResource(ctx, resourceType, config)
		return err
	})
	return said, err
}

// Plan asks for a plan.
func (p *Process) Plan(ctx context.Context, request provider.PlanRequest) (response provider.PlanResponse, err error) {
	err = p.call(ctx, func(ctx context.Context) (err error) {
		response, err = p.process.Plan(ctx, request)
		return err
	})
	return response, err
}

// Close ends the process. Nothing was changed through it, so it is not waited for.
func (p *Process) Close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.discard()
}

func (p *Process) call(ctx context.Context, send func(context.Context) error) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	if err := p.prepare(ctx); err != nil {
		p.discard()
		if ctx.Err() != nil {
			return ctx.Err()
		}
		return &SetupError{err}
	}
	return p.watch(ctx, p.Timeout, send)
}

func (p *Process) start(ctx context.Context) error {
	if p.process != nil {
		select {
		case <-p.process.Exited():
			p.discard() // it died between calls, so no call is to blame
		default:
			return nil
		}
	}
	command, err := p.Sandbox.Command(p.Binary)
	if err != nil {
		return err
	}
	command.StartTimeout = max(p.Timeout, time.Minute)
	if p.Light {
		command.Env = append(command.Env, "GOGC=200")
	}
	p.process, err = provider.Start(ctx, command)
	return err
}

func (p *Process) describe(ctx context.Context) (schemas *provider.Schemas, err error) {
	err = p.watch(ctx, max(p.Timeout, time.Minute), func(ctx context.Context) (err error) {
		schemas, err = p.process.Schemas(ctx)
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("cannot get the provider's schema: %w", err)
	}
	p.described = true
	return schemas, nil
}

func (p *Process) prepare(ctx context.Context) error {
	if err := p.start(ctx); err != nil {
		return err
	}
	if p.configured {
		return nil
	}
	if !p.described && !p.SkipSchema {
		if _, err := p.describe(ctx); err != nil {
			return err
		}
	}
	var said provider.Diagnostics
	err := p.watch(ctx, p.Timeout, func(ctx context.Context) (err error) {
		said, err = p.process.ValidateProvider(ctx, p.Settings)
		if err == nil && !said.HasError() {
			said, err = p.process.Configure(ctx, provider.NewConfigureRequest(engineVersion, p.Settings))
		}
		return err
	})
	for _, d := range said {
		if d.Error {
			err = errors.Join(err, errors.New(strings.TrimSuffix(d.Summary+": "+d.Detail, ": ")))
		}
	}
	if err != nil {
		return fmt.Errorf("cannot configure the provider: %w", err)
	}
	p.configured = true
	return nil
}

// exitGrace is how long a process that dropped its connection gets to finish
// writing its stack trace.
const exitGrace = 5 * time.Second

// watch makes a call, and gives up the process if the call killed or stalled it.
func (p *Process) watch(ctx context.Context, timeout time.Duration, send func(context.Context) error) error {
	// A deadline would travel to the provider, whose answer would then race ours.
	limited, cancel := context.WithCancel(context.WithoutCancel(ctx))
	defer cancel()
	defer context.AfterFunc(ctx, cancel)()
	defer time.AfterFunc(timeout, cancel).Stop()
	err := send(limited)
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return ctx.Err()
	case limited.Err() != nil:
		p.discard()
		return fmt.Errorf("%w within %s", ErrHang, timeout)
	case status.Code(err) != codes.Unavailable:
		return err
	}
	process := p.process
	select {
	case <-process.Exited():
	case <-time.After(exitGrace):
	}
	p.discard()
	return &CrashError{Function: panicSite(process.Crash())}
}

func (p *Process) discard() {
	if p.process != nil {
		p.process.Kill()
	}
	p.process, p.described, p.configured = nil, false, false
}

var (
	frame     = regexp.MustCompile(`(?m)^(\S+)\(.*\)\n\t`)
	machinery = regexp.MustCompile(`^(?:panic$|runtime[./]|reflect\.)|/go-cty/`)
)

// panicSite returns the innermost function of a Go stack trace that is not
// part of the runtime or the value library.
func panicSite(trace string) string {
	for _, m := range frame.FindAllStringSubmatch(trace, -1) {
		if !machinery.MatchString(m[1]) {
			return m[1][strings.LastIndexByte(m[1], '/')+1:]
		}
	}
	return ""
}
