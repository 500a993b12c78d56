package approval

import (
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/steadyplan/steadyplan/internal/diagnose/enginelog"
	"github.com/steadyplan/steadyplan/internal/tf/attrpath"
	"github.com/steadyplan/steadyplan/internal/tf/plan"
	"github.com/steadyplan/steadyplan/internal/tf/values"
)

// History is what the stages of one command have done. No stage may repeat any of it, or destroy what
// another has created, so that the command ends, and costs no object its life.
type History struct {
	created map[string]bool
	// updates holds the updates that were made, as planned. One that no plan is at hand for is nil.
	updates map[string][]*plan.Change
	// last holds the latest change at each address, and order the stage in which it was made.
	last   map[string]*plan.Change
	order  map[string]int
	stages int
	// settled holds the addresses that a plan has shown without a change, since their latest.
	settled map[string]bool
	// failed holds those whose latest change has begun, and not completed.
	failed map[string]bool
}

// NewHistory returns that of a command which has done nothing yet.
func NewHistory() *History {
	return &History{
		created: map[string]bool{}, failed: map[string]bool{}, updates: map[string][]*plan.Change{},
		last: map[string]*plan.Change{}, order: map[string]int{}, settled: map[string]bool{},
	}
}

// Record takes in one apply. planned is a plan that has its changes, and may be nil.
func (h *History) Record(planned *plan.Plan, log enginelog.Log) {
	h.stages++
	var changes map[string]*plan.Change
	if planned != nil {
		changes = planned.ByAddress()
	}
	// A step that has begun has reached the provider, whatever came of it.
	for _, step := range log.Started {
		switch step.Action {
		case plan.Create:
			h.created[step.Address] = true
		case plan.Update:
			h.updates[step.Address] = append(h.updates[step.Address], changes[step.Address])
		default:
			continue
		}
		h.last[step.Address], h.order[step.Address], h.settled[step.Address] = changes[step.Address], h.stages, false
		h.failed[step.Address] = true
	}
	for _, step := range log.Completed {
		if step.Action != plan.Delete {
			delete(h.failed, step.Address)
		}
	}
}

// Repeat is a change that has come back.
type Repeat struct {
	*plan.Change
	// Earlier is the one that was made. It is nil if no plan of it was at hand.
	Earlier *plan.Change
	// UndoneBy lists what has been applied since the object was last seen without a change.
	UndoneBy []string
	// Failed says that the earlier one did not complete, so that this is no change which recurs.
	Failed bool
}

// Divide sorts the changes of a new plan into those that have come back, and those still to be made.
func (h *History) Divide(next *plan.Plan) (repeats []Repeat, remaining []*plan.Change) {
	for _, c := range managedChanges(next) {
		address := c.Address.String()
		switch {
		case c.Action == plan.NoOp && !c.Imports && c.MovedFrom == "":
			h.settled[address] = true
		case c.Deposed == "" && h.repeats(c):
			repeats = append(repeats, Repeat{c, h.last[address], h.appliedSinceSettled(address), h.failed[address]})
		default:
			remaining = append(remaining, c)
		}
	}
	return repeats, remaining
}

func (h *History) repeats(c *plan.Change) bool {
	address := c.Address.String()
	if c.Action != plan.Update {
		return h.created[address] && c.Action != plan.NoOp
	}
	// An update may well follow a create, or an update of something else, and then stay.
	return slices.ContainsFunc(h.updates[address], func(earlier *plan.Change) bool {
		return earlier == nil || len(h.updates[address]) > 1 || writesAgain(earlier, c)
	})
}

// writesAgain reports whether an update writes nothing that an earlier one did not.
func writesAgain(earlier, c *plan.Change) bool {
	written := values.Departures(earlier.Before.Cty(), earlier.After.Cty(), cty.DynamicPseudoType)
	isNew := func(path attrpath.Path) bool { return !slices.ContainsFunc(written, path.Overlaps) }
	return !slices.ContainsFunc(values.Departures(c.Before.Cty(), c.After.Cty(), cty.DynamicPseudoType), isNew)
}

func (h *History) appliedSinceSettled(address string) []string {
	if !h.settled[address] {
		return nil
	}
	var since []string
	for other, stage := range h.order {
		if stage == h.stages && stage > h.order[address] {
			since = append(since, other)
		}
	}
	slices.Sort(since)
	return since
}

// Forbidden lists the printed changes that would destroy what the command has created.
func (h *History) Forbidden(printed []enginelog.Change) []string {
	var addresses []string
	for _, change := range printed {
		if change.Action.Destroys() && !change.Deposed && h.created[change.Address] {
			addresses = append(addresses, change.Address)
		}
	}
	return addresses
}
