package launcher

import (
	"encoding/json"

	"github.com/steadyplan/steadyplan/internal/settings"
	"github.com/steadyplan/steadyplan/internal/tf/engine"
)

// An engine's children inherit its environment. This file keeps an engine that
// one of them starts off our sockets.

// outer is what a guarded run changed in its engine's environment.
type outer struct {
	ShimDir string
	// Ours is TF_REATTACH_PROVIDERS as we set it, and Own as the user had it.
	Ours, Own string
}

// Reattached returns the environment for a guarded engine. It puts links called
// terraform and tofu first on PATH, in shimDir; steadyplan, started through one,
// takes its additions out again with Unnested and runs the real thing.
func Reattached(env engine.Env, reattach, shimDir string) engine.Env {
	// Few engines start another, so the run goes ahead even without the links.
	if err := makeShims(shimDir, env); err == nil {
		env = env.WithFirstOnPath(shimDir)
	}
	changes, _ := json.Marshal(outer{ShimDir: shimDir, Ours: reattach, Own: env.Get(engine.ReattachVariable)})
	return env.With(engine.ReattachVariable, reattach).With(settings.OuterVariable, string(changes))
}

// Unnested undoes Reattached, and reports whether there was anything to undo.
func Unnested(env engine.Env) (engine.Env, bool) {
	var changes outer
	if err := json.Unmarshal([]byte(env.Get(settings.OuterVariable)), &changes); err != nil {
		return env, false
	}
	env = env.Without(settings.OuterVariable).WithoutOnPath(changes.ShimDir)
	if env.Get(engine.ReattachVariable) == changes.Ours {
		env = env.With(engine.ReattachVariable, changes.Own)
	}
	return env, true
}
