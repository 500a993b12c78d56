package cli

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/steadyplan/steadyplan/internal/run/launcher"
	"github.com/steadyplan/steadyplan/internal/tf/engine"
)

// newRoot returns steadyplan's own commands: all that are not the engine's.
func newRoot() *cobra.Command {
	root := &cobra.Command{Use: "steadyplan", SilenceErrors: true, SilenceUsage: true}
	root.PersistentFlags().String("chdir", ".", "work in this `DIR`")
	acceptToolFlags(root)
	root.AddCommand(
		newAboutCommand(),
		newBundleCommand(),
		newDoctorCommand(),
		newExplainCommand(),
		newLearnCommand(),
		newProbeCommand(),
		newRulesCommand(),
	)
	root.InitDefaultCompletionCmd()
	root.SetFlagErrorFunc(func(command *cobra.Command, err error) error {
		return fmt.Errorf("%w; \"%s -help\" lists the flags", err, command.CommandPath())
	})
	return root
}

// acceptToolFlags lets every own command take the flags that Terragrunt, Atlantis and terraform-exec add to
// an engine's commands unasked. None of ours has colours, asks a question or touches the state, so they
// change nothing. Flags that would, such as -var and -target, stay errors.
func acceptToolFlags(root *cobra.Command) {
	flags := root.PersistentFlags()
	for _, name := range []string{"no-color", "input", "auto-approve", "lock", "refresh"} {
		flags.Bool(name, false, "")
		flags.Lookup(name).Hidden = true
	}
	for _, name := range []string{"lock-timeout", "parallelism"} {
		flags.String(name, "", "")
		flags.Lookup(name).Hidden = true
	}
}

// parseTyped takes apart the words as they were typed, without TF_CLI_ARGS,
// which is meant for the engine alone.
func parseTyped(args []string) engine.CommandLine {
	return engine.ParseCommandLine(args, engine.Env{}.Get)
}

// isOwn reports whether a command line is for steadyplan and not for the engine.
func isOwn(root *cobra.Command, args []string) bool {
	name := parseTyped(args).Command
	fromCompletionScript := strings.HasPrefix(name, cobra.ShellCompRequestCmd)
	return fromCompletionScript || ownCommand(root, name) != nil
}

// ownCommand returns the command of that name, or nil.
func ownCommand(root *cobra.Command, name string) *cobra.Command {
	for _, command := range root.Commands() {
		if command.Name() == name {
			return command
		}
	}
	return nil
}

// runOwn runs one of steadyplan's own commands.
func runOwn(root *cobra.Command, args []string) error {
	command := ownCommand(root, parseTyped(args).Command)
	if command != nil {
		args = withTwoDashes(command, args)
	}
	root.SetArgs(args)
	return root.Execute()
}

// withTwoDashes respells -json as --json. The engines' users type one dash,
// which to cobra starts a run of one-letter flags.
func withTwoDashes(command *cobra.Command, args []string) []string {
	args = slices.Clone(args)
	for i := 0; i < len(args) && args[i] != "--"; i++ {
		name, isFlag := strings.CutPrefix(args[i], "-")
		if !isFlag || name == "" || name == "h" {
			continue
		}
		name = strings.TrimPrefix(name, "-")
		args[i] = "--" + name
		if flag := command.Flag(name); flag != nil && flag.NoOptDefVal == "" {
			i++ // the next word is the flag's value, even if it starts with a dash
		}
	}
	return args
}

// userEnv is the environment without what an enclosing guarded run put there.
func userEnv() engine.Env {
	env, _ := launcher.Unnested(os.Environ())
	return env
}

// workdir returns the working directory of an own subcommand.
func workdir(cmd *cobra.Command) (engine.Workdir, error) {
	dir, _ := cmd.Flags().GetString("chdir")
	return engine.OpenWorkdir(dir, userEnv())
}

// findEngine returns the engine that a run in w would use.
func findEngine(w engine.Workdir) (engine.Engine, error) {
	return launcher.FindEngine(engineSearch(w))
}

func engineSearch(w engine.Workdir) launcher.Search {
	return launcher.Search{Env: userEnv(), CalledAs: os.Args[0], Workdir: w}
}
