package manager

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/steadyplan/steadyplan/internal/tf/engine"
)

// output runs a manager and returns what it prints. The user sees its errors, prompts and progress.
// It gets no input, which is the engine's.
func output(env engine.Env, program string, args ...string) (string, error) {
	cmd := exec.Command(program, args...)
	cmd.Env, cmd.Stderr = env, os.Stderr
	text, err := cmd.Output()
	if err != nil {
		return string(text), fmt.Errorf("%s failed with %w", filepath.Base(program), err)
	}
	return string(text), nil
}

// which asks mise or asdf for the path of a tool. A complaint is not shown, since the shim makes it again.
func which(env engine.Env, program, tool string) (string, error) {
	cmd := exec.Command(program, "which", tool)
	cmd.Env = env
	path, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("it has no %s that is installed and selected here", tool)
	}
	return strings.TrimSpace(string(path)), nil
}

// temporaryFile returns the absolute path of a new file that only the user can read.
func temporaryFile(content string) (path string, remove func(), err error) {
	file, err := os.CreateTemp("", "steadyplan-manager")
	if err != nil {
		return "", nil, fmt.Errorf("%w; set TMPDIR to a directory that can be written", err)
	}
	remove = func() { _ = os.Remove(file.Name()) }
	_, writeErr := file.WriteString(content)
	path, pathErr := filepath.Abs(file.Name())
	if err := errors.Join(writeErr, pathErr, file.Close()); err != nil {
		remove()
		return "", nil, err
	}
	return path, remove, nil
}
