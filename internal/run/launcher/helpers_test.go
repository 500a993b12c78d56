package launcher

import (
	"os"
	"path/filepath"
	"reflect"
	"testing"

	"github.com/steadyplan/steadyplan/internal/tf/engine"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func same[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s: got %#v, want %#v", what, got, want)
	}
}

// put writes an executable file and returns its path.
func put(t *testing.T, dir, name, content string) string {
	t.Helper()
	path := filepath.Join(dir, name)
	must(t, os.MkdirAll(filepath.Dir(path), 0o755))
	must(t, os.WriteFile(path, []byte(content), 0o755))
	return path
}

func newWorkdir(t *testing.T, lock string) engine.Workdir {
	t.Helper()
	w, err := engine.OpenWorkdir(t.TempDir(), nil)
	must(t, err)
	if lock != "" {
		put(t, w.Dir, engine.LockFile, lock)
	}
	return w
}

func locking(source string) string {
	return "provider \"" + source + "\" {\n  version = \"1.2.3\"\n}\n"
}
