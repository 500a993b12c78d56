package memfile

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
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
		if _, err := os.Stat(path); err != nil { // as an engine does before it reads a plan
			t.Fatal(err)
		}
		if got, err := os.ReadFile(path); err != nil || !bytes.Equal(got, large) {
			t.Fatalf("read %d bytes, want %d: %v", len(got), len(large), err)
		}
	}
	checkNoFileIn(t, dir)
}

// The test binary plays an engine that reads the end of a stored file first, as that of a zip archive is.
const readVariable = "MEMFILE_TEST_READ"

func TestMain(m *testing.M) {
	path := os.Getenv(readVariable)
	if path == "" {
		m.Run()
		return
	}
	archive, err := zip.OpenReader(path)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Print(archive.File[0].Name)
}

func TestAnotherProcessCanSeekInAStoredFileUntilItIsClosed(t *testing.T) {
	var content bytes.Buffer
	archive := zip.NewWriter(&content)
	_, err := archive.Create("tfplan")
	if err = errors.Join(err, archive.Close()); err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	stored, err := Store(dir, content.Bytes())
	if err != nil {
		t.Fatal(err)
	}
	reader := exec.Command(os.Args[0])
	reader.Env = append(os.Environ(), readVariable+"="+stored.Path)
	if got, err := reader.CombinedOutput(); err != nil || string(got) != "tfplan" {
		t.Errorf("got %q, %v", got, err)
	}
	if runtime.GOOS != "windows" {
		checkNoFileIn(t, dir)
	}
	stored.Close()
	if _, err := os.Stat(stored.Path); err == nil {
		t.Error("the file is still there")
	}
}
