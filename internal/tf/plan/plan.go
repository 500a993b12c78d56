// Package plan is a saved plan: what the engine will do to each object.
//
// A run reads its plan once, from the file itself or, where that is encrypted, from the output of
// "show -json". The package runs no engine and knows no schema. A Plan holds secrets.
package plan

import (
	"encoding/json"
	"time"

	"github.com/zclconf/go-cty/cty"

	"github.com/steadyplan/steadyplan/internal/tf/addr"
	"github.com/steadyplan/steadyplan/internal/tf/untyped"
)

// Plan is a saved plan.
type Plan struct {
	EngineVersion string
	// Made is zero if the plan does not tell.
	Made time.Time
	// Changes has every instance of a managed resource, also those without a change, and the data
	// sources that are read during apply.
	Changes []*Change
	// ChangesOutputs says that a root output gets another value.
	ChangesOutputs bool
	// Invocations lists the addresses of the actions that the apply will invoke.
	Invocations []string
	// Variables holds the root variables' values, as JSON.
	Variables map[string]json.RawMessage

	// File is what only the file itself tells, and is nil for a plan that the engine showed.
	File *File
	// ShownConfig is the engine's account of the configuration, in a plan that it showed.
	ShownConfig json.RawMessage

	finder finder
}

// Change is the plan for one object.
type Change struct {
	Address addr.Resource
	// Deposed is the key of an old object that a replacement has set aside, or empty.
	Deposed string
	// MovedFrom is the address that the object has in the state, if that is another one.
	MovedFrom string
	// Provider is the provider's source address.
	Provider string
	Action   Action
	Reason   Reason
	// Imports says that the object comes into the state by this plan, from ImportID.
	Imports  bool
	ImportID string
	// Before is null for a create, and After for a delete.
	Before, After untyped.Value
	// Sensitive lists the parts of Before that the engine has marked as sensitive.
	Sensitive []cty.Path
}

// UpdatesOnlySensitivity reports whether the change is an update in which every value stays. The engine
// plans one where it has to store which values are sensitive, and applies it without the provider.
func (c *Change) UpdatesOnlySensitivity() bool {
	// A fingerprint is quick, but overlooks the order of a list.
	return c.Action == Update && c.Before.Fingerprint() == c.After.Fingerprint() &&
		c.Before.Cty().RawEquals(c.After.Cty())
}

// IsCurrent reports whether the change is to the object that a managed resource's address stands for.
func (c *Change) IsCurrent() bool { return c.Address.Mode == addr.Managed && c.Deposed == "" }

// Reason is why the engine replaces an object, where that is not the provider's wish.
type Reason uint8

// The reasons.
const (
	NoReason Reason = iota
	Tainted
	// ByRequest is the flag -replace.
	ByRequest
	// ByTriggers is the setting replace_triggered_by.
	ByTriggers
)

// ByAddress indexes the changes, without those to deposed objects.
func (p *Plan) ByAddress() map[string]*Change {
	index := make(map[string]*Change, len(p.Changes))
	for _, change := range p.Changes {
		if change.Deposed == "" {
			index[change.Address.String()] = change
		}
	}
	return index
}

// ChangesAnything reports whether the engine would ask before applying the plan.
func (p *Plan) ChangesAnything() bool {
	for _, change := range p.Changes {
		if change.Action != NoOp || change.Imports || change.MovedFrom != "" {
			return true
		}
	}
	return p.ChangesOutputs || len(p.Invocations) > 0
}

// add keeps a change, unless it is that of an ephemeral resource, which no state holds.
func (p *Plan) add(change *Change, address, previousAddress string) error {
	var err error
	change.Address, err = addr.Parse(address)
	if err != nil {
		return err
	}
	if previousAddress != address {
		change.MovedFrom = previousAddress
	}
	if change.Address.Mode != addr.Ephemeral {
		p.Changes = append(p.Changes, change)
	}
	return nil
}
