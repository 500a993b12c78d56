package learn_test

import (
	"bytes"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/steadyplan/steadyplan/internal/diagnose/learn"
	"github.com/steadyplan/steadyplan/internal/guard/rules"
	"github.com/steadyplan/steadyplan/internal/settings"
)

const configuration = `
resource "acme_thing" "main" {}

resource "acme_note" "copy" {
  content = acme_thing.main.version
}

output "version" {
  value = acme_thing.main.version
}
`

type workspace struct {
	*testing.T
	dir, disable string
}

func newWorkspace(t *testing.T, observations ...learn.Observation) *workspace {
	w := &workspace{T: t, dir: filepath.Join(t.TempDir(), "work")}
	w.must(learn.Save(w.path(".terraform"), observations))
	w.must(os.MkdirAll(w.dir, 0o700))
	w.write("main.tf", configuration)
	return w
}

func (w *workspace) must(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

func (w *workspace) path(name string) string { return filepath.Join(w.dir, name) }

func (w *workspace) write(name, content string) {
	w.must(os.WriteFile(w.path(name), []byte(content), 0o600))
}

// read returns nothing for a file that is not there.
func (w *workspace) read(name string) string {
	content, _ := os.ReadFile(w.path(name))
	return string(content)
}

func (w *workspace) run() (string, error) {
	var out bytes.Buffer
	err := learn.Run(
		learn.Options{Dir: w.dir, DataDir: w.path(".terraform"), Getenv: func(string) string { return w.disable }},
		&out,
	)
	return out.String(), err
}

// learn runs twice, and checks that the second run changes nothing.
func (w *workspace) learn(wants ...string) {
	w.Helper()
	out, err := w.run()
	w.must(err)
	for _, want := range wants {
		if !strings.Contains(out, want) {
			w.Errorf("no %q in:\n%s", want, out)
		}
	}
	first := w.read(settings.FileName)
	again, err := w.run()
	w.must(err)
	if w.read(settings.FileName) != first || strings.Contains(again, "Added") {
		w.Errorf("a second run added rules:\n%s", again)
	}
}

// learned describes the user's rules, one a line.
func (w *workspace) learned() []string {
	config, err := rules.Load(w.dir, nil)
	w.must(err)
	var lines []string
	for _, r := range config.All() {
		if !r.IsBuiltin() {
			var names []string
			for _, attribute := range r.Attributes {
				names = append(names, attribute.String())
			}
			when := strings.TrimSuffix(r.When(), "; or a reader has a change")
			lines = append(lines, strings.Join(names, " ")+" "+when)
		}
	}
	return lines
}

func updated(path string, changed ...string) learn.Observation {
	return learn.Observation{
		Provider: "registry.opentofu.org/acme/acme", Type: "acme_thing", Address: `acme_thing.main["hunter2"]`,
		Path: path, Changed: changed, Readers: []string{`acme_note.copy["hunter2"]`},
	}
}

func created(path string, unset bool) learn.Observation {
	o := updated(path, "name")
	o.Create, o.Unset = true, unset
	return o
}

func TestWritesTheRuleAndNamesItsReaders(t *testing.T) {
	w := newWorkspace(t, updated("version", "name"))
	const want = `rule "acme_thing.version" {
  provider   = "acme/acme"
  resource   = "acme_thing"
  attributes = ["version"]
  on         = ["update"]
  reason     = "Learned: the provider changed this during update, against its plan."

  when {
    changed = ["name"]
  }

  or_if_reader_changes = true
}
`
	w.learn(
		"Added 1 rule to",
		want,
		"acme_note.copy is updated, unless that would replace it (main.tf:5)",
		"output.version is known after apply",
	)
	if diff := cmp.Diff(want, w.read(settings.FileName)); diff != "" {
		t.Error(diff)
	}
}

func TestNarrowestRules(t *testing.T) {
	type seen = []learn.Observation
	for name, c := range map[string]struct {
		observations seen
		want         []string
	}{
		"no argument changed": {seen{updated("a")}, []string{"a on update"}},
		"indexes and keys": {
			seen{updated(`disk[2].tags["hunter2"]`, "disk[1].size", `tags["hunter2"]`), updated("nodes[3]", "x")},
			[]string{"disk[*].tags on update, when disk[*].size or tags changes", "nodes on update, when x changes"},
		},
		"instances merge":   {seen{updated("a", "y"), updated("a", "x")}, []string{"a on update, when x or y changes"}},
		"always wins":       {seen{updated("a", "y"), updated("a"), updated("a", "x")}, []string{"a on update"}},
		"shared conditions": {seen{updated("b", "x"), updated("a", "x")}, []string{"a b on update, when x changes"}},
		"unset on create": {
			seen{created("a", true), created("b[0].c", true)},
			[]string{"a on create, when a is unset", "b[*].c on create, when b[*].c is unset"},
		},
		"set and unset": {seen{created("a", true), created("a", false)}, []string{"a on create"}},
		"create and update": {
			seen{created("a", false), updated("a", "x")}, []string{"a on create", "a on update, when x changes"},
		},
		"the whole object": {seen{updated("")}, nil},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorkspace(t, c.observations...)
			w.write("more.tf", `resource "acme_note" "all" { content = jsonencode(acme_thing.main) }`)
			w.learn()
			if diff := cmp.Diff(c.want, w.learned()); diff != "" {
				t.Error(diff)
			}
			if strings.Contains(w.read(settings.FileName), "hunter2") {
				t.Error("a key was written")
			}
		})
	}
}

func TestARuleHasNoConditionWhereThatAddsNoAction(t *testing.T) {
	const (
		general = "token on update"
		narrow  = "token on update, when name changes"
		file    = `resource "local_file" "r" { content = acme_thing.main.token }`
	)
	for name, c := range map[string]struct{ reader, settings, want, says string }{
		"an output": {`output "r" { value = acme_thing.main.token }`, "", general, "is known after apply"},
		"a file":    {file, "", general, "local_file.r is not replaced"},
		"a provider": {
			`provider "helm" { token = acme_thing.main.token }` + "\n" + `resource "helm_release" "r" {}`,
			"", general, "plans with the old value",
		},
		"a file that may be replaced": {file, `replace_readers = ["local_file"]`, narrow, "updated or replaced"},
		"a resource": {
			`resource "acme_note" "r" { content = acme_thing.main.token }`, "", narrow, "only if a reader has a change",
		},
		"a data source": {`data "acme_note" "r" { id = acme_thing.main.token }`, "", narrow, "is read during apply"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorkspace(t, updated("token", "name"))
			w.write("more.tf", c.reader)
			w.write(settings.FileName, c.settings)
			out, err := w.run()
			w.must(err)
			if !strings.Contains(out, c.says) || strings.Contains(out, "withheld") {
				t.Errorf("want %q, and nothing withheld, in:\n%s", c.says, out)
			}
			if diff := cmp.Diff([]string{c.want}, w.learned()); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestALaterRunAddsARuleUnderAnotherName(t *testing.T) {
	w := newWorkspace(t, updated("version", "name"))
	w.learn()
	w.must(learn.Save(w.path(".terraform"), []learn.Observation{updated("version", "size")}))
	w.learn(`rule "acme_thing.version-2"`)
}

func TestBuiltinRulesCoverOnlyWhileOn(t *testing.T) {
	w := newWorkspace(t, learn.Observation{
		Provider: "registry.terraform.io/rancher/rancher2",
		Type:     "rancher2_app_v2",
		Path:     "deployment_values",
		Changed:  []string{"values"},
	})
	w.learn("No rule added", `already covered by rule "rancher2/app-values" (built-in pack rancher2)`)
	if w.read(settings.FileName) != "" {
		t.Error("a file was written")
	}
	w.disable = "builtin-rules"
	w.learn("Added 1 rule")
}

func TestSwitchedOffRuleIsNotLearnedAgain(t *testing.T) {
	w := newWorkspace(t, updated("version", "name"))
	w.disable = "rules"
	w.learn("Added 1 rule", "The rules repair is switched off")
	w.disable = "acme_thing.version"
	w.learn("No rule added", "That rule is switched off: named in STEADYPLAN_DISABLE")
}

func TestSaysWhereARuleIsWithheld(t *testing.T) {
	const caveat = "It is withheld from an instance whose unknown value would reach the count of terraform_data.n"
	w := newWorkspace(t, updated("version"))
	w.write("more.tf", `resource "terraform_data" "n" { count = acme_thing.main.version }`)
	w.learn("Added 1 rule", caveat+" (more.tf:1)", "apply -stages")
	w.learn("No rule added", caveat)
}

func TestLearnsThoughTheConfigurationIsBroken(t *testing.T) {
	w := newWorkspace(t, updated("version"))
	w.write("main.tf", "resource {")
	w.learn("Added 1 rule", "acme_note.copy is updated", "the configuration cannot be read")
}

func TestKeepsBytesModeAndLinkOfAParentsFile(t *testing.T) {
	const before = "\ufeff# ours\r\nfinish=true # no line end"
	w := newWorkspace(t, updated("version"))
	w.write("../shared.hcl", before)
	w.must(os.Chmod(w.path("../shared.hcl"), 0o640))
	if err := os.Symlink("shared.hcl", w.path("../"+settings.FileName)); err != nil {
		t.Skip(err)
	}
	w.learn("Added 1 rule")
	after := w.read("../shared.hcl")
	if !strings.HasPrefix(after, before+"\r\n\r\nrule ") ||
		strings.Count(after, "\n") != strings.Count(after, "\r\n") ||
		w.read(settings.FileName) != "" {
		t.Errorf("got %q", after)
	}
	_, err := os.Readlink(w.path("../" + settings.FileName))
	w.must(err)
	w.hasMode("../shared.hcl", 0o640)
}

func (w *workspace) hasMode(name string, want os.FileMode) {
	info, err := os.Stat(w.path(name))
	w.must(err)
	if runtime.GOOS != "windows" && info.Mode().Perm() != want {
		w.Errorf("%s has mode %v, want %v", name, info.Mode(), want)
	}
}

func TestFaultsLeaveTheFileAlone(t *testing.T) {
	const record = ".terraform/steadyplan/last-run.json"
	for want, c := range map[string]struct{ file, record string }{
		`did you mean "finish"?`: {file: "finsh = true\n"},
		"is damaged":             {record: "{"},
		"has format 9":           {record: `{"version":9}`},
		"would not load":         {record: `{"version":1,"observations":[{"provider":"x","type":"a\"b","path":"c"}]}`},
	} {
		w := newWorkspace(t, updated("version"))
		w.write(settings.FileName, c.file)
		if c.record != "" {
			w.write(record, c.record)
		}
		if _, err := w.run(); err == nil || !strings.Contains(err.Error(), want) ||
			w.read(settings.FileName) != c.file {
			t.Errorf("got %v, want %q and the file unchanged", err, want)
		}
	}
}

func TestRecordIsPrivateAndGoesAfterACleanRun(t *testing.T) {
	want := []learn.Observation{created("a", true), updated("b", "c")}
	w := newWorkspace(t, want...)
	w.hasMode(".terraform/steadyplan/last-run.json", 0o600)
	got, err := learn.Load(w.path(".terraform"))
	w.must(err)
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
	w.must(learn.Save(w.path(".terraform"), nil))
	w.learn("Nothing to learn")
}
