package guard

import (
	"fmt"

	"github.com/steadyplan/steadyplan/internal/plugin/provider"
	"github.com/steadyplan/steadyplan/internal/plugin/relay"
	"github.com/steadyplan/steadyplan/internal/tf/contract"
	"github.com/steadyplan/steadyplan/internal/tf/untyped"
)

// This file gives up an update that only we have brought about, where it would stop the apply. Without us the
// resource had no change, and would not have been planned again.

// AddedUpdate is the first plan of such an update.
type AddedUpdate struct {
	Type           string
	Prior, Planned provider.Encoded
}

type addedObject struct {
	resourceType string
	prior        untyped.Fingerprint
}

// WithAdded returns the guard for an apply whose plan has these updates.
func (f Final) WithAdded(updates []AddedUpdate) Final {
	f.added = map[addedObject]provider.Encoded{}
	for _, update := range updates {
		f.added[addedObject{update.Type, update.Prior.Untyped().Fingerprint()}] = update.Planned
	}
	return f
}

// giveUpAdded answers that nothing changes, if the engine would refuse the final plan of an added update.
func (f Final) giveUpAdded(call relay.Call, response provider.PlanResponse) provider.PlanResponse {
	if len(f.added) == 0 || response.Diagnostics().HasError() {
		return response
	}
	request, owner := provider.PlanRequest(call.Request), f.guard.providerOf(call.Conn)
	first, isAdded := f.added[addedObject{request.Type(), request.Prior().Untyped().Fingerprint()}]
	if !isAdded || owner == nil {
		return response
	}
	final, err := f.guard.decode(owner, request, response)
	if err != nil {
		return response
	}
	promised, err := first.Decode(final.Block.Type())
	if err != nil || !final.Action.Replaces() && len(contract.Compatible(final.Block, promised, final.Planned)) == 0 {
		return response
	}
	f.guard.ledger.warn(fmt.Sprintf("an update of a %s that steadyplan had added turned out otherwise than planned, "+
		"and was left out, as it is without steadyplan. Plan again to see it", request.Type()))
	return response.WithPlanned(request.Prior())
}
