package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/steadyplan/steadyplan/internal/probe"
	"github.com/steadyplan/steadyplan/internal/probe/output"
)

// The probe's exit statuses, besides 0 for no new fault.
const (
	probeFoundFaults = 1
	probeCouldNotRun = 2
)

const maxProbeJobs = 64

const probeHelp = `Probe finds the plan-time faults of a provider from its binary alone. It makes up
configurations, plans them with values unknown and then known, and writes a
reproducer for each fault. It groups the faults by cause, worst first, and writes
a bug report with a mend for each cause. It never creates, reads, imports or
deletes anything, and the provider gets neither your environment nor your home
directory.

BINARY is a provider's executable; ADDRESS is a provider that init has installed
in this directory.

Exit status: 0 for no new fault, 1 for faults, 2 if the probe could not run.`

type probeFlags struct {
	probe.Options
	source string
	asJSON bool
}

func newProbeCommand() *cobra.Command {
	var f probeFlags
	command := &cobra.Command{
		Use:   "probe [flags] BINARY|ADDRESS",
		Short: "Find a provider's inconsistent plans before its users do",
		Long:  probeHelp,
		Example: `  steadyplan probe acme/cloud
  steadyplan probe --provider-config dummy.tf --verify ./terraform-provider-cloud
  steadyplan probe --examples ./examples ./terraform-provider-cloud
  steadyplan probe --shard 2/4 --baseline known.json ./terraform-provider-cloud`,
		RunE: func(command *cobra.Command, args []string) error {
			faults, err := f.run(command, args)
			switch {
			case err != nil:
				return exitError{probeCouldNotRun, err}
			case faults > 0:
				return exitError{code: probeFoundFaults}
			default:
				return nil
			}
		},
	}
	command.SetFlagErrorFunc(func(_ *cobra.Command, err error) error { return exitError{probeCouldNotRun, err} })
	f.declare(command)
	return command
}

func (f *probeFlags) declare(command *cobra.Command) {
	flags := command.Flags()
	flags.StringVar(&f.source, "source", "",
		"the provider's `ADDRESS` in reproducers, if the binary's path does not tell it")
	flags.StringVar(&f.ProviderConfig, "provider-config", "",
		"a `FILE` with a provider block of dummy settings, which reproducers repeat")
	flags.StringVar(&f.Examples, "examples", "",
		"a `DIR` of real configurations to start from, whose values reproducers repeat")
	flags.StringVar(&f.Out, "out", "probe-results", "the `DIR` for reports and reproducers")
	flags.BoolVar(&f.asJSON, "json", false, "print the report as JSON instead of the summary")
	flags.BoolVar(&f.Verify, "verify", false,
		"confirm each fault on the real engine, and tell whether a repair or stages take care of it")
	flags.IntVar(&f.VerifyLimit, "verify-limit", 0, "verify only `N` faults, taken from each cause in turn")
	flags.StringArrayVar(&f.Resources, "resource", nil,
		"probe only the resource types that match this `GLOB` (repeatable)")
	flags.Uint64Var(&f.Seed, "seed", 1, "the number `N` from which values are made up")
	flags.Var(&f.Budget, "budget",
		"the effort for each resource type in provider calls, or a time limit for the search")
	flags.Var(&f.Shard, "shard", "probe only the I-th of N parts of the resource types")
	flags.StringVar(&f.Baseline, "baseline", "", "an earlier report `FILE`, whose faults do not fail this run")
	flags.DurationVar(&f.Timeout, "timeout", probe.DefaultTimeout, "how long one provider call may take")
	flags.IntVar(&f.Jobs, "jobs", 0, "run `N` provider processes, at least 2 (default: one a core, up to 4)")
}

// complete checks the command line and fills in the options that follow from it.
func (f *probeFlags) complete(command *cobra.Command, args []string) error {
	switch {
	case len(args) != 1:
		return errors.New("probe takes one provider: the path of its binary, or the address of one installed here")
	case f.Timeout <= 0:
		return errors.New("--timeout must be a positive duration, such as 20s")
	case f.Jobs < 0 || f.Jobs > maxProbeJobs:
		return fmt.Errorf("--jobs must be at most %d, and not negative", maxProbeJobs)
	case f.VerifyLimit < 0:
		return errors.New("--verify-limit must not be negative")
	}
	w, err := workdir(command)
	if err != nil {
		return err
	}
	for _, name := range []*string{&f.Out, &f.ProviderConfig, &f.Baseline, &f.Examples} {
		if *name != "" {
			*name = w.Resolve(*name)
		}
	}
	f.Env = userEnv()
	f.Out = cmp.Or(f.Out, w.Dir)
	f.Verify = f.Verify || f.VerifyLimit > 0
	f.Subject, err = probe.Locate(args[0], f.source, w, f.Env)
	if err != nil || !f.Verify {
		return err
	}
	f.Engine, err = findEngine(w)
	if err != nil {
		return fmt.Errorf("--verify needs an engine: %w", err)
	}
	return nil
}

// run returns the number of faults that are not in the baseline.
func (f *probeFlags) run(command *cobra.Command, args []string) (int, error) {
	if err := f.complete(command, args); err != nil {
		return 0, err
	}
	result, err := f.probe(command)
	if result == nil {
		return 0, err
	}
	err = errors.Join(err, output.Save(f.Out, result))
	if f.asJSON {
		err = errors.Join(err, output.JSON(command.OutOrStdout(), result))
	} else {
		err = errors.Join(err, output.Text(command.OutOrStdout(), result, f.Out))
	}
	totals := result.Totals()
	if err == nil && totals.Types > 0 && totals.Covered+totals.Findings == 0 {
		err = errors.New("no resource type could be planned; the report says why")
	}
	return totals.New, err
}

// probe runs the probe until it is done or interrupted, with progress at a terminal.
func (f *probeFlags) probe(command *cobra.Command) (*probe.Result, error) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	file, isFile := command.ErrOrStderr().(*os.File)
	if isFile && term.IsTerminal(int(file.Fd())) && f.Env.Get("TERM") != "dumb" {
		meter := output.Meter{Terminal: file}
		defer meter.Erase()
		f.Progress = meter.Show
	}
	return probe.Run(ctx, f.Options)
}
