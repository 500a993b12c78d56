package session

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/gofrs/flock"

	"github.com/steadyplan/steadyplan/internal/tf/engine"
)

func TestASidePlanReadsALockedStateFromTheCopy(t *testing.T) {
	s := &Session{dir: t.TempDir()}
	path := filepath.Join(s.dir, "terraform.tfstate")
	writeState(t, path, "serial 1", time.Now())
	s.beforeLock.Store(copyState(path))
	lock := flock.New(path)
	if err := lock.Lock(); err != nil {
		t.Fatal(err)
	}
	defer lock.Close()

	line, err := s.withReadableState(engine.CommandLine{Command: "plan"})
	if err != nil {
		t.Fatal(err)
	}
	pipe, _ := line.Value("state")
	if got, err := os.ReadFile(pipe); err != nil || string(got) != "serial 1" {
		t.Errorf("%q gives %q, %v", pipe, got, err)
	}
}
