//go:build unix

package relay

import "os"

// maxSocketDir leaves room below the directory for a provider's socket within
// the 104 bytes that a socket's path may have on macOS.
const maxSocketDir = 60

const temporaryVariable = "TMPDIR"

func socketDirParents() []string {
	return []string{os.TempDir(), os.Getenv("XDG_RUNTIME_DIR"), "/tmp", "/var/tmp"}
}

func makePrivateDir(parent, prefix string) (string, error) { return os.MkdirTemp(parent, prefix) }
