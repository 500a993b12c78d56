package relay

import (
	"context"
	"errors"
	"net"
	"slices"
	"sync"

	"google.golang.org/grpc"

	"github.com/steadyplan/steadyplan/internal/plugin/provider"
)

// Call is one unary call from the engine, still encoded.
type Call struct {
	Conn    *Conn
	Method  provider.Method
	Request []byte
}

// Handler answers a call.
type Handler func(context.Context, Call) ([]byte, error)

// Hook may answer a call itself, or hand it to next and edit either side.
type Hook func(ctx context.Context, call Call, next Handler) ([]byte, error)

// Options describe the provider to relay to.
type Options struct {
	// Source is the provider's full source address.
	Source  string
	Command provider.Command
	// Cache keeps the provider's schemas between runs. The zero value keeps nothing.
	Cache Cache
	// Configurations is how many configurations of this provider one graph walk
	// uses at most. Nothing tells a reattached provider that its walk is over,
	// so processes beyond this number are taken to be finished. Zero is unknown.
	Configurations int
	Hook           Hook
}

// Relay serves one provider to any number of engine connections.
type Relay struct {
	options Options
	// description and schemas do not change once New has returned.
	description description
	schemas     *provider.Schemas

	// lifetime is cancelled by Close, which gives up on processes that are still starting.
	lifetime    context.Context
	endLifetime context.CancelFunc
	// background holds the goroutines that Close waits for.
	background sync.WaitGroup

	mu     sync.Mutex
	server *grpc.Server
	// shared is the process that has never been configured. It serves every connection that is sharing.
	shared *slot
	// conns lists the connections that are neither sharing nor closed, oldest first.
	conns []*Conn
	// running holds the slots that nobody has ended, including those that are still starting.
	running map[*slot]bool
	crashed []*slot
	walk    walkSize
}

// New returns a relay that knows its provider's protocol and schemas, from the
// cache or else by starting it. The caller must Close it.
func New(ctx context.Context, options Options) (*Relay, error) {
	r := &Relay{options: options, walk: walkSize{most: options.Configurations}, running: map[*slot]bool{}}
	r.lifetime, r.endLifetime = context.WithCancel(context.WithoutCancel(ctx))
	if r.describeFromCache() {
		return r, nil
	}
	err := r.describeByAsking(ctx)
	if err == nil {
		return r, nil
	}
	for _, crash := range r.Close() {
		err = errors.Join(err, errors.New(crash))
	}
	return nil, err
}

// Source is the provider's full source address.
func (r *Relay) Source() string { return r.options.Source }

// Protocol is the version that the provider speaks.
func (r *Relay) Protocol() provider.Protocol { return r.description.protocol }

// Schemas returns the provider's schemas.
func (r *Relay) Schemas() *provider.Schemas { return r.schemas }

// Warm starts a process in the background, for the next connection that needs one.
func (r *Relay) Warm() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.sharedSlot()
}

// Serve accepts engines in the background, until Close.
func (r *Relay) Serve(listener net.Listener) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.server == nil {
		r.server = grpc.NewServer(r.ServerOptions()...)
	}
	server := r.server
	r.background.Go(func() { _ = server.Serve(listener) }) // an engine that cannot connect says so
}

// Rest says that an engine has exited, so that every connection that is not kept gives up its processes now.
// The process that has never been configured stays, for the next engine.
func (r *Relay) Rest() {
	r.mu.Lock()
	conns := slices.Clone(r.conns)
	r.mu.Unlock()
	for _, c := range conns {
		c.disconnect()
	}
}

// Close ends every process and waits for them. It returns the stack traces of
// those that crashed while serving the engine.
func (r *Relay) Close() []string {
	r.mu.Lock()
	r.endLifetime()
	for s := range r.running {
		r.end(s)
	}
	server := r.server
	r.mu.Unlock()

	if server != nil {
		server.Stop()
	}
	r.background.Wait()
	return r.crashesToShow()
}

// crashesToShow leaves out the crashes that we caused and the engine never noticed.
func (r *Relay) crashesToShow() []string {
	r.mu.Lock()
	defer r.mu.Unlock()
	var crashes []string
	for _, s := range r.crashed {
		if !s.expendable || s.failedEngine {
			crashes = append(crashes, s.crash)
		}
	}
	return crashes
}
