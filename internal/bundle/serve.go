package bundle

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/hashicorp/go-hclog"
	"github.com/hashicorp/go-plugin"
	"google.golang.org/grpc"

	"github.com/steadyplan/steadyplan/internal/plugin/provider"
	"github.com/steadyplan/steadyplan/internal/plugin/relay"
	"github.com/steadyplan/steadyplan/internal/report"
	"github.com/steadyplan/steadyplan/internal/run/supervise"
	"github.com/steadyplan/steadyplan/internal/settings"
	"github.com/steadyplan/steadyplan/internal/tf/engine"
)

// childGrace leaves us time to clean up: an engine that has asked a provider to
// end kills it two seconds later.
const childGrace = time.Second

// Serve is the provider that an engine has started from a bundle. It returns
// once the engine is done with it and the official provider has ended.
func Serve(calledAs string, args []string, env engine.Env) (supervise.Status, error) {
	status, err := standIn(calledAs, args, env)
	if err != nil && startedByEngine(env) {
		// Of a provider that does not start, the engine shows only the first line.
		// With a "|" in it, that line would be taken for a handshake.
		words := strings.Fields(strings.ReplaceAll(err.Error(), "|", " "))
		fmt.Println("steadyplan: " + report.Inert(strings.Join(words, " ")))
	}
	return status, err
}

func startedByEngine(env engine.Env) bool {
	return env.Get(provider.Handshake.MagicCookieKey) == provider.Handshake.MagicCookieValue
}

// standIn guards the official provider, or becomes it where no guard is wanted.
func standIn(calledAs string, args []string, env engine.Env) (supervise.Status, error) {
	m, executable, err := locate(calledAs)
	if err != nil {
		return supervise.Status{}, fmt.Errorf(`%s is steadyplan, but not in a whole bundle (%w); `+
			`write it again with "steadyplan bundle"`, filepath.Base(calledAs), err)
	}
	off := settings.IsOff(env.Get)
	guardedAlready := env.Get(settings.GuardedVariable) != ""
	if off || guardedAlready || !startedByEngine(env) {
		return supervise.Become(executable, args, env)
	}
	return supervise.Status{}, serve(m, executable, env)
}

// locate returns the manifest and the official executable beside our own.
func locate(calledAs string) (m manifest, executable string, err error) {
	self, err := ownPath(calledAs)
	if err != nil {
		return m, "", err
	}
	dir := filepath.Dir(self)
	m, err = readManifest(os.DirFS(dir))
	if err != nil {
		return m, "", err
	}
	executable = engine.FindExecutable(filepath.Join(dir, officialDir), m.Source)
	if executable == "" {
		return m, "", fmt.Errorf("the directory %s has no provider", officialDir)
	}
	return m, executable, nil
}

// ownPath prefers the path that we were started by, which follows no link.
func ownPath(calledAs string) (string, error) {
	foundOnPath := filepath.Base(calledAs) == calledAs
	if foundOnPath {
		return os.Executable()
	}
	return filepath.Abs(calledAs)
}

// serve answers the engine through a relay to the official provider.
func serve(m manifest, executable string, env engine.Env) error {
	// Ctrl-C reaches us too, but stopping is the engine's business. A log line
	// to an engine that has gone must not end us before we have cleaned up.
	signal.Notify(make(chan os.Signal, 1), os.Interrupt, syscall.SIGPIPE)
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	go whenOrphaned(ctx, stop)

	sockets, err := relay.NewSocketDir()
	if err != nil {
		return err
	}
	defer os.RemoveAll(sockets)
	// go-plugin points os.Stderr elsewhere while it serves.
	stderr := os.Stderr
	defer func() { os.Stderr = stderr }()

	command := provider.Command{
		Path: executable, Env: withoutHandshake(env), SocketDir: sockets, CloseGrace: childGrace,
	}
	// The engine writes TF_LOG_PATH itself, from what we print.
	logging := provider.EngineLog(env.Without("TF_LOG_PATH").Get) != nil
	if logging {
		command.Stderr = stderr
	}
	p := &process{env: env, stderr: stderr}
	// The engine has verified the whole package, and so the manifest's hash.
	cache := relay.NewCache(settings.CacheDir(), m.OfficialHash, env)
	r, err := relay.New(ctx, relay.Options{Source: m.Source, Command: command, Hook: p.hook, Cache: cache})
	if err != nil {
		return err
	}
	serveEngine(ctx, r, stderr)
	_ = os.RemoveAll(sockets) // first, in case the engine runs out of patience
	for _, trace := range r.Close() {
		p.showCrash(trace)
	}
	return nil
}

// serveEngine makes a provider's handshake, and hands the engine's calls to the
// relay until the engine or ctx ends it.
func serveEngine(ctx context.Context, r *relay.Relay, stderr io.Writer) {
	plugin.Serve(&plugin.ServeConfig{
		HandshakeConfig:  provider.Handshake,
		VersionedPlugins: map[int]plugin.PluginSet{int(r.Protocol()): {"provider": relayed{}}},
		Logger:           hclog.New(&hclog.LoggerOptions{Level: hclog.Error, Output: stderr, JSONFormat: true}),
		GRPCServer: func(options []grpc.ServerOption) *grpc.Server {
			server := grpc.NewServer(append(options, r.ServerOptions()...)...)
			context.AfterFunc(ctx, server.Stop)
			return server
		},
	})
}

// withoutHandshake removes what the engine said to us. The child gets a
// handshake of its own, with another certificate.
func withoutHandshake(env engine.Env) engine.Env {
	return env.Without("PLUGIN_CLIENT_CERT", "PLUGIN_PROTOCOL_VERSIONS", "PLUGIN_MIN_PORT", "PLUGIN_MAX_PORT",
		"PLUGIN_MULTIPLEX_GRPC", plugin.EnvUnixSocketDir, plugin.EnvUnixSocketGroup)
}

// whenOrphaned notices an engine that was killed before it could end us.
func whenOrphaned(ctx context.Context, then func()) {
	parent := os.Getppid()
	for os.Getppid() == parent {
		select {
		case <-ctx.Done():
			return
		case <-time.After(time.Second):
		}
	}
	then()
}

// relayed makes go-plugin serve gRPC. It registers nothing, since the relay
// takes every call that no service does.
type relayed struct{ plugin.NetRPCUnsupportedPlugin }

func (relayed) GRPCServer(*plugin.GRPCBroker, *grpc.Server) error { return nil }

func (relayed) GRPCClient(context.Context, *plugin.GRPCBroker, *grpc.ClientConn) (any, error) {
	return nil, errors.ErrUnsupported
}
