package foresee

import (
	"slices"

	"github.com/steadyplan/steadyplan/internal/report"
	"github.com/steadyplan/steadyplan/internal/tf/addr"
	"github.com/steadyplan/steadyplan/internal/tf/attrpath"
	"github.com/steadyplan/steadyplan/internal/tf/graph"
	"github.com/steadyplan/steadyplan/internal/tf/plan"
)

// This file finds the pending changes that unknown arguments wait for.

// WithWaits returns the report with what the unknown arguments behind each repair wait for. A repair
// is split where its resources wait for different things.
func (in Input) WithWaits(r report.Report) report.Report {
	pending := in.pending()
	var repairs []report.Repair
	for _, repair := range r.Repairs {
		for _, group := range in.byBlock(repair.Addresses, repair.Unknown, pending) {
			repair.Addresses, repair.WaitsFor = group.addresses, group.waitsFor
			repairs = append(repairs, repair)
		}
	}
	var withheld []report.Withheld
	for _, held := range r.Withheld {
		for _, group := range in.byBlock(held.Addresses, held.Unknown, pending) {
			held.Addresses, held.WaitsFor = group.addresses, group.waitsFor
			withheld = append(withheld, held)
		}
	}
	r.Repairs, r.Withheld = repairs, withheld
	return report.Merge(r)
}

// waiting is some instances that wait for the same resources.
type waiting struct{ addresses, waitsFor []string }

// byBlock returns a group for each block, and at least one.
func (in Input) byBlock(addresses, arguments []string, pending map[string][]addr.Resource) []waiting {
	if len(addresses) == 0 || len(arguments) == 0 {
		return []waiting{{addresses: addresses}}
	}
	var groups []waiting
	place := map[string]int{}
	for _, address := range addresses {
		block := addr.StripKeys(address)
		if _, seen := place[block]; !seen {
			place[block] = len(groups)
			groups = append(groups, waiting{waitsFor: in.waitsFor(block, arguments, pending)})
		}
		groups[place[block]].addresses = append(groups[place[block]].addresses, address)
	}
	return groups
}

// waitsFor names blocks, so that the same is said of all the instances of a fleet.
func (in Input) waitsFor(block string, arguments []string, pending map[string][]addr.Resource) []string {
	var sources []string
	for _, source := range in.readBy(block, arguments) {
		isMeant := func(instance addr.Resource) bool { return source.MayMean(addr.Resource{}, instance) }
		if slices.ContainsFunc(pending[source.Address], isMeant) {
			sources = append(sources, source.Address+source.Key)
		}
	}
	slices.Sort(sources)
	return slices.Compact(sources)
}

// pending lists the instances that the plan changes or reads, by block.
func (in Input) pending() map[string][]addr.Resource {
	pending := map[string][]addr.Resource{}
	for _, change := range in.Plan.Changes {
		if change.Action != plan.NoOp && change.Action != plan.Delete {
			block := change.Address.Block().String()
			pending[block] = append(pending[block], change.Address)
		}
	}
	return pending
}

// readBy lists what some arguments of a resource read, with no other managed resource in between.
func (in Input) readBy(address string, arguments []string) []graph.Source {
	if in.Graph == nil {
		return nil
	}
	var direct []graph.Source
	for _, argument := range arguments {
		path, _ := attrpath.Parse(argument) // the steps before a fault still enclose the argument
		for _, source := range in.Graph.Sources(address, path) {
			if source.Direct {
				direct = append(direct, source)
			}
		}
	}
	return direct
}
