//go:build !linux

package memfile

// Store returns a file in dir, since this system has none in memory. It is for a plan that is
// encrypted, or that -finish applies.
func Store(dir string, content []byte) (Stored, error) { return storeOnDisk(dir, content) }
