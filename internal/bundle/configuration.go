package bundle

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/steadyplan/steadyplan/internal/guard"
	"github.com/steadyplan/steadyplan/internal/guard/rules"
	"github.com/steadyplan/steadyplan/internal/plugin/provider"
	"github.com/steadyplan/steadyplan/internal/plugin/relay"
	"github.com/steadyplan/steadyplan/internal/report"
	"github.com/steadyplan/steadyplan/internal/tf/config"
	"github.com/steadyplan/steadyplan/internal/tf/engine"
)

// configuration guards the plans and applies of one provider configuration.
//
// A provider sees no other resource's plan, so it cannot rehearse. Its guard goes
// by the reference graph, and withholds whatever could do harm.
type configuration struct {
	workdir       engine.Workdir
	rules         *rules.Config
	configureCall relay.Call

	// Many processes never plan, so the guard and its reading of the .tf files wait until one does.
	started sync.Once
	guard   *guard.Guard
	// unreadable is why those files could not be read, and warned that the user has been told.
	unreadable error
	warned     atomic.Bool
}

func newConfiguration(configureCall relay.Call, env engine.Env) (*configuration, error) {
	// A provider runs in the engine's directory, after -chdir.
	workdir, err := engine.OpenWorkdir(".", env)
	if err != nil {
		return nil, err
	}
	config, err := rules.Load(workdir.Dir, env.Get)
	if err != nil {
		return nil, err
	}
	return &configuration{workdir: workdir, rules: config, configureCall: configureCall}, nil
}

func (c *configuration) plan(ctx context.Context, call relay.Call, next relay.Handler) ([]byte, error) {
	c.started.Do(c.startGuard)
	response, err := c.guard.Hook(ctx, call, next)
	if err != nil || c.unreadable == nil {
		return response, err
	}
	warnedBefore := c.warned.Swap(true)
	if warnedBefore {
		return response, nil
	}
	return provider.PlanResponse(response).WithDiagnostic(provider.Diagnostic{
		Summary: "steadyplan could not read the configuration",
		Detail: report.InertLines(c.unreadable.Error()) +
			"\n\nIt cannot tell what a repair would reach, so it makes none.",
	}), nil
}

func (c *configuration) apply(ctx context.Context, call relay.Call, next relay.Handler) ([]byte, error) {
	c.started.Do(c.startGuard)
	response, err := c.guard.Hook(ctx, call, next)
	if err != nil {
		return response, err
	}
	return c.adviseOnResult(call.Request, response), nil
}

func (c *configuration) startGuard() {
	options, unreadable := guard.Setup(c.rules, config.Options{
		Dir: c.workdir.Dir, DataDir: c.workdir.DataDir, Tofu: engine.Parent(c.workdir).Tofu, Tests: mayBeTesting(),
	})
	// No summary follows the run, so the guard speaks in the provider's warnings.
	options.Speak = true
	c.guard, c.unreadable = guard.New(options), unreadable
	// The provider has had this call already; only the guard has yet to see it.
	c.guard.Configure(c.configureCall)
}

// mayBeTesting reports whether test files count. Only Linux shows the engine's
// command line; elsewhere a repair too few is better than a broken test.
func mayBeTesting() bool {
	commandLine, _ := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", os.Getppid()))
	args := strings.Split(string(commandLine), "\x00")[1:]
	command := engine.ParseCommandLine(args, os.Getenv).Command
	return !slices.Contains([]string{"plan", "apply", "destroy", "refresh"}, command)
}
