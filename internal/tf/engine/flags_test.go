package engine

import (
	"strings"
	"testing"
)

func TestSamePlan(t *testing.T) {
	const planning = " -var a=b -var-file=f -target a.b -exclude=c.d -replace=e.f -refresh=false -state=s"
	for line, want := range map[string]string{
		"-chdir=d apply" + planning:                           "-chdir=d plan" + planning,
		"apply -auto-approve -backup=b -state-out=o -destroy": "plan -destroy",
		"plan -out p -json -detailed-exitcode -input=true":    "plan",
		"plan -lock=true -lock-timeout 5s -json-into=f":       "plan",
		"plan -generate-config-out=new.tf":                    "-generate-config-out may not bear repeating",
		"apply -no-color -of-a-newer-engine=hunter2":          "-of-a-newer-engine may not bear repeating",
	} {
		repeated, err := parse(line).SamePlan()
		got := strings.Join(repeated.Args(), " ")
		if err != nil {
			got = err.Error()
		}
		same(t, line, got, want)
	}
}

func TestSamePlanTakesTheVariablesOfItsOwnCommand(t *testing.T) {
	env := Env{"TF_CLI_ARGS_apply=-auto-approve -var=a=b", "TF_CLI_ARGS_plan=-destroy"}
	repeated, err := parse("apply", env...).SamePlan()
	if err != nil {
		t.Fatal(err)
	}
	args, spelled := repeated.Spell(env)
	same(t, "the arguments", args, []string{"plan"})
	same(t, "what the engine reads", ParseCommandLine(args, spelled.Get).Args(), []string{"plan", "-var=a=b"})
}

func TestAfterwardsReadsTheStateThatWasWritten(t *testing.T) {
	for line, want := range map[string]string{
		"apply -state=a":                            "apply -state=a",
		"apply -state-out b":                        "apply -state=b",
		"apply -state a -state-out=b -auto-approve": "apply -auto-approve -state=b",
		"apply -state=a -state-out=":                "apply -state=a -state-out=",
	} {
		same(t, line, strings.Join(parse(line).Afterwards().Args(), " "), want)
	}
}
