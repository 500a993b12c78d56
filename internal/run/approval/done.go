package approval

import (
	"fmt"
	"maps"

	"github.com/steadyplan/steadyplan/internal/diagnose/enginelog"
	"github.com/steadyplan/steadyplan/internal/diagnose/explain"
	"github.com/steadyplan/steadyplan/internal/guard"
	"github.com/steadyplan/steadyplan/internal/tf/plan"
	"github.com/steadyplan/steadyplan/internal/tf/state"
	"github.com/steadyplan/steadyplan/internal/tf/untyped"
)

// done is what an apply did at one address.
type done struct{ Created, Updated, Deleted bool }

// Apply is one apply that has ended.
type Apply struct {
	// Plan is the one that it applied, and State the one that it left.
	Plan    *plan.Plan
	State   *state.State
	Calls   []guard.Applied
	Errors  []enginelog.Error
	Harmful []explain.Harm
}

// Record takes in what an apply did. It goes by the state, and by the calls that the providers got, and
// fails where those leave a doubt.
func (b *Bounds) Record(apply Apply) error {
	steps, err := whatWasDone(apply.Plan, apply.State, apply.Calls)
	if err == nil {
		b.record(steps, apply.Errors, apply.Harmful)
	}
	return err
}

// Matches reports whether a plan has the very changes that the engine printed.
func Matches(p *plan.Plan, printed []enginelog.Change) bool {
	planned, shown := map[string]string{}, map[string]string{}
	for _, c := range p.Changes {
		if c.IsCurrent() && c.Action != plan.NoOp {
			planned[c.Address.String()] = c.Action.String()
		}
	}
	for _, c := range printed {
		// Under -json, the delete of a deposed object looks like that of the current one.
		_, isPlanned := planned[c.Address]
		if writes := c.Action.Creates() || c.Action == plan.Update; writes || isPlanned && shown[c.Address] == "" {
			shown[c.Address] = c.Action.String()
		}
	}
	return maps.Equal(planned, shown)
}

// transition is a change from one object to another, where zero stands for none.
type transition struct {
	resourceType string
	from, to     untyped.Fingerprint
}

func whatWasDone(approved *plan.Plan, now *state.State, applied []guard.Applied) (map[string]done, error) {
	objects := map[string][]state.Object{}
	for _, object := range now.Objects {
		objects[object.Address.String()] = append(objects[object.Address.String()], object)
	}
	// A change that leaves every value as it was shows only in the calls.
	calls, claimed := map[transition]int{}, map[transition]int{}
	for _, call := range applied {
		calls[transition{call.Type, call.Prior.Fingerprint(), call.Result.Fingerprint()}]++
	}

	all := map[string]done{}
	for _, change := range approved.Changes {
		if !change.IsCurrent() || change.Action == plan.NoOp {
			continue
		}
		address, before := change.Address.String(), change.Before.Fingerprint()
		current, setAside := standing(objects[address], before)
		changed := current != nil && current.Value.Fingerprint() != before
		if current != nil && !changed {
			call := transition{change.Address.Type, before, before}
			if change.Action.Creates() {
				call.from = untyped.Value{}.Fingerprint()
			}
			changed = calls[call] > 0
			claimed[call]++
			if changed && claimed[call] > calls[call] {
				return nil, fmt.Errorf("%s is alike in every value to another resource, and only some were applied",
					address)
			}
		}
		step := done{Created: changed && change.Action.Creates(), Updated: changed && change.Action == plan.Update}
		step.Deleted = change.Action.Destroys() && (current == nil || step.Created) && !setAside
		all[address] = step
	}
	return all, nil
}

// standing returns the current one of an address's objects, and whether an old one has been set aside.
func standing(objects []state.Object, old untyped.Fingerprint) (current *state.Object, setAside bool) {
	for i, object := range objects {
		if object.Deposed == "" {
			current = &objects[i]
		} else if object.Value.Fingerprint() == old {
			setAside = true
		}
	}
	return current, setAside
}
