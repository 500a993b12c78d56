package run

import (
	"slices"

	"github.com/steadyplan/steadyplan/internal/diagnose/enginelog"
	"github.com/steadyplan/steadyplan/internal/report"
	"github.com/steadyplan/steadyplan/internal/tf/plan"
)

// This file tells from the engine's output what a stage has planned and done.

// changedAddresses lists the resources that a printed plan changes.
func changedAddresses(log enginelog.Log) []string {
	addresses := []string{}
	for _, change := range log.Planned {
		if change.Action != plan.Read {
			addresses = append(addresses, change.Address)
		}
	}
	return report.Unique(addresses)
}

// doneAddresses lists those of them whose steps have all completed.
func doneAddresses(log enginelog.Log) []string {
	completed := map[enginelog.Change]bool{}
	for _, step := range log.Completed {
		completed[enginelog.Change{Address: step.Address, Action: step.Action}] = true
	}
	steps := stepsOf(log.Planned)
	begins := addressesIn(steps)
	unfinished := addressesIn(slices.DeleteFunc(steps, func(step enginelog.Change) bool { return completed[step] }))
	isLeft := func(address string) bool { return !begins[address] || unfinished[address] }
	return slices.DeleteFunc(changedAddresses(log), isLeft)
}

// stepsOf returns the steps that a printed plan takes. A replacement is two.
func stepsOf(planned []enginelog.Change) []enginelog.Change {
	var steps []enginelog.Change
	for _, change := range planned {
		if change.Action.Destroys() {
			steps = append(steps, enginelog.Change{Address: change.Address, Action: plan.Delete})
		}
		if change.Action.Creates() {
			steps = append(steps, enginelog.Change{Address: change.Address, Action: plan.Create})
		}
		if change.Action == plan.Update {
			steps = append(steps, enginelog.Change{Address: change.Address, Action: plan.Update})
		}
	}
	return steps
}

// addressesIn returns the addresses of some steps.
func addressesIn(steps []enginelog.Change) map[string]bool {
	addresses := map[string]bool{}
	for _, step := range steps {
		addresses[step.Address] = true
	}
	return addresses
}
