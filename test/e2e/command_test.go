//go:build unix

package e2e

import (
	"bufio"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/steadyplan/steadyplan/internal/plugin/provider"
	"github.com/steadyplan/steadyplan/internal/report"
	"github.com/steadyplan/steadyplan/test/testkit"
	"github.com/steadyplan/steadyplan/test/testkit/fake"
)

var timeInOutput = regexp.MustCompile(
	`"@timestamp":"[^"]*"|"elapsed_seconds":\d+|after (\d+m)?\d+s|(?m:^.*Still \w+\.\.\..*\n)`,
)

func checkSameOutput(t *testing.T, what, plain, guarded string) {
	t.Helper()
	if diff := cmp.Diff(
		timeInOutput.ReplaceAllString(plain, ""),
		timeInOutput.ReplaceAllString(guarded, ""),
	); diff != "" {
		t.Errorf("%s differs (-plain +guarded):\n%s", what, diff)
	}
}

// sameAsPlain runs a command that changes nothing both ways, and returns the guarded result.
func (s site) sameAsPlain(args ...string) testkit.Result {
	s.t.Helper()
	plain := s.Plain(args...)
	s.forget()
	guarded := s.Guarded(args...).Exits(plain.Status)
	checkSameOutput(s.t, fmt.Sprint("the standard output of ", args), plain.Stdout, guarded.Stdout)
	checkSameOutput(s.t, fmt.Sprint("the standard error of ", args), plain.Stderr, guarded.Stderr)
	return guarded
}

func TestRunWithoutRepairsIsTheEnginesOwn(t *testing.T) {
	t.Parallel()
	testkit.EachEngine(t, func(t *testing.T, engine testkit.Engine) {
		s := newSiteOn(t, engine, oneErrand)
		delete(s.Env, "TF_CLI_ARGS")
		s.sameAsPlain("plan", "-detailed-exitcode").Exits(2).Says("\x1b[")
		s.checkGuarded(true)
		s.sameAsPlain("plan", "-json", "-out=p").OK().Says(`"type":"planned_change"`)
		if applied := s.Guarded("apply", "p").OK(); applied.Stderr != "" {
			t.Errorf("printed %q", applied.Stderr)
		}
		s.Guarded("plan", "-detailed-exitcode").Exits(0)
		if r := s.Report(); r.Version != 1 || len(r.Repairs)+len(r.Findings)+len(r.Warnings) > 0 {
			t.Errorf("report: %+v", r)
		}
		s.checkState("sdk_errand.a")
	})
}

var wholePrompt = regexp.MustCompile(`Enter a value:\S* (\x1b\[0m)*`)

func TestPromptsColoursAndWidthAtATerminal(t *testing.T) {
	t.Parallel()
	testkit.EachEngine(t, func(t *testing.T, engine testkit.Engine) {
		s := newSiteOn(t, engine, oneErrand+`variable "word" {}`)
		for _, name := range []string{"TF_CLI_ARGS", "TF_INPUT", "TF_IN_AUTOMATION"} {
			delete(s.Env, name)
		}
		session := func(program string) string {
			s.must(os.RemoveAll(s.Path(stateFile)))
			s.forget()
			j := s.startAtTerminal(s.Command(program, "apply"), 47)
			for i, answer := range []string{"hello\n", "yes\n"} {
				// The whole prompt must be on the screen before the answer's echo.
				fake.Eventually(
					t,
					"it asks",
					func() bool { return j.ended() || len(wholePrompt.FindAllString(j.text(), -1)) > i },
				)
				j.press(answer)
			}
			j.endsWith(0)
			return j.text()
		}
		plain := session(engine.Path)
		checkSameOutput(t, "the screen", plain, session(testkit.Steadyplan(t)))
		if !strings.Contains(plain, "\x1b[") || strings.Contains(plain, "providers to generate the following") {
			t.Errorf("the plain engine used no colours, or not the terminal's width:\n%s", plain)
		}
		s.checkGuarded(true)
		s.checkState("sdk_errand.a")
	})
}

func TestCommandsThatPlanNothingRunAsTheyAre(t *testing.T) {
	t.Parallel()
	s := bareSite(t, testkit.DefaultEngine(t), testkit.Files{"main.tf": testkit.Require(testkit.SDK) + oneErrand})
	s.Guarded("init").OK()
	if !strings.Contains(s.Read(".terraform.lock.hcl"), "h1:") {
		t.Error("init locked nothing")
	}
	for _, args := range [][]string{{"version"}, {"init", "-help"}, {"no-such-command"}} {
		s.sameAsPlain(args...)
	}
	s.Guarded().OK().Says("STEADYPLAN_ENGINE")
	s.Setenv("STEADYPLAN_OFF", "1")
	s.Guarded("plan").OK()
	s.checkGuarded(false)
	s.forget()
}

func TestDirectoriesAndVariablesOfTheEngine(t *testing.T) {
	t.Parallel()
	testkit.EachEngine(t, func(t *testing.T, engine testkit.Engine) {
		s := bareSite(t, engine, testkit.Files{"a module/main.tf": testkit.Require(testkit.SDK) + `
			variable "file" {}
			resource "sdk_errand" "a" { on_create = "touch '${var.file}'" }`})
		cache := filepath.Join(s.Private, "plugin cache")
		s.must(os.Mkdir(cache, 0o700))
		s.Setenv("TF_PLUGIN_CACHE_DIR", cache)
		s.Setenv("TF_DATA_DIR", "../its data")
		s.Setenv("TF_CLI_ARGS_plan", `-var 'file=made here' -out 'a plan'`)
		s.Setenv("TF_CLI_ARGS_apply", `'a plan'`)
		s.Setenv("TMPDIR", filepath.Join(s.Private, "t m p"))
		s.Setenv("STEADYPLAN_CACHE_DIR", filepath.Join(s.Private, "our cache"))
		s.forget()
		s.Guarded("-chdir=a module", "init").OK()
		s.sameAsPlain("-chdir=a module", "plan").OK()
		s.checkGuarded(true)
		s.Guarded("-chdir=a module", "apply").OK()
		s.checkGuarded(true)
		if !s.has("a module/made here") || !s.has("its data/providers") || len(s.stored("a module/"+stateFile)) != 1 {
			t.Error("the provider, the data or the state was in another directory")
		}
	})
}

func TestUsersDevOverridesAreGuarded(t *testing.T) {
	t.Parallel()
	testkit.EachEngine(t, func(t *testing.T, engine testkit.Engine) {
		s := newSiteOn(t, engine, oneErrand)
		s.replaceProvider("exit 1")
		s.Write("dev.tfrc", fmt.Sprintf("provider_installation {\n dev_overrides { %q = %q }\n}\n",
			testkit.SDK, filepath.Dir(testkit.ProviderPath(t, testkit.SDK, ""))))
		s.Setenv("TF_CLI_CONFIG_FILE", "dev.tfrc")
		s.trustAnyProvider()
		s.sameAsPlain("plan").OK().Says("development overrides are in effect")
		s.checkGuarded(true)
	})
}

func TestUsersReattachedProviderIsLeftToThem(t *testing.T) {
	t.Parallel()
	s := bareSite(t, testkit.DefaultEngine(t), testkit.Files{
		"main.tf": testkit.Require(
			testkit.SDK,
			testkit.Framework,
		) + oneErrand + `resource "framework_thing" "b" { name = "b" }`,
	})
	s.Init()
	s.forget()
	own := s.Command(testkit.ProviderPath(t, testkit.Framework, ""))
	own.Env = append(
		own.Env,
		provider.Handshake.MagicCookieKey+"="+provider.Handshake.MagicCookieValue,
		"TMPDIR="+s.Private,
	)
	output, err := own.StdoutPipe()
	s.must(err)
	s.must(own.Start())
	defer func() { _, _ = own.Process.Kill(), own.Wait() }()
	handshake, err := bufio.NewReader(output).ReadString('\n')
	s.must(err)
	s.Setenv(
		"TF_REATTACH_PROVIDERS",
		fmt.Sprintf(
			`{%q:{"Protocol":"grpc","ProtocolVersion":6,"Pid":%d,"Test":true,"Addr":{"Network":"unix","String":%q}}}`,
			testkit.Framework,
			own.Process.Pid,
			strings.Split(handshake, "|")[3],
		),
	)

	s.Guarded("apply", "-auto-approve").OK()
	if creators := s.callers("create"); !slices.Equal(creators, []int{own.Process.Pid}) {
		t.Errorf("the user's process is %d, but %v created", own.Process.Pid, creators)
	}
	s.checkGuarded(true)
	s.checkState("framework_thing.b", "sdk_errand.a")
	wantVerdict(t, s.Workspace, report.PartlyGuarded, 2)
	if got := s.Report().Run.Unguarded; len(got) != 1 || !strings.HasSuffix(got[0], testkit.Framework) {
		t.Errorf("the report has %v as unguarded", got)
	}
}

func TestUnderTheEnginesName(t *testing.T) {
	t.Parallel()
	engine, ours := testkit.DefaultEngine(t), testkit.Steadyplan(t)
	name := filepath.Base(engine.Path)
	script := func(text string) func(site, string) {
		return func(s site, path string) { s.WriteProgram(path, "#!/bin/sh\n"+text+"\n") }
	}
	for kind, install := range map[string]func(s site, path string){
		"link": func(s site, path string) { s.must(os.Symlink(ours, path)) },
		"copy": func(s site, path string) {
			content, err := os.ReadFile(ours)
			s.must(err)
			s.WriteProgram(path, string(content))
		},
		"script":                  script(`exec '` + ours + `' "$@"`),
		"script that adds a flag": script(`'` + ours + `' "$@" -no-color`),
	} {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			s := newSite(t, oneErrand)
			path := filepath.Join(t.TempDir(), name)
			install(s, path)
			delete(s.Env, "STEADYPLAN_ENGINE")
			s.Setenv("PATH", filepath.Dir(path)+":"+s.Env["PATH"])
			s.Run(s.Command(path, "plan", "-detailed-exitcode")).Exits(2)
			s.checkGuarded(true)
			s.Run(s.Command(path, "version")).OK().Says(" v1.")
		})
	}
}

func TestEngineMayBeAScriptThatCallsTheRealOne(t *testing.T) {
	t.Parallel()
	s := newSite(t, oneErrand)
	s.Setenv("STEADYPLAN_ENGINE", s.Path("with-credentials"))
	s.WriteProgram(
		s.Path("with-credentials"),
		"#!/bin/sh\necho >>ran\nexec "+filepath.Base(s.Engine.Path)+` "$@" -compact-warnings`+"\n",
	)
	s.Guarded("plan").OK()
	s.checkGuarded(true)
	if times := len(s.Read("ran")); times != 1 {
		t.Errorf("the script ran %d times", times)
	}
}

func TestProviderLogs(t *testing.T) {
	t.Parallel()
	const line = "the errand was to log"
	s := newSite(t, `resource "sdk_errand" "a" { on_plan = "log" }`)
	s.Setenv("TF_LOG", "warn")
	plain := s.Plain("plan").OK()
	s.forget()
	if logged := s.Guarded("plan").OK(); strings.Contains(logged.Stderr, line) != strings.Contains(plain.Stderr, line) {
		t.Errorf("the levels differ: %v\n%v", plain, logged)
	}
	s.Setenv("TF_LOG", "info")
	if logged := s.Guarded(
		"plan",
	).OK(); !strings.Contains(logged.Stderr, line) ||
		strings.Contains(logged.Stdout, line) {
		t.Errorf("want the provider's line on standard error alone, but %v", logged)
	}
	s.Setenv("TF_LOG", "debug")
	s.Setenv("TF_LOG_PATH", "log")
	if logged, file := s.Guarded(
		"plan",
	).OK(), s.Read(
		"log",
	); logged.Stderr != "" || !strings.Contains(file, line) ||
		!strings.Contains(file, "CLI args") {
		t.Errorf(
			"want the provider's and the engine's lines in the file alone, but it holds:\n%s\nand %v",
			file,
			logged,
		)
	}
	s.checkGuarded(true)
}
