package soak

import (
	"archive/zip"
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/steadyplan/steadyplan/test/soak/scenario"
	"github.com/steadyplan/steadyplan/test/testkit/journal"
)

// edited is in every value that an edit writes.
const edited = "edited-later"

// callsPerBlock is about how often the providers are asked to plan or apply one block in a run.
const callsPerBlock = 2

// watcher sees a run from outside, while the run waits for it: in a provider's call, or at the prompt.
// It brings the intrusion, and looks for planted secrets.
type watcher struct {
	w        *workspace
	how      way
	subjects []subject
	// due is the number of the provider call at which the intrusion arrives.
	due int
	// rival is the second run, of which a copy is started each time.
	rival *exec.Cmd

	mu       sync.Mutex
	calls    int
	applying bool
	seen     sightings
}

// sightings is what a watcher saw of a whole run.
type sightings struct {
	questions int
	// lockedOut and letIn count the second runs that found the state locked, and the others.
	lockedOut, letIn int
	// onDisk and inArguments tell where a planted secret was, by seed.
	onDisk, inArguments map[int]string
}

// watch has a new watcher see the workspace's provider calls.
func (w *workspace) watch(program string, how way, subjects []subject) *watcher {
	blocks := 0
	for _, s := range subjects {
		blocks += len(s.Blocks)
	}
	watching := &watcher{w: w, how: how, subjects: subjects, due: 1 + blocks*callsPerBlock*how.Moment/100}
	watching.seen = sightings{onDisk: map[int]string{}, inArguments: map[int]string{}}
	if how.Intrusion == secondRun {
		watching.rival = w.Command(program, "plan", "-input=false")
		watching.rival.Env = append(watching.rival.Env,
			"STEADYPLAN_REPORT=", journal.WatcherVariable+"=", journal.Variable+"="+filepath.Join(w.Private, "rival"))
	}
	w.watcher.Store(watching)
	return watching
}

func (v *watcher) onCall(call string) {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.calls++
	firstApply := call == "apply" && !v.applying
	v.applying = v.applying || firstApply
	if v.calls == v.due || firstApply {
		v.search()
	}
	if v.calls == v.due {
		v.intrude()
	}
}

func (v *watcher) onQuestion() {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.seen.questions++
	v.search()
	if v.how.Intrusion == secondRun {
		v.intrude()
	}
}

// finish takes a last look, when the run has ended.
func (v *watcher) finish() sightings {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.searchDisk()
	return v.seen
}

func (v *watcher) intrude() {
	var err error
	switch v.how.Intrusion {
	case secondRun:
		err = v.runRival()
	case edit:
		err = v.editFiles()
	case workspaceSwitch:
		err = os.WriteFile(v.w.Path(selectedWorkspace), []byte("other"), 0o644)
	}
	if err != nil {
		v.w.t.Errorf("bringing the %s: %v", v.how.Intrusion, err) // not Fatal: this is a server's goroutine
	}
}

func (v *watcher) runRival() error {
	rival := exec.CommandContext(v.w.t.Context(), v.rival.Path, v.rival.Args[1:]...)
	rival.Dir, rival.Env = v.rival.Dir, v.rival.Env
	output, err := rival.CombinedOutput()
	if _, exited := errors.AsType[*exec.ExitError](err); err != nil && !exited {
		return err
	}
	if bytes.Contains(output, []byte("Error acquiring the state lock")) {
		v.seen.lockedOut++
	} else {
		v.seen.letIn++
	}
	return nil
}

func (v *watcher) editFiles() error {
	var errs []error
	for _, s := range v.subjects {
		path := v.w.Path(s.RootFile())
		content, err := os.ReadFile(path)
		draft := scenario.Owner{Seed: s.Seed}.String()
		text := strings.ReplaceAll(string(content), scenario.Changed, edited)
		text += `resource "terraform_data" "` + draft + `" { input = "` + edited + `" }` + "\n"
		errs = append(errs, err, os.WriteFile(path, []byte(text), 0o644))
	}
	return errors.Join(errs...)
}

func (v *watcher) search() {
	v.searchDisk()
	commandLines, _ := filepath.Glob("/proc/[0-9]*/cmdline") // only Linux has any
	for _, path := range commandLines {
		line, _ := os.ReadFile(path) // the process may have ended
		program, _, _ := bytes.Cut(line, []byte{0})
		v.note(v.seen.inArguments, line, filepath.Base(string(program)))
	}
}

// searchDisk reads the working, home, cache and temporary directories, but for what the user asked to be written.
func (v *watcher) searchDisk() {
	asked := []string{
		v.w.Path(savedPlan), v.w.Path(scenario.FilesDir), v.w.Env[journal.Variable],
		v.w.Path(stateFile), v.w.Path(stateFile + ".backup"), v.w.Path("terraform.tfstate.d"),
	}
	// Files come and go during a run, so one that cannot be read is passed over.
	_ = filepath.WalkDir(v.w.Private, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
		case slices.Contains(asked, path) && entry.IsDir():
			return fs.SkipDir
		case !slices.Contains(asked, path) && entry.Type().IsRegular():
			content, _ := os.ReadFile(path)
			v.note(v.seen.onDisk, unpacked(content), strings.TrimPrefix(path, v.w.Private))
		}
		return nil
	})
}

// note records the place for each scenario whose secret is in content.
func (v *watcher) note(places map[int]string, content []byte, place string) {
	for _, s := range v.subjects {
		if bytes.Contains(content, []byte(s.Planted())) {
			places[s.Seed] = place
		}
	}
}

// unpacked returns the members of a zip archive, which a plan is, and any other content as it is.
func unpacked(content []byte) []byte {
	archive, err := zip.NewReader(bytes.NewReader(content), int64(len(content)))
	if err != nil {
		return content
	}
	var members bytes.Buffer
	for _, file := range archive.File {
		if member, err := file.Open(); err == nil {
			_, _ = io.Copy(&members, member) // half a member may hold a secret too
		}
	}
	return members.Bytes()
}
