package verify

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/steadyplan/steadyplan/internal/diagnose/enginelog"
	"github.com/steadyplan/steadyplan/internal/plugin/provider"
	"github.com/steadyplan/steadyplan/internal/plugin/relay"
	"github.com/steadyplan/steadyplan/internal/settings"
)

// runTimeout ends an engine whose provider hangs.
const runTimeout = 10 * time.Minute

// bench serves the provider to one engine run after another.
type bench struct {
	Options
	dir      string
	relay    *relay.Relay
	reattach string
	// guard is the guard's hook during a guarded run.
	guard   atomic.Pointer[relay.Hook]
	crashed atomic.Bool
}

func newBench(ctx context.Context, options Options) (*bench, error) {
	dir, err := relay.NewSocketDir()
	if err != nil {
		return nil, err
	}
	b := &bench{Options: options, dir: dir}
	b.relay, err = relay.New(ctx, relay.Options{
		Source: options.Engine.FullSource(options.Provider.Source), Command: options.Command,
		Configurations: 1, Hook: b.block,
	})
	if err == nil {
		b.reattach, err = relay.Listen(dir, []*relay.Relay{b.relay}, "")
	}
	if err != nil {
		b.close()
		return nil, err
	}
	return b, nil
}

func (b *bench) close() {
	if b.relay != nil {
		b.relay.Close()
	}
	_ = os.RemoveAll(b.dir)
}

// harmless lists the calls that the engine needs in order to plan.
var harmless = []provider.Method{
	provider.GetSchema, provider.GetIdentitySchemas, provider.ValidateProvider, provider.ValidateResource,
	provider.Configure, provider.UpgradeState, provider.UpgradeIdentity, provider.Plan, provider.Stop,
}

// block comes before the guard, so that nothing the guard does can get an apply through.
func (b *bench) block(ctx context.Context, call relay.Call, next relay.Handler) ([]byte, error) {
	if !slices.Contains(harmless, call.Method) {
		return nil, status.Errorf(codes.PermissionDenied, "the probe refuses %s", call.Method)
	}
	watched := func(ctx context.Context, call relay.Call) ([]byte, error) {
		response, err := next(ctx, call)
		if status.Code(err) == codes.Unavailable {
			b.crashed.Store(true)
		}
		return response, err
	}
	if guard := b.guard.Load(); guard != nil {
		return (*guard)(ctx, call, watched)
	}
	return watched(ctx, call)
}

// ending is how one run of the engine went.
type ending struct {
	enginelog.Log
	succeeded, crashed bool
}

// apply runs the engine in dir. A reattached provider needs no init.
func (b *bench) apply(ctx context.Context, dir string, guarded bool, flags ...string) (ending, error) {
	b.crashed.Store(false)
	b.guard.Store(nil)
	if guarded {
		hook, err := b.guardHook(dir)
		if err != nil {
			return ending{}, err
		}
		b.guard.Store(&hook)
	}
	limited, cancel := context.WithTimeout(ctx, runTimeout)
	defer cancel()
	args := append([]string{"apply", "-json", "-refresh=false", "-auto-approve", "-input=false"}, flags...)
	command := exec.CommandContext(limited, b.Engine.Path, args...)
	scanner, complaints := enginelog.NewScanner(), &strings.Builder{}
	command.Dir, command.Env, command.Stdout, command.Stderr = dir, b.environment(), scanner, complaints
	command.WaitDelay = time.Second
	err := command.Run()
	r := ending{Log: scanner.Close(), succeeded: err == nil, crashed: b.crashed.Load()}
	var exit *exec.ExitError
	switch {
	case ctx.Err() != nil:
		return r, ctx.Err()
	case limited.Err() != nil:
		return r, fmt.Errorf("%s did not finish within %s", b.Engine.Path, runTimeout)
	case err != nil && (!errors.As(err, &exit) || len(r.Errors) == 0):
		return r, fmt.Errorf("%s failed: %w. %s", b.Engine.Path, err, strings.TrimSpace(complaints.String()))
	}
	return r, nil
}

// environment is the user's, which a version manager may need, less whatever
// would steer the engine to other arguments, state or providers.
func (b *bench) environment() []string {
	env := slices.DeleteFunc(slices.Clone(b.Env), func(entry string) bool {
		return strings.HasPrefix(entry, "TF_") || strings.HasPrefix(entry, settings.VariablePrefix)
	})
	return env.With(relay.ReattachVariable, b.reattach).With("CHECKPOINT_DISABLE", "1").With(settings.OffVariable, "1")
}
