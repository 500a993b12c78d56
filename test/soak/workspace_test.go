package soak

import (
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/steadyplan/steadyplan/test/soak/scenario"
	"github.com/steadyplan/steadyplan/test/testkit"
	"github.com/steadyplan/steadyplan/test/testkit/backend"
	"github.com/steadyplan/steadyplan/test/testkit/journal"
)

// Files in the working directory.
const (
	stateFile         = "terraform.tfstate"
	savedPlan         = "saved.plan"
	lockFile          = ".terraform.lock.hcl"
	selectedWorkspace = ".terraform/environment"
	ownStateFile      = "terraform.tfstate.d/own/" + stateFile
	otherStateFile    = "terraform.tfstate.d/other/" + stateFile
)

// workspace is an initialised working directory for any scenarios.
type workspace struct {
	*testkit.Workspace
	t       *testing.T
	binary  string
	backend backendKind
	remote  backend.State
	// watcher belongs to the latest run.
	watcher atomic.Pointer[watcher]
}

func newWorkspace(t *testing.T, engine testkit.Engine, binary string, kind backendKind) *workspace {
	required := testkit.Require(testkit.Legacy, testkit.Strict, "hashicorp/local")
	files := testkit.Files{"main.tf": required, ".steadyplan.hcl": scenario.Rules}
	w := &workspace{Workspace: testkit.NewWorkspaceOn(t, engine, files), t: t, binary: binary, backend: kind}
	// Most of the time goes into starting short-lived processes. These make that cheaper.
	w.Setenv("GOGC", "off")
	w.Setenv("GOMEMLIMIT", "300MiB")
	w.Setenv("GOMAXPROCS", "1")
	w.Setenv("TF_LOG_SDK", "off")
	w.Setenv("TF_DISABLE_PLUGIN_TLS", "1")
	delete(w.Env, "TF_INPUT")
	w.serve()
	w.Init()

	// So does this: a run now starts hashicorp/local only if it has a file, and takes no checksums of providers.
	w.Write("main.tf", scenario.Requirements)
	w.Write(lockFile, lockedHashes.ReplaceAllString(w.Read(lockFile), ""))
	return w
}

var lockedHashes = regexp.MustCompile(`hashes = \[[^]]*]`)

// serve starts the server for the watcher, and for the http backend.
func (w *workspace) serve() {
	mux := http.NewServeMux()
	mux.Handle("/state", &w.remote)
	mux.HandleFunc("/watcher/{call}", func(_ http.ResponseWriter, r *http.Request) {
		w.watcher.Load().onCall(r.PathValue("call"))
	})
	server := httptest.NewServer(mux)
	w.t.Cleanup(server.Close)
	w.Setenv(journal.WatcherVariable, server.URL+"/watcher")
	if w.backend == remote {
		w.Write("backend.tf", backend.Block)
		maps.Copy(w.Env, backend.Variables(server.URL+"/state"))
	}
}

func (w *workspace) must(err error) {
	w.t.Helper()
	if err != nil {
		w.t.Fatal(err)
	}
}

// load replaces the configuration, the state and the variables with the subjects'.
func (w *workspace) load(step scenario.Step, subjects []subject) {
	old, err := filepath.Glob(w.Path("s[0-9]*"))
	w.must(err)
	old = append(old, w.Env["STEADYPLAN_REPORT"])
	for _, name := range []string{savedPlan, scenario.FilesDir, scenario.ProvisionerLog} {
		old = append(old, w.Path(name))
	}
	for _, name := range old {
		w.must(os.RemoveAll(name))
	}
	w.ClearJournal()

	files := filesOf(step, subjects)
	w.storeState(files[stateFile])
	delete(files, stateFile)
	for name, content := range files {
		w.Write(name, content)
	}
	w.Write(".terraform/modules/modules.json", moduleManifest(files))
	maps.DeleteFunc(w.Env, func(name, _ string) bool { return strings.HasPrefix(name, "TF_VAR_") })
	for _, s := range subjects {
		w.Setenv("TF_VAR_"+s.SensitiveVariable(), s.Planted())
		w.Setenv("TF_VAR_"+s.EphemeralVariable(), s.Planted())
	}
}

// otherWorkspaceState is what the other workspace holds. A run that lands there changes it.
var otherWorkspaceState = asJSON(joinStates(nil))

func (w *workspace) storeState(content string) {
	switch w.backend {
	case remote:
		w.remote.Reset([]byte(content))
	case workspaces:
		w.Write(ownStateFile, content)
		w.Write(otherStateFile, otherWorkspaceState)
		w.Write(selectedWorkspace, "own")
	default:
		w.Write(stateFile, content)
	}
}

// readState returns the state, with the files that belong to it.
func (w *workspace) readState() state {
	var content string
	switch w.backend {
	case remote:
		content = string(w.remote.Content())
	case workspaces:
		content = w.Read(ownStateFile)
	default:
		content = w.Read(stateFile)
	}
	current := state{files: map[string]string{}}
	w.must(json.Unmarshal([]byte(withoutTimes(content)), &current))
	written, err := fs.Glob(os.DirFS(w.Dir), scenario.FilesDir+"/*")
	w.must(err)
	for _, name := range written {
		current.files[name] = w.Read(name)
	}
	return current
}

// readIfThere returns nothing for a file that does not exist.
func (w *workspace) readIfThere(path string) string {
	content, err := os.ReadFile(path)
	if !errors.Is(err, fs.ErrNotExist) {
		w.must(err)
	}
	return string(content)
}

// filesOf returns the subjects' configuration at a step, their state, and the files that they have written.
func filesOf(step scenario.Step, subjects []subject) testkit.Files {
	files := testkit.Files{}
	var states []state
	for _, s := range subjects {
		maps.Copy(files, s.Files(step))
		maps.Copy(files, s.state.files)
		states = append(states, s.state)
	}
	files[stateFile] = asJSON(joinStates(states))
	return files
}

// moduleManifest returns what init would write for local modules, which saves
// running it at each step.
func moduleManifest(files testkit.Files) string {
	type module struct{ Key, Source, Dir string }
	modules := []module{{Dir: "."}}
	for name := range files {
		if dir := path.Dir(name); path.Base(name) == "main.tf" && dir != "." {
			modules = append(modules, module{strings.ReplaceAll(dir, "/", "."), "./" + path.Base(dir), dir})
		}
	}
	return asJSON(struct{ Modules []module }{modules})
}

func asJSON(value any) string {
	text, err := json.MarshalIndent(value, "", "  ")
	if err != nil {
		panic(err) // only our own plain types come here
	}
	return string(text) + "\n"
}
