package run

import (
	"bytes"
	"context"
	"crypto/sha256"
	"sync"

	"github.com/steadyplan/steadyplan/internal/plugin/provider"
	"github.com/steadyplan/steadyplan/internal/plugin/relay"
	"github.com/steadyplan/steadyplan/internal/tf/engine"
	"github.com/steadyplan/steadyplan/internal/tf/plan"
)

// This file finds out whether an apply has really left a reader stale. The value that it reads has changed,
// but what it makes of that may not have, and only the engine can say.

// outOfDate returns a test for an instance that the next plan would change. Its first call makes that plan,
// on the side and without a refresh. If there can be none, every instance passes.
func (c *command) outOfDate(o *outcome, reads *dataReads) func(address string) bool {
	changes := sync.OnceValue(func() map[string]*plan.Change {
		line := o.step.line.Afterwards().Without("replace", "refresh", "minimal-refresh").With("refresh", "false")
		var err error
		if o.step.saved != nil {
			line, err = c.WithVariablesOf(o.step.saved, withTargetsOf(o.step.saved, line))
		}
		if err != nil {
			return nil
		}
		defer c.Rest()
		next, err := c.SidePlan(context.Background(), line, o.step.env, reads.replaying)
		if err != nil || next.Plan == nil {
			return nil
		}
		return next.Plan.ByAddress()
	})
	return func(address string) bool {
		all := changes()
		return all == nil || all[address] != nil && all[address].Action != plan.NoOp
	}
}

// withTargetsOf returns a command line that covers what a plan does, if its file tells that.
func withTargetsOf(p *plan.Plan, line engine.CommandLine) engine.CommandLine {
	if p.File == nil {
		return line
	}
	return line.Without(engine.TargetFlags...).With("target", p.File.Targets...).With("exclude", p.File.Excludes...)
}

// dataReads remembers what a run's data sources said, so that such a plan need not read them again.
type dataReads struct {
	mu sync.Mutex
	// responses holds nil for a request that has had different answers, as from two aliases.
	responses map[dataRead][]byte
}

type dataRead struct {
	provider *relay.Relay
	request  [sha256.Size]byte
}

func newDataReads() *dataReads { return &dataReads{responses: map[dataRead][]byte{}} }

func dataReadOf(call relay.Call) dataRead {
	return dataRead{call.Conn.Relay(), sha256.Sum256(call.Request)}
}

// recording wraps the hook of the run.
func (d *dataReads) recording(hook relay.Hook) relay.Hook {
	return func(ctx context.Context, call relay.Call, next relay.Handler) ([]byte, error) {
		response, err := hook(ctx, call, next)
		if call.Method != provider.ReadData || err != nil {
			return response, err
		}
		read := dataReadOf(call)
		d.mu.Lock()
		defer d.mu.Unlock()
		if earlier, seen := d.responses[read]; !seen {
			d.responses[read] = response
		} else if !bytes.Equal(earlier, response) {
			d.responses[read] = nil
		}
		return response, nil
	}
}

// replaying is the hook of the plan afterwards.
func (d *dataReads) replaying(ctx context.Context, call relay.Call, next relay.Handler) ([]byte, error) {
	if call.Method == provider.ReadData {
		d.mu.Lock()
		response := d.responses[dataReadOf(call)]
		d.mu.Unlock()
		if response != nil {
			return response, nil
		}
	}
	return next(ctx, call)
}
