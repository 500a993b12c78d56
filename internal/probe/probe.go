// Package probe finds plan-time faults in a provider from its binary alone, and
// groups them by cause. The command `steadyplan probe` calls it. It never asks a
// provider to create, read, import or delete anything.
//
// This package runs the stages in order, and its subpackages do the work:
//
//	providerconfig, example  read the user's dummy settings and examples
//	driver                   keeps provider processes running
//	search                   finds the faults of one resource type, using
//	  scenario                 to describe a change,
//	  draft                    to make up configurations that the provider accepts,
//	  ask                      to put questions to the provider
//	reproducer               writes a fault as a configuration
//	verify                   puts reproducers to a real engine
//	cause                    tells which faults share a cause, and how to mend it
//	output                   writes the reports
package probe

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/steadyplan/steadyplan/internal/plugin/provider"
	"github.com/steadyplan/steadyplan/internal/probe/driver"
	"github.com/steadyplan/steadyplan/internal/probe/example"
	"github.com/steadyplan/steadyplan/internal/probe/providerconfig"
	"github.com/steadyplan/steadyplan/internal/probe/reproducer"
	"github.com/steadyplan/steadyplan/internal/probe/search"
	"github.com/steadyplan/steadyplan/internal/report"
	"github.com/steadyplan/steadyplan/internal/tf/engine"
)

// DefaultTimeout limits one call to the provider.
const DefaultTimeout = 20 * time.Second

// Options say what to probe, and how. Only Subject and Out are required.
type Options struct {
	Subject Subject
	// Out is the directory for reproducers.
	Out string
	// ProviderConfig and Baseline are file names, and Examples is a directory.
	ProviderConfig, Baseline, Examples string
	// Resources holds globs of resource types.
	Resources []string
	Shard     Shard
	Seed      uint64
	Budget    Budget
	Timeout   time.Duration
	// Jobs is the number of provider processes.
	Jobs int
	// Verify puts the findings, at most VerifyLimit unless that is zero, to
	// Engine, which is run with Env.
	Verify      bool
	VerifyLimit int
	Engine      engine.Engine
	Env         engine.Env
	// Progress is called now and then, never concurrently.
	Progress func(Progress)
}

// Progress tells how far a stage has come.
type Progress struct {
	Stage                 string
	Done, Total, Findings int
}

// run is the state of one probe.
type run struct {
	Options
	deadline time.Time

	// These come from the user's files.
	settings providerconfig.File
	examples example.Set
	known    baseline

	sandbox *driver.Sandbox
	// processes are configured with the settings, and halfConfigured with one of them unknown.
	processes      []*driver.Process
	halfConfigured []search.HalfConfigured
	// started lists all of those, in order to close them.
	started []*driver.Process

	schemas  *provider.Schemas
	provider reproducer.Provider
	// redact keeps the user's values out of a provider's messages.
	redact *strings.Replacer
	result Result
}

// Run probes a provider and writes the reproducers. If it fails midway, it
// returns what it had found along with the error.
func Run(ctx context.Context, options Options) (*Result, error) {
	r, err := newRun(options)
	if err != nil {
		return nil, err
	}
	defer r.sandbox.Close()
	defer r.closeProcesses()
	types, err := r.start(ctx)
	if err != nil {
		return nil, err
	}
	searchErr := r.searchAll(ctx, types)
	r.closeProcesses()
	if r.sandbox.Refused() > 0 {
		r.warn("the provider's HTTP requests were refused, so plans that need its API are not covered")
	}
	r.assignCauses()
	err = errors.Join(searchErr, r.writeReproducers())
	if err == nil && r.Verify {
		err = r.verify(ctx)
	}
	r.result.Causes = causesOf(r.result.Findings)
	return &r.result, err
}

// newRun checks all that can be checked before a provider is started.
func newRun(options Options) (*run, error) {
	r := &run{Options: options, redact: strings.NewReplacer()}
	r.Timeout = cmp.Or(r.Timeout, DefaultTimeout)
	if r.Progress == nil {
		r.Progress = func(Progress) {}
	}
	if r.Budget.Time > 0 {
		r.deadline = time.Now().Add(r.Budget.Time)
	}
	err := r.readInputs()
	if err != nil {
		return nil, err
	}
	r.Out, err = filepath.Abs(r.Out)
	if err != nil {
		return nil, err
	}
	r.sandbox, err = driver.NewSandbox()
	return r, err
}

// start configures the provider, and returns the resource types to search.
func (r *run) start(ctx context.Context) ([]string, error) {
	r.Progress(Progress{Stage: "starting the provider"})
	if err := r.readSchemas(ctx); err != nil {
		return nil, err
	}
	all := r.schemas.ResourceTypes()
	types, err := selectTypes(all, r.Resources, r.Shard)
	if err != nil {
		return nil, err
	}
	r.Budget.Calls = cmp.Or(r.Budget.Calls, defaultCalls(len(all)))
	r.result = Result{
		Report: report.Report{}.Normalized(), Findings: []Finding{}, Coverage: make([]Coverage, len(types)),
		Seed: r.Seed,
	}
	r.nameProvider(all)
	if err := r.checkExamples(all); err != nil {
		return nil, err
	}
	if err := r.configure(ctx); err != nil {
		const advice = "Pass --provider-config FILE.tf, with a provider block of dummy settings that needs no network"
		return nil, fmt.Errorf("%s\n%s", r.redact.Replace(err.Error()), advice)
	}
	if err := os.MkdirAll(r.Out, 0o755); err != nil {
		return nil, fmt.Errorf("cannot make the output directory; choose another with --out: %w", err)
	}
	return types, nil
}

func (r *run) warn(format string, args ...any) {
	r.result.Warnings = append(r.result.Warnings, fmt.Sprintf(format, args...))
}
