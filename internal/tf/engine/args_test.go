package engine

import (
	"slices"
	"strings"
	"testing"
)

func parse(line string, env ...string) CommandLine {
	return ParseCommandLine(strings.Fields(line), Env(env).Get)
}

func TestCommandLine(t *testing.T) {
	type reading struct {
		Command, Chdir, SavedPlan string
		Plans                     bool
	}
	for line, want := range map[string]reading{
		"":                                {"", ".", "", false},
		"-version":                        {"", ".", "", false},
		"init -upgrade":                   {"init", ".", "", false},
		"state rm plan":                   {"state", ".", "", false},
		"plan -out p":                     {"plan", ".", "", true},
		"-chdir=a/b destroy":              {"destroy", "a/b", "", true},
		"test -filter x":                  {"test", ".", "", true},
		"plan -chdir=late":                {"plan", ".", "", true},
		"-help plan":                      {"plan", ".", "", false},
		"apply --help":                    {"apply", ".", "", false},
		"apply -v":                        {"apply", ".", "", false},
		"apply -auto-approve p":           {"apply", ".", "p", true},
		"apply -var a=b --target x.y":     {"apply", ".", "", true},
		"apply -parallelism 3 -lock=no p": {"apply", ".", "p", true},
		"apply -- p":                      {"apply", ".", "p", true},
		"apply one two":                   {"apply", ".", "", true},
		"apply -var":                      {"apply", ".", "", true},
	} {
		l := parse(line)
		same(t, line, reading{l.Command, l.Chdir(), l.SavedPlan(), l.Plans()}, want)
	}
}

func TestVariablesAddArgumentsInTheEnginesOrder(t *testing.T) {
	l := parse("-chdir=d apply -lock=true p",
		"TF_CLI_ARGS=-lock=false -no-color", `TF_CLI_ARGS_apply=-var 'a=b c' -finish`, "TF_CLI_ARGS_plan=-destroy")
	same(t, "arguments", l.Without("finish").Args(),
		[]string{"-chdir=d", "apply", "-var", "a=b c", "-lock=false", "-no-color", "-lock=true", "p"})
	same(t, "flags", []bool{l.Bool("lock"), l.Bool("finish"), l.Bool("destroy")}, []bool{true, true, false})
	same(t, "a plan from a variable", parse("apply", "TF_CLI_ARGS_apply=p").SavedPlan(), "p")
	same(t, "variables", parse("force-unlock").argsVariables(), []string{"TF_CLI_ARGS", "TF_CLI_ARGS_force_unlock"})
}

func TestWhatCameFromAVariableStaysInOne(t *testing.T) {
	env := Env{"TF_CLI_ARGS=-no-color", `TF_CLI_ARGS_apply=-var "v=it's C:\\new" -finish`, "TF_CLI_ARGS_plan=-destroy"}
	typed := []string{"-chdir=d", "apply", "-target", "a.b"}
	line := ParseCommandLine(typed, env.Get)

	args, spelled := line.Spell(env)
	same(t, "the arguments as typed", args, typed)
	same(t, "the environment as it was", spelled, env)

	plan := line.Without("finish").As("plan").With("lock", "false")
	args, spelled = plan.Spell(env)
	same(t, "the arguments of a plan", args, []string{"-chdir=d", "plan", "-target", "a.b", "-lock=false"})
	same(t, "what the engine reads", ParseCommandLine(args, spelled.Get).Args(),
		[]string{"-chdir=d", "plan", "-var", `v=it's C:\new`, "-no-color", "-target", "a.b", "-lock=false"})
}

func TestAVariableThatCannotBeSplitIsLeftForTheEngineToRefuse(t *testing.T) {
	env := Env{"TF_CLI_ARGS_apply=-target=a.b -var v=it's"}
	_, spelled := parse("apply -finish", env...).Without("finish").Spell(env)
	same(t, "the environment", spelled, env)
}

func TestFlagIsNotMistakenForAValue(t *testing.T) {
	l := parse("apply -var -finish -state=a=b")
	_, finish := l.Value("finish")
	state, _ := l.Value("state")
	same(t, "-finish is given", finish, false)
	same(t, "-state", state, "a=b")
}

// FuzzCommandLine checks that no typed word is lost, changed or moved.
func FuzzCommandLine(f *testing.F) {
	f.Add("-chdir=d|apply|-var|a=b|--|p", "-no-color 'a b'")
	f.Add("||plan|-|-out", `"$(x)" \`)
	f.Fuzz(func(t *testing.T, typed, added string) {
		args := strings.Split(typed, "|")
		if l := ParseCommandLine(slices.Clone(args), Env{}.Get); l.Command != "" {
			same(t, "spelled out", l.Args(), args)
		}
		l := ParseCommandLine(slices.Clone(args), Env{"TF_CLI_ARGS=" + added}.Get)
		if l.Plans(); l.Command != "" {
			again, env := l.Spell(Env{"TF_CLI_ARGS=" + added})
			same(t, "read again", ParseCommandLine(again, env.Get).Args(), l.Args())
			spelled, at := l.Args(), len(l.Global)+1
			same(t, "around the added words", slices.Concat(spelled[:at], spelled[len(spelled)-len(args)+at:]), args)
		}
	})
}

func TestEnv(t *testing.T) {
	env := Env{"A=1=2", "AB=3"}
	same(t, "values", []string{env.Get("A"), env.Get("B")}, []string{"1=2", ""})
	same(t, "set", env.With("A", "4"), Env{"AB=3", "A=4"})
	same(t, "emptied", env.With("A", ""), Env{"AB=3"})
	same(t, "the original", env, Env{"A=1=2", "AB=3"})
}
