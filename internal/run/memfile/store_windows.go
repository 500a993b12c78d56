package memfile

import (
	"errors"
	"os"

	"golang.org/x/sys/windows"
)

// Store returns a file in dir, since Windows has none in memory. It is marked as temporary, so Windows keeps it in
// its cache while there is room. It cannot be one that deletes itself: a Go program could not open that.
func Store(dir string, content []byte) (Stored, error) {
	path := newPath(dir, "stored")
	name, err := windows.UTF16PtrFromString(path)
	if err != nil {
		return Stored{}, err
	}
	handle, err := windows.CreateFile(
		name, windows.GENERIC_WRITE, 0, nil, windows.CREATE_NEW, windows.FILE_ATTRIBUTE_TEMPORARY, 0)
	if err != nil {
		return Stored{}, &os.PathError{Op: "create", Path: path, Err: err}
	}
	file := os.NewFile(uintptr(handle), path)
	_, err = file.Write(content)
	return Stored{path, func() { _ = os.Remove(path) }}, errors.Join(err, file.Close())
}
