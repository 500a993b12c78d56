package memfile

import (
	"crypto/rand"
	"os"
	"path/filepath"
	"unsafe"

	"golang.org/x/sys/windows"
)

// NewSink returns a sink, which is a named pipe.
func NewSink(string) (*Sink, error) {
	s := &Sink{Path: newPipeName("plan"), content: make(chan []byte, 1)}
	pipe, err := listen(s.Path)
	if err != nil {
		return nil, err
	}
	s.finish = func() {
		// This ends the wait for an engine that never came. Otherwise it fails.
		if client, err := os.OpenFile(s.Path, os.O_WRONLY, 0); err == nil {
			client.Close()
		}
	}
	go func() { s.readAll(accept(pipe)) }()
	return s, nil
}

// Offer returns the path of a named pipe that gives its content to each reader in turn.
func Offer(_, name string, content []byte) (path string, err error) {
	path = newPipeName(name)
	// Even asking whether the file exists takes an end, and a reader that finds none free fails and does not wait.
	const freeEnds = 8
	for range freeEnds {
		end, err := listen(path)
		if err != nil {
			return "", err
		}
		go serve(end, path, content)
	}
	return path, nil
}

// serve gives the content to a reader, and then to the next at a new end.
func serve(end windows.Handle, path string, content []byte) {
	for err := error(nil); err == nil; {
		reader := accept(end)
		end, err = listen(path)
		_, _ = reader.Write(content) // a reader may leave early
		_ = reader.Sync()            // waits until it has had everything
		reader.Close()
	}
}

func newPipeName(name string) string {
	return `\\.\pipe\` + newPath("", rand.Text()+"-"+filepath.Base(name))
}

// listen makes one end of a pipe that only this user can open.
func listen(path string) (windows.Handle, error) {
	user, err := windows.GetCurrentProcessToken().GetTokenUser()
	if err != nil {
		return 0, err
	}
	private, err := windows.SecurityDescriptorFromString("D:P(A;;GA;;;" + user.User.Sid.String() + ")")
	if err != nil {
		return 0, err
	}
	attributes := &windows.SecurityAttributes{SecurityDescriptor: private}
	attributes.Length = uint32(unsafe.Sizeof(*attributes))
	const bufferSize = 64 << 10
	return windows.CreateNamedPipe(windows.StringToUTF16Ptr(path), windows.PIPE_ACCESS_DUPLEX,
		windows.PIPE_TYPE_BYTE|windows.PIPE_REJECT_REMOTE_CLIENTS, windows.PIPE_UNLIMITED_INSTANCES,
		bufferSize, bufferSize, 0, attributes)
}

// accept waits for the other end.
func accept(pipe windows.Handle) *os.File {
	_ = windows.ConnectNamedPipe(pipe, nil) // a client that came first counts as an error
	return os.NewFile(uintptr(pipe), "pipe")
}
