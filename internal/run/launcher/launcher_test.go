package launcher

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/steadyplan/steadyplan/internal/tf/engine"
)

// Real launchers around real engines are in test/e2e. These tests cover what travels through one.

func TestLeavingALauncherTakesBackOnlyWhatWeAdded(t *testing.T) {
	outside := engine.Env{"ACCOUNT=prod", "PATH=/usr/bin"}
	inside := launch{Path: "/opt/wrapper"}.environment(outside, "/private/links")
	if !strings.HasPrefix(inside.Get("PATH"), "/private/links") {
		t.Errorf("the launcher's PATH is %s", inside.Get("PATH"))
	}

	left := Leave(inside.With("ACCOUNT", "staging"))
	slices.Sort(left)
	if want := (engine.Env{"ACCOUNT=staging", "PATH=/usr/bin"}); !slices.Equal(left, want) {
		t.Errorf("the engine gets %q, want %q", left, want)
	}
}

func TestTheSearchPassesOverEveryLauncherAroundIt(t *testing.T) {
	env := launch{Path: "/opt/outer"}.environment(engine.Env{"PATH=/usr/bin"}, "/private/outer")
	env = launch{Path: "/opt/inner"}.environment(env, "/private/inner")

	search := NewSearch("terraform", []string{"plan"}, env, engine.Workdir{})
	if !slices.Equal(search.Skip, []string{"/opt/outer", "/opt/inner"}) || !search.ByLauncher {
		t.Errorf("the search is %+v", search)
	}
	if path := search.Env.Get("PATH"); path != "/usr/bin" {
		t.Errorf("it looks in %s", path)
	}
}

func TestOurFlagsGoAroundTheLauncherToTheCommandsThatTakeThem(t *testing.T) {
	rest, flag := takeOwnFlags([]string{"-chdir=a", "apply", "-finish", "-stages=false", "saved.plan"})
	if !slices.Equal(rest, []string{"-chdir=a", "apply", "saved.plan"}) {
		t.Errorf("the launcher gets %q", rest)
	}
	env := launch{OwnFlags: flag}.environment(nil, "")
	for started, want := range map[string]string{
		"-chdir=a apply saved.plan": "-chdir=a apply -finish=true -stages=false saved.plan",
		"plan -out=saved.plan":      "plan -stages=false -out=saved.plan",
		"show saved.plan":           "show saved.plan",
	} {
		if got := strings.Join(RestoreOwnFlags("terraform", strings.Fields(started), env), " "); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestOurNameCarriesTheEngineWithoutSpellingIt(t *testing.T) {
	const path = "/opt/my tools/terraform"
	name := InPlaceOf(path)
	if got, ok := ReplacedEngine(name); !ok || got != path || strings.Contains(name, "terraform") {
		t.Errorf("%s stands for %q", name, got)
	}
	for _, other := range []string{"steadyplan", "terraform", name[:len(name)/2], namePrefix + "zz"} {
		if got, ok := ReplacedEngine(other); ok {
			t.Errorf("%s stands for %q", other, got)
		}
	}
}

func TestAnEarlierReportGoesAndItsPlaceIsFixed(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := os.WriteFile("report.json", []byte("{}"), 0o600); err != nil {
		t.Fatal(err)
	}
	file := prepareReport(engine.Env{"STEADYPLAN_REPORT=report.json"}).Get("STEADYPLAN_REPORT")
	if _, err := os.Stat(file); !filepath.IsAbs(file) || err == nil {
		t.Errorf("the report is to be %s, and looking for it gives %v", file, err)
	}
}
