package bundle

import (
	"cmp"
	"debug/buildinfo"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"

	"github.com/steadyplan/steadyplan/internal/run/launcher"
	"github.com/steadyplan/steadyplan/internal/tf/engine"
)

// Options say what to bundle. Relative paths start at the working directory.
type Options struct {
	Workdir engine.Workdir
	Env     engine.Env
	// Engine decides which CLI configuration counts, and how printed commands are spelled.
	Engine engine.Engine
	// Addresses name providers of the lock file. None means all.
	Addresses []string
	// Out is the filesystem mirror to write or add to. For Install it is by
	// default the one in the working directory.
	Out string
	// Platform is OS_ARCH, by default this system's.
	Platform string
	// Mirror holds the official packages, by default the installed ones.
	Mirror string
	// Binary is steadyplan for Platform, by default the running one.
	Binary string
}

var platformName = regexp.MustCompile(`^[a-z0-9]+_[a-z0-9]+$`)

// complete checks the options, fills in the defaults and makes the paths absolute.
func (o *Options) complete() (err error) {
	o.Platform = cmp.Or(o.Platform, engine.Platform)
	foreign := o.Platform != engine.Platform
	switch {
	case o.Out == "":
		return errors.New("say where the bundle goes: --install for this directory, or --out DIR for a mirror")
	case !platformName.MatchString(o.Platform):
		return fmt.Errorf("--platform is %q; it takes OS_ARCH, such as linux_arm64", o.Platform)
	case foreign && (o.Mirror == "" || o.Binary == ""):
		return fmt.Errorf(`a bundle for %[1]s needs --mirror, a directory written by `+
			`"providers mirror -platform=%[1]s", and --binary, steadyplan's executable for that system`, o.Platform)
	}
	o.Out = filepath.Clean(o.Workdir.Resolve(o.Out))
	if o.Mirror != "" {
		o.Mirror = o.Workdir.Resolve(o.Mirror)
	}
	if o.Binary == "" {
		o.Binary, err = os.Executable()
		return err
	}
	o.Binary = o.Workdir.Resolve(o.Binary)
	return checkBinary(o.Binary, o.Platform)
}

// checkBinary finds now what would otherwise fail on the other system.
func checkBinary(name, platform string) error {
	if _, err := os.Stat(name); err != nil {
		return fmt.Errorf("--binary: %w", err)
	}
	info, err := buildinfo.ReadFile(name)
	if err != nil || info.Path != launcher.OwnPackage {
		return fmt.Errorf("--binary %s is not a steadyplan executable; "+
			"unpack the release archive for %s and name the one in it", name, platform)
	}
	settings := map[string]string{}
	for _, setting := range info.Settings {
		settings[setting.Key] = setting.Value
	}
	builtFor := settings["GOOS"] + "_" + settings["GOARCH"]
	if builtFor != platform {
		return fmt.Errorf("--binary %s is for %s, and the bundle for %s; give the matching --binary or --platform",
			name, builtFor, platform)
	}
	return nil
}

// officialMirror is where the official packages are taken from.
func (o Options) officialMirror() string {
	return cmp.Or(o.Mirror, installedDir(o.Workdir))
}

// outIsLocal reports whether Out is the working directory's own mirror.
func (o Options) outIsLocal() bool {
	return sameDir(o.Out, o.Workdir.Resolve(engine.LocalMirror))
}
