package probe

import (
	"cmp"
	"context"
	"runtime"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/steadyplan/steadyplan/internal/plugin/provider"
	"github.com/steadyplan/steadyplan/internal/probe/driver"
	"github.com/steadyplan/steadyplan/internal/probe/providerconfig"
	"github.com/steadyplan/steadyplan/internal/probe/search"
	"github.com/steadyplan/steadyplan/internal/report"
	"github.com/steadyplan/steadyplan/internal/tf/schema"
)

const (
	// minJobs is two, to tell whether plans repeat in another process.
	minJobs        = 2
	maxDefaultJobs = 4
	// maxHalfConfigured bounds the processes that each have a setting unknown.
	maxHalfConfigured = 4
)

// newProcess returns a provider process that starts when it is first called.
func (r *run) newProcess() *driver.Process {
	process := &driver.Process{Sandbox: r.sandbox, Binary: r.Subject.Binary, Timeout: r.Timeout}
	r.started = append(r.started, process)
	return process
}

func (r *run) closeProcesses() {
	for _, process := range r.started {
		process.Close()
	}
}

func (r *run) readSchemas(ctx context.Context) error {
	jobs := cmp.Or(r.Jobs, min(runtime.NumCPU(), maxDefaultJobs))
	for range max(jobs, minJobs) {
		r.processes = append(r.processes, r.newProcess())
	}
	var err error
	r.schemas, err = r.processes[0].Schemas(ctx)
	return err
}

// configure hands the settings to every process, and tries them on the first.
func (r *run) configure(ctx context.Context) error {
	block, err := r.schemas.Provider()
	if err != nil {
		return err
	}
	settings, err := r.settings.Decode(block)
	if err != nil {
		return err
	}
	r.redact = redactor("(a setting)", settings)
	encoded, err := provider.Encode(settings, block.Type())
	if err != nil {
		return err
	}
	for _, process := range r.processes {
		process.Settings, process.SkipSchema = encoded, r.schemas.CallOptional()
	}
	if err := r.processes[0].Configure(ctx); err != nil {
		return err
	}
	return r.configureHalves(ctx, block, settings)
}

// configureHalves starts a process for each way in which a setting can be
// unknown. A provider may refuse to work like that, which is no fault.
func (r *run) configureHalves(ctx context.Context, block *schema.Block, settings cty.Value) error {
	var refused, surplus []string
	for _, setting := range providerconfig.Unknowns(block, settings) {
		if len(r.halfConfigured) == maxHalfConfigured {
			surplus = append(surplus, setting.Name())
			continue
		}
		encoded, err := provider.Encode(providerconfig.Hide(settings, setting), block.Type())
		if err != nil {
			return err
		}
		process := r.newProcess()
		process.Settings, process.SkipSchema, process.Light = encoded, r.schemas.CallOptional(), true
		if process.Configure(ctx) != nil {
			refused = append(refused, setting.Name())
			continue
		}
		r.halfConfigured = append(r.halfConfigured, search.HalfConfigured{Setting: setting, Provider: process})
	}
	if len(refused) > 0 {
		names := report.Names(slices.Compact(refused), 3)
		r.warn("the provider cannot be configured while %s is unknown, so that was not tried", names)
	}
	if len(surplus) > 0 {
		names := report.Names(slices.Compact(surplus), 3)
		r.warn("at most %d unknown settings are tried, which left out %s", maxHalfConfigured, names)
	}
	return ctx.Err()
}
