//go:build unix

package memfile

import (
	"bytes"
	"os"
	"runtime"
	"strings"
	"testing"
)

// large is more than a pipe holds.
var large = bytes.Repeat([]byte("secret "), 100_000)

func checkNoFileIn(t *testing.T, dir string) {
	t.Helper()
	entries, err := os.ReadDir(dir)
	if err != nil {
		t.Fatal(err)
	}
	for _, entry := range entries {
		if entry.Type().IsRegular() {
			t.Errorf("%s is on disk", entry.Name())
		}
	}
}

func TestASinkTakesWhatIsWrittenOrNothing(t *testing.T) {
	for _, content := range [][]byte{large, nil} {
		dir := t.TempDir()
		sink, err := NewSink(dir)
		if err == nil && content != nil {
			err = os.WriteFile(sink.Path, content, 0o644)
		}
		if err != nil {
			t.Fatal(err)
		}
		checkNoFileIn(t, dir)
		if got := sink.Take(); !bytes.Equal(got, content) {
			t.Errorf("took %d bytes, want %d", len(got), len(content))
		}
	}
}

func TestAnOfferIsReadWholeEachTime(t *testing.T) {
	dir := t.TempDir()
	path, err := Offer(dir, "/some/where/values.json", large)
	if err != nil || !strings.HasSuffix(path, ".json") {
		t.Fatalf("got %q, %v", path, err)
	}
	for range 20 {
		if got, err := os.ReadFile(path); err != nil || !bytes.Equal(got, large) {
			t.Fatalf("read %d bytes, want %d: %v", len(got), len(large), err)
		}
	}
	checkNoFileIn(t, dir)
}

func TestAStoredFileHasASizeUntilItIsClosed(t *testing.T) {
	dir := t.TempDir()
	stored, err := Store(dir, large)
	if err != nil {
		t.Fatal(err)
	}
	if info, err := os.Stat(stored.Path); err != nil || info.Size() != int64(len(large)) {
		t.Errorf("got %v, %v", info, err)
	}
	if runtime.GOOS == "linux" {
		checkNoFileIn(t, dir)
	}
	stored.Close()
	if _, err := os.Stat(stored.Path); err == nil {
		t.Error("the file is still there")
	}
}
