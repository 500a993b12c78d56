package launcher

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/steadyplan/steadyplan/internal/settings"
	"github.com/steadyplan/steadyplan/internal/tf/engine"
)

// Search says where to look for an engine.
type Search struct {
	Env engine.Env
	// CalledAs is the name that steadyplan was started under. An alias called
	// terraform or tofu asks for that engine.
	CalledAs string
	// Workdir's lock file points to an engine by its registry.
	Workdir engine.Workdir
	// Skip lists launchers that are known to lead back to steadyplan.
	Skip []string
	// ByLauncher says that a launcher is the caller. So does an entry in Skip.
	ByLauncher bool
}

// FindEngine returns the engine that STEADYPLAN_ENGINE names, else the one that the
// alias or the lock file points to, else whichever is on PATH.
func FindEngine(search Search) (engine.Engine, error) {
	if tried := readAttempts(search.Env); tried.Depth >= maxDepth {
		return engine.Engine{}, fmt.Errorf("steadyplan has been started inside itself %d times, last through %s; "+
			"set STEADYPLAN_ENGINE to the path of the real terraform or tofu",
			tried.Depth, strings.Join(tried.Tried, ", "))
	}
	path, err := search.choose()
	if err != nil {
		return engine.Engine{}, err
	}
	return engine.IdentifyIn(search.Workdir, path), nil
}

// choose returns the path of the executable that has the best claim.
func (s Search) choose() (string, error) {
	alias := engine.NameOf(s.CalledAs)
	// A launcher knows best which engine it is for.
	if s.ByLauncher || len(s.Skip) > 0 {
		if path := s.look(alias); path != "" {
			return path, nil
		}
	}
	if wanted := s.Env.Get(settings.EngineVariable); wanted != "" {
		if path := s.look(wanted); path != "" {
			return path, nil
		}
		// It may be a launcher that has run, and now calls us for the real engine.
		if !slices.ContainsFunc(engine.LookPath(wanted, s.Env), s.skips) {
			return "", fmt.Errorf("STEADYPLAN_ENGINE is %q, which is not an executable engine; "+
				"set it to the name or path of terraform or tofu", wanted)
		}
	}
	for _, name := range []string{alias, s.Workdir.LockedEngine(), engine.Terraform, engine.Tofu} {
		if path := s.look(name); path != "" {
			return path, nil
		}
	}
	return "", errors.New("found neither terraform nor tofu on PATH; install one, or set STEADYPLAN_ENGINE to its path")
}

// look returns the first executable of a name that does not lead back to us, or "".
func (s Search) look(name string) string {
	for _, path := range engine.LookPath(name, s.Env) {
		if !s.skips(path) && !isSteadyplan(path) {
			return path
		}
	}
	return ""
}

func (s Search) skips(path string) bool { return slices.Contains(s.Skip, path) }

// OwnPackage is steadyplan's main package, as Go's build information gives it.
const OwnPackage = "github.com/steadyplan/steadyplan/cmd/steadyplan"

// isSteadyplan recognises links to this executable, and copies of any version.
func isSteadyplan(path string) bool {
	if self, err := os.Executable(); err == nil && engine.SameFile(self, path) {
		return true
	}
	return engine.MainPackage(path) == OwnPackage
}
