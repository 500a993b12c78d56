package approval

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/zclconf/go-cty/cty"

	"github.com/steadyplan/steadyplan/internal/diagnose/enginelog"
	"github.com/steadyplan/steadyplan/internal/diagnose/explain"
	"github.com/steadyplan/steadyplan/internal/report"
	"github.com/steadyplan/steadyplan/internal/tf/addr"
	"github.com/steadyplan/steadyplan/internal/tf/attrpath"
	"github.com/steadyplan/steadyplan/internal/tf/config"
	"github.com/steadyplan/steadyplan/internal/tf/graph"
	"github.com/steadyplan/steadyplan/internal/tf/plan"
	"github.com/steadyplan/steadyplan/internal/tf/untyped"
)

const testConfig = `resource "t" "up" { count = 2 }
resource "t" "a" {
  text = file("note.txt")
  name = "a"
  tags = var.tags
}
resource "t" "twin" { text = file("note.txt") }
resource "t" "other" { text = file("other.txt") }
resource "t" "behind" { text = t.a.digest }
resource "t" "cert" { text = t.up[0].cert }
resource "t" "cert1" { text = t.up[1].cert }
resource "t" "key" { text = t.up[0].key }
data "t" "late" {}
resource "t" "late1" { text = data.t.late.found }
resource "t" "late2" { text = data.t.late.found }
`

func testGraph(t *testing.T) *graph.Graph {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "main.tf"), []byte(testConfig), 0o600); err != nil {
		t.Fatal(err)
	}
	loaded, err := graph.Load(config.Options{Dir: dir})
	if err != nil {
		t.Fatal(err)
	}
	return loaded
}

func testType(_, _ string) cty.Type {
	rule := cty.Object(map[string]cty.Type{"port": cty.Number, "from": cty.String})
	return cty.Object(map[string]cty.Type{"tags": cty.Map(cty.String), "set": cty.Set(rule), "list": cty.List(rule)})
}

// planOf reads changes such as `t.a update {"x":1} {"x":"?"}`, where "?" is
// unknown. Words such as deposed=KEY may follow.
func planOf(changes ...string) *plan.Plan {
	actions := map[string]plan.Action{
		"no-op": plan.NoOp, "create": plan.Create, "read": plan.Read, "update": plan.Update, "delete": plan.Delete,
		"delete,create": plan.DeleteThenCreate, "create,delete": plan.CreateThenDelete, "forget": plan.Forget,
	}
	p := &plan.Plan{}
	for _, line := range changes {
		words := append(strings.Fields(line), "null", "null")
		c := &plan.Change{
			Address: addr.MustParse(
				words[0],
			),
			Action: actions[words[1]],
			Before: valueOf(words[2]),
			After:  valueOf(words[3]),
		}
		for _, word := range words[4:] {
			name, value, _ := strings.Cut(word, "=")
			switch name {
			case "deposed":
				c.Deposed = value
			case "from":
				c.MovedFrom = value
			case "import":
				c.Imports, c.ImportID = true, value
			case "reason":
				c.Reason = map[string]plan.Reason{"request": plan.ByRequest, "triggers": plan.ByTriggers}[value]
			}
		}
		p.Changes = append(p.Changes, c)
	}
	return p
}

// valueOf makes the mask of unknowns from the text itself: only true counts in a mask.
func valueOf(text string) untyped.Value {
	return untyped.FromJSON([]byte(text), []byte(strings.ReplaceAll(text, `"?"`, "true")))
}

// record tells the bounds of an apply whose steps a log lists.
func record(b *Bounds, log enginelog.Log, harm []explain.Harm) {
	done := map[string]done{}
	for _, step := range log.Completed {
		d := done[step.Address]
		d.Created = d.Created || step.Action == plan.Create
		d.Updated = d.Updated || step.Action == plan.Update
		d.Deleted = d.Deleted || step.Action == plan.Delete
		done[step.Address] = d
	}
	b.record(done, log.Errors, harm)
}

func completed(steps ...string) enginelog.Log {
	var log enginelog.Log
	for _, step := range steps {
		address, action, _ := strings.Cut(step, " ")
		var done plan.Action
		if err := done.UnmarshalText([]byte(action)); err != nil {
			panic(err)
		}
		log.Completed = append(log.Completed, enginelog.Change{Address: address, Action: done})
	}
	return log
}

func broke(kind enginelog.Kind, address, path string) enginelog.Log {
	e := enginelog.Error{Kind: kind, Address: address}
	if path != "" {
		e.Path = attrpath.MustParse(path)
	} else if kind == enginelog.ResultAfterApply {
		e.Reason = enginelog.BecameAbsent
	}
	return enginelog.Log{Errors: []enginelog.Error{e}}
}

func spelled(deviations []report.Deviation) string {
	var text strings.Builder
	_ = report.WriteDeviations(&text, deviations)
	return text.String()
}
