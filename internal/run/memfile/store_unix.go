//go:build unix && !linux

package memfile

import (
	"fmt"
	"os"

	"golang.org/x/sys/unix"
)

// Store returns a file on dir's disk, since shared memory on macOS can be mapped but not read. The file loses its
// name before it gets its content, so nothing can find it there, and it goes with our processes however they end.
// The programs that this process starts meanwhile inherit it, and so can open Path.
func Store(dir string, content []byte) (Stored, error) {
	file, err := os.CreateTemp(dir, "stored")
	if err != nil {
		return Stored{}, err
	}
	defer file.Close()
	if err := os.Remove(file.Name()); err != nil {
		return Stored{}, err
	}
	// A reader shares our position in the file, which WriteAt leaves at the start.
	if _, err := file.WriteAt(content, 0); err != nil {
		return Stored{}, err
	}
	// Starting a program overwrites descriptors just above those in use.
	const highDescriptor = 200
	descriptor, err := unix.FcntlInt(file.Fd(), unix.F_DUPFD, highDescriptor)
	if err != nil {
		return Stored{}, fmt.Errorf("passing on a file: %w", err)
	}
	return Stored{fmt.Sprintf("/dev/fd/%d", descriptor), func() {
		_ = unix.Ftruncate(descriptor, 0) // a provisioner may have left a program that still holds it
		_ = unix.Close(descriptor)
	}}, nil
}
