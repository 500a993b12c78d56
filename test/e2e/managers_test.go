//go:build unix

package e2e

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/steadyplan/steadyplan/test/testkit"
)

// managedSite has a manager's shim on PATH, and may not trace it. The good version is selected in the parent directory.
func managedSite(t *testing.T, m versionManager, config string) site {
	t.Helper()
	s := newSiteOn(t, testkit.NamedEngine(t, m.engine), config)
	m.install(s)
	m.pin(s, "..", goodVersion)
	s.Setenv("STEADYPLAN_ENGINE", m.engine)
	s.Setenv("STEADYPLAN_FOLLOW", "0")
	return s
}

func eachManager(t *testing.T, config string, test func(site, versionManager)) {
	t.Helper()
	for _, m := range versionManagers {
		t.Run(m.name, func(t *testing.T) {
			t.Parallel()
			test(managedSite(t, m, config), m)
		})
	}
}

func managerNamed(name string) versionManager {
	return versionManagers[slices.IndexFunc(versionManagers, func(m versionManager) bool { return m.name == name })]
}

// checkAnnouncedFirst wants the cause and the warning before anything that the manager prints for the run itself.
func (s site) checkAnnouncedFirst(run testkit.Result, cause, managersText string) {
	s.t.Helper()
	before, after, warned := strings.Cut(run.Stderr, "guarded only if")
	if !warned || !strings.Contains(before, cause) || !strings.Contains(after+run.Stdout, managersText) {
		s.t.Errorf("want %q and a warning, and then %q, but %v", cause, managersText, run)
	}
}

const noteVariables = `resource "sdk_errand" "a" { on_create = "env >seen" }`

// unsteadyVariable matches what differs between any two starts of a provider, or is steadyplan's own.
var unsteadyVariable = regexp.MustCompile(
	`(?ms)^PLUGIN_CLIENT_CERT=.*?END CERTIFICATE-----$|^(PLUGIN_|STEADYPLAN_(OFF|GUARDED|VIA)|TF_LOG_SDK|_=)[^\n]*`)

func (s site) variablesSeen() []string {
	lines := strings.Split(unsteadyVariable.ReplaceAllString(s.Read("seen"), ""), "\n")
	slices.Sort(lines)
	return slices.Compact(lines)
}

func TestPromise8ProviderHasTheVariablesOfAVersionManager(t *testing.T) {
	t.Parallel()
	eachManager(t, noteVariables, func(s site, m versionManager) {
		s.Setenv("DROPPED", "unless a manager unsets it")
		s.Write("startup", "export FROM_STARTUP=1\n")
		s.Setenv("BASH_ENV", s.Path("startup"))

		s.Setenv("STEADYPLAN_OFF", "1")
		s.Guarded("apply", "-auto-approve").OK()
		plain := s.variablesSeen()
		s.must(os.Remove(s.Path(stateFile)))
		s.forget()

		delete(s.Env, "STEADYPLAN_OFF")
		if applied := s.Guarded("apply", "-auto-approve", "-finish").OK(); applied.Stderr != "" {
			s.t.Errorf("printed %q", applied.Stderr)
		}
		s.checkGuarded(true)
		guarded := s.variablesSeen()
		if diff := cmp.Diff(plain, guarded); diff != "" || !slices.Contains(guarded, m.variable) {
			s.t.Errorf("want %q and no difference (-plain +guarded):\n%s", m.variable, diff)
		}
	})
}

func TestVersionManagerChoosesAsItDoesUnderChdir(t *testing.T) {
	t.Parallel()
	eachManager(t, oneErrand, func(s site, m versionManager) {
		outside, inside := goodVersion, badVersion
		if m.heedsChdir {
			outside, inside = inside, outside
		}
		m.pin(s, "..", outside)
		m.pin(s, ".", inside)
		cmd := s.steadyplan("-chdir=work", "plan")
		cmd.Dir = s.Private
		s.Run(cmd).OK()
		s.checkGuarded(true)
	})
}

func TestVersionThatIsNotToBeHadEndsAsTheManagerDoes(t *testing.T) {
	t.Parallel()
	eachManager(t, oneErrand, func(s site, m versionManager) {
		m.pin(s, ".", "9.9.9")
		plain := s.Run(s.Command("/bin/sh", "-c", m.engine+" plan"))
		if plain.Status == 0 {
			s.t.Fatal(plain)
		}
		s.checkAnnouncedFirst(s.Guarded("plan").Exits(plain.Status), "cannot start the engine in place of", "9.9.9")
		s.forget()
	})
}

func TestVersionThatTheManagerInstallsIsGuardedAtOnce(t *testing.T) {
	t.Parallel()
	m := managerNamed("tfenv")
	s := managedSite(t, m, oneErrand)
	s.symlink(s.Engine.Path, filepath.Join(s.Private, "remote", "3.0.0", "terraform"))
	s.Setenv("TFENV_REMOTE", filepath.Join(s.Private, "remote"))
	m.pin(s, ".", "3.0.0")
	if planned := s.Guarded("plan").OK(); planned.Stderr != "Installing 3.0.0\n" {
		t.Errorf("printed %q", planned.Stderr)
	}
	s.checkGuarded(true)
}

// Such a script may supply credentials.
func TestScriptThatAVersionManagerChoosesIsNotPassedOver(t *testing.T) {
	t.Parallel()
	eachManager(t, oneErrand, func(s site, m versionManager) {
		m.pin(s, ".", badVersion)
		s.checkAnnouncedFirst(s.Guarded("plan").Exits(9), "cannot start the engine", "the wrong version ran")
	})
}

func TestWrapperInFrontOfAShim(t *testing.T) {
	t.Parallel()
	eachManager(t, noteVariables, func(s site, m versionManager) {
		s.WriteProgram(s.Path("own/"+m.engine), "#!/bin/sh\nWRAPPED=yes exec "+m.engine+` "$@"`)
		s.Setenv("STEADYPLAN_ENGINE", s.Path("own/"+m.engine))
		if applied := s.Guarded("apply", "-auto-approve").OK(); strings.Contains(applied.Stderr, "not guarded") {
			s.t.Error(applied)
		}
		s.checkGuarded(true)
		if seen := s.variablesSeen(); !slices.Contains(seen, "WRAPPED=yes") || !slices.Contains(seen, m.variable) {
			s.t.Errorf("the provider saw %q", seen)
		}
	})
}

func TestWrapperThatStartsAShimByItsPathIsAnnounced(t *testing.T) {
	t.Parallel()
	s := managedSite(t, managerNamed("mise"), oneErrand)
	s.useLauncher(filepath.Join(s.Env["MISE_DATA_DIR"], "shims", "terraform"), `TMPDIR=$HOME exec ENGINE "$@"`)
	s.checkAnnouncedFirst(s.Guarded("plan").OK(), "is a launcher", "was not guarded")
	s.checkGuarded(false)
}

func TestHookOfAsdfStillForbidsACommand(t *testing.T) {
	t.Parallel()
	s := managedSite(t, managerNamed("asdf-0.16"), oneErrand)
	s.Write("../home/.asdfrc", "pre_terraform_terraform = echo not today >&2; false\n")
	s.checkAnnouncedFirst(s.Guarded("apply", "-auto-approve").Exits(1), "pre_terraform_terraform", "not today")
	s.checkState()
}

// mise then starts the next program of that name on PATH.
func TestShimOfMiseWhereItSelectsNoVersion(t *testing.T) {
	t.Parallel()
	s := managedSite(t, managerNamed("mise"), oneErrand)
	s.must(os.Remove(s.Path("../mise.toml")))
	s.Guarded("plan").OK()
	s.checkGuarded(true)
}

func TestRealMiseIsFollowedWhereThatIsAllowed(t *testing.T) {
	t.Parallel()
	needsFollowing(t)
	m := managerNamed("mise")
	s := managedSite(t, m, noteVariables)
	delete(s.Env, "STEADYPLAN_FOLLOW")
	s.Guarded("apply", "-auto-approve").OK()
	s.checkGuarded(true)
	if seen := s.variablesSeen(); !slices.Contains(seen, m.variable) {
		t.Errorf("the provider saw %q", seen)
	}
}
