package cli

import (
	"fmt"
	"io"
	"io/fs"
	"os"
	"runtime/debug"
	"slices"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/steadyplan/steadyplan/internal/diagnose/enginelog"
	"github.com/steadyplan/steadyplan/internal/diagnose/explain"
	"github.com/steadyplan/steadyplan/internal/report"
	"github.com/steadyplan/steadyplan/internal/tf/config"
	"github.com/steadyplan/steadyplan/internal/tf/engine"
	"github.com/steadyplan/steadyplan/internal/tf/graph"
)

func newExplainCommand() *cobra.Command {
	var asJSON, asMarkdown bool
	command := &cobra.Command{
		Use:   "explain [FILE]",
		Short: "Find the cause of an inconsistent plan in the log of a failed apply",
		Long: `Explain reads the output of a failed apply from FILE or standard input, groups its
errors by cause, and says what to do about each. It never prints a value.

Run it in the configuration's directory to have it name the attribute or file
that really changed. A log made with TF_LOG=WARN makes that certain.`,
		Example: `  steadyplan explain apply.log
  terraform apply -auto-approve 2>&1 | tee /dev/stderr | steadyplan explain
  steadyplan explain --markdown apply.log > issue.md`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			// A log of any size must fit beside the job that wrote it.
			defer debug.SetGCPercent(debug.SetGCPercent(25))
			w, err := workdir(command)
			if err != nil {
				return err
			}
			log, err := readExplainedLog(command, w, args)
			if err != nil {
				return err
			}
			r, out := explainLog(log, w, commandsFor(command)), command.OutOrStdout()
			env := userEnv()
			about := report.Run{Command: command.Name(), Directory: nameInRepository(unitDirectory(w, env), env)}
			publishMarkdown(r, about, env)
			switch {
			case asJSON:
				return r.WriteJSON(out)
			case len(r.Findings) == 0:
				fmt.Fprintln(out, nothingToExplain(log))
				return report.Report{Warnings: r.Warnings}.WriteText(command.ErrOrStderr())
			case asMarkdown:
				_ = report.Report{Warnings: r.Warnings}.WriteText(command.ErrOrStderr())
				return explain.WriteMarkdown(out, r.Findings)
			default:
				return r.WriteText(out)
			}
		},
	}
	command.Flags().BoolVar(&asJSON, "json", false, "write the findings as JSON")
	command.Flags().BoolVar(&asMarkdown, "markdown", false, "write a report for the tracker of the provider at fault")
	command.MarkFlagsMutuallyExclusive("json", "markdown")
	return command
}

func readExplainedLog(command *cobra.Command, w engine.Workdir, args []string) (enginelog.Log, error) {
	name, input := "standard input", command.InOrStdin()
	if len(args) == 1 && args[0] != "-" {
		file, err := os.Open(w.Resolve(args[0]))
		if err != nil {
			return enginelog.Log{}, fmt.Errorf("cannot read the log: %w", err)
		}
		defer file.Close()
		name, input = args[0], file
	} else if isTypedAt(input) {
		fmt.Fprintln(command.ErrOrStderr(), "steadyplan: paste the log, then press Ctrl-D on an empty line "+
			"(Ctrl-Z and Enter on Windows). Or run: steadyplan explain FILE")
	}
	log, err := enginelog.Read(input)
	if err != nil {
		return log, fmt.Errorf("cannot read %s: %w", report.Inert(name), err)
	}
	return log, nil
}

func isTypedAt(input io.Reader) bool {
	file, ok := input.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

func explainLog(log enginelog.Log, w engine.Workdir, commands report.Commands) report.Report {
	var r report.Report
	if log.Truncated {
		r.Warnings = append(r.Warnings, "the log has more errors or resources than explain keeps, so some are left out")
	}
	isExplained := func(e enginelog.Error) bool { return e.Kind != enginelog.Other || e.NotKnownYet }
	if !slices.ContainsFunc(log.Errors, isExplained) {
		return r
	}
	loaded, err := loadGraphToExplain(w)
	if err != nil {
		warning := "references were not followed, because the configuration here cannot be read: " + err.Error()
		r.Warnings = append(r.Warnings, warning)
	}
	facts := explain.FactsOf(log)
	facts.Graph, facts.Commands = loaded, commands
	r.Findings = slices.Concat(explain.Diagnose(facts).Findings, explain.UnknownInstances(facts))
	r.Progress = explain.Progress(facts)
	return r
}

// loadGraphToExplain reads the configuration in the working directory. It needs
// no engine: a log is often read on another machine than it was written on.
func loadGraphToExplain(w engine.Workdir) (*graph.Graph, error) {
	tofuFiles, _ := fs.Glob(os.DirFS(w.Dir), "*.tofu*")
	found, _ := findEngine(w)
	return graph.Load(config.Options{Dir: w.Dir, DataDir: w.DataDir, Tofu: found.Tofu || len(tofuFiles) > 0})
}

func nothingToExplain(log enginelog.Log) string {
	text := "The log has no inconsistent plan, inconsistent result or invalid plan error."
	if len(log.Errors) > 0 {
		return text + " It has " + report.Count(len(log.Errors), "error") +
			" of another kind, which steadyplan does not explain."
	}
	return text + " The engine writes errors to standard error, so capture it too: 2>&1"
}
