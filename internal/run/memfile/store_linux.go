package memfile

import (
	"fmt"
	"os"

	"golang.org/x/sys/unix"
)

// Store returns a file in memory, which only a process of the same user can open.
func Store(dir string, content []byte) (Stored, error) {
	// In a PID namespace, our own idea of our id may not be that of /proc.
	self, err := os.Readlink("/proc/self")
	if err != nil {
		path := newPath(dir, "stored") // without /proc, a file in memory has no name
		return Stored{path, func() { _ = os.Remove(path) }}, os.WriteFile(path, content, 0o600)
	}
	descriptor, err := unix.MemfdCreate("plan", unix.MFD_CLOEXEC)
	if err != nil {
		return Stored{}, fmt.Errorf("making a file in memory: %w", err)
	}
	file := os.NewFile(uintptr(descriptor), "plan")
	if _, err := file.Write(content); err != nil {
		file.Close()
		return Stored{}, err
	}
	return Stored{fmt.Sprintf("/proc/%s/fd/%d", self, descriptor), func() { file.Close() }}, nil
}
