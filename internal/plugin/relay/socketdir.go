package relay

import (
	"fmt"
	"os"
	"path/filepath"
)

// NewSocketDir makes a directory that only this user can enter. The engine
// speaks to a reattached provider without TLS, so that is all that protects the
// credentials which pass. The caller removes it.
func NewSocketDir() (string, error) {
	for _, parent := range socketDirParents() {
		if dir, ok := socketDirIn(parent); ok {
			return dir, nil
		}
	}
	const longestParent = maxSocketDir - len("/steady0123456789")
	return "", fmt.Errorf(
		"found no place for sockets; set %s to a writable directory whose path has at most %d characters",
		temporaryVariable, longestParent)
}

func socketDirIn(parent string) (string, bool) {
	if !filepath.IsAbs(parent) {
		return "", false
	}
	dir, err := makePrivateDir(parent, "steady")
	if err != nil {
		return "", false
	}
	if len(dir) <= maxSocketDir {
		return dir, true
	}
	_ = os.Remove(dir)
	return "", false
}
