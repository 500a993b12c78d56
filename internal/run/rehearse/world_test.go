package rehearse_test

import (
	"context"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"

	"github.com/steadyplan/steadyplan/internal/guard"
	"github.com/steadyplan/steadyplan/internal/guard/rules"
	"github.com/steadyplan/steadyplan/internal/plugin/provider"
	"github.com/steadyplan/steadyplan/internal/plugin/relay"
	"github.com/steadyplan/steadyplan/internal/run/rehearse"
	"github.com/steadyplan/steadyplan/internal/tf/config"
	"github.com/steadyplan/steadyplan/test/testkit/journal"
	"github.com/steadyplan/steadyplan/test/testkit/layout"
)

// This file puts a rehearsal between the engine and the provider. All tests share one relay and one journal,
// so none may be parallel.

const providerVariable = "STEADYPLAN_TEST_PROVIDER_X"

var shared struct {
	dir, journal string
	// dialled gets the connection of each call to the relay.
	dialled chan *relay.Conn
	// conns serve one test after another, which spares the start of a process for each.
	conns []*relay.Conn
}

func TestMain(m *testing.M) {
	if os.Getenv(providerVariable) != "" {
		serveProvider()
		return
	}
	shared.dir = must(os.MkdirTemp("", "rehearse"))
	defer os.RemoveAll(shared.dir)
	shared.journal, shared.dialled = filepath.Join(shared.dir, "journal"), make(chan *relay.Conn, 1)
	served := must(relay.New(context.Background(), relay.Options{
		Source: "registry.terraform.io/hashicorp/x",
		Command: provider.Command{Path: must(os.Executable()), SocketDir: shared.dir, Env: []string{
			providerVariable + "=1", journal.Variable + "=" + shared.journal,
			"GORACE=atexit_sleep_ms=0", "GOCOVERDIR=" + shared.dir,
		}},
		Hook: func(_ context.Context, call relay.Call, _ relay.Handler) ([]byte, error) {
			shared.dialled <- call.Conn
			return nil, nil
		},
	}))
	defer served.Close()
	served.Serve(must(net.Listen("unix", filepath.Join(shared.dir, "relay"))))
	m.Run()
}

// dial returns a new connection, whose process ends with it unless somebody keeps it.
func dial() (conn *relay.Conn, disconnect func()) {
	client := must(grpc.NewClient("unix://"+filepath.Join(shared.dir, "relay"), grpc.WithIdleTimeout(0),
		grpc.WithTransportCredentials(insecure.NewCredentials())))
	invoke := func(name string) {
		err := client.Invoke(context.Background(), name, new([]byte), new([]byte), grpc.ForceCodec(provider.RawCodec{}))
		must(name, err)
	}
	invoke(provider.Protocol(6).FullName(provider.GetSchema))
	return <-shared.dialled, func() {
		invoke("/plugin.GRPCController/Shutdown")
		client.Close()
	}
}

func noted(words ...string) []string { return notedIn(shared.journal, words...) }

// setup is what a test chooses.
type setup struct {
	// config has a block on each line, as in `x_box.b: count = 2; in = "a"` or `provider.x: name = "a"`.
	config string
	// settings are added to .steadyplan.hcl.
	settings string
	// replace is the engine's -replace.
	replace string
	// vagueErrors has the engine name no place for an error.
	vagueErrors bool
	// ownProcesses gives each run new connections, which end with it.
	ownProcesses bool

	filesChanged, eager bool
	// mishap, if set, comes before each side plan. It counts from 1, and returns nil to let that be made.
	mishap func(ctx context.Context, number int) (*rehearse.SidePlan, error)
}

// world is a configuration with its state.
type world struct {
	setup
	options guard.Options
	blocks  []*hclsyntax.Block
	state   map[string]cty.Value

	mu sync.Mutex
	// connected counts the shared connections that are in use.
	connected int
}

const (
	secret = "hunter2"
	rule   = `rule "out" {; provider = "hashicorp/x"; resource = "x_src"; attributes = ["out"]; reason = "r"
		on = ["create", "update"]; }; builtin_rules = false;`
)

// mainFile writes the blocks of a setup's config out in full, each on one line more than it has parts.
func mainFile(short string) string {
	var file strings.Builder
	for line := range strings.Lines(strings.TrimSpace(short) + "\nprovider.x:") {
		name, body, _ := strings.Cut(strings.TrimSpace(line), ":")
		words := strings.Split(name, ".")
		if strings.Contains(words[0], "_") {
			words = slices.Insert(words, 0, "resource")
		}
		fmt.Fprintf(&file, "%s \"%s\" {;%s;};", words[0], strings.Join(words[1:], `" "`), body)
	}
	return layout.Lines(file.String())
}

func newWorld(s setup) *world {
	dir := must(os.MkdirTemp(shared.dir, "config"))
	source := []byte(mainFile(s.config))
	must(dir, os.WriteFile(filepath.Join(dir, "main.tf"), source, 0o600))
	file, diagnostics := hclsyntax.ParseConfig(source, "main.tf", hcl.InitialPos)
	if diagnostics.HasErrors() {
		panic(diagnostics)
	}
	w := &world{setup: s, blocks: file.Body.(*hclsyntax.Body).Blocks, state: map[string]cty.Value{}}
	parsed := must(rules.Parse(".steadyplan.hcl", []byte(layout.Lines(rule+s.settings)), nil))
	w.options = must(guard.Setup(parsed, config.Options{Dir: dir}))
	(&walk{world: w, variables: variables("old", 0, false), clock: "then"}).run()
	return w
}

// variables also has var.real, for what differs between the real run and the side plans.
func variables(v string, n int64, isReal bool) members {
	return members{
		"v": text(v), "n": cty.NumberIntVal(n), "real": cty.BoolVal(isReal), "secret": text(secret).Mark("sensitive"),
	}
}

func (w *world) connect() (conn *relay.Conn, disconnect func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.ownProcesses {
		return dial()
	}
	if w.connected == len(shared.conns) {
		conn, _ := dial()
		shared.conns = append(shared.conns, conn)
	}
	w.connected++
	return shared.conns[w.connected-1], func() {}
}

// begin forgets the runs so far.
func (w *world) begin() {
	w.connected = 0
	must(w, os.WriteFile(shared.journal, nil, 0o600))
}

func (w *world) realWalk(hook relay.Hook, o order) *walk {
	return &walk{
		world: w, ctx: context.Background(), hook: hook, order: o, variables: variables("new", 1, true), clock: "now",
	}
}

// plain plans without steadyplan.
func (w *world) plain() rehearse.SidePlan {
	w.begin()
	pass := func(ctx context.Context, call relay.Call, next relay.Handler) ([]byte, error) { return next(ctx, call) }
	return w.realWalk(pass, forwards).run()
}

// rehearsal is the product, and a count of what it has asked for.
type rehearsal struct {
	*rehearse.Rehearsal
	sidePlans int
}

// rehearse leaves it to the caller to run the engine, and to call End.
func (w *world) rehearse(sideOrder order) *rehearsal {
	w.begin()
	r := &rehearsal{}
	r.Rehearsal = rehearse.New(rehearse.Options{
		Guard: guard.New(w.options), Options: w.options, Eager: w.eager,
		FilesUnchanged: func() bool { return !w.filesChanged },
		SidePlan: func(ctx context.Context, hook relay.Hook) (rehearse.SidePlan, error) {
			r.sidePlans++
			if w.mishap != nil {
				if instead, err := w.mishap(ctx, r.sidePlans); instead != nil {
					return *instead, err
				}
			}
			side := &walk{
				world: w, ctx: ctx, hook: hook, order: sideOrder,
				variables: variables("new", 1, false), clock: fmt.Sprint("at side plan ", r.sidePlans),
			}
			return side.run(), nil
		},
	})
	return r
}

// guarded makes the real run. Its side plans go forwards, unless it visits the blocks at once.
func (w *world) guarded(o order) (*rehearsal, rehearse.SidePlan) {
	sideOrder := forwards
	if o == atOnce {
		sideOrder = atOnce
	}
	r := w.rehearse(sideOrder)
	return r, w.realWalk(r.Hook, o).run()
}
