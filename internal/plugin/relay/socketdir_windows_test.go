package relay

import (
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/sys/windows"
)

func TestPromise6SocketsArePrivateWhateverTMPIs(t *testing.T) {
	long := filepath.Join(t.TempDir(), strings.Repeat("long", 25))
	if err := os.Mkdir(long, 0o700); err != nil {
		t.Fatal(err)
	}
	t.Setenv("TMP", long)
	dir, err := NewSocketDir()
	if err != nil {
		t.Fatal(err)
	}
	defer os.RemoveAll(dir)

	listener, err := net.Listen("unix", filepath.Join(dir, "0.sock"))
	if err != nil {
		t.Fatal(err)
	}
	listener.Close()
	rights, err := windows.GetNamedSecurityInfo(dir, windows.SE_FILE_OBJECT, windows.DACL_SECURITY_INFORMATION)
	if err != nil {
		t.Fatal(err)
	}
	if text := rights.String(); !strings.HasPrefix(text, "D:P") || strings.Count(text, "(") != 1 {
		t.Errorf("others may enter: %s", text)
	}
}
