package manual

import (
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/steadyplan/steadyplan/test/testkit"
)

const atlantisProjects = `
version: 3
projects:
  - dir: .
    workspace: prod
    terraform_version: v1.10.3
`

// TestAtlantis follows the recipe with the real Atlantis and a stand-in for GitLab.
// The project has all that a custom workflow would drop: a workspace, its
// variable file, a comment's arguments and a version that Atlantis has downloaded.
func TestAtlantis(t *testing.T) {
	t.Parallel()
	offline(t)
	w := testkit.NewWorkspaceOn(t, testkit.NamedEngine(t, "terraform"), testkit.Files{
		"main.tf": faulty + `terraform { required_version = "1.10.3" }`, "atlantis.yaml": atlantisProjects,
		"env/prod.tfvars": `region = "north"`,
	})
	commitAll(w)

	// What the recipe's Dockerfile does.
	engines, scripts := filepath.Join(w.Private, "Bob's engines"), filepath.Join(w.Private, "guarded")
	check(t, os.Mkdir(engines, 0o755))
	check(t, os.Symlink(w.Engine.Path, filepath.Join(engines, "terraform")))
	w.Run(w.Command(inRepository("examples/pipelines/atlantis/guard-engines"), engines, scripts)).OK()
	putFirstOnPath(w, filepath.Dir(testkit.Steadyplan(t)))
	putFirstOnPath(w, scripts)
	putFirstOnPath(w, inRepository("examples/pipelines/atlantis"))
	delete(w.Env, "STEADYPLAN_ENGINE")

	// There is no network, so the download is put where Atlantis keeps them.
	downloads := filepath.Join(w.Private, "atlantis", "bin")
	check(t, os.MkdirAll(downloads, 0o755))
	w.Run(w.Command("cp", testkit.NamedEngine(t, "terraform-1.10").Path, downloads+"/terraform1.10.3")).OK()

	request := startAtlantis(t, w)
	planned := request.comment(t, `atlantis plan -w prod -- -var 'word=a, b'`)
	applied := request.comment(t, "atlantis apply -w prod")
	if !strings.Contains(planned, "digest is now known after apply") {
		t.Errorf("the plan's comment does not say what steadyplan changed:\n%s", planned)
	}
	if !strings.Contains(applied, `digest = "of a, b for prod in north"`) {
		t.Errorf("the apply's comment is:\n%s", applied)
	}
}

func TestGuardProjectLetsNoEngineBy(t *testing.T) {
	t.Parallel()
	w := testkit.NewWorkspace(t, nil)
	w.WriteProgram(w.Path("bin/steadyplan"), "#!/bin/sh\necho guarded; exec \"$STEADYPLAN_ENGINE\" \"$@\"\n")
	w.WriteProgram(w.Path("image/terraform"), "#!/bin/sh\necho Terraform v1.0.0\n")
	w.WriteProgram(w.Path("Bob's downloads/tofu2.0.0"), "#!/bin/sh\necho OpenTofu v2.0.0\n")
	w.Setenv("RECIPE", inRepository("examples/pipelines/atlantis"))
	step := func(version, then string) testkit.Result {
		w.Setenv("ATLANTIS_TERRAFORM_VERSION", version)
		return shell(w, `PATH="$PWD/guarded:$PWD/bin:$RECIPE:$PATH:$PWD/Bob's downloads"
guard-engines image guarded
for project in 1 2 3 4; do guard-project & done; wait
guard-project && `+then)
	}
	step("1.0.0", "terraform").OK().Says("guarded Terraform v1.0.0")
	step("2.0.0", "tofu2.0.0").OK().Says("guarded OpenTofu v2.0.0")
	step("3.0.0", "true").Exits(1).Says("found no engine 3.0.0 to guard")
}

// mergeRequest is the one merge request of the stand-in for GitLab.
type mergeRequest struct {
	gitlab, atlantis string
	commit           string
	// replies gets Atlantis's comments.
	replies chan string
}

// ServeHTTP answers the few calls of GitLab's API that Atlantis makes.
func (m *mergeRequest) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	switch {
	case strings.HasSuffix(r.URL.Path, "/version"):
		fmt.Fprint(w, `{"version": "12.0.0"}`)
	case strings.HasSuffix(r.URL.Path, "/notes"):
		var note struct{ Body string }
		_ = json.NewDecoder(r.Body).Decode(&note)
		m.replies <- note.Body
		fmt.Fprint(w, "{}")
	default:
		fmt.Fprintf(w, `{"iid": 1, "state": "opened", "sha": %q, "source_branch": "main", "target_branch": "main",
			"author": {"username": "author"}, "changes": [{"new_path": "main.tf"}]}`, m.commit)
	}
}

func startAtlantis(t *testing.T, w *testkit.Workspace) *mergeRequest {
	t.Helper()
	m := &mergeRequest{replies: make(chan string, 10)}
	m.commit = strings.TrimSpace(shell(w, "git rev-parse HEAD").OK().Stdout)
	gitlab := httptest.NewServer(m)
	t.Cleanup(gitlab.Close)
	m.gitlab = gitlab.URL
	// Atlantis clones from the workspace, in the belief that it is GitLab.
	cloneURL := strings.Replace(m.gitlab, "//", "//bot:token@", 1) + "/team/infra.git"
	w.Run(w.Command("git", "config", "--global", "url.file://"+w.Dir+".insteadOf", cloneURL)).OK()

	const port = "4141" // the network namespace is this run's own
	m.atlantis = "127.0.0.1:" + port
	server := w.Command(tool(t, "atlantis"), "server", "--port", port, "--repo-whitelist", "*",
		"--gitlab-hostname", m.gitlab, "--gitlab-user", "bot", "--gitlab-token", "token",
		"--repo-config", inRepository("examples/pipelines/atlantis/repos.yaml"),
		"--data-dir", filepath.Join(w.Private, "atlantis"))
	server.Stdout, server.Stderr = t.Output(), t.Output()
	check(t, server.Start())
	t.Cleanup(func() { _ = server.Wait() }) // the end of the test's context has killed it
	for range 600 {
		if conn, err := net.Dial("tcp", m.atlantis); err == nil {
			conn.Close()
			return m
		}
		time.Sleep(100 * time.Millisecond)
	}
	t.Fatal("Atlantis did not start")
	return nil
}

// comment writes a comment on the merge request, and returns Atlantis's reply.
func (m *mergeRequest) comment(t *testing.T, text string) string {
	t.Helper()
	project := fmt.Sprintf(`{"path_with_namespace": "team/infra", "git_http_url": "%s/team/infra.git"}`, m.gitlab)
	event := fmt.Sprintf(`{"object_kind": "note", "user": {"username": "author"}, "project": %s,
		"object_attributes": {"note": %q, "noteable_type": "MergeRequest"},
		"merge_request": {"iid": 1, "source": %s}}`, project, text, project)
	url := "http://" + m.atlantis + "/events"
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, url, strings.NewReader(event))
	check(t, err)
	request.Header.Set("X-Gitlab-Event", "Note Hook")
	response, err := http.DefaultClient.Do(request)
	check(t, err)
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		t.Fatalf("Atlantis answered the comment with %s", response.Status)
	}
	select {
	case reply := <-m.replies:
		return reply
	case <-time.After(3 * time.Minute):
		t.Fatalf("Atlantis did not reply to %q", text)
		return ""
	}
}
