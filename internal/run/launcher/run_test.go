//go:build unix

package launcher

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/steadyplan/steadyplan/internal/settings"
	"github.com/steadyplan/steadyplan/internal/tf/engine"
)

// The test binary also plays steadyplan: outside a launcher, inside one, and as this package's own processes.
const outsideName = "outside"

func TestMain(m *testing.M) {
	name, args := os.Args[0], os.Args[1:]
	var err error
	switch helper := Helper(name); {
	case helper != nil:
		err = helper(args)
	case name == outsideName:
		_, err = Run(engine.Identify(args[0]), args[1:], os.Environ())
	case engine.NameOf(name) != "":
		err = playInside(name, args, os.Environ())
	default:
		m.Run()
		return
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	os.Exit(0)
}

// playInside says what a guard would run, and with what.
func playInside(name string, args []string, env engine.Env) error {
	ConfirmArrival(env)
	found, err := FindEngine(NewSearch(name, args, env, engine.Workdir{}))
	fmt.Printf("guarding %s %s for %s\n",
		filepath.Base(filepath.Dir(found.Path)), RestoreOwnFlags(name, args, env), Leave(env).Get("ACCOUNT"))
	return err
}

func TestRunWithLinksAlone(t *testing.T) { testRun(t, false) }

func TestRunFollowed(t *testing.T) {
	needTracing(t)
	testRun(t, true)
}

func needTracing(t *testing.T) {
	t.Helper()
	if err := CanFollow(engine.Identify("/bin/sh"), nil); err != nil {
		t.Skip("programs cannot be followed here:", err)
	}
}

func testRun(t *testing.T, follow bool) {
	const (
		byNameOnly = "guarded only if it starts terraform or tofu by name"
		noneSeen   = "ended without starting an engine"
	)
	self, err := os.Executable()
	must(t, err)
	for name, c := range map[string]struct {
		script, args string
		want         string
		status       int
		warnsOfNone  bool
	}{
		"an engine by name": {
			script: `ACCOUNT=prod terraform "$@"`, args: "plan -out=a", want: "guarding real [plan -out=a] for prod\n",
		},
		"finish goes around": {
			script: `echo "$@"; terraform "$@"`, args: "apply -finish",
			want: "apply\nguarding real [apply -finish=true] for \n",
		},
		"the status is the launcher's": {
			script: `terraform "$@"; exit 3`, args: "plan", want: "guarding real [plan] for \n", status: 3,
		},
		"no link to a missing engine": {script: `command -v tofu || echo none`, args: "own-command", want: "none\n"},
		"no engine for a plan":        {script: `true`, args: "plan", warnsOfNone: true},
		"an engine that is not caught": {
			script: `"$REAL" "$@"`, args: "plan", want: "unguarded\n", warnsOfNone: true,
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir, private := t.TempDir(), t.TempDir()
			terraform := putProgram(t, dir, "real/terraform", "echo unguarded")
			wrapper := putProgram(t, dir, "wrapper", c.script)
			var stdout, stderr strings.Builder
			cmd := &exec.Cmd{
				Path: self, Args: append([]string{outsideName, wrapper}, strings.Fields(c.args)...),
				Dir: dir, Stdout: &stdout, Stderr: &stderr,
				Env: []string{
					"PATH=" + filepath.Dir(terraform), "REAL=" + terraform, "TMPDIR=" + private,
					fmt.Sprint(settings.FollowVariable, "=", follow),
				},
			}
			_ = cmd.Run() // it also waits for the watcher, which holds standard error

			same(t, "output", stdout.String(), c.want)
			same(t, "status", cmd.ProcessState.ExitCode(), c.status)
			said := stderr.String()
			if strings.Contains(said, byNameOnly) == follow || strings.Contains(said, noneSeen) != c.warnsOfNone {
				t.Errorf("the warnings are %q", said)
			}
			if left, _ := os.ReadDir(private); len(left) > 0 {
				t.Errorf("%v is left", left)
			}
		})
	}
}

// putProgram writes a shell script. A shell does the writing, since a descriptor of ours could leak to a
// parallel test's child and keep the file from being executed.
func putProgram(t *testing.T, dir, name, script string) string {
	t.Helper()
	path := filepath.Join(dir, name)
	must(t, os.MkdirAll(filepath.Dir(path), 0o755))
	must(t, exec.Command("/bin/sh", "-c", `printf '#!/bin/sh\n%s\n' "$1" >"$0" && chmod +x "$0"`, path, script).Run())
	return path
}

func TestCanFollowGivesTheReasonAndRunsNothing(t *testing.T) {
	dir := t.TempDir()
	wrapper := engine.Identify(putProgram(t, dir, "wrapper", `: >"$0.ran"`))
	err := CanFollow(wrapper, engine.Env{settings.FollowVariable + "=false"})
	if err == nil || !strings.Contains(err.Error(), settings.FollowVariable) {
		t.Errorf("got %v", err)
	}
	if _, err := os.Stat(wrapper.Path + ".ran"); err == nil {
		t.Error("the launcher was run")
	}
}

func TestOnlyTheEngineSeesOurRelays(t *testing.T) {
	needTracing(t)
	const (
		ours = `{"ours":{},"own":{}}`
		show = `echo "[$` + engine.ReattachVariable + `]"`
	)
	for _, own := range []string{"", `{"own":{}}`} {
		// The last command keeps the shell from becoming its child.
		cmd := exec.Command("/bin/sh", "-c", show+`; /bin/sh -c "$0"; true`, show)
		cmd.Env = Reattached(engine.Env{}.With(engine.ReattachVariable, own), ours, t.TempDir())
		HideRelays(cmd)
		output, err := cmd.Output()
		must(t, err)
		same(t, "what the engine and its child see", string(output), "["+ours+"]\n["+own+"]\n")
	}
}
