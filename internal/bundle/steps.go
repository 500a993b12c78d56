package bundle

import (
	"fmt"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"

	"github.com/steadyplan/steadyplan/internal/report"
	"github.com/steadyplan/steadyplan/internal/tf/engine"
)

// installationBlock makes init take the bundled providers from a mirror.
const installationBlock = `    provider_installation {
      filesystem_mirror {
        path    = %[1]s
        include = %[2]s
      }
      direct {
        exclude = %[2]s
      }
    }
`

// The lock file keeps the official checksums beside ours, so the engine would
// be content with whichever package is installed or cached. Hence both ways
// remove the installed one. With a cache, init would also put the bundle there,
// where other projects expect the official package.
const manualSteps = `
To switch this directory to it, run the command again with --install.

To switch by hand, as on a machine without steadyplan

1. Put this in your CLI configuration (%[1]s, or the file that TF_CLI_CONFIG_FILE
   names), and take out any plugin_cache_dir. If it has such a block already, put
   the mirror first in it, and add the exclude line to each other method.

%[2]s
2. In %[3]s, add the bundle to the lock file and install it.
   Keep the plugin cache off for every later init too.

%[4]s
To switch back by hand

1. Undo the change to the CLI configuration.

2. Delete these checksums from %[5]s.

%[6]s
3. Install the official packages. State needs no change.

%[7]s`

// ManualSteps says what Write wrote, and how to switch to it and back by hand.
func (b Bundle) ManualSteps() string {
	o := b.options
	program, configuration := engine.Terraform, "~/.terraformrc"
	if o.Engine.Tofu {
		program, configuration = engine.Tofu, "~/.tofurc"
	}
	sh := posixShell
	if runtime.GOOS == "windows" {
		sh, configuration = powerShell, `%APPDATA%\`+program+".rc"
	}
	lock := []string{program, "providers lock", sh.quote("-fs-mirror=" + o.Out), "-platform=" + o.Platform}
	var hashes, reinstall []string
	for _, p := range b.Packages {
		lock = append(lock, p.Source)
		hashes = append(hashes, hclString(p.Hash)+",")
		reinstall = append(reinstall, sh.remove+" "+sh.quote(b.installedAt(p)))
	}
	reinstall = append(reinstall, program+" init")
	there := indented(sh.unset+"TF_PLUGIN_CACHE_DIR", strings.Join(lock, " ")) + indented(reinstall...)

	text := b.contents()
	if o.Platform != engine.Platform {
		text += "\nCopy it to the " + o.Platform + " system. The paths and commands below are as they would be here.\n"
	}
	return text + fmt.Sprintf(manualSteps, configuration, b.installation(), report.Inert(o.Workdir.Dir), there,
		engine.LockFile, indented(hashes...), indented(reinstall...))
}

// Installed says what Install did, and what would keep another checkout from
// getting the bundle too.
func (b Bundle) Installed() string {
	o := b.options
	text := b.contents() + "\nThe lock file now accepts these packages"
	if o.Platform == engine.Platform {
		text += ", and the plain engine uses them here"
	}
	text += ".\nTo go back, run: steadyplan bundle --uninstall\n\n"

	ownConfiguration := o.Engine.InstallationConfig(o.Env)
	switch {
	case !o.outIsLocal():
		text += "A new checkout needs the lock file, and this in its CLI configuration:\n\n" + b.installation()
	case ownConfiguration != "":
		text += fmt.Sprintf("A new checkout needs the lock file and %s. On this machine, init would\n"+
			"not look there, since %s has a provider_installation block.\n"+
			"Merge this into it, with the mirror first:\n\n%s",
			engine.LocalMirror, report.Inert(ownConfiguration), b.installation())
	default:
		text += "A new checkout needs the lock file and " + engine.LocalMirror + ", where init finds the bundle.\n"
	}
	if len(engine.PluginCaches(o.Env)) > 0 {
		text += "\nA plugin cache is on. Turn it off for a new checkout's first init, which would otherwise\n" +
			"take the official package from the cache, or put the bundle there for other projects.\n"
	}
	return text + b.adviseOnFileReaders()
}

// Uninstalled says what Uninstall did.
func Uninstalled(removals []Removal) string {
	if len(removals) == 0 {
		return "No bundle is installed here, so nothing was changed.\n"
	}
	text := "Switched back to the official packages. State needs no change.\n"
	var needsInit, sharedMirror bool
	for _, r := range removals {
		text += fmt.Sprintf("  %s %s\n", r.Source, r.Version)
		needsInit = needsInit || r.NeedsInit
		sharedMirror = sharedMirror || r.SharedMirror
	}
	if sharedMirror {
		text += "\nThe mirror is not this directory's own, and stays. Take it out of your CLI configuration.\n"
	}
	if needsInit {
		text += "\nRun init to install them.\n"
	}
	return text
}

// contents lists the packages.
func (b Bundle) contents() string {
	text := fmt.Sprintf("Bundled for %s in %s:\n", b.options.Platform, report.Inert(b.options.Out))
	for _, p := range b.Packages {
		text += fmt.Sprintf("  %s %s", p.Source, p.Version)
		if p.Unlicensed {
			text += " (the official package has no licence file; add one if you pass the bundle on)"
		}
		text += "\n"
	}
	return text
}

// installation returns the CLI configuration that selects this mirror.
func (b Bundle) installation() string {
	var sources []string
	for _, p := range b.Packages {
		sources = append(sources, hclString(p.Source))
	}
	return fmt.Sprintf(installationBlock, hclString(b.options.Out), "["+strings.Join(sources, ", ")+"]")
}

// installedAt is above the link that init may have made, so that removing it
// touches neither a cache nor a mirror.
func (b Bundle) installedAt(p Package) string {
	w := b.options.Workdir
	dir := filepath.Join(installedDir(w), filepath.FromSlash(p.Source))
	relative, err := filepath.Rel(w.Dir, dir)
	if err != nil || !filepath.IsLocal(relative) || strings.HasPrefix(relative, "-") {
		return dir
	}
	return relative
}

// indented makes a block to copy.
func indented(lines ...string) string {
	var text strings.Builder
	for _, line := range lines {
		text.WriteString("    " + report.Inert(line) + "\n")
	}
	return text.String()
}

// hclString quotes for the first version of HCL, which CLI configuration is in.
func hclString(s string) string {
	return strings.ReplaceAll(strconv.Quote(s), "${", `\u0024{`)
}
