package foresee_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/steadyplan/steadyplan/internal/diagnose/foresee"
	"github.com/steadyplan/steadyplan/internal/guard/rules"
	"github.com/steadyplan/steadyplan/internal/settings"
	"github.com/steadyplan/steadyplan/internal/tf/config"
	"github.com/steadyplan/steadyplan/internal/tf/graph"
	"github.com/steadyplan/steadyplan/internal/tf/plan"
	"github.com/steadyplan/steadyplan/internal/tf/untyped"
)

func planned(address, before, after, unknown string) *plan.Change {
	c := change(plan.Update, address)
	if before == "null" {
		c.Action = plan.Create
	}
	c.Provider = "registry.terraform.io/acme/acme"
	c.Before, c.After = untyped.FromJSON([]byte(before), nil), untyped.FromJSON([]byte(after), []byte(unknown))
	return c
}

func TestLacksAreOnlyWhatThePlanProves(t *testing.T) {
	const rule = `rule "serial" {
	  provider   = "acme/acme"
	  resource   = "acme_key"
	  attributes = ["serial"]
	  when { changed = ["size"] }
	}
	rule "page" {
	  provider   = "acme/acme"
	  resource   = "acme_note"
	  attributes = ["page"]
	  on         = ["create"]
	  when { unknown = ["text"] }
	  unless { equals = { page = "" } }
	}`
	newKey := planned("acme_key.a", "null", `{"name": "a"}`, `{"id": true}`)
	resized := planned("acme_key.a", `{"size": 1, "serial": "1"}`, `{"size": 2, "serial": "1"}`, `{}`)
	renamed := planned("acme_key.a", `{"name": "a", "serial": "1"}`, `{"name": "b", "serial": "1"}`, `{}`)
	widened := planned("acme_key.a", `{"size": 1, "serial": "1"}`, `{"size": 2}`, `{"serial": true}`)
	reader := func(after, unknown string) *plan.Change { return planned("acme_note.b", "null", after, unknown) }
	empty, old := reader(`{"text": ""}`, `{}`), reader(`{"text": "1"}`, `{}`)
	const lost, unruled = "acme_note.b text true false", "acme_key.a serial false true"

	for name, c := range map[string]struct {
		body           string
		source, reader *plan.Change
		want           []string
	}{
		"lost":            {`text = acme_key.a.id`, newKey, empty, []string{lost}},
		"through a local": {`text = "at ${local.id}"`, newKey, empty, []string{lost}},
		"in a block": {
			"part {\n text = acme_key.a.id\n}", newKey, reader(`{"part": [{"text": ""}]}`, `{}`),
			[]string{"acme_note.b part[*].text true false"},
		},
		"restored":             {`text = acme_key.a.id`, newKey, reader(`{}`, `{"text": true}`), nil},
		"write-only":           {`text = acme_key.a.id`, newKey, reader(`{"text": null}`, `{}`), nil},
		"shielded":             {`text = acme_key.a.id`, newKey, old, nil},
		"the other arm":        {`text = acme_key.a.name == "a" ? "" : acme_key.a.id`, newKey, empty, nil},
		"decided by the data":  {`text = data.acme_flag.f.on ? "" : acme_key.a.id`, newKey, empty, nil},
		"known not to be null": {`text = acme_key.a.id != null ? "" : "none"`, newKey, empty, nil},
		"ignored": {
			"text = acme_key.a.id\nlifecycle { ignore_changes = [text] }", newKey, empty, nil,
		},
		"a rule":                     {`text = acme_key.a.serial`, resized, old, []string{unruled}},
		"a rule that was applied":    {`text = acme_key.a.serial`, widened, old, nil},
		"a rule that does not apply": {`text = acme_key.a.serial`, renamed, old, nil},
		"rendered from an unknown": {
			`text = acme_key.a.id`, newKey, reader(`{"page": "a"}`, `{"text": true}`),
			[]string{"acme_note.b page false false"},
		},
		"not rendered":              {`text = acme_key.a.id`, newKey, reader(`{"page": ""}`, `{"text": true}`), nil},
		"computed, and not unknown": {`text = var.text`, newKey, reader(`{"page": "a"}`, `{"text": true}`), nil},
		"no pending reader":         {`text = acme_key.a.serial`, resized, change(plan.NoOp, "acme_note.b"), nil},
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			text := "resource \"acme_key\" \"a\" {\n name = var.name\n size = var.size\n}\n" +
				"locals { id = acme_key.a.id }\ndata \"acme_flag\" \"f\" {}\n" +
				"resource \"acme_note\" \"b\" {\n" + c.body + "\n}"
			if err := os.WriteFile(filepath.Join(dir, "main.tf"), []byte(text), 0o600); err != nil {
				t.Fatal(err)
			}
			loaded, err := graph.Load(config.Options{Dir: dir})
			if err != nil {
				t.Fatal(err)
			}
			ruleset, err := rules.Parse(settings.FileName, []byte(rule), nil)
			if err != nil {
				t.Fatal(err)
			}
			in := foresee.Input{Plan: &plan.Plan{Changes: []*plan.Change{c.source, c.reader}}, Graph: loaded}
			var got []string
			for _, lack := range in.Lacks(ruleset) {
				got = append(got, fmt.Sprint(lack.Address, " ", lack.Path, " ", lack.LostUnknown, lack.MayBeWithheld))
			}
			if diff := cmp.Diff(c.want, got); diff != "" {
				t.Errorf("(-want +got)\n%s", diff)
			}
		})
	}
}
