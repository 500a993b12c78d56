package guard

import (
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/steadyplan/steadyplan/internal/plugin/provider"
	"github.com/steadyplan/steadyplan/internal/report"
	"github.com/steadyplan/steadyplan/internal/tf/plan"
	"github.com/steadyplan/steadyplan/internal/tf/values"
)

// approved is the plan that an apply follows.
type approved struct {
	*plan.Plan
	// unchangedBlocks holds the blocks that have an instance whose values all stay, and updatesNoValue says
	// that one of those is an update all the same.
	unchangedBlocks map[string]bool
	updatesNoValue  bool
}

func newApproved(changes []*plan.Change) *approved {
	a := &approved{Plan: &plan.Plan{Changes: changes}, unchangedBlocks: map[string]bool{}}
	for _, change := range changes {
		if change.IsCurrent() && (change.Action == plan.NoOp || change.UpdatesOnlySensitivity()) {
			a.unchangedBlocks[change.Address.Block().String()] = true
			a.updatesNoValue = a.updatesNoValue || change.Action == plan.Update
		}
	}
	return a
}

// keepUnknowns leaves unknown in a final plan the computed attributes
// that the approved plan left unknown. A provider that is checked strictly
// would otherwise be held to a value that the first plan already gave up on.
func (a *approved) keepUnknowns(p *planning) []edit {
	var edits []edit
	for _, path := range a.UnknownPaths(p.Type) {
		planned, ok := values.At(p.Planned, path)
		if !ok || !planned.IsKnown() || p.Action.Replaces() || !p.IsLeftToProvider(path) {
			continue
		}
		if a.LeftUnknown(p.Type, p.Prior, p.Planned, path) {
			edits = append(edits, edit{
				Path: path, Value: cty.UnknownVal(planned.Type()), Reason: report.ApprovedUnknown, Invisible: true,
			})
		}
	}
	return edits
}

// keepUnchanged holds a final plan to an approved update that changes no value, and so keeps a shield in place.
//
// Terraform 1.5 forgets that a value is sensitive once it is unknown. For that alone it plans an update
// of a shielded reader, and so plans the reader again during the apply. If the widened value has
// changed by then, the provider asks for a change that nobody approved, and the apply would stop.
func (a *approved) keepUnchanged(request provider.PlanRequest, response provider.PlanResponse) provider.PlanResponse {
	if !a.updatesNoValue {
		return response
	}
	twins := a.FindObject(request.Type(), request.Prior().Untyped())
	changesValues := func(c *plan.Change) bool { return c.Action == plan.Update && !c.UpdatesOnlySensitivity() }
	if !slices.ContainsFunc(twins, (*plan.Change).UpdatesOnlySensitivity) || slices.ContainsFunc(twins, changesValues) {
		return response
	}
	return response.WithPlanned(request.Prior())
}
