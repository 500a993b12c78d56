//go:build unix

package e2e

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/steadyplan/steadyplan/test/testkit"
	"github.com/steadyplan/steadyplan/test/testkit/fake"
)

func TestProviderCrashShowsItsTrace(t *testing.T) {
	t.Parallel()
	testkit.EachEngine(t, func(t *testing.T, engine testkit.Engine) {
		s := newSiteOn(t, engine, strings.Replace(waitingIn("create"), "wait", "crash", 1))
		s.Plain("apply", "-auto-approve", "-state=plain").Exits(1)
		s.forget()
		s.Guarded("apply", "-auto-approve").Exits(1).Says("with sdk_errand.during").
			Says("Stack trace from the").Says("panic: the errand was to crash").Says("sdk_errand.go")
		s.checkState(s.stored("plain")...)
	})
}

func TestProviderThatFloodsItsOutput(t *testing.T) {
	t.Parallel()
	s := newSite(t, `resource "sdk_errand" "a" { on_create = "flood" }`)
	applied := s.Guarded("apply", "-auto-approve").OK()
	if applied.Stderr != "" || strings.Contains(applied.Stdout, "flood flood") {
		t.Errorf("the flood came through: %.2000s", applied)
	}
	s.checkState("sdk_errand.a")
}

func TestCacheThatCannotBeWritten(t *testing.T) {
	t.Parallel()
	s := newSite(t, oneErrand)
	s.Setenv("STEADYPLAN_CACHE_DIR", s.Path("main.tf")) // permissions would not stop root
	usual := s.sameAsPlain("plan").OK()

	// A limit of 512 bytes on files stands in for a full disk.
	s.Setenv("STEADYPLAN_CACHE_DIR", s.Path("cache"))
	const withFullDisk = `unset STEADYPLAN_TEST_JOURNAL; ulimit -f 1; exec "$0" plan`
	full := s.Run(s.Command("/bin/sh", "-c", withFullDisk, testkit.Steadyplan(t))).OK()
	checkSameOutput(t, "the output", usual.Stdout, full.Stdout)
	if left, err := os.ReadDir(s.Path("cache/schemas")); err != nil || len(left) > 0 {
		t.Errorf("want an empty cache, got %v, %v", left, err)
	}
}

func TestVeryLongTMPDIR(t *testing.T) {
	t.Parallel()
	s := newSite(t, oneErrand)
	s.Setenv("TMPDIR", filepath.Join(s.Private, strings.Repeat("long ", 40)))
	s.Setenv("XDG_RUNTIME_DIR", filepath.Join(s.Private, "run"))
	s.must(os.Mkdir(s.Env["XDG_RUNTIME_DIR"], 0o700))
	s.forget()
	s.Guarded("apply", "-auto-approve").OK()
	s.checkGuarded(true)
	s.checkState("sdk_errand.a")
	s.must(os.Remove(s.Env["XDG_RUNTIME_DIR"])) // fails unless it is empty
}

func TestTwentyRunsAtOnce(t *testing.T) {
	t.Parallel()
	s := newSite(t, `
		variable "label" {}
		provider "sdk" { label = var.label }
		resource "sdk_thing" "a" { name = var.label }`)
	var jobs []*job
	for i := range 20 {
		apply := s.steadyplan("apply", "-auto-approve", fmt.Sprint("-var=label=", i), fmt.Sprint("-state=state", i))
		jobs = append(jobs, s.start(apply))
	}
	for i, j := range jobs {
		if j.endsWith(0); len(s.stored(fmt.Sprint("state", i))) != 1 {
			t.Errorf("run %d stored nothing", i)
		}
	}
	s.checkCreatedUnderOwnLabel(20)
	if entries, _ := filepath.Glob(filepath.Join(s.Private, "*", "steadyplan", "schemas", "*")); len(entries) > 1 {
		t.Errorf("the cache holds %v", entries)
	}
}

// checkCreatedUnderOwnLabel is for things named after their provider's label.
func (s site) checkCreatedUnderOwnLabel(want int) {
	s.t.Helper()
	for _, entry := range s.Journal() {
		if entry.Call == "create" && entry.Values["name"] != entry.Label {
			s.t.Errorf("%s was created under the configuration %s", entry.Values["name"], entry.Label)
		}
	}
	configured := s.callers("configure")
	slices.Sort(configured)
	created := len(s.callers("create"))
	if created != want || len(slices.Compact(slices.Clone(configured))) != len(configured) {
		s.t.Errorf("%d of %d were created; the processes configured were %v", created, want, configured)
	}
}

func TestPromise6TwentyAliasesKeepApart(t *testing.T) {
	t.Parallel()
	var config strings.Builder
	for i := range 20 {
		fmt.Fprintf(&config, `
			provider "sdk" {
				alias = "a%[1]d"
				label = "%[1]d"
			}
			resource "sdk_thing" "a%[1]d" {
				provider = sdk.a%[1]d
				name     = "%[1]d"
			}`, i)
	}
	s := newSite(t, config.String())
	s.Guarded("apply", "-auto-approve").OK()
	s.checkCreatedUnderOwnLabel(20)
}

func TestPromise6SocketsOfARunArePrivate(t *testing.T) {
	t.Parallel()
	s := newSite(t, waitingIn("plan"))
	j := s.start(s.Command("/bin/sh", "-c", `umask 0; exec "$0" plan`, testkit.Steadyplan(t)))
	s.await("waiting")
	sockets := 0
	s.must(filepath.Walk(s.Env["TMPDIR"], func(path string, info fs.FileInfo, err error) error {
		if err != nil || info.Mode()&fs.ModeSocket == 0 {
			return nil
		}
		sockets++
		dir, err := os.Stat(filepath.Dir(path))
		if err != nil || dir.Mode().Perm() != 0o700 || filepath.Dir(path) == s.Env["TMPDIR"] {
			t.Errorf("others can reach %s", path)
		}
		return nil
	}))
	if sockets < 2 {
		t.Errorf("found %d sockets, want the relay's and the provider's", sockets)
	}
	s.release()
	j.endsWith(0)
}

func TestHundredCallsInFlight(t *testing.T) {
	t.Parallel()
	s := newSite(t, `
		resource "sdk_errand" "a" {
			count     = 100
			on_create = "wait"
		}`)
	j := s.start(s.steadyplan("apply", "-auto-approve", "-parallelism=100"))
	fake.Eventually(t, "all wait at once", func() bool { return j.ended() || len(s.callers("waiting")) == 100 })
	s.release()
	j.endsWith(0)
	s.checkState(slices.Repeat([]string{"sdk_errand.a"}, 100)...)
}

func TestFinishedProvidersDoNotPileUp(t *testing.T) {
	t.Parallel()
	testkit.EachEngine(t, func(t *testing.T, engine testkit.Engine) {
		s := newSiteOn(t, engine, `
			variable "errand" { default = "wait" }
			resource "sdk_errand" "a" { on_create = var.errand }`)
		s.Write("main.tftest.hcl", strings.Join([]string{
			`run "a" {`, `command = plan`, `}`, `run "b" {`, `variables { errand = "" }`, `}`,
			`run "c" {`, `command = plan`, `}`, `run "d" {`, `variables { errand = "log" }`, `}`, `run "last" {}`,
		}, "\n"))
		commands := map[string]int{"apply -auto-approve": 2, "test": 8}
		if engine.Name == "terraform-1.5" {
			delete(commands, "test")
		}
		for command, walks := range commands {
			s.ClearJournal()
			s.must(os.RemoveAll(s.Path("release")))
			j := s.start(s.steadyplan(strings.Fields(command)...))
			s.await("waiting")
			if configured := s.callers("configure"); len(configured) < walks {
				t.Errorf("%s configured %d processes, want at least %d", command, len(configured), walks)
			}
			// In a test run, final plans are repeated too, and that may take a spare.
			most := map[bool]int{false: 1, true: 2}[command == "test"]
			fake.Eventually(t, "only this walk's providers are left", func() bool {
				return countAlive(s.callers("configure")) <= most
			})
			s.release()
			j.endsWith(0)
		}
	})
}

func TestProvidersWithForEachDoNotPileUp(t *testing.T) {
	t.Parallel()
	s := newSiteOn(t, testkit.NamedEngine(t, "tofu"), `
		provider "sdk" {
			alias    = "site"
			for_each = toset(["east", "west", "north"])
			label    = each.key
		}
		resource "sdk_errand" "a" {
			for_each  = toset(["east", "west"])
			provider  = sdk.site[each.key]
			on_create = "wait"
		}`)
	j := s.start(s.steadyplan("apply", "-auto-approve"))
	s.await("waiting")
	fake.Eventually(t, "only the apply's providers are left", func() bool {
		configured := s.callers("configure")
		return len(configured) >= 6 && countAlive(configured) <= 3
	})
	s.release()
	j.endsWith(0)
}

func TestEngineStartedByAChildKeepsOffOurSockets(t *testing.T) {
	t.Parallel()
	testkit.EachEngine(t, func(t *testing.T, engine testkit.Engine) {
		nested := func(dir, applier string) string {
			// What a plain engine leaves in TMPDIR is not ours to answer for.
			return fmt.Sprintf(`"export TMPDIR=$HOME; cd %s && %s init && '%s' apply -auto-approve"`,
				dir, filepath.Base(engine.Path), applier)
		}
		byProvisioner := func(dir, applier string) string {
			return fmt.Sprintf("\nresource \"terraform_data\" %q {\n provisioner \"local-exec\" { command = %s }\n}\n",
				dir, nested(dir, applier))
		}
		s := newSiteOn(t, engine,
			`resource "sdk_errand" "a" { on_create = `+nested("provider", filepath.Base(engine.Path))+` }`+
				byProvisioner("provisioner", filepath.Base(engine.Path))+
				byProvisioner("guarded", testkit.Steadyplan(t)))
		dirs := []string{"provider", "provisioner", "guarded"}
		for _, dir := range dirs {
			s.Write(dir+"/main.tf",
				testkit.Require(testkit.SDK)+`resource "sdk_errand" "inner" { on_create = "touch made" }`)
		}
		s.Guarded("apply", "-auto-approve").OK()
		for _, dir := range dirs {
			// A provider of the outer run would work in the outer directory.
			if !s.has(dir+"/made") || !strings.Contains(s.Read(dir+"/.terraform.lock.hcl"), "h1:") ||
				len(s.stored(dir+"/"+stateFile)) != 1 {
				t.Errorf("the run in %s did not install and start its own provider", dir)
			}
		}
		s.checkState("sdk_errand.a", "terraform_data.guarded", "terraform_data.provisioner")
	})
}

func countAlive(pids []int) int {
	return len(slices.DeleteFunc(pids, func(pid int) bool { return !fake.Alive(pid) }))
}
