package session

import (
	"os"
	"path/filepath"
	"testing"
	"time"
)

func writeState(t *testing.T, path, content string, written time.Time) {
	t.Helper()
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	if err := os.Chtimes(path, written, written); err != nil {
		t.Fatal(err)
	}
}

func TestACopyOfTheStateHoldsUntilTheFileIsWritten(t *testing.T) {
	path, start := filepath.Join(t.TempDir(), "terraform.tfstate"), time.Now()
	none := copyState(path)
	writeState(t, path, "", start)
	if !none.isCurrent() {
		t.Error("an empty file, made for the lock, counts as a change")
	}

	writeState(t, path, "serial 1", start)
	first := copyState(path)
	if none.isCurrent() || !first.isCurrent() || string(first.content) != "serial 1" {
		t.Errorf("after the first write, got %+v and %+v", none, first)
	}
	if first.standsIn() {
		t.Error("the copy is used though the file can be read")
	}

	writeState(t, path, "serial 2", start.Add(time.Second))
	if first.isCurrent() {
		t.Error("a write of the same size went unnoticed")
	}
}
