//go:build unix

package manual

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/steadyplan/steadyplan/test/testkit"
)

// The page shows a repair and an apply that gets through, so its output proves that the run was guarded.
func TestTutorialThroughMiseWithoutTracing(t *testing.T) {
	t.Parallel()
	e := testkit.NamedEngine(t, "terraform")
	r := &reader{t: t, engine: e, steadyplan: testkit.Steadyplan(t), setUp: func(w *testkit.Workspace) {
		w.UseMise("terraform", "1.15.5", e.Path)
		w.Write("mise.toml", "[tools]\nterraform = \"1.15.5\"\n")
		w.Setenv("STEADYPLAN_FOLLOW", "0")
	}}
	page := read(t, "docs/tutorial.md")
	actual := r.replay(page)

	// Only the doctor tells of the shim.
	const doctor = "$ steadyplan doctor\nThis directory is guarded.\n"
	want, _, _ := strings.Cut(page, doctor)
	got, checkup, guarded := strings.Cut(actual, doctor)
	if diff := cmp.Diff(want, got); diff != "" || !guarded {
		t.Errorf("through mise the tutorial differs (-page +actual):\n%s", diff)
	}
	if !strings.Contains(checkup, filepath.Join("mise", "shims", "terraform")) {
		t.Errorf("the engine was not mise's shim:\n%s", checkup)
	}
}
