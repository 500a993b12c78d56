//go:build unix

package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/mod/sumdb/dirhash"

	"github.com/steadyplan/steadyplan/internal/report"
	"github.com/steadyplan/steadyplan/test/testkit"
)

// checkRefusal wants one message of ours, and no trace of a run.
func (s site) checkRefusal(phrases ...string) {
	s.t.Helper()
	refused := s.Guarded("apply", "-auto-approve").Exits(1)
	for _, phrase := range phrases {
		refused.Says(phrase)
	}
	if refused.Stdout != "" || strings.Count(refused.Stderr, "steadyplan: ") != 1 || s.has(stateFile) {
		s.t.Errorf("want one message and no state, but %v", refused)
	}
}

func TestNoEngine(t *testing.T) {
	t.Parallel()
	s := bareSite(t, testkit.DefaultEngine(t), nil)
	s.Setenv("STEADYPLAN_ENGINE", s.Path("missing"))
	s.checkRefusal("STEADYPLAN_ENGINE is", "missing")
	delete(s.Env, "STEADYPLAN_ENGINE")
	s.Setenv("PATH", s.Dir)
	s.must(os.Symlink(testkit.Steadyplan(t), s.Path("terraform")))
	s.checkRefusal("neither terraform nor tofu", "install one")
}

func TestPromise6TamperedProviderIsNotStarted(t *testing.T) {
	t.Parallel()
	testkit.EachEngine(t, func(t *testing.T, engine testkit.Engine) {
		s := newSiteOn(t, engine, oneErrand)
		s.Guarded("plan", "-out=p").OK() // a warm cache must not vouch for it
		s.replaceProvider("touch started; exec '" + testkit.ProviderPath(t, testkit.SDK, "") + "'")
		s.checkRefusal("steadyplan/sdk", "does not match any of the checksums", "run init")
		s.Guarded("apply", "p").Exits(1).Says("does not match any of the checksums")
		if s.has("started") {
			t.Error("the provider was started")
		}
	})
}

// With the executable's size unchanged, a plan starts on the cached schema
// while the package is still being hashed.
func TestPromise6PendingCheckStartsNothing(t *testing.T) {
	t.Parallel()
	s := newSite(t, oneErrand)
	s.replaceProvider("touch started; exec '" + testkit.ProviderPath(t, testkit.SDK, "") + "'")
	hash, err := dirhash.HashDir(s.packageDir(), "", dirhash.Hash1)
	s.must(err)
	s.Write(
		".terraform.lock.hcl",
		strings.Replace(s.Read(".terraform.lock.hcl"), "hashes = [", `hashes = ["`+hash+`",`, 1),
	)
	// The engine could apply this plan without a call to the provider.
	s.Write("builtin.tf", `resource "terraform_data" "b" {}`)
	s.Guarded("plan", "-target=terraform_data.b", "-out=saved").OK()
	s.Guarded("plan").OK()
	s.must(os.Remove(s.Path("started")))

	s.must(os.WriteFile(filepath.Join(s.packageDir(), "added"), nil, 0o644))
	for _, args := range [][]string{
		{"plan", "-out=p"},
		{"apply", "-auto-approve"},
		{"apply", "-auto-approve", "-target=terraform_data.b"},
		{"apply", "saved"},
		{"destroy", "-auto-approve"},
	} {
		got := s.Guarded(args...).Exits(1).Says("does not match any of the checksums")
		if got.Stdout != "" || strings.Count(got.Stderr, "\n") != 1 {
			t.Errorf("want that message alone, but %s", got)
		}
		for _, trace := range []string{"started", "p", "terraform.tfstate"} {
			if s.has(trace) {
				t.Errorf("%s left %s behind", args, trace)
			}
		}
	}
}

func TestProviderThatWillNotStart(t *testing.T) {
	t.Parallel()
	s := newSite(t, oneErrand)
	s.trustAnyProvider()
	s.replaceProvider("echo 'libfoo.so is missing' >&2; exit 127")
	s.checkRefusal("steadyplan/sdk", "would not start", "libfoo.so is missing", "run init")
	s.must(os.Chmod(filepath.Join(s.packageDir(), "terraform-provider-sdk"), 0o644))
	s.checkRefusal("would not start", "permission denied")
}

func TestEngineSpeaksForItself(t *testing.T) {
	t.Parallel()
	testkit.EachEngine(t, func(t *testing.T, engine testkit.Engine) {
		config := testkit.Require(testkit.SDK) + oneErrand
		s := bareSite(t, engine, testkit.Files{"main.tf": config})
		s.sameAsPlain("plan").Exits(1).Says(" init")
		s.sameAsPlain("-chdir=missing", "plan").Exits(1)
		s.Init()
		s.sameAsPlain("apply", "missing.plan").Exits(1)

		// Where steadyplan cannot know that the engine will fail, it first says what it leaves unguarded.
		warnsFirst := func() testkit.Result {
			plain, guarded := s.Plain("plan"), s.Guarded("plan").Exits(1)
			warning, rest, _ := strings.Cut(guarded.Stderr, "\n")
			if !strings.Contains(warning, "is not guarded") || rest != plain.Stderr {
				t.Errorf("want a warning and then the engine's own words, but %v", guarded)
			}
			wantVerdict(t, s.Workspace, report.NotGuarded, 0)
			return guarded
		}
		s.Write("main.tf", config+"resource {")
		warnsFirst().Says("main.tf")
		s.Write("main.tf", strings.Replace(config, "1.0.0", "~> 0", 1))
		warnsFirst().Says("version constraints")

		s.Write("main.tf", config)
		s.must(os.RemoveAll(s.Path(".terraform")))
		s.sameAsPlain("plan").Exits(1).Says("not installed")
		s.Write(".terraform.lock.hcl", "<<<<<<< HEAD\n")
		warnsFirst().Says("lock")
	})
}

// serveWorkspace imitates as much of a remote backend as init needs. It lets
// nobody queue a run.
func serveWorkspace(t *testing.T, runsThere bool) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/vnd.api+json")
		w.Header().Set("TFP-API-Version", "2.6")
		mode := map[bool]string{true: "remote", false: "local"}[runsThere]
		switch path := strings.TrimPrefix(r.URL.Path, "/api/v2/"); path {
		case "ping":
			w.WriteHeader(http.StatusNoContent)
		case "organizations/acme/entitlement-set":
			fmt.Fprint(w, `{"data":{"id":"org-1","type":"entitlement-sets","attributes":{"operations":true}}}`)
		case "organizations/acme/workspaces/main", "organizations/acme/workspaces":
			workspace := fmt.Sprintf(
				`{"id":"ws-1","type":"workspaces","attributes":{"name":"main","terraform-version":"latest",
				"operations":%v,"execution-mode":%q,"permissions":{"can-queue-run":false}}}`,
				runsThere,
				mode,
			)
			if !strings.HasSuffix(path, "main") {
				workspace = "[" + workspace + `],"meta":{"pagination":{"current-page":1,"total-pages":1}}`
			}
			fmt.Fprintf(w, `{"data":%s}`, workspace)
		default:
			w.WriteHeader(http.StatusNotFound)
		}
	}))
	t.Cleanup(server.Close)
	return server.URL + "/api/v2/"
}

func TestRemoteRunIsSaidToBeUnguarded(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		block     string
		runsThere bool
	}{{`backend "remote"`, true}, {`backend "remote"`, false}, {"cloud", true}} {
		t.Run(fmt.Sprint(c), func(t *testing.T) {
			t.Parallel()
			s := bareSite(
				t,
				testkit.DefaultEngine(t),
				testkit.Files{"main.tf": testkit.Require(testkit.SDK) + oneErrand + `
				terraform {
					` + c.block + ` {
						hostname     = "localhost"
						organization = "acme"
						token        = "test"
						workspaces { name = "main" }
					}
				}`},
			)
			mirrors, err := os.ReadFile(s.Env["TF_CLI_CONFIG_FILE"])
			s.must(err)
			s.Write(
				"cli.tfrc",
				fmt.Sprintf(
					`%s host "localhost" { services = { "tfe.v2" = %[2]q, "tfe.v2.1" = %[2]q, "state.v2" = %[2]q } }`,
					mirrors,
					serveWorkspace(t, c.runsThere),
				),
			)
			s.Setenv("TF_CLI_CONFIG_FILE", s.Path("cli.tfrc"))
			s.Init()
			s.forget()
			planned := s.Guarded("plan", "-lock=false")
			if !strings.HasPrefix(planned.Stderr, "steadyplan: warning: this run is not guarded if") {
				t.Errorf("did not say so first: %v", planned)
			}
			if c.runsThere {
				planned.Exits(1).Says("Insufficient rights")
				wantVerdict(t, s.Workspace, report.NotGuarded, 0)
				return
			}
			wantVerdict(t, s.Workspace, report.Guarded, 1)
			s.checkGuarded(true)
			s.Setenv("TF_FORCE_LOCAL_BACKEND", "1")
			if local := s.Guarded("plan", "-lock=false").OK(); local.Stderr != "" {
				t.Errorf("a local run is guarded, but %v", local)
			}
		})
	}
}
