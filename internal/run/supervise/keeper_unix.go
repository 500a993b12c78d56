//go:build unix

package supervise

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"
)

// startKeeper returns a running keeper, and the worker's end of the link to it.
func startKeeper(self string, env []string) (*exec.Cmd, *os.File, error) {
	toWorker, toKeeper, err := socketPair()
	if err != nil {
		return nil, nil, err
	}
	defer toWorker.Close()
	keeper := &exec.Cmd{
		Path: self, Args: []string{keeperName}, Env: env, Stdin: toWorker, Stdout: os.Stdout, Stderr: os.Stderr,
		SysProcAttr: &syscall.SysProcAttr{Setpgid: true},
	}
	return keeper, toKeeper, keeper.Start()
}

// IsKeeper reports whether a steadyplan of this name is to call Keep.
func IsKeeper(calledAs string) bool { return calledAs == keeperName }

// Keep is the whole life of the keeper. It waits for the worker to end, and then
// does whatever that has left undone.
func Keep() {
	signal.Ignore(forwarded...)
	// It writes from outside the terminal's foreground, and perhaps to nobody.
	signal.Ignore(syscall.SIGTTOU, syscall.SIGPIPE)
	rename(keeperName)

	var k keeper
	k.readCleanups()
	if k.engine != nil {
		k.finishEngine()
	}
	_, err := os.Lstat(string(k.cleanup.Dir))
	workerKilled := err == nil
	switch {
	case workerKilled:
		_ = os.RemoveAll(string(k.cleanup.Dir))
		signalOwnGroup(syscall.SIGKILL)
	case k.cleanup.Terminated:
		signalOwnGroup(syscall.SIGTERM)
	}
}

// signalOwnGroup reaches the keeper, the providers and what they have started.
// It names the group by this process's id, so it can never be the user's.
func signalOwnGroup(sig syscall.Signal) { _ = syscall.Kill(-os.Getpid(), sig) }

// keeper holds what the worker has handed over.
type keeper struct {
	cleanup cleanup
	engine  *os.Process
	// outputs are held open so that the engine does not die of SIGPIPE.
	outputs []*os.File
	// received have come over the link ahead of the cleanup that counts them.
	received []*os.File
}

// readCleanups returns when the worker has gone.
func (k *keeper) readCleanups() {
	cleanups := json.NewDecoder(k)
	for {
		var next cleanup
		if err := cleanups.Decode(&next); err != nil {
			return
		}
		if next.Engine != k.cleanup.Engine {
			k.changeEngine(next)
		}
		k.cleanup = next
	}
}

func (k *keeper) changeEngine(next cleanup) {
	for _, output := range k.outputs {
		output.Close()
	}
	count := min(next.Outputs, len(k.received))
	k.outputs, k.received = k.received[:count], k.received[count:]
	k.engine = nil
	if next.Engine != 0 {
		// On Linux this holds on to the process, whatever gets its id later.
		k.engine, _ = os.FindProcess(next.Engine)
	}
}

// Read reads from the link, and puts aside the descriptors that come along.
func (k *keeper) Read(text []byte) (int, error) {
	const descriptorSize, mostOutputs = 4, 2
	control := make([]byte, unix.CmsgSpace(mostOutputs*descriptorSize))
	n, controlSize, _, _, err := unix.Recvmsg(unix.Stdin, text, control, 0)
	if err == unix.EINTR {
		return 0, nil
	}
	if err != nil || n == 0 {
		return 0, io.EOF
	}
	messages, _ := unix.ParseSocketControlMessage(control[:controlSize])
	for _, message := range messages {
		descriptors, _ := unix.ParseUnixRights(&message)
		for _, descriptor := range descriptors {
			k.received = append(k.received, private(descriptor))
		}
	}
	return n, nil
}

// finishEngine stops an engine that has lost its providers, and shows the user
// what it prints until it has saved its state and ended.
func (k *keeper) finishEngine() {
	if !k.cleanup.Interrupted {
		_ = k.engine.Signal(os.Interrupt) // it may have been killed too
	}
	users := []*os.File{os.Stdout, os.Stderr}
	var copies sync.WaitGroup
	for i, output := range k.outputs {
		copies.Go(func() {
			_, _ = io.Copy(users[i], output)
			_, _ = io.Copy(io.Discard, output) // the user's end may have closed first
		})
	}
	copies.Wait()
	fmt.Fprintln(os.Stderr, "\nsteadyplan: its worker process was killed, and the providers with it. "+
		"A change that was in flight may have been made without being recorded; run plan to see what is left.")
}
