package explain_test

import (
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/steadyplan/steadyplan/internal/diagnose/explain"
	"github.com/steadyplan/steadyplan/internal/report"
	"github.com/steadyplan/steadyplan/internal/tf/plan"
)

func TestOnlyAReaderThatIsOutOfDateIsNamed(t *testing.T) {
	t.Parallel()
	var asked []string
	base := explain.Facts{
		Graph: shop(t), Guarded: true,
		Commands: report.Commands{
			Global: []string{"-chdir=prod"}, VarFileFlags: []string{"-var-file=a"}, HadVars: true,
		},
		OutOfDate: func(address string) bool {
			asked = append(asked, address)
			return address == "reader_file.cert"
		},
	}
	log := existing("reader_file.cert", "reader_file.both", "reader_file.late") +
		updated("shop_key.main", "shop_key.other")
	ruled := seen("shop_key.main", "cert")
	ruled.Ruled = true
	want := []string{"stale-reader shop_key.main.cert > reader_file.cert"}
	const command = "`steadyplan -chdir=prod apply -var-file=a`"
	runAll(t, base, map[string]scenario{
		"one of two": {
			log, []explain.Contradiction{seen("shop_key.main", "cert"), seen("shop_key.other", "serial")},
			want, []string{command, "Add the -var flags", "learn"},
		},
		"under a rule": {log, []explain.Contradiction{ruled}, want, []string{command, "cert during apply. It is"}},
	})
	if slices.Contains(asked, "reader_file.late") || !slices.Contains(asked, "reader_file.both") {
		t.Errorf("asked about %q", asked)
	}
}

func TestFactsOfASavedPlan(t *testing.T) {
	t.Parallel()
	saved, err := plan.ParseShown([]byte(`{"format_version": "1.2", "resource_changes": [
		{"address": "shop_key.main", "change": {"actions": ["update"], "before": {}, "after": {}}},
		{"address": "reader_file.cert", "change": {"actions": ["no-op"], "before": {}, "after": {}}},
		{"address": "t.new", "change": {"actions": ["create"], "after": {}}},
		{"address": "t.dropped", "change": {"actions": ["forget"], "before": {}}}]}`))
	if err != nil {
		t.Fatal(err)
	}
	facts := factsOf(t, "shop_key.main: Modifying...\nshop_key.main: Modifications complete after 0s\n")
	facts.SetPlan(saved)
	facts.Graph, facts.Guarded = shop(t), true
	facts.Contradictions = []explain.Contradiction{seen("shop_key.main", "cert")}
	stale := []string{"stale-reader shop_key.main.cert > reader_file.cert"}
	if diff := cmp.Diff(stale, brief(explain.Diagnose(facts).Findings)); diff != "" {
		t.Errorf("findings (-want +got)\n%s", diff)
	}
	progress := &report.Progress{Applied: []string{"shop_key.main"}, NotApplied: []string{"t.new"}}
	if diff := cmp.Diff(progress, explain.Progress(facts)); diff != "" {
		t.Errorf("progress (-want +got)\n%s", diff)
	}
}
