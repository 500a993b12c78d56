package guard

import (
	"github.com/steadyplan/steadyplan/internal/plugin/provider"
	"github.com/steadyplan/steadyplan/internal/tf/plan"
	"github.com/steadyplan/steadyplan/internal/tf/untyped"
)

// This file keeps a shield in place during the apply.
//
// Terraform 1.5 forgets that a value is sensitive once it is unknown. For that alone it plans an update
// of a shielded reader, and so plans the reader again during the apply. If the widened value has
// changed by then, the provider asks for a change that nobody approved, and the apply would stop.

// storedObject is an existing object, as far as a call without an address can tell.
type storedObject struct {
	resourceType string
	value        untyped.Fingerprint
}

// unchangedObjects tells, for each object that a plan updates, whether all its values stay.
func unchangedObjects(changes []*plan.Change) map[storedObject]bool {
	unchanged := map[storedObject]bool{}
	for _, change := range changes {
		if change.Action != plan.Update {
			continue
		}
		object := storedObject{change.Address.Type, change.Before.Fingerprint()}
		twinsStay, hasTwin := unchanged[object]
		unchanged[object] = change.UpdatesOnlySensitivity() && (twinsStay || !hasTwin)
	}
	return unchanged
}

// keepUnchanged holds a final plan to an approved update that changes no value. The engine makes no
// call to apply that, and the next plan catches up, as it would without us.
func (a *approved) keepUnchanged(request provider.PlanRequest, response provider.PlanResponse) provider.PlanResponse {
	if len(a.unchanged) == 0 || !a.unchanged[storedObject{request.Type(), request.Prior().Untyped().Fingerprint()}] {
		return response
	}
	return response.WithPlanned(request.Prior())
}
