package foresee_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/steadyplan/steadyplan/internal/diagnose/foresee"
	"github.com/steadyplan/steadyplan/internal/report"
	"github.com/steadyplan/steadyplan/internal/tf/addr"
	"github.com/steadyplan/steadyplan/internal/tf/config"
	"github.com/steadyplan/steadyplan/internal/tf/graph"
	"github.com/steadyplan/steadyplan/internal/tf/plan"
	"github.com/steadyplan/steadyplan/internal/tf/untyped"
)

const configuration = `
resource "acme_script" "each" { for_each = toset(["a", "b", "c", "d"]) }
resource "acme_script" "other" {}

resource "acme_server" "one" {
  script = upper(acme_script.each["a"].text)
  note   = acme_script.other.text
}

resource "acme_server" "all" { script = join(",", [for s in acme_script.each : s.text]) }
resource "acme_server" "timed" { script = timestamp() }
`

func input(t *testing.T, changes ...*plan.Change) foresee.Input {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "main.tf"), []byte(configuration), 0o600); err != nil {
		t.Fatal(err)
	}
	loaded, err := graph.Load(config.Options{Dir: dir})
	if err != nil {
		t.Fatal(err)
	}
	return foresee.Input{Plan: &plan.Plan{Changes: changes}, Graph: loaded}
}

func change(action plan.Action, address string) *plan.Change {
	return &plan.Change{Address: addr.MustParse(address), Action: action}
}

func tainted(address, before, after string) *plan.Change {
	c := change(plan.DeleteThenCreate, address)
	c.Reason = plan.Tainted
	c.Before, c.After = untyped.FromJSON([]byte(before), nil), untyped.FromJSON([]byte(after), nil)
	return c
}

func TestLateReplacementsNameTheirSources(t *testing.T) {
	in := input(t,
		change(plan.Update, `acme_script.each["a"]`), change(plan.Update, `acme_script.each["b"]`),
		change(plan.Update, `acme_script.each["c"]`), change(plan.Create, `acme_script.each["d"]`),
		change(plan.Update, "acme_script.other"),
		change(plan.Update, "acme_server.one"), change(plan.Update, "acme_server.all"),
		change(plan.Update, "acme_server.timed"), change(plan.DeleteThenCreate, "acme_server.requested"),
	)
	script := []string{"script"}
	got := in.LateReplacements(map[string][]string{
		"acme_server.one": script, "acme_server.all": script, "acme_server.timed": script,
		"acme_server.requested": script,
	})
	want := []report.LateReplacement{
		{
			Address: "acme_server.one", Arguments: script, Sources: []string{`acme_script.each["a"]`},
			Replace:      "steadyplan apply -replace=acme_server.one",
			ApplySources: `steadyplan apply '-target=acme_script.each["a"]'`,
		},
		{
			Address: "acme_server.all", Arguments: script, Sources: []string{"acme_script.each"},
			Replace:      "steadyplan apply -replace=acme_server.all",
			ApplySources: "steadyplan apply -target=acme_script.each",
		},
		{Address: "acme_server.timed", Arguments: script, Replace: "steadyplan apply -replace=acme_server.timed"},
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestTaintReplacements(t *testing.T) {
	in := input(t,
		tainted("acme_server.one", `{"id": "1", "script": "a", "note": "a"}`, `{"script": "a", "note": "b"}`),
		tainted("acme_server.all", `{"id": "1", "script": "a"}`, `{"id": "2", "script": "a"}`),
		tainted("acme_server.timed", `{}`, `{}`),
		change(plan.DeleteThenCreate, "acme_script.other"),
	)
	want := []report.TaintReplacement{
		{Address: "acme_server.one", AlsoChanged: []string{"note"}, Untaint: "steadyplan untaint acme_server.one"},
		{Address: "acme_server.all", ByResult: true, Untaint: "steadyplan untaint acme_server.all"},
	}
	got := in.TaintReplacements([]string{"acme_server.all"}, []string{"acme_server.timed"})
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestTheRecordKeepsWhatIsStillTaintedInItsWorkspace(t *testing.T) {
	dir := t.TempDir()
	record := foresee.TaintRecord{DataDir: dir, Workspace: "default"}
	if err := record.Add([]string{"t.kept", "t.untainted", "t.untargeted", "t.kept"}); err != nil {
		t.Fatal(err)
	}
	later := &plan.Plan{Changes: []*plan.Change{tainted("t.kept", `{}`, `{}`), change(plan.NoOp, "t.untainted")}}
	if err := record.DropUntainted(later); err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff([]string{"t.kept", "t.untargeted"}, record.Addresses()); diff != "" {
		t.Error(diff)
	}
	if other := (foresee.TaintRecord{DataDir: dir, Workspace: "other"}).Addresses(); len(other) > 0 {
		t.Errorf("another workspace has %q", other)
	}
}
