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
	"github.com/steadyplan/steadyplan/internal/tf/engine"
)

// runTimeout ends an engine whose provider hangs.
const runTimeout = 10 * time.Minute

// runner serves the provider to one engine run after another.
type runner struct {
	Options
	dir      string
	relay    *relay.Relay
	reattach string
	// guard is the guard's hook during a guarded run.
	guard   atomic.Pointer[relay.Hook]
	crashed atomic.Bool
}

func newRunner(ctx context.Context, options Options) (*runner, error) {
	dir, err := relay.NewSocketDir()
	if err != nil {
		return nil, err
	}
	r := &runner{Options: options, dir: dir}
	r.relay, err = relay.New(ctx, relay.Options{
		Source: options.Engine.FullSource(options.Provider.Source), Command: options.Command,
		Configurations: 1, Hook: r.block,
	})
	if err == nil {
		r.reattach, err = relay.Listen(dir, []*relay.Relay{r.relay}, "")
	}
	if err != nil {
		r.close()
		return nil, err
	}
	return r, nil
}

func (r *runner) close() {
	if r.relay != nil {
		r.relay.Close()
	}
	_ = os.RemoveAll(r.dir)
}

// planningCalls lists the calls that the engine needs in order to plan.
var planningCalls = []provider.Method{
	provider.GetSchema, provider.GetIdentitySchemas, provider.ValidateProvider, provider.ValidateResource,
	provider.Configure, provider.UpgradeState, provider.UpgradeIdentity, provider.Plan, provider.Stop,
}

// block comes before the guard, so that nothing the guard does can get an apply through.
func (r *runner) block(ctx context.Context, call relay.Call, next relay.Handler) ([]byte, error) {
	if !slices.Contains(planningCalls, call.Method) {
		return nil, status.Errorf(codes.PermissionDenied, "the probe refuses %s", call.Method)
	}
	watched := func(ctx context.Context, call relay.Call) ([]byte, error) {
		response, err := next(ctx, call)
		if status.Code(err) == codes.Unavailable {
			r.crashed.Store(true)
		}
		return response, err
	}
	if guard := r.guard.Load(); guard != nil {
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
func (r *runner) apply(ctx context.Context, dir string, guarded bool, flags ...string) (ending, error) {
	r.crashed.Store(false)
	r.guard.Store(nil)
	if guarded {
		hook, err := r.guardHook(dir)
		if err != nil {
			return ending{}, err
		}
		r.guard.Store(&hook)
	}
	limited, cancel := context.WithTimeout(ctx, runTimeout)
	defer cancel()
	args := append([]string{"apply", "-json", "-refresh=false", "-auto-approve", "-input=false"}, flags...)
	command := exec.CommandContext(limited, r.Engine.Path, args...)
	scanner, complaints := enginelog.NewScanner(), &strings.Builder{}
	command.Dir, command.Env, command.Stdout, command.Stderr = dir, r.environment(), scanner, complaints
	command.WaitDelay = time.Second
	err := command.Run()
	end := ending{Log: scanner.Close(), succeeded: err == nil, crashed: r.crashed.Load()}
	var exit *exec.ExitError
	switch {
	case ctx.Err() != nil:
		return end, ctx.Err()
	case limited.Err() != nil:
		return end, fmt.Errorf("%s did not finish within %s", r.Engine.Path, runTimeout)
	case err != nil && (!errors.As(err, &exit) || len(end.Errors) == 0):
		return end, fmt.Errorf("%s failed: %w. %s", r.Engine.Path, err, strings.TrimSpace(complaints.String()))
	}
	return end, nil
}

// environment is the user's, which a version manager may need, less whatever
// would steer the engine to other arguments, state or providers.
func (r *runner) environment() []string {
	env := slices.DeleteFunc(slices.Clone(r.Env), func(entry string) bool {
		return strings.HasPrefix(entry, "TF_") || strings.HasPrefix(entry, settings.VariablePrefix)
	})
	return env.With(engine.ReattachVariable, r.reattach).With("CHECKPOINT_DISABLE", "1").With(settings.OffVariable, "1")
}
