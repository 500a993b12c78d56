package relay

import (
	"crypto/rand"
	"os"
	"path/filepath"
	"unsafe"

	"golang.org/x/sys/windows"
)

// maxSocketDir leaves room for our own sockets within the 108 bytes that a socket's path may have.
// Providers listen on TCP here.
const maxSocketDir = 90

const temporaryVariable = "TMP"

func socketDirParents() []string {
	return []string{os.TempDir(), os.Getenv("LOCALAPPDATA"), filepath.Join(os.Getenv("SYSTEMROOT"), "Temp")}
}

// makePrivateDir does not let the directory inherit its parent's rights. Windows ignores a mode, and the
// temporary directory of a build agent is often open to all.
func makePrivateDir(parent, prefix string) (string, error) {
	user, err := windows.GetCurrentProcessToken().GetTokenUser()
	if err != nil {
		return "", err
	}
	// All rights for the user alone, also to whatever is made inside.
	private, err := windows.SecurityDescriptorFromString("D:P(A;OICI;FA;;;" + user.User.Sid.String() + ")")
	if err != nil {
		return "", err
	}
	attributes := &windows.SecurityAttributes{SecurityDescriptor: private}
	attributes.Length = uint32(unsafe.Sizeof(*attributes))

	dir := filepath.Join(parent, prefix+rand.Text()[:10])
	name, err := windows.UTF16PtrFromString(dir)
	if err != nil {
		return "", err
	}
	return dir, windows.CreateDirectory(name, attributes)
}
