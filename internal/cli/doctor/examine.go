package doctor

import (
	"github.com/steadyplan/steadyplan/internal/guard/rules"
	"github.com/steadyplan/steadyplan/internal/run/launcher"
	"github.com/steadyplan/steadyplan/internal/run/launcher/manager"
	"github.com/steadyplan/steadyplan/internal/settings"
	"github.com/steadyplan/steadyplan/internal/tf/engine"
)

// testedPlatform is the only one on which the tests are run.
const testedPlatform = "linux_amd64"

// Options say what to examine.
type Options struct {
	// Version is steadyplan's own.
	Version string
	// Search finds the engine as a run would, and holds the directory and environment.
	Search launcher.Search
	// CheckRules returns what is wrong with the user's rules, given the installed providers.
	CheckRules func(*rules.Config) []string
}

// examination is a Checkup in the making.
type examination struct {
	Checkup
	workdir engine.Workdir
	env     engine.Env
	engine  engine.Engine
	// rules is nil if the settings could not be read.
	rules *rules.Config
}

// Examine looks at everything, even after it has found an obstacle, so that the
// user can mend them all at once.
func Examine(o Options) Checkup {
	x := examination{workdir: o.Search.Workdir, env: o.Search.Env}
	x.Checkup = Checkup{
		Format: 1, Steadyplan: o.Version, Platform: engine.Platform, Directory: x.workdir.Dir,
		// Scripts get empty lists, and never null.
		Repairs: []string{}, ReplaceReaders: []string{}, Providers: []Provider{}, Obstacles: []Obstacle{},
		Notes: []string{},
	}
	x.examineSwitch()
	x.examineEngine(o.Search)
	x.examineBackend()
	x.examineSettings()
	x.examineProviders()
	x.Verdict = x.judge()
	if x.rules != nil && x.Verdict != Unguarded {
		x.Notes = append(x.Notes, o.CheckRules(x.rules)...)
	}
	return x.Checkup
}

func (x *examination) add(o Obstacle) { x.Obstacles = append(x.Obstacles, o) }

func (x *examination) note(text string) { x.Notes = append(x.Notes, text) }

func (x *examination) examineSwitch() {
	off := settings.IsOff(x.env.Get)
	if off {
		x.add(switchedOff)
	}
}

func (x *examination) examineEngine(search launcher.Search) {
	if engine.Platform != testedPlatform {
		x.note(untestedPlatformNote)
	}
	found, err := launcher.FindEngine(search)
	if err != nil {
		x.add(noEngine(err))
		x.engine = engine.Parent(x.workdir) // the lock file tells which one is meant
		return
	}
	x.engine = found
	x.Engine = &Engine{Path: found.Path, Launcher: found.Launcher}
	if found.Launcher {
		x.examineLauncher()
		return
	}
	x.Engine.Version = found.Version(x.env)
	if x.Engine.Version == "" {
		x.add(brokenEngine(found.Path))
	}
	if found.Platform != "" && found.Platform != engine.Platform {
		x.note(otherPlatformNote(found.Platform))
	}
}

func (x *examination) examineLauncher() {
	cannotFollow := launcher.CanFollow(x.engine, x.env)
	m := manager.Of(x.engine.Path, x.env)
	switch {
	case cannotFollow == nil:
		x.note(followedLauncherNote)
	case m == nil:
		x.add(unfollowedLauncher(cannotFollow))
	default:
		x.examineManager(m)
	}
}

// examineManager does not ask the manager, which might install an engine.
func (x *examination) examineManager(m manager.Manager) {
	if err := m.Obstacle(x.env); err != nil {
		x.add(unfollowedLauncher(err))
		return
	}
	x.note(askedManagerNote(m.Name()))
}

func (x *examination) examineBackend() {
	backend := x.workdir.RemoteBackend()
	if backend != "" && x.env.Get("TF_FORCE_LOCAL_BACKEND") == "" {
		x.add(remoteBackend(backend))
	}
}

func (x *examination) examineSettings() {
	config, err := rules.Load(x.workdir.Dir, x.env.Get)
	if err != nil {
		x.add(brokenSettings(err))
		return
	}
	x.rules, x.Settings = config, config.File
	x.ReplaceReaders = append(x.ReplaceReaders, config.Settings.ReplaceReaders...)
	x.Repairs = append(x.Repairs, config.Settings.Repairs()...)
	if len(x.Repairs) == 0 {
		x.add(noRepairs)
	}
}
