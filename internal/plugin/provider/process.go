package provider

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/hashicorp/go-hclog"
	"github.com/hashicorp/go-plugin"
	"github.com/hashicorp/go-plugin/runner"
	"google.golang.org/grpc"
)

// Handshake is what engines and providers recognise each other by.
var Handshake = plugin.HandshakeConfig{
	ProtocolVersion:  4,
	MagicCookieKey:   "TF_PLUGIN_MAGIC_COOKIE",
	MagicCookieValue: "d602bf8f470bc67ca7faa0386276bbdd4330efaf76d1a219cb4d6991ca9872b2",
}

// Command says how to start a provider.
type Command struct {
	Path string
	// Verified waits for the binary to be checked, which is not run unless it returns nil. It may be
	// nil itself, if the check has been made.
	Verified func() error
	// Env is the whole environment; nothing is inherited.
	Env []string
	// Dir is the working directory, by default the current one.
	Dir string
	// SocketDir is where the provider's private socket directory is made, by
	// default the temporary directory.
	SocketDir string
	// Group is the process group that it joins, by default ours.
	Group int
	// Log receives the provider's logs. Nil discards them.
	Log hclog.Logger
	// Stderr receives the provider's standard error as it is, one line to a
	// write, up to any stack trace. It is for a caller that an engine listens to.
	Stderr io.Writer
	// StartTimeout is a minute by default, as in the engines.
	StartTimeout time.Duration
	// CloseGrace is how long the provider gets to end by itself: two seconds by
	// default, as in the engines.
	CloseGrace time.Duration
}

// Process is a running provider. It is safe for concurrent use.
type Process struct {
	protocol Protocol
	conn     *grpc.ClientConn
	client   *plugin.Client
	child    *child
	stderr   *crashRecorder
	socket   string
	grace    time.Duration
	closing  sync.Once
	closed   atomic.Bool // set as soon as Close begins
}

// Start starts a provider and connects to it with mutual TLS. Cancelling ctx
// gives up on the start; it has no effect on a process that has started.
func Start(ctx context.Context, command Command) (*Process, error) {
	p := &Process{
		child:  newChild(command),
		stderr: &crashRecorder{echo: command.Stderr},
		grace:  cmp.Or(command.CloseGrace, closeGrace),
	}
	p.client = plugin.NewClient(p.clientConfig(command))
	stopWatching := context.AfterFunc(ctx, p.child.kill)
	client, err := p.connect()
	if !stopWatching() {
		err = ctx.Err()
	}
	if err != nil {
		p.Kill()
		return nil, p.startError(command, err)
	}
	p.conn = client.(*plugin.GRPCClient).Conn
	p.protocol = Protocol(p.client.NegotiatedVersion())
	return p, nil
}

// connect runs the binary, waits for its handshake and dials it.
func (p *Process) connect() (plugin.ClientProtocol, error) {
	address, err := p.client.Start()
	if err != nil {
		return nil, err
	}
	if address.Network() == "unix" {
		p.socket = address.String()
	}
	return p.client.Client()
}

func (p *Process) clientConfig(command Command) *plugin.ClientConfig {
	log := command.Log
	if log == nil {
		log = hclog.New(&hclog.LoggerOptions{Level: hclog.Off})
	}
	stray := log
	if command.Stderr != nil {
		stray = hclog.New(&hclog.LoggerOptions{Output: command.Stderr, JSONFormat: true})
	}
	return &plugin.ClientConfig{
		HandshakeConfig:  Handshake,
		VersionedPlugins: map[int]plugin.PluginSet{5: {}, 6: {}},
		AllowedProtocols: []plugin.Protocol{plugin.ProtocolGRPC},
		RunnerFunc: func(_ hclog.Logger, handshake *exec.Cmd, _ string) (runner.Runner, error) {
			p.child.cmd.Env = slices.Concat(p.child.cmd.Env, handshake.Env)
			p.child.cmd.Stdin = handshake.Stdin
			if command.Verified == nil {
				return p.child, nil
			}
			// Waiting only here lets go-plugin make its certificate while the check is under way.
			return p.child, command.Verified()
		},
		SkipHostEnv:      true,
		AutoMTLS:         true,
		UnixSocketConfig: &plugin.UnixSocketConfig{TempDir: command.SocketDir},
		StartTimeout:     cmp.Or(command.StartTimeout, time.Minute),
		Logger:           log,
		Stderr:           p.stderr,
		SyncStdout:       strayOutput{stray, "stdout"},
		SyncStderr:       strayOutput{stray, "stderr"},
		GRPCDialOptions: []grpc.DialOption{
			grpc.WithIdleTimeout(0),
			grpc.WithStaticStreamWindowSize(WindowSize),
			grpc.WithStaticConnWindowSize(WindowSize),
		},
	}
}

// WindowSize is the flow-control window on local sockets. A fixed one spares
// gRPC the pings with which it would measure the link.
const WindowSize = 16 << 20

// startError puts a failed start in plain words. go-plugin tells its faults apart by their wording alone.
func (p *Process) startError(command Command, cause error) error {
	name := filepath.Base(command.Path)
	switch {
	case errors.Is(cause, context.Canceled) || errors.Is(cause, context.DeadlineExceeded):
		return cause
	case strings.HasPrefix(cause.Error(), "Unrecognized remote plugin message"):
		cause = fmt.Errorf("it gave no plugin handshake (%s)", p.child.cmd.ProcessState)
	case strings.HasPrefix(cause.Error(), "plugin exited"):
		cause = fmt.Errorf("it exited at once (%s)", p.child.cmd.ProcessState)
	}
	if said := cmp.Or(p.stderr.crash(), p.stderr.lastWords()); said != "" {
		return fmt.Errorf("%s would not start: %w. It said:\n\n%s", name, cause, said)
	}
	return fmt.Errorf("%s would not start: %w", name, cause)
}

// Protocol is the version that the provider chose.
func (p *Process) Protocol() Protocol { return p.protocol }

// Pid is the provider's process id.
func (p *Process) Pid() int { return p.child.cmd.Process.Pid }

// Exited is closed when the process has ended.
func (p *Process) Exited() <-chan struct{} { return p.child.exited }

// Crash returns the stack trace that the provider died with, or "". It is
// complete once Close or Kill has returned, and may quote values.
func (p *Process) Crash() string {
	if p.child.endedWell() {
		return "" // it only logged a panic that it recovered from
	}
	return p.stderr.crash()
}

const closeGrace = 2 * time.Second

// Close asks the provider to end, kills it if it does not, and waits.
func (p *Process) Close() {
	p.closing.Do(func() {
		p.closed.Store(true)
		// A provider that hangs would never answer the request to end.
		deadline := time.AfterFunc(p.grace, p.child.kill)
		defer deadline.Stop()
		p.client.Kill() // asks first, in spite of its name
		p.child.removeSocketDir()
		_ = os.Remove(p.socket) // older providers put it in the temporary directory
	})
}

// Kill ends the provider at once, and waits.
func (p *Process) Kill() {
	p.child.kill()
	p.Close()
}
