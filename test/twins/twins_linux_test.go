package twins

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/steadyplan/steadyplan/test/testkit"
)

func TestTwins(t *testing.T) {
	testkit.PIDNamespace(t)
	checks, err := filepath.Glob("testdata/*/check.sh")
	if err != nil || len(checks) == 0 {
		t.Fatalf("no twins in testdata: %v", err)
	}
	for _, check := range checks {
		dir := filepath.Dir(check)
		t.Run(filepath.Base(dir), func(t *testing.T) {
			t.Parallel()
			testkit.EachEngine(t, func(t *testing.T, engine testkit.Engine) { runTwin(t, engine, dir) })
		})
	}
}

func runTwin(t *testing.T, engine testkit.Engine, dir string) {
	files := testkit.ReadFiles(t, dir)
	if engines := heading(files["check.sh"], "engines"); engines != nil && !slices.Contains(engines, engine.Name) {
		t.Skipf("only for %v", engines)
	}
	scratch := t.TempDir()
	address := serve(t, scratch)
	for name, content := range files {
		files[name] = strings.ReplaceAll(content, serverAddress, address)
	}
	files["twin.sh"] = testkit.ReadFiles(t, "testdata")["twin.sh"]

	w := testkit.NewWorkspaceOn(t, engine, files)
	if slices.Contains(heading(files["check.sh"], "serve"), "rancher") {
		w.ServeRancher()
	}
	// The twins stand for a person at a shell.
	delete(w.Env, "TF_INPUT")
	delete(w.Env, "TF_IN_AUTOMATION")
	w.Setenv("SP", binaryUnderTest(t, engine))
	w.Setenv("W", scratch)
	w.Setenv("SERVER", "http://"+address)
	// timeout ends the check's whole process group.
	result := w.Run(w.Command("timeout", "--kill-after=10", "300", "bash", "twin.sh")).OK()
	t.Log(result.Stdout)
}

// heading returns the words of a check's line "# name: ...".
func heading(check, name string) []string {
	match := regexp.MustCompile(`(?m)^# ` + name + `: (.+)$`).FindStringSubmatch(check)
	if match == nil {
		return nil
	}
	return strings.Fields(match[1])
}

func binaryUnderTest(t *testing.T, engine testkit.Engine) string {
	switch binary := os.Getenv("STEADYPLAN_TWINS_BINARY"); binary {
	case "":
		return testkit.Steadyplan(t)
	case "plain":
		return engine.Path
	default:
		return binary
	}
}
