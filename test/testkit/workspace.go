package testkit

import (
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/steadyplan/steadyplan/internal/report"
	"github.com/steadyplan/steadyplan/test/testkit/journal"
	"github.com/steadyplan/steadyplan/test/testkit/script"
	"github.com/steadyplan/steadyplan/test/testkit/toolbox"
)

// Files holds the content of files by relative path, written with slashes.
type Files map[string]string

// Case returns the files of a case in test/cases, such as "rancher/lifecycle".
func Case(t testing.TB, name string) Files {
	t.Helper()
	return ReadFiles(t, filepath.Join(Root(), "test", "cases", name))
}

// ReadFiles returns the regular files under dir, without what init installed.
func ReadFiles(t testing.TB, dir string) Files {
	t.Helper()
	return readFiles(t, dir, func(string) bool { return true })
}

func readFiles(t testing.TB, dir string, wanted func(name string) bool) Files {
	t.Helper()
	files, tree := Files{}, os.DirFS(dir)
	check(t, fs.WalkDir(tree, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.Name() == ".terraform" && entry.IsDir():
			return fs.SkipDir
		case !entry.Type().IsRegular() || !wanted(name):
			return nil
		}
		content, err := fs.ReadFile(tree, name)
		files[name] = string(content)
		return err
	}))
	return files
}

// Workspace is a temporary working directory with an environment of its own.
type Workspace struct {
	// Dir is the working directory.
	Dir string
	// Private is Dir's parent. It holds the home, cache and temporary directories,
	// the CLI configuration, the report and the journal.
	Private string
	Engine  Engine
	// Env is the whole environment of commands; of the test's, only PATH is in it.
	// It starts with TF_CLI_ARGS=-no-color, TF_INPUT=0 and TF_IN_AUTOMATION=1.
	Env map[string]string

	t         testing.TB
	addresses []string // old and new in turn, for servers on free ports
}

// NewWorkspace returns a workspace on DefaultEngine.
func NewWorkspace(t testing.TB, files Files) *Workspace {
	t.Helper()
	return NewWorkspaceOn(t, DefaultEngine(t), files)
}

// NewWorkspaceOn returns a workspace that holds files, and is removed when the
// test ends. Whichever pinned providers its configuration names, now or later,
// are there for init to find.
func NewWorkspaceOn(t testing.TB, engine Engine, files Files) *Workspace {
	t.Helper()
	private, err := os.MkdirTemp("", "sp") // t.TempDir is too long a path for sockets
	check(t, err)
	private, err = filepath.EvalSymlinks(private) // on macOS it is behind a link, and on Windows abbreviated
	check(t, err)
	w := &Workspace{Dir: filepath.Join(private, "work"), Private: private, Engine: engine, t: t}
	t.Cleanup(w.remove)
	check(t, os.Mkdir(w.Dir, 0o755))

	w.Env, err = toolbox.Environment(engine, private)
	check(t, err)
	w.Env["STEADYPLAN_REPORT"] = filepath.Join(private, "report.json")
	w.Env[journal.Variable] = filepath.Join(private, "journal")
	w.Env[script.Variable] = filepath.Join(private, "script")
	// The relay has no standard error to report a race on.
	w.Env["GORACE"] = "atexit_sleep_ms=0 log_path=" + filepath.Join(private, "race")
	for name, content := range files {
		w.Write(name, content)
	}
	w.provide()
	return w
}

func (w *Workspace) remove() {
	races, _ := filepath.Glob(filepath.Join(w.Private, "race.*"))
	for _, path := range races {
		found, _ := os.ReadFile(path)
		w.t.Errorf("the race detector reported:\n%s", found)
	}
	if w.t.Failed() && os.Getenv("STEADYPLAN_TEST_KEEP") == "1" {
		w.t.Logf("kept %s", w.Dir)
	} else if err := os.RemoveAll(w.Private); err != nil {
		w.t.Logf("removing the workspace: %v", err)
	}
}

func isConfiguration(name string) bool {
	ext := filepath.Ext(strings.TrimSuffix(name, ".json"))
	return ext == ".tf" || ext == ".tofu"
}

// provide offers init the providers that the configuration names.
func (w *Workspace) provide() {
	w.t.Helper()
	var text strings.Builder
	for _, content := range readFiles(w.t, w.Dir, isConfiguration) {
		text.WriteString(content)
	}
	providers := toolbox.ProvidersIn(text.String())
	for _, p := range providers {
		if p.Origin == toolbox.Cloud {
			Field(w.t)
		}
	}
	config, err := toolbox.CLIConfig(providers)
	check(w.t, err)
	// A command may be reading the file, so leave it alone if it is right.
	path := filepath.Join(w.Private, toolbox.CLIConfigFile)
	old, _ := os.ReadFile(path)
	if string(old) != config {
		check(w.t, os.WriteFile(path, []byte(config), 0o600))
	}
}

// Setenv sets a variable for later commands. For a CLI configuration of the
// test's own, point TF_CLI_CONFIG_FILE at another file.
func (w *Workspace) Setenv(name, value string) { w.Env[name] = value }

// Path returns the absolute path of a file in the working directory.
func (w *Workspace) Path(name string) string { return filepath.Join(w.Dir, name) }

// Write creates or replaces a file, and the directories above it.
func (w *Workspace) Write(name, content string) {
	w.t.Helper()
	if isConfiguration(name) {
		content = strings.NewReplacer(w.addresses...).Replace(content)
	}
	check(w.t, os.MkdirAll(filepath.Dir(w.Path(name)), 0o755))
	check(w.t, os.WriteFile(w.Path(name), []byte(content), 0o644))
}

// WriteProgram creates an executable file at an absolute path.
func (w *Workspace) WriteProgram(path, content string) {
	w.t.Helper()
	check(w.t, os.MkdirAll(filepath.Dir(path), 0o755))
	// A process forked by another test would keep the file open for writing, and
	// running it would then fail with "text file busy".
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	check(w.t, os.WriteFile(path, []byte(content), 0o755))
}

// Read returns the content of a file, which must exist.
func (w *Workspace) Read(name string) string {
	w.t.Helper()
	content, err := os.ReadFile(w.Path(name))
	check(w.t, err)
	return string(content)
}

// Report returns what steadyplan last wrote to STEADYPLAN_REPORT.
func (w *Workspace) Report() report.Report {
	w.t.Helper()
	content, err := os.ReadFile(w.Env["STEADYPLAN_REPORT"])
	check(w.t, err)
	var r report.Report
	check(w.t, json.Unmarshal(content, &r))
	return r
}

// Journal returns the calls that test providers have noted so far.
func (w *Workspace) Journal() []journal.Entry {
	w.t.Helper()
	entries, err := journal.Read(w.Env[journal.Variable])
	check(w.t, err)
	return entries
}

// ClearJournal forgets the calls so far.
func (w *Workspace) ClearJournal() {
	w.t.Helper()
	check(w.t, os.RemoveAll(w.Env[journal.Variable]))
}

// Script sets the schema and answers of the scripted providers for later commands.
func (w *Workspace) Script(s script.Script) {
	w.t.Helper()
	check(w.t, s.Write(w.Env[script.Variable]))
}

// ShowPlan returns the plain engine's `show -json` of a saved plan.
func (w *Workspace) ShowPlan(file string) *tfjson.Plan {
	w.t.Helper()
	var plan tfjson.Plan
	check(w.t, json.Unmarshal([]byte(w.Plain("show", "-json", file).OK().Stdout), &plan))
	return &plan
}

// ShowState returns the plain engine's `show -json` of the state.
func (w *Workspace) ShowState() *tfjson.State {
	w.t.Helper()
	var state tfjson.State
	check(w.t, json.Unmarshal([]byte(w.Plain("show", "-json").OK().Stdout), &state))
	return &state
}
