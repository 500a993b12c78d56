package rehearse

import (
	"bytes"
	"maps"
	"reflect"
	"slices"
	"sync"

	"github.com/steadyplan/steadyplan/internal/diagnose/enginelog"
	"github.com/steadyplan/steadyplan/internal/guard"
	"github.com/steadyplan/steadyplan/internal/report"
	"github.com/steadyplan/steadyplan/internal/tf/addr"
	"github.com/steadyplan/steadyplan/internal/tf/plan"
)

// This file finds the addresses of the real run's calls, at the least cost.

// addressFinder returns the instances that a turn of the real run was about, or none if that cannot be told.
type addressFinder func(*turn) []string

// newAddressFinder takes what Summarize does.
func (r *Rehearsal) newAddressFinder(own func() *plan.Plan, printed []enginelog.Change) addressFinder {
	byType := sync.OnceValue(func() map[string][]string { return r.addressesByType(printed) })
	return func(t *turn) []string {
		if p := own(); p != nil {
			return spell(addressesIn(findIn(p, t.answer)))
		}
		if addresses := byType()[t.call.request.Type()]; len(addresses) > 0 && r.rehearsedPlan() == nil {
			return addresses
		}
		if r.Plan() == nil {
			return nil
		}
		return spell(r.addressesOf(r.best, t))
	}
}

// addressesByType lists the printed changes of each type for which that is all that it takes: the same
// is to be said of every one of them. That spares most applies a side plan.
func (r *Rehearsal) addressesByType(printed []enginelog.Change) map[string][]string {
	addresses, unclear := map[string][]string{}, map[string]bool{}
	for _, change := range printed {
		parsed, err := addr.Parse(change.Address)
		switch {
		case err != nil || parsed.Mode != addr.Managed:
		case change.Action.Replaces():
			unclear[parsed.Type] = true // it has two calls
		case change.Action == plan.Create || change.Action == plan.Update:
			addresses[parsed.Type] = append(addresses[parsed.Type], parsed.String())
		}
	}
	said := map[string][]report.Report{}
	for _, t := range r.real.allTurns() {
		if resourceType := t.call.request.Type(); t.answer.Noteworthy() {
			said[resourceType] = append(said[resourceType], guard.Summarize([]guard.Answer{t.answer}))
			// A call that plans nothing has no printed change.
			unclear[resourceType] = unclear[resourceType] ||
				bytes.Equal(t.call.request.Prior(), t.answer.Response.Planned())
		}
	}
	maps.DeleteFunc(addresses, func(resourceType string, listed []string) bool {
		reports := said[resourceType]
		differs := func(other report.Report) bool { return !reflect.DeepEqual(other, reports[0]) }
		return unclear[resourceType] || len(reports) != len(listed) || slices.ContainsFunc(reports, differs)
	})
	return addresses
}

func spell(addresses []addr.Resource) []string {
	spelled := make([]string, len(addresses))
	for i, address := range addresses {
		spelled[i] = address.String()
	}
	return spelled
}
