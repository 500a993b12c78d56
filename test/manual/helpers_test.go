package manual

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/steadyplan/steadyplan/test/testkit"
)

// inRepository returns the absolute path of one of the project's files.
func inRepository(name string) string { return filepath.Join(testkit.Root(), name) }

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func read(t *testing.T, name string) string {
	t.Helper()
	content, err := os.ReadFile(inRepository(name))
	check(t, err)
	return string(content)
}

// pages returns the whole manual, by path.
func pages(t *testing.T) testkit.Files {
	t.Helper()
	all := testkit.Files{}
	for _, name := range []string{"README.md", "CHANGELOG.md", "examples/README.md"} {
		all[name] = read(t, name)
	}
	for name, text := range testkit.ReadFiles(t, inRepository("docs")) {
		all["docs/"+name] = text
	}
	return all
}

func putFirstOnPath(w *testkit.Workspace, dir string) {
	w.Setenv("PATH", dir+string(os.PathListSeparator)+w.Env["PATH"])
}

// shell runs a script in the workspace. Stdout has both streams, as a terminal would.
func shell(w *testkit.Workspace, script string) testkit.Result {
	return w.Run(w.Command("sh", "-ec", "exec 2>&1\n"+script))
}
