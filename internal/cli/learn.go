package cli

import (
	"github.com/spf13/cobra"

	"github.com/steadyplan/steadyplan/internal/diagnose/learn"
	"github.com/steadyplan/steadyplan/internal/report"
	"github.com/steadyplan/steadyplan/internal/run"
	"github.com/steadyplan/steadyplan/internal/tf/engine"
)

// commandsFor spells the commands that an own subcommand recommends.
func commandsFor(cmd *cobra.Command) report.Commands {
	var line engine.CommandLine
	if chdir := cmd.Flag("chdir"); chdir != nil && chdir.Changed {
		line.Global = []string{"-chdir=" + chdir.Value.String()}
	}
	return run.CommandsFor(line, userEnv())
}

func newLearnCommand() *cobra.Command {
	var tolerate bool
	command := &cobra.Command{
		Use:   "learn",
		Short: "Add the rules that would have prevented the last failure to .steadyplan.hcl",
		Long: `Add to .steadyplan.hcl rules for the values that were last seen to change during
an apply, and show what each rule will do to the readers of its value.

Where a configured value came back different, no rule helps. learn then shows a
tolerate block that would accept the result, and adds it only with --tolerate.

It writes no values, leaves the rest of the file as it is, and asks nothing.
Running it twice is the same as running it once.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			w, err := workdir(cmd)
			if err != nil {
				return err
			}
			e, _ := findEngine(w) // only to know whether .tofu files count
			options := learn.Options{
				Dir: w.Dir, DataDir: w.DataDir, Tofu: e.Tofu, Getenv: userEnv().Get,
				Tolerate: tolerate, Commands: commandsFor(cmd),
			}
			return learn.Run(options, cmd.OutOrStdout())
		},
	}
	command.Flags().BoolVar(&tolerate, "tolerate", false,
		"also add the tolerate blocks, which accept a configured value that comes back different")
	return command
}
