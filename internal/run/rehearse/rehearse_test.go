package rehearse_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/steadyplan/steadyplan/internal/diagnose/enginelog"
	"github.com/steadyplan/steadyplan/internal/run/rehearse"
)

// The heads of engine_test.go and provider_test.go explain the configurations.

const (
	// source is an update whose out a rule widens, and pair is two of them.
	source = "x_src.a: name = var.v\n"
	pair   = "x_src.a: count = 2; name = var.v\n"

	widened    = "update x_src.a ?out"
	notWidened = "update x_src.a"
	widens     = "widens out of x_src.a."
	withholds  = "withholds out of x_src.a: "
)

func with(config string) setup { return setup{config: config} }

func lifecycle(body string) string { return "; lifecycle {;" + body + ";}" }

func precondition(condition string) string {
	return lifecycle("precondition {; condition = " + condition + `; error_message = "no"; }`)
}

func TestReaders(t *testing.T) {
	runRows(t, map[string]row{
		"nothing to widen":   {with(`x_src.a:` + "\n" + `x_box.b: key = x_src.a.out`), "", nil, 0},
		"nothing reads it":   {with(source + `x_box.b: key = x_src.a.id`), widened, lines{widens}, 0},
		"an output reads it": {with(source + `output.o: value = x_src.a.out`), widened, lines{widens}, 0},
		"an output that may fail": {
			with(source + `output.o: value = tobool(x_src.a.out)`), widened, lines{widens}, 2,
		},
		"a trigger that also reads a file": {
			with(source + `terraform_data.d: triggers_replace = fileexists("f") ? x_src.a.out : ""`),
			notWidened, lines{withholds + "it could replace terraform_data.d"}, 1,
		},
		"an added update is announced": {
			with(source + `x_box.b: in = x_src.a.out`),
			"update x_box.b ?in, " + widened, lines{"adds update x_box.b", widens}, 2,
		},
		"so is one that follows from it": {
			with(source + "x_src.b: in = x_src.a.out\nx_box.c: in = x_src.b.out"),
			"update x_box.c ?in, " + widened + ", update x_src.b ?in ?out",
			lines{"adds update x_box.c", "adds update x_src.b", "widens out of x_src.a x_src.b."}, 2,
		},
		"so is a read that is put off": {
			with(source + `data.x_dice.d: in = x_src.a.out`),
			"read data.x_dice.d ?in ?out, " + widened, lines{"adds read data.x_dice.d", widens}, 2,
		},
		"a new value that no longer shows is named": {
			with(source + `x_box.b: count = var.n; name = "b"; key = x_src.a.out`),
			"create x_box.b[0] ?key, " + widened, lines{"hides key of x_box.b[0]", widens}, 2,
		},
		"a replacement is shielded": {
			with(source + `x_box.b: key = x_src.a.out`), widened, lines{"shields x_box.b from replace", widens}, 2,
		},
		"a shielded reader keeps its own update": {
			with(source + `x_box.b: name = var.v; key = x_src.a.out`),
			"update x_box.b, " + widened, lines{"shields x_box.b from replace", widens}, 2,
		},
		"a replacement that is planned anyway needs no shield": {
			with(source + `x_box.b: key = var.v; in = x_src.a.out`),
			"replace x_box.b ?in, " + widened, lines{widens}, 2,
		},
		"nor does one that the user asks for": {
			setup{config: source + `x_box.b: key = x_src.a.out`, replace: "x_box.b"},
			"replace x_box.b ?key, " + widened, lines{widens}, 2,
		},
		"twins are shielded together": {
			with(source + `x_box.b: count = 2; name = "twin"; key = x_src.a.out`),
			widened, lines{"shields x_box.b[0] from replace", "shields x_box.b[1] from replace", widens}, 2,
		},
		"an update that may become a replacement is shielded": {
			with(source + `x_box.b: zone = x_src.a.out`), widened, lines{"shields x_box.b from replace", widens}, 2,
		},
		"so is a provider's error": {
			with(source + `x_box.b: picky = x_src.a.out`), widened, lines{"shields x_box.b from fail", widens}, 2,
		},
		"so is a wrong value": {
			setup{config: source + `x_old.b: lossy = x_src.a.out`, settings: "restore = false; what_if = false"},
			widened, lines{"shields x_old.b from update", widens}, 2,
		},
	})
}

func TestReplaceReaders(t *testing.T) {
	reader := func(more string) setup {
		return setup{config: source + `x_box.b: key = x_src.a.out` + more, settings: `replace_readers = ["x_box"]`}
	}
	shielded := lines{"shields x_box.b from replace", widens}
	runRows(t, map[string]row{
		"a listed type": {
			reader(""), "replace x_box.b ?key, " + widened,
			lines{"adds replace x_box.b", "which replaces x_box.b", widens}, 2,
		},
		"and no other": {
			reader("\nx_old.c: key = x_box.b.id"), "replace x_box.b ?key, " + widened,
			lines{"adds replace x_box.b", "shields x_old.c from replace", "which replaces x_box.b", widens}, 2,
		},
		"create_before_destroy": {reader(lifecycle("create_before_destroy = true")), widened, shielded, 2},
		"inherited create_before_destroy": {
			reader("\nx_box.c: in = x_box.b.id" + lifecycle("create_before_destroy = true")), widened, shielded, 2,
		},
		"a provisioner":   {reader(`; provisioner "local-exec" { command = "true" }`), widened, shielded, 2},
		"prevent_destroy": {reader(lifecycle("prevent_destroy = true")), widened, shielded, 2},
		"a replacement that would lead to another": {
			reader("\nterraform_data.c: key = x_box.b.id"), widened, shielded, 3,
		},
	})
}

func TestWhatCannotBeShieldedIsWithheldForItsInstanceAlone(t *testing.T) {
	const onlyFirst, first = "update x_src.a[0] ?out, update x_src.a[1]", "widens out of x_src.a[0]."
	second := func(why string) lines { return lines{first, "withholds out of x_src.a[1]: it would " + why} }
	runRows(t, map[string]row{
		"the only one": {
			with(source + `terraform_data.d: key = x_src.a.out`),
			notWidened, lines{withholds + "it would destroy or replace terraform_data.d"}, 2,
		},
		"a replacement": {
			with(pair + `terraform_data.d: key = x_src.a[1].out`),
			onlyFirst, second("destroy or replace terraform_data.d"), 3,
		},
		"a replacement in a fleet": {
			with(pair + `terraform_data.d: count = 2; key = count.index == 1 ? x_src.a[count.index].out : ""`),
			onlyFirst, second("destroy or replace terraform_data.d[1]"), 3,
		},
		"a replacement behind a read": {
			with(pair + "data.x_dice.d: in = x_src.a[1].out\nterraform_data.d: key = data.x_dice.d.in"),
			onlyFirst, second("destroy or replace terraform_data.d"), 3,
		},
		"prevent_destroy": {
			with(pair + `terraform_data.d: key = x_src.a[1].out` + lifecycle("prevent_destroy = true")),
			onlyFirst, second("make the plan fail at terraform_data.d, which sets prevent_destroy"), 3,
		},
		"a count": {
			with(pair + `x_box.b: count = x_src.a[1].out == "" ? 0 : 1`),
			onlyFirst, second("make the plan fail at the count of x_box.b (main.tf:6)"), 3,
		},
		"a count that only the engine can work out": {
			with(pair + `x_box.b: count = x_src.a[opaque(1)].out == "" ? 0 : 1`),
			onlyFirst, second("make the plan fail at the count of x_box.b (main.tf:6)"), 3,
		},
		"a provider's error for a create": {
			with(pair + `x_box.b: count = var.n; picky = x_src.a[1].out`),
			"create x_box.b[0], " + onlyFirst, second("make the plan fail at x_box.b[0]"), 3,
		},
		"a wrong value in a create": {
			setup{
				config:   pair + `x_old.b: count = var.n; lossy = x_src.a[1].out`,
				settings: "restore = false; what_if = false",
			},
			"create x_old.b[0], " + onlyFirst, second("make the provider of x_old.b[0] plan a wrong value"), 3,
		},
		"a shield on the way spares the widening": {
			with(source + "x_box.b: in = x_src.a.out\nterraform_data.d: key = x_box.b.in"),
			widened, lines{"shields x_box.b from update", widens}, 3,
		},
	})
}

func TestAnAddedUpdateMustBeSureToHold(t *testing.T) {
	const added = source + "x_old.b: in = x_src.a.out"
	shielded := lines{"shields x_old.b from update", widens}
	runRows(t, map[string]row{
		"a pending change reads its id": {
			with(added + "\nx_box.c: name = var.v; in = x_old.b.id"),
			"update x_box.c, update x_old.b ?in, " + widened, lines{"adds update x_old.b", widens}, 2,
		},
		"a pending change reads what it may change": {
			with(added + "\nx_box.c: name = var.v; in = x_old.b.out"), "update x_box.c, " + widened, shielded, 3,
		},
		"a reader without a change does": {
			with(added + "\nx_box.c: in = x_old.b.out"),
			"update x_old.b ?in, " + widened, lines{"adds update x_old.b", widens}, 2,
		},
		"a shielded reader with a change reads it": {
			with(source + "x_box.b: in = x_src.a.out\nx_box.c: name = var.v; key = x_box.b.in"),
			"update x_box.c, " + widened, lines{"shields x_box.b from update", widens}, 3,
		},
		"a pending change may be replaced for it": {
			with(source + "x_src.b: in = x_src.a.out\nx_box.c: name = var.v; zone = x_src.b.out"),
			"update x_box.c, " + widened, lines{"shields x_src.b from update", widens}, 3,
		},
		"a repair of its own is withheld": {
			with(source + `x_src.b: name = "fixed"; in = x_src.a.out`),
			widened, lines{"shields x_src.b from update", widens}, 2,
		},
		"a condition reads it": {
			with(added + "\nx_box.c:" + precondition(`x_old.b.out != ""`)),
			widened, shielded, 3,
		},
		"it reads what another change may change": {
			with(added + "; name = x_old.c.out\nx_old.c: name = var.v"), "update x_old.c, " + widened, shielded, 3,
		},
		"it reads a withheld value": {
			with(added + "; name = x_src.c.out\nx_src.c: name = var.v\nterraform_data.d: key = x_src.c.out"),
			widened + ", update x_src.c", append(shielded, "withholds out of x_src.c: it would destroy"), 4,
		},
		"it reads one that is released in the end": {
			with(pair + `terraform_data.d: key = x_src.a[opaque(1)].out
				x_src.c: name = var.v
				x_old.b: name = x_src.a[0].out; in = x_src.c.out`),
			"update x_old.b ?in ?name, update x_src.a[0] ?out, update x_src.a[1], update x_src.c ?out",
			lines{"adds update x_old.b", "widens out of x_src.a[0] x_src.c.", "withholds out of x_src.a[1]"}, 6,
		},
		"it would print a secret": {
			with(source + "x_src.b: in = x_src.a.out; key = var.secret"),
			widened, lines{"shields x_src.b from update", widens}, 3,
		},
		"or one that only the schema tells of": {
			with(source + `x_src.b: in = x_src.a.out; pin = "hunter2"`),
			widened, lines{"shields x_src.b from update", widens}, 3,
		},
		"it keeps its secret": {
			with(source + "x_box.b: in = x_src.a.out; key = var.secret"),
			"update x_box.b ?in, " + widened, lines{"adds update x_box.b", widens}, 2,
		},
		"the widening itself would print one": {
			with(`x_src.a: name = var.v; key = var.secret`),
			notWidened, lines{withholds + "it could make the plan print a sensitive value of x_src.a"}, 2,
		},
		"it would invoke an action": {with(added + ringsOnUpdate), widened, shielded, 3},
		"the action is invoked anyway": {
			with(added + "; name = var.v" + ringsOnUpdate), "update x_old.b ?in, " + widened, lines{widens}, 2,
		},
	})
}

var ringsOnUpdate = lifecycle("action_trigger {; events = [after_update]; actions = [action.x_bell.ring]; }")

// fleet has 30 sources, and a count that reads those with the given indexes.
func fleet(indexes ...int) string {
	var read []string
	for _, i := range indexes {
		read = append(read, fmt.Sprintf("x_src.a[%d].out", i))
	}
	return fmt.Sprintf("x_src.a: count = 30; name = var.v\n"+`x_box.b: count = join("", [%s]) == "" ? 0 : 1`,
		strings.Join(read, ", "))
}

func TestTheSearchAmongThirty(t *testing.T) {
	var odd []int
	for i := 1; i < 30; i += 2 {
		odd = append(odd, i)
	}
	for name, c := range map[string]struct {
		setup
		leastWidened, mostSidePlans int
	}{
		"a count is traced": {with(fleet(odd...)), 15, 3},
		"through a function": {
			with(strings.Replace(fleet(), "[]", "slice(x_src.a[*].out, 0, 15)", 1)), 15, 3,
		},
		"the first is found by halves": {setup{config: fleet(0), vagueErrors: true}, 29, 10},
		"the last":                     {setup{config: fleet(29), vagueErrors: true}, 29, 7},
		"two":                          {setup{config: fleet(14, 29), vagueErrors: true}, 28, 12},
		"too many to find":             {setup{config: fleet(odd...), vagueErrors: true}, 1, 16},
	} {
		t.Run(name, func(t *testing.T) {
			got := observe(t, newWorld(c.setup), backwards)
			if strings.Count(got.plan, "?out") < c.leastWidened || got.sidePlans > c.mostSidePlans {
				t.Errorf("got %s", got)
			}
			admitsIt := func(line string) bool { return strings.Contains(line, "the rehearsal ended before") }
			if slices.ContainsFunc(got.said, admitsIt) != (c.mostSidePlans == rehearse.MaxSidePlans) {
				t.Errorf("the summary must tell exactly if the search was cut short: %s", got)
			}
		})
	}
}

func TestABaselineThatFails(t *testing.T) {
	const (
		invalid    = "x_box.bad: lossy = uuid()\nx_box.behind: in = x_box.bad.lossy\n"
		mended     = "update x_box.bad ?lossy, update x_box.behind ?in"
		noPlain    = "warning: without steadyplan's repairs this plan fails"
		widensLoss = "widens lossy of x_box.bad."
	)
	refusing := `x_box.c: name = "c"` + precondition(`x_src.a.out == ""`)
	runRows(t, map[string]row{
		"a condition that a widening would put off": {with(source + refusing), "fails", nil, 1},
		"and one that an invalid plan comes before": {
			with(invalid + source + refusing + "; in = x_box.bad.id"), "fails", nil, 2,
		},
		"and one whose source the baseline never came to": {
			with(invalid + "x_src.a: name = var.v; in = x_box.bad.id\n" + refusing), "fails", nil, 2,
		},
		"a condition that passes keeps its value all the same": {
			with(invalid + source + "x_box.c:" + precondition(`x_src.a.out != ""`)), mended + ", " + notWidened,
			lines{noPlain, widensLoss, withholds + "it would reach a condition of x_box.c"}, 2,
		},
		"an invalid plan is mended": {with(invalid), mended, lines{noPlain, widensLoss}, 2},
		"but at the cost of no destruction": {
			with(invalid + source + `terraform_data.d: key = x_src.a.out`), mended + ", " + notWidened,
			lines{noPlain, widensLoss, withholds + "it would destroy or replace terraform_data.d"}, 3,
		},
		"nor of one that the baseline never came to": {
			with(invalid + source + `x_box.c: in = x_box.bad.id; key = x_src.a.out`), mended + ", " + notWidened,
			lines{noPlain, widensLoss, withholds + "it would destroy or replace x_box.c"}, 3,
		},
	})
}

func TestWithoutASidePlanToGoBy(t *testing.T) {
	const (
		warns = "warning: steadyplan could not rehearse this plan, and so has made " +
			"only the repairs that can do no harm: "
		cautious = withholds + "it could replace x_box.b, and no rehearsal can rule that out"
	)
	failing := func(config string, from int, fail func() error) setup {
		return setup{config: config, mishap: func(_ context.Context, number int) (*rehearse.SidePlan, error) {
			if number < from {
				return nil, nil
			}
			return &rehearse.SidePlan{Errors: []enginelog.Error{{}}}, fail()
		}}
	}
	refuse, lose := func() error { return nil }, func() error { return errors.New("it was lost") }
	crash := func() error { panic(secret) }
	const replaced, read = source + `x_box.b: key = x_src.a.out`, source + `data.x_dice.d: in = x_src.a.out`
	runRows(t, map[string]row{
		"the baseline never reaches the object": {
			failing(replaced, 1, refuse), notWidened, lines{warns + "a plan on the side failed", cautious}, 1,
		},
		"a read that is put off might have failed": {
			failing(read, 1, refuse), notWidened,
			lines{warns, withholds + "it could put off an error at data.x_dice.d"}, 1,
		},
		"an error":      {failing(replaced, 1, lose), notWidened, lines{warns + "it was lost", cautious}, 1},
		"a later error": {failing(replaced, 2, lose), notWidened, lines{warns + "it was lost", cautious}, 2},
		"a panic": {
			failing(replaced, 2, crash), notWidened,
			lines{warns + "it failed with a panic of type string, which", cautious}, 2,
		},
		"a later side plan fails before its first call": {
			failing(replaced, 2, refuse), notWidened, lines{withholds + "the rehearsal ended before"}, 2,
		},
		"an error after a harmless side plan": {
			failing(strings.Replace(pair, "2", "3", 1)+"x_src.b: name = var.v\nx_box.c: key = x_src.b.out\n"+
				`terraform_data.d: key = x_src.a[1+1].out`, 4, lose),
			"update x_src.a[0], update x_src.a[1], update x_src.a[2], update x_src.b ?out",
			lines{"shields x_box.c", "widens out of x_src.b.", "withholds out of x_src.a[0] x_src.a[1] x_src.a[2]"}, 4,
		},
		"an error where no side plan was needed": {
			setup{config: source, eager: true, mishap: failing("", 1, lose).mishap}, widened, lines{widens}, 1,
		},
		"changed files": {
			setup{config: source, filesChanged: true}, notWidened, lines{withholds + "the configuration was edited"}, 0,
		},
	})
}

func TestProvidersThatAWideningReaches(t *testing.T) {
	const aliases = pair + `provider.x: alias = "p"; name = x_src.a[0].out
		provider.x: alias = "q"; name = x_src.a[1].out` + "\n"
	const both, widensBoth = "update x_src.a[0] ?out, update x_src.a[1] ?out", "widens out of x_src.a[0] x_src.a[1]."
	const alike = "withholds out of x_src.a[0] x_src.a[1]: it would make two configurations of one provider look alike"
	runRows(t, map[string]row{
		"it gets the baseline's settings": {
			setup{
				config: source + `provider.x: alias = "p"; name = x_src.a.out
					x_box.b: provider = x.p
					x_box.c: provider = x.p; count = var.n`,
				ownProcesses: true,
			},
			"create x_box.c[0], " + widened, lines{widens}, 2,
		},
		"also by way of an added update": {
			with(source + `x_src.b: in = x_src.a.out
				provider.x: alias = "p"; name = x_src.b.out
				x_box.c: provider = x.p`),
			widened + ", update x_src.b ?in ?out", lines{"adds update x_src.b", "widens out of x_src.a x_src.b."}, 2,
		},
		"aliases that look alike are told apart by their objects": {
			with(aliases + "x_box.b: provider = x.p\nx_box.c: provider = x.q; in = x_src.a[0].out"),
			"update x_box.c ?in, " + both, lines{"adds update x_box.c", widensBoth}, 2,
		},
		"or by their creates": {
			with(aliases + `x_box.b: provider = x.p; count = var.n; name = "b"
				x_box.c: provider = x.q; count = var.n; name = "c"`),
			"create x_box.b[0], create x_box.c[0], " + both, lines{widensBoth}, 2,
		},
		"or by their reads": {
			with(aliases + `data.x_dice.b: provider = x.p; name = "b"
				data.x_dice.c: provider = x.q; name = "c"`),
			both, lines{widensBoth}, 2,
		},
		"one read with two answers keeps them known": {
			with(aliases + "data.x_dice.b: provider = x.p\ndata.x_dice.c: provider = x.q"),
			"update x_src.a[0], update x_src.a[1]", lines{alike}, 4,
		},
		"settings that are like none of the baseline's": {
			with(source + `provider.x: alias = "p"; name = x_src.a.out; key = plantimestamp()`),
			notWidened, lines{withholds + "it would make two configurations"}, 2,
		},
		"so does one create with two answers": {
			with(aliases + "x_box.b: provider = x.p; count = var.n\nx_box.c: provider = x.q; count = var.n"),
			"create x_box.b[0], create x_box.c[0], update x_src.a[0], update x_src.a[1]", lines{alike}, 4,
		},
	})
}

func TestPlantimestamp(t *testing.T) {
	runRows(t, map[string]row{
		"a shield": {
			with(source + `x_box.b: in = plantimestamp(); key = x_src.a.out`),
			"update x_box.b, " + widened, lines{"shields x_box.b from replace", widens}, 2,
		},
		"a widened update": {
			with("x_src.a: in = plantimestamp()\nx_box.b: key = x_src.a.out"),
			widened, lines{"shields x_box.b from replace", widens}, 2,
		},
		"no shield with another run's time in it": {
			with(source + `x_box.b: in = "${plantimestamp()} ${x_src.a.out}"; key = x_src.a.out`),
			"update x_box.b, " + notWidened, lines{withholds + "it would destroy or replace x_box.b"}, 2,
		},
		"a withheld widening of a create": {
			with(`x_src.a: count = 2 * var.n; name = "n${count.index}"; in = plantimestamp()
				x_box.b: count = try(x_src.a[1].out, "") == "?" ? 1 : 0`),
			"create x_src.a[0] ?out, create x_src.a[1]",
			lines{"widens out of x_src.a[0].", "withholds out of x_src.a[1]: it would make the plan fail at"}, 3,
		},
	})
}

// A file or a remote state may change between the runs. The engine would take a stale answer from the legacy SDK.
func TestAChangeThatIsNoneOfOursIsNeverShielded(t *testing.T) {
	const changes = `key = var.real ? "after" : "before"`
	for name, c := range map[string]struct{ reader, want string }{
		"it reads no widened value": {changes, "replace x_old.c, "},
		"it reads one as well":      {changes + "; in = x_src.a.out", "replace x_old.c ?in, "},
		"with plantimestamp":        {changes + "; in = plantimestamp()", "replace x_old.c, "},
	} {
		t.Run(name, func(t *testing.T) {
			_, made := planned(t, with(shieldedReader+"x_old.c: "+c.reader), forwards)
			expect(t, "plan", describePlan(made), c.want+widened)
		})
	}
}

func TestRefuseLateReplacements(t *testing.T) {
	const refuse, late = "refuse_late_replacements = true", `x_box.b: zone = uuid()`
	mayReplace := lines{"may replace x_box.b for zone"}
	runRows(t, map[string]row{
		"off": {with(late), "update x_box.b ?zone", mayReplace, 0},
		"on":  {setup{config: late, settings: refuse}, "fails", mayReplace, 1},
		"with -replace": {
			setup{config: late, settings: refuse, replace: "x_box.b"}, "replace x_box.b ?zone", mayReplace, 1,
		},
		"with -replace for another": {
			setup{config: late + "\nx_box.c:", settings: refuse, replace: "x_box.c"}, "fails", mayReplace, 1,
		},
		"not for an unknown of ours": {
			setup{config: source + `x_box.b: zone = x_src.a.out`, settings: refuse},
			widened, lines{"shields x_box.b from replace", widens}, 2,
		},
		"unless the reader has an update of its own": {
			setup{config: source + `x_box.b: name = var.v; zone = x_src.a.out`, settings: refuse},
			"fails", append(mayReplace, widens), 2,
		},
	})
}
