package launcher

import (
	"fmt"
	"os"
	"slices"

	"github.com/steadyplan/steadyplan/internal/report"
	"github.com/steadyplan/steadyplan/internal/run/launcher/manager"
	"github.com/steadyplan/steadyplan/internal/tf/engine"
)

// AskManager returns how a version manager's shim would start the engine, if the launcher is one and cannot be
// followed. The caller then guards that engine, and does not Run the launcher. If there is no sure answer,
// the user is told why.
func AskManager(launcher engine.Engine, line engine.CommandLine, env engine.Env) (start manager.Start, ok bool) {
	m := manager.Of(launcher.Path, env)
	if m == nil || CanFollow(launcher, env) == nil {
		return manager.Start{}, false
	}
	args := append(slices.Clone(line.Global), "version")
	start, err := manager.Ask(m, args, Trying(launcher, args, Leave(env)))
	if err != nil {
		text := fmt.Sprintf("cannot start the engine in place of %s: %v.", m.Name(), err)
		fmt.Fprintln(os.Stderr, "steadyplan: "+report.Inert(text))
	}
	return start, err == nil
}
