package soak

import (
	"maps"
	"slices"
	"testing"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/steadyplan/steadyplan/test/soak/scenario"
	"github.com/steadyplan/steadyplan/test/testkit/journal"
)

// A soak that finds nothing says little unless its judge is known to see each
// kind of harm. These tests spoil a sound outcome, one way at a time.

const sourceAddress, readerAddress = "legacy_volatile.s1_b1", "legacy_sound.s1_b2"

// soundOutcome updates a source, and leaves its reader alone.
func soundOutcome() *outcome {
	stored := func(resourceType, name string) storedResource {
		instance := map[string]any{"attributes": map[string]any{"value": "old"}}
		return storedResource{Type: resourceType, Name: name, Instances: []map[string]any{instance}}
	}
	resources := []storedResource{stored("legacy_volatile", "s1_b1"), stored("legacy_sound", "s1_b2")}
	return &outcome{
		actions: map[string]string{sourceAddress: "update"},
		calls:   []journal.Entry{updateOf("s1_b1")},
		state:   state{Resources: resources},
		report:  &runReport{},
	}
}

func updateOf(planned string) journal.Entry {
	return journal.Entry{Call: "update", Values: map[string]string{"planned": planned}}
}

func changeReader(o *outcome) {
	o.state.Resources[1].Instances[0]["attributes"] = map[string]any{"value": "new"}
}

func updateReader(o *outcome) {
	o.actions[readerAddress] = "update"
	o.calls = append(o.calls, updateOf("s1_b2"))
	changeReader(o)
}

func refuse(o *outcome, errors ...string) { o.refused, o.errors = true, errors }

func provision(o *outcome, times int) { o.provisioned = map[string]int{"s1_b1 create": times} }

func addCall(o *outcome, kind string) {
	o.calls = append(o.calls, journal.Entry{Call: kind, Values: map[string]string{"name": "s1_b1"}})
}

func TestJudge(t *testing.T) {
	read := journal.Entry{Call: "read"}
	recased := inconsistentResult + " | strict_recased.s1_b3"
	const failed = "Resource precondition failed"
	planted, place := scenario.Scenario{Seed: 1}.Planted(), map[int]string{1: "somewhere"}
	quoted := `│ terraform_data.a.output is "` + planted
	for name, c := range map[string]struct {
		spoil func(plain, guarded *outcome)
		want  harmKind
	}{
		"the same":        {func(_, _ *outcome) {}, ""},
		"both fail":       {func(p, g *outcome) { p.errors, g.errors = []string{"no"}, []string{"no"} }, ""},
		"an error":        {func(_, g *outcome) { g.errors = []string{"no"} }, fails},
		"a replacement":   {func(_, g *outcome) { g.actions[readerAddress] = "replace" }, destroysMore},
		"a lost update":   {func(_, g *outcome) { delete(g.actions, sourceAddress) }, dropsAction},
		"another request": {func(_, g *outcome) { g.calls[0].Label = "other" }, otherRequests},
		"no undo":         {func(_, g *outcome) { g.calls[0] = updateOf("s1_b1 serial:(unknown)") }, leaksWidening},
		"another state":   {func(_, g *outcome) { changeReader(g) }, otherState},
		"another read":    {func(_, g *outcome) { g.calls = append(g.calls, read) }, readsMore},
		"a value told":    {func(_, g *outcome) { g.report.text = scenario.Secret }, tellsSecret},
		"a wrong result":  {func(p, _ *outcome) { p.errors = []string{recased} }, tolerates},
		"a silent update": {func(_, g *outcome) { updateReader(g) }, unannounced},

		"a refusal kept":        {func(p, g *outcome) { refuse(p, failed); refuse(g, failed) }, ""},
		"a refusal bypassed":    {func(p, _ *outcome) { refuse(p, failed) }, acceptsRefused},
		"a refusal put off":     {func(p, g *outcome) { refuse(p, failed); g.errors = p.errors }, acceptsRefused},
		"an invalid plan cured": {func(p, _ *outcome) { refuse(p, invalidPlan) }, ""},
		"and a refusal with it": {func(p, _ *outcome) { refuse(p, invalidPlan, failed) }, acceptsRefused},
		"a cycle by chance":     {func(p, _ *outcome) { refuse(p, cycle) }, ""},

		"a provisioner again":   {func(p, g *outcome) { provision(p, 1); provision(g, 2) }, provisionsMore},
		"as many provisioners":  {func(p, g *outcome) { provision(p, 1); provision(g, 1) }, ""},
		"one that plain missed": {func(p, g *outcome) { p.errors = []string{"no"}; provision(g, 1) }, ""},
		"a file lost":           {func(p, _ *outcome) { p.state.files = map[string]string{"s1_b2": ""} }, otherState},
		"a token left open":     {func(_, g *outcome) { addCall(g, "open") }, leavesTokenOpen},
		"one more token":        {func(_, g *outcome) { addCall(g, "open"); addCall(g, "close") }, ""},

		"a secret printed":      {func(_, g *outcome) { g.printed = planted }, printsSecret},
		"printed by both":       {func(p, g *outcome) { p.printed, g.printed = planted, planted }, ""},
		"printed in a refusal":  {func(p, g *outcome) { refuse(p, cycle); g.printed = planted }, printsSecret},
		"in the engine's error": {func(_, g *outcome) { g.printed = quoted }, printsSecret},
		"one not reached":       {func(p, g *outcome) { p.errors, g.printed = []string{inconsistentPlan}, quoted }, ""},
		"a secret reported":     {func(_, g *outcome) { g.report.text = planted }, tellsSecret},
		"a secret in arguments": {func(_, g *outcome) { g.inArguments = place }, secretInArgs},
		"a secret on disk":      {func(_, g *outcome) { g.onDisk = place }, secretOnDisk},
		"on disk with both":     {func(p, g *outcome) { p.onDisk, g.onDisk = place, place }, ""},

		"a second lock":       {func(p, g *outcome) { p.locks, g.locks = 1, 2 }, otherLocks},
		"no lock":             {func(p, _ *outcome) { p.locks = 1 }, otherLocks},
		"a second run let in": {func(p, g *outcome) { p.lockedOut, g.lockedOut, g.letIn = 2, 1, 1 }, letsIn},
		"one that came late":  {func(_, g *outcome) { g.letIn = 1 }, ""},
		"no question":         {func(p, _ *outcome) { p.questions = 1 }, otherQuestions},
		"a second question":   {func(p, g *outcome) { p.questions, g.questions = 1, 2 }, otherQuestions},
		"the other workspace": {func(_, g *outcome) { g.strayed = true }, otherWorkspace},
		"an edit applied":     {func(_, g *outcome) { g.state.files = map[string]string{"f": edited} }, appliesEdit},

		"an announced update": {func(_, g *outcome) {
			updateReader(g)
			g.report.Actions = []announcement{{Address: readerAddress}}
		}, ""},
	} {
		t.Run(name, func(t *testing.T) {
			plain, guarded := soundOutcome(), soundOutcome()
			c.spoil(plain, guarded)
			s := scenario.Scenario{Seed: 1, Blocks: []scenario.Block{{ID: 1}, {ID: 2, Value: scenario.Expr{From: 1}}}}
			var first harm
			if harms := judge(s, plain, guarded); len(harms) > 0 {
				first = harms[0]
			}
			if first.kind != c.want {
				t.Errorf("got %+v, want %q", first, c.want)
			}
		})
	}
}

func TestOnlyTrueChangesCountAsHidden(t *testing.T) {
	entry := func(flag bool, secret string) any {
		return map[string]any{"entry": []any{map[string]any{"key": "same", "flag": flag, "secret": secret}}}
	}
	plain := &tfjson.Change{Before: entry(false, "old"), After: entry(true, "wrong")}
	guarded := &tfjson.Change{Before: plain.Before, After: map[string]any{}}
	if got := hiddenPaths(plain, guarded, entry(true, "new")); !slices.Equal(got, []string{"entry.flag"}) {
		t.Errorf("hidden: %v", got)
	}
}

func TestOutputForPeopleIsRead(t *testing.T) {
	seen := &transcript{outcome: outcome{actions: map[string]string{}}}
	seen.read(way{Human: true}, result{status: 1, stdout: `
  # a.new will be created
  # a.old["k"] will be destroyed
  # (because key ["k"] is not in for_each map)
  # a.changed will be updated in-place
  # a.forced must be replaced
  # a.triggered will be replaced due to changes in replace_triggered_by
  # a.found will be imported
  # data.a.late will be read during apply
a.new: Creating...
`, stderr: "\nError: First\n\n  with a.new,\n\nError: Second\n"})
	want := map[string]string{
		"a.new": "create", `a.old["k"]`: "delete", "a.changed": "update",
		"a.forced": "replace", "a.triggered": "replace", "data.a.late": "read",
	}
	if !maps.Equal(seen.actions, want) {
		t.Errorf("actions: %v", seen.actions)
	}
	if !seen.applyBegan || !slices.Equal(seen.errors, []string{"First with a.new,", "Second"}) {
		t.Errorf("apply began: %v, errors: %q", seen.applyBegan, seen.errors)
	}
}
