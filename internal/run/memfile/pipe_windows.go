package memfile

import (
	"crypto/rand"
	"fmt"
	"os"

	"golang.org/x/sys/windows"
)

// NewSink returns a sink, which is a named pipe. It takes one client, and we never write to it.
func NewSink(string) (*Sink, error) {
	s := &Sink{Path: `\\.\pipe\steadyplan-` + rand.Text(), content: make(chan []byte, 1)}
	const bufferSize = 64 << 10
	handle, err := windows.CreateNamedPipe(windows.StringToUTF16Ptr(s.Path),
		windows.PIPE_ACCESS_DUPLEX|windows.FILE_FLAG_FIRST_PIPE_INSTANCE,
		windows.PIPE_TYPE_BYTE|windows.PIPE_REJECT_REMOTE_CLIENTS, 1, bufferSize, bufferSize, 0, nil)
	if err != nil {
		return nil, fmt.Errorf("making a pipe: %w", err)
	}
	s.finish = func() {
		// This ends the wait for an engine that never came. Otherwise it fails.
		if client, err := os.OpenFile(s.Path, os.O_WRONLY, 0); err == nil {
			client.Close()
		}
	}
	go func() {
		_ = windows.ConnectNamedPipe(handle, nil) // a client that came first counts as an error
		s.readAll(os.NewFile(uintptr(handle), s.Path))
	}()
	return s, nil
}

// Offer returns the path of a file with the content. Windows has no pipes among its files, so only
// the variables that -finish passes on come here, and they lie in dir until the run ends.
func Offer(dir, name string, content []byte) (path string, err error) {
	path = newPath(dir, name)
	return path, os.WriteFile(path, content, 0o600)
}
