package relay

import (
	"context"
	"errors"
	"sync"

	"github.com/steadyplan/steadyplan/internal/plugin/provider"
)

// slot is a provider process from the moment that it is asked for. It is in Relay.running until it is ended.
type slot struct {
	// ready is closed once the process has started and been configured, or has failed to.
	ready   chan struct{}
	process *provider.Process
	err     error
	// ended is closed to have the process closed in the background.
	ended chan struct{}

	// borrowers are the calls that began while the slot was the shared one.
	borrowers sync.WaitGroup
	// validated holds the process's answers about provider configurations, by request.
	validated sync.Map

	// crash is the stack trace that the process died with.
	crash string
	// expendable marks a process whose crash would be our doing, not news for the user.
	expendable bool
	// failedEngine says that the engine has heard of its end, so it is news after all.
	failedEngine bool
}

var (
	errClosed        = errors.New("the relay is closing")
	errSecondRefused = errors.New("a second process of the provider refused the configuration that the first accepted")
)

// closedSlot fails every call.
func closedSlot() *slot {
	s := &slot{ready: make(chan struct{}), err: errClosed}
	close(s.ready)
	return s
}

// wait returns the process once it is ready.
func (s *slot) wait(ctx context.Context) (*provider.Process, error) {
	select {
	case <-s.ready:
		return s.process, s.err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// call makes one call, once the process is ready.
func (s *slot) call(ctx context.Context, method provider.Method, request []byte) ([]byte, error) {
	process, err := s.wait(ctx)
	if err != nil {
		return nil, err
	}
	if method != provider.ValidateProvider {
		return process.Call(ctx, method, request)
	}
	// The walk that validates and the one that plans often ask one process the
	// same thing, and SDKv2 checks every schema that it has each time.
	if response, ok := s.validated.Load(string(request)); ok {
		return response.([]byte), nil
	}
	response, err := process.Call(ctx, method, request)
	if err == nil {
		s.validated.Store(string(request), response)
	}
	return response, err
}

// sharedSlot returns the process that has never been configured, starting one if need be. The caller holds the lock.
func (r *Relay) sharedSlot() *slot {
	if !r.running[r.shared] {
		r.shared = r.launch(nil)
	}
	return r.shared
}

// launch starts a process in the background and, if configure is not nil, configures it. The caller holds the lock.
func (r *Relay) launch(configure provider.ConfigureRequest) *slot {
	if r.lifetime.Err() != nil {
		return closedSlot()
	}
	s := &slot{ready: make(chan struct{}), ended: make(chan struct{})}
	r.running[s] = true
	// Older providers set themselves up in the schema call, which the relay answers from its description.
	needsSchemaCall := r.schemas != nil && !r.schemas.CallOptional()
	r.background.Go(func() {
		defer close(s.ready)
		s.process, s.err = provider.Start(r.lifetime, r.options.Command)
		if s.err == nil {
			r.background.Go(func() { r.reap(s) })
			s.err = prepare(r.lifetime, s.process, needsSchemaCall, configure)
		}
		if s.err != nil {
			r.mu.Lock()
			defer r.mu.Unlock()
			r.end(s)
		}
	})
	return s
}

// prepare makes the calls that the engine believes a process to have had.
func prepare(ctx context.Context, p *provider.Process, schemaCall bool, configure provider.ConfigureRequest) error {
	if schemaCall {
		if _, err := p.Call(ctx, provider.GetSchema, nil); err != nil {
			return err
		}
	}
	if configure == nil {
		return nil
	}
	diagnostics, err := p.Configure(ctx, configure)
	if err == nil && diagnostics.HasError() {
		return errSecondRefused
	}
	return err
}

// reap waits until the process ends or has to, and notes a crash.
func (r *Relay) reap(s *slot) {
	select {
	case <-s.process.Exited():
	case <-s.ended:
	}
	s.process.Close()

	r.mu.Lock()
	defer r.mu.Unlock()
	r.end(s)
	s.crash = s.process.Crash()
	if s.crash != "" {
		r.crashed = append(r.crashed, s)
	}
}

// end has a process closed in the background. A slot that is nil or has ended is left alone. The caller holds the
// lock.
func (r *Relay) end(s *slot) {
	if r.running[s] {
		delete(r.running, s)
		close(s.ended)
	}
}
