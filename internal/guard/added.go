package guard

import (
	"context"
	"fmt"

	"github.com/zclconf/go-cty/cty"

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
func (f Final) giveUpAdded(
	ctx context.Context, call relay.Call, next relay.Handler, response provider.PlanResponse,
) provider.PlanResponse {
	request, owner := provider.PlanRequest(call.Request), f.guard.providerOf(call.Conn)
	if owner == nil || response.Diagnostics().HasError() || request.Prior().Untyped().IsNull() {
		return response
	}
	decode := func() (*planning, error) { return f.guard.decode(owner, request, response) }
	var givesUp bool
	_ = safely(func() error { // after a fault of ours, the provider's answer stands
		if f.saved != nil {
			givesUp = f.saved.isAddedAndBreaks(request, decode, func(request provider.PlanRequest) ([]byte, error) {
				call.Request = request
				return next(ctx, call)
			})
		} else {
			givesUp = f.isListedAndBreaks(request, decode)
		}
		return nil
	})
	if !givesUp {
		return response
	}
	f.guard.ledger.warn(fmt.Sprintf("an update of a %s that steadyplan had added turned out otherwise than planned, "+
		"and was left out, as it is without steadyplan. Plan again to see it", request.Type()))
	return response.WithPlanned(request.Prior())
}

func (f Final) isListedAndBreaks(request provider.PlanRequest, decode func() (*planning, error)) bool {
	if len(f.added) == 0 {
		return false
	}
	first, isAdded := f.added[addedObject{request.Type(), request.Prior().Untyped().Fingerprint()}]
	if !isAdded {
		return false
	}
	final, err := decode()
	if err != nil {
		return false
	}
	promised, err := first.Decode(final.Block.Type())
	return err == nil && final.breaks(promised)
}

// breaks reports whether the engine would refuse a final plan after the first plan of an update.
func (p *planning) breaks(first cty.Value) bool {
	return p.Action.Replaces() || len(contract.Compatible(p.Block, first, p.Planned)) > 0
}
