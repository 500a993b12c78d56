package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/steadyplan/steadyplan/test/testkit/rancher"
	"github.com/steadyplan/steadyplan/test/testkit/toolbox"
)

type outcome struct {
	stdout, stderr string
	ok             bool
}

// apply runs program on a fresh copy of the example and a fresh stand-in. The
// error is about getting to the last apply, which has the flags; how that went
// is the outcome.
func (e example) apply(ctx context.Context, engine toolbox.Engine, program string, flags []string) (outcome, error) {
	standIn, err := rancher.Start("127.0.0.1:0")
	if err != nil {
		return outcome{}, err
	}
	defer standIn.Close()
	private, err := os.MkdirTemp("", "demo")
	if err != nil {
		return outcome{}, err
	}
	defer os.RemoveAll(private)
	env, err := toolbox.Environment(engine, private)
	if err != nil {
		return outcome{}, err
	}
	work := filepath.Join(private, e.dir)
	if err := e.copyTo(work, env["TF_CLI_CONFIG_FILE"], standIn.URL); err != nil {
		return outcome{}, err
	}

	setup := [][]string{{"init"}}
	if e.change != nil {
		setup = append(setup, []string{"apply", "-auto-approve"})
	}
	for _, args := range setup {
		if done := run(ctx, work, env, program, args); !done.ok {
			return done, fmt.Errorf("%s %s failed:\n%s", filepath.Base(program), args[0], done.stderr)
		}
	}
	return run(ctx, work, env, program, append([]string{"apply", "-auto-approve"}, flags...)), ctx.Err()
}

func (e example) copyTo(work, cliConfigFile, rancherURL string) error {
	original, err := os.ReadFile(filepath.Join(toolbox.Root(), "examples", e.dir, "main.tf"))
	if err != nil {
		return err
	}
	text := strings.ReplaceAll(string(original), "http://127.0.0.1:8443", rancherURL)
	cliConfig, err := toolbox.CLIConfig(toolbox.ProvidersIn(text))
	if err != nil {
		return err
	}
	return errors.Join(
		os.Mkdir(work, 0o755),
		os.WriteFile(filepath.Join(work, "main.tf"), []byte(text), 0o644),
		os.WriteFile(cliConfigFile, []byte(cliConfig), 0o644),
	)
}

func run(ctx context.Context, dir string, env map[string]string, program string, args []string) outcome {
	var stdout, stderr strings.Builder
	command := exec.CommandContext(ctx, program, args...)
	command.Cancel = nil // Ctrl-C reaches the engine too, and it stops in good order
	command.Dir, command.Env, command.Stdout, command.Stderr = dir, toolbox.Environ(env), &stdout, &stderr
	err := command.Run()
	if err != nil {
		fmt.Fprintln(&stderr, err)
	}
	return outcome{stdout.String(), stderr.String(), err == nil}
}
