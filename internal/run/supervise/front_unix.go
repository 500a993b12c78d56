//go:build unix

package supervise

import (
	"fmt"
	"os"
	"os/exec"
	"syscall"

	"github.com/steadyplan/steadyplan/internal/settings"
)

// Front runs this executable again as the keeper and the worker, and returns the
// worker's status once both have ended.
func Front(args, env []string) (Status, error) {
	self, err := os.Executable()
	if err != nil {
		return failed, fmt.Errorf("finding our own executable: %w", err)
	}
	toWorker, toFront, err := socketPair()
	if err != nil {
		return failed, err
	}
	go answerWorker(toWorker, listen(func(sig syscall.Signal) {
		_, _ = toWorker.Write([]byte{byte(sig)}) // the worker may have just ended
	}))

	keeper, toKeeper, err := startKeeper(self, env)
	if err != nil {
		return failed, fmt.Errorf("starting the keeper process: %w", err)
	}
	defer keeper.Wait() //nolint:errcheck // its status says nothing about the run

	links := fmt.Sprintf(linksFormat, inheritable(toFront), inheritable(toKeeper), keeper.Process.Pid)
	worker := &exec.Cmd{
		Path: self, Args: append([]string{workerName}, args...),
		Env:   append(env, settings.WorkerVariable+"="+links),
		Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr,
	}
	err = worker.Start()
	toFront.Close()
	toKeeper.Close()
	if err != nil {
		return failed, fmt.Errorf("starting the worker process: %w", err)
	}
	return await(worker)
}

// answerWorker answers each of the worker's questions once it has been told of
// every signal so far.
func answerWorker(worker *os.File, signals *receiver) {
	question := make([]byte, 1)
	for {
		if _, err := worker.Read(question); err != nil {
			return
		}
		signals.settle()
		_, _ = worker.Write([]byte{settled})
	}
}
