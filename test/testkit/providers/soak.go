package main

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/steadyplan/steadyplan/test/testkit/journal"
)

// This file holds what the two providers of the soak test share: "legacy" on
// SDKv2 and "strict" on the framework. They keep nothing outside the state, so
// that two runs from one state can be compared. Every resource has:
//
//	name    tells the journal whose call this is, and is the id
//	value   is updated in place
//	note    is updated in place
//	keeper  forces replacement
//	token   follows value, and is planned as unknown when it will change
//	serial  follows value in a volatile or drifting resource, and is constant in the others
//	fixed   is constant
//	digest  is planned as known
//	home    is the provider's label at the time of creation
//
// A resource type is named after its fault.
const (
	sound    = "sound"    // none
	volatile = "volatile" // an update changes serial, which it planned as unchanged
	drifting = "drifting" // the same, and a read changes it too (legacy only)
	derived  = "derived"  // digest is planned from value and the label, reading an unknown as empty
	classed  = "classed"  // the same, but digest only tells whether value has a dot, so it is seldom wrong
	chancy   = "chancy"   // digest is drawn anew in each plan of a create
	sticky   = "sticky"   // an unknown value is planned as unchanged
	nested   = "nested"   // unknowns in the block spec are planned as empty (legacy only)
	emptied  = "emptied"  // the result has an empty list where the plan had null (strict only)
	recased  = "recased"  // the result has value in capitals (strict only)
	fickle   = "fickle"   // a new value forces replacement, but only once it is known
	remote   = "remote"   // it cannot be planned without the provider's label
	needy    = "needy"    // it cannot be planned until the file that note names exists
)

// checkPlannable returns why a resource cannot be planned yet, if there is a reason.
func checkPlannable(fault, label, note string) error {
	switch {
	case fault == remote && label == "":
		return errors.New("the provider has no server to ask")
	case fault == needy:
		_, err := os.Stat(note)
		return err
	default:
		return nil
	}
}

func tokenOf(value string) string {
	return fmt.Sprintf("t%.3x", sha256.Sum256([]byte(value)))
}

// serialOf returns a serial whose part before the plus sign never changes.
func serialOf(fault, value string) string {
	if fault == volatile || fault == drifting {
		return "s+" + tokenOf(value)
	}
	return "s+0"
}

// plannedDigest returns the digest to plan. prior is empty in a create.
func plannedDigest(fault, prior, value, label string) string {
	switch {
	case fault == derived:
		return "d+" + tokenOf(value+label)
	case fault == classed:
		return fmt.Sprint("d+", strings.Contains(value, "."))
	case fault == chancy && prior == "":
		return "d+" + rand.Text()
	case fault == chancy:
		return prior
	default:
		return "d+0"
	}
}

// outOfReach tells whether a read misses an object. A provider whose label is
// unknown looks in the wrong place, as kubernetes does without a host.
func outOfReach(home, label string) bool { return home != "" && label == "" }

// wireValue is a DynamicValue of either protocol.
type wireValue interface {
	Unmarshal(tftypes.Type) (tftypes.Value, error)
}

// applyRequest is a request to apply, as it came over the wire.
type applyRequest struct {
	typeName               string
	valueType              tftypes.Type
	prior, planned, config wireValue
	private                []byte
}

// note journals the request whole, decoded so that equal values read alike.
func (r applyRequest) note(label string) error {
	entry := journal.Entry{Call: "update", Type: r.typeName, Label: label}
	entry.Values = map[string]string{"private": string(r.private)}
	for part, encoded := range map[string]wireValue{"prior": r.prior, "planned": r.planned, "config": r.config} {
		value, err := encoded.Unmarshal(r.valueType)
		if err != nil {
			return err
		}
		switch {
		case !value.IsNull():
			entry.Values[part] = describe(value)
		case part == "prior":
			entry.Call = "create"
		case part == "planned":
			entry.Call = "delete"
		}
	}
	journal.Write(entry)
	return nil
}

// describe writes a value without the types that its String method repeats.
func describe(value tftypes.Value) string {
	var attributes map[string]tftypes.Value
	var elements []tftypes.Value
	switch {
	case !value.IsKnown():
		return "(unknown)"
	case value.IsNull():
		return "null"
	case value.As(&attributes) == nil:
		described := make(map[string]string, len(attributes))
		for name, attribute := range attributes {
			described[name] = describe(attribute)
		}
		return fmt.Sprint(described)
	case value.As(&elements) == nil:
		described := make([]string, len(elements))
		for i, element := range elements {
			described[i] = describe(element)
		}
		return fmt.Sprint(described)
	default:
		return strings.TrimPrefix(value.String(), value.Type().String())
	}
}

// admit lets a call go on once the test's watcher has seen it, if the provider's token is still valid then.
func admit(ctx context.Context, call, token string) error {
	if err := journal.Announce(ctx, call); err != nil {
		return err
	}
	return checkToken(token)
}

// noteRead journals what would be a request to the provider's API in a plan.
func noteRead(typeName, name string) {
	journal.Write(journal.Entry{Call: "read", Type: typeName, Values: map[string]string{"name": name}})
}
