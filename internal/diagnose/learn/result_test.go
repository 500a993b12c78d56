package learn_test

import (
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/steadyplan/steadyplan/internal/diagnose/learn"
	"github.com/steadyplan/steadyplan/internal/guard"
	"github.com/steadyplan/steadyplan/internal/guard/result"
	"github.com/steadyplan/steadyplan/internal/settings"
	"github.com/steadyplan/steadyplan/internal/tf/attrpath"
)

func refusedOnCreate(differences ...result.Difference) []learn.Observation {
	var contradictions []guard.Contradiction
	for _, d := range differences {
		d.Path, d.Refused = d.General, true
		contradictions = append(contradictions, guard.Contradiction{
			Provider: "registry.terraform.io/acme/acme", Type: "acme_thing", Create: true, Difference: &d,
		})
	}
	return learn.Refused(contradictions)
}

func TestARefusedResultGivesARuleAndAnOffer(t *testing.T) {
	at := attrpath.MustParse
	w := newWorkspace(t, refusedOnCreate(
		result.Difference{General: at("version"), Computed: true},
		result.Difference{General: at("disk[*].name")},
		result.Difference{General: at("note"), Kind: result.NullOrEmpty, Excuse: result.AsEmpty},
		result.Difference{General: at("given"), Kind: result.OtherType},
		result.Difference{Kind: result.Absent},
	)...)
	const offer = `tolerate "acme_thing.disk.name" {
  provider   = "acme/acme"
  resource   = "acme_thing"
  attributes = ["disk[*].name"]
}
`
	w.learn("Added 1 rule to", offer, "`steadyplan learn --tolerate` adds it")
	if got := w.learned(); !slices.Equal(got, []string{"version on create and update"}) {
		t.Errorf("learned %q", got)
	}
	if strings.Contains(w.read(settings.FileName), "tolerate") {
		t.Fatal("a tolerate block was added unasked")
	}

	for range 2 {
		w.must(learn.Run(learn.Options{Dir: w.dir, DataDir: w.path(".terraform"), Tolerate: true}, io.Discard))
	}
	if file := w.read(settings.FileName); strings.Count(file, "tolerate") != 1 || !strings.HasSuffix(file, offer) {
		t.Errorf("the file is:\n%s", file)
	}
	w.learn(`already covered by tolerate "acme_thing.disk.name"`)
}

func TestAddKeepsEachObservationOnce(t *testing.T) {
	dir := t.TempDir()
	for _, path := range []string{"a", "b", "a"} {
		if err := learn.Add(dir, []learn.Observation{updated(path)}); err != nil {
			t.Fatal(err)
		}
	}
	if got, err := learn.Load(dir); err != nil || len(got) != 2 {
		t.Errorf("got %v, %v", got, err)
	}
}
