package cli

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/steadyplan/steadyplan/internal/tf/engine"
)

func TestADirectoryIsNamedWithinItsRepository(t *testing.T) {
	t.Parallel()
	top := t.TempDir()
	const copied = "repo/live/dev/.terragrunt-cache/a/b"
	for _, dir := range []string{"repo/.git", copied + "/.git"} {
		if err := os.MkdirAll(filepath.Join(top, dir), 0o755); err != nil {
			t.Fatal(err)
		}
	}
	for _, c := range []struct{ dir, job, want string }{
		{dir: "repo", want: "."},
		{dir: "repo/live/dev", want: "live/dev"},
		{dir: copied + "/modules/app", want: "live/dev"},
		{dir: "elsewhere/app", want: "app"},
		{dir: "repo/live/dev", job: top, want: "repo/live/dev"},
		{dir: "repo/live/dev", job: filepath.Join(top, "other"), want: "live/dev"},
	} {
		env := engine.Env{"GITHUB_WORKSPACE=" + c.job}
		unit := unitDirectory(engine.Workdir{Dir: filepath.Join(top, c.dir)}, env)
		if got := nameInRepository(unit, env); got != c.want {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}

func TestEnvironmentsThatLookAlikeGetReportsOfTheirOwn(t *testing.T) {
	t.Parallel()
	top, seen := t.TempDir(), map[string]bool{}
	env := engine.Env{"STEADYPLAN_REPORT=" + top}
	for _, c := range [][2]string{{"a/app", "x"}, {"b/app", "x"}, {"a/app", "y"}, {"a/app-x", "y"}, {"a/app", "../y"}} {
		file := call{env: env, workdir: engine.Workdir{Dir: filepath.Join(top, c[0])}}.reportFile(c[1])
		if seen[file] || filepath.Dir(file) != top {
			t.Errorf("%v gets %s", c, file)
		}
		seen[file] = true
	}
}
