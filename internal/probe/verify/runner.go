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
	// hook is the guard's or a rehearsal's, during a run that has one.
	hook    atomic.Pointer[relay.Hook]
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
	// The engine checks a replacement's final plan only once the old object is gone, so it is told that it is.
	if request := provider.ApplyRequest(call.Request); call.Method == provider.Apply && isDestroy(request) {
		return provider.NewApplyResponse(request.Planned()), nil
	}
	if !slices.Contains(planningCalls, call.Method) {
		return nil, status.Errorf(codes.PermissionDenied, "the probe refuses %s", call.Method)
	}
	answer := next
	if hook := r.hook.Load(); hook != nil && *hook != nil {
		answer = func(ctx context.Context, call relay.Call) ([]byte, error) { return (*hook)(ctx, call, next) }
	}
	response, err := answer(ctx, call)
	if status.Code(err) == codes.Unavailable {
		r.crashed.Store(true)
	}
	return response, err
}

func isDestroy(request provider.ApplyRequest) bool { return request.Planned().Untyped().IsNull() }

// ending is how one run of the engine went.
type ending struct {
	enginelog.Log
	succeeded, crashed bool
}

func (r *runner) apply(ctx context.Context, dir string, hook relay.Hook, flags ...string) (ending, error) {
	return r.run(ctx, dir, hook, "apply", append([]string{"-auto-approve"}, flags...)...)
}

// run has the engine plan or apply in dir. hook may be nil. A reattached provider needs no init.
func (r *runner) run(ctx context.Context, dir string, hook relay.Hook, verb string, flags ...string) (ending, error) {
	r.crashed.Store(false)
	r.hook.Store(&hook)
	limited, cancel := context.WithTimeout(ctx, runTimeout)
	defer cancel()
	command := r.command(limited, dir, append([]string{verb, "-json", "-refresh=false", "-input=false"}, flags...)...)
	scanner, complaints := enginelog.NewScanner(), &strings.Builder{}
	command.Stdout, command.Stderr = scanner, complaints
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

func (r *runner) command(ctx context.Context, dir string, args ...string) *exec.Cmd {
	command := exec.CommandContext(ctx, r.Engine.Path, args...)
	command.Dir, command.Env, command.WaitDelay = dir, r.environment(), time.Second
	return command
}

func targetFlags(addresses []string) []string {
	flags := make([]string, len(addresses))
	for i, address := range addresses {
		flags[i] = "-target=" + address
	}
	return flags
}

// environment is the user's, which a version manager may need, less whatever
// would steer the engine to other arguments, state or providers.
func (r *runner) environment() []string {
	env := slices.DeleteFunc(slices.Clone(r.Env), func(entry string) bool {
		return strings.HasPrefix(entry, "TF_") || strings.HasPrefix(entry, settings.VariablePrefix)
	})
	return env.With(engine.ReattachVariable, r.reattach).With("CHECKPOINT_DISABLE", "1").With(settings.OffVariable, "1")
}
