package session

import (
	"bytes"
	"fmt"
	"io"
	"os/exec"
	"slices"
	"strings"

	"github.com/steadyplan/steadyplan/internal/diagnose/enginelog"
	"github.com/steadyplan/steadyplan/internal/plugin/relay"
	"github.com/steadyplan/steadyplan/internal/run/launcher"
	"github.com/steadyplan/steadyplan/internal/run/supervise"
	"github.com/steadyplan/steadyplan/internal/tf/engine"
)

// This file starts the engine.

// invocation is one run of the engine, on the user's own input and outputs.
type invocation struct {
	line engine.CommandLine
	// typed, if not nil, is the command line as the user gave it. It then goes to the engine untouched,
	// along with TF_CLI_ARGS. Otherwise line is all there is.
	typed []string
	hook  relay.Hook
	// noHints keeps the engine from suggesting the next command.
	noHints bool
	// stdout and stderr take the place of the user's outputs, unless they are nil.
	stdout, stderr io.Writer
}

// Failure is the status of a run that steadyplan itself ends.
var Failure = supervise.Status{Code: 1}

// invoke runs the engine behind a hook. An error means that the engine did not run, or that a provider
// failed its check meanwhile and the engine's output was withheld.
func (s *Session) invoke(in invocation) (supervise.Status, enginelog.Log, error) {
	// Any other command can change something without asking the provider that is in doubt.
	if in.line.Command != "plan" {
		if err := s.verified(); err != nil {
			return Failure, enginelog.Log{}, err
		}
	}
	s.activeHook.Store(&in.hook)
	defer s.rest()

	args, env := in.typed, s.engineEnv
	if args == nil {
		args = in.line.Args()
		env = env.Without(in.line.ArgsVariables()...)
	}
	if in.noHints {
		env = env.With("TF_IN_AUTOMATION", "1")
	}
	cmd := s.command(args, env)
	if in.line.Command != "plan" && len(s.relays) > 0 && (s.Graph == nil || s.Graph.HasLocalExec()) {
		launcher.HideRelays(cmd)
	}
	stdout, stderr := enginelog.NewScanner(), enginelog.NewScanner()
	status, err := s.Worker.Run(cmd,
		supervise.Output{Show: in.stdout, Copy: stdout}, supervise.Output{Show: in.stderr, Copy: stderr})
	if err := s.verified(); err != nil {
		return Failure, enginelog.Log{}, err
	}
	if err != nil {
		return status, enginelog.Log{}, fmt.Errorf("running %s: %w", s.Engine.Path, err)
	}
	return status, enginelog.Merge(stdout.Close(), stderr.Close()), nil
}

// rest lets go of the processes that served an engine which has ended.
func (s *Session) rest() {
	s.activeHook.Store(nil)
	for _, r := range s.relays {
		r.Rest()
	}
}

func (s *Session) command(args []string, env engine.Env) *exec.Cmd {
	cmd := exec.Command(s.Engine.Path, args...)
	cmd.Env = launcher.Trying(s.Engine, args, env)
	return cmd
}

// query runs an engine command that only reads, and returns its output, which may hold secrets.
func (s *Session) query(command []string, positional ...string) ([]byte, error) {
	args := slices.Concat(s.Line.Global, command)
	for _, flag := range s.Line.Flags {
		// OpenTofu may need variables to find or decrypt what it reads.
		if s.Engine.Tofu && slices.Contains(variableFlags, flag.Name) {
			args = append(args, flag.Words...)
		}
	}
	env := slices.DeleteFunc(slices.Clone(s.engineEnv), func(entry string) bool {
		return strings.HasPrefix(entry, "TF_CLI_ARGS") || strings.HasPrefix(entry, "TF_LOG")
	})
	var stdout bytes.Buffer
	cmd := s.command(append(args, positional...), env)
	cmd.Stdout = &stdout
	status, err := s.Worker.Wait(cmd)
	if err != nil {
		return nil, err
	}
	if !status.OK() {
		return nil, fmt.Errorf("%q ended with status %d", strings.Join(command, " "), status.Code)
	}
	// A warning about the CLI configuration may come first.
	output := stdout.Bytes()
	if start := bytes.Index(output, []byte("\n{")); start >= 0 && !bytes.HasPrefix(output, []byte("{")) {
		output = output[start:]
	}
	return output, nil
}
