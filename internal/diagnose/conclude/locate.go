package conclude

import (
	"slices"

	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/steadyplan/steadyplan/internal/guard"
	"github.com/steadyplan/steadyplan/internal/tf/addr"
	"github.com/steadyplan/steadyplan/internal/tf/plan"
	"github.com/steadyplan/steadyplan/internal/tf/untyped"
)

// located is a contradiction with the address of its resource, "" if unknown.
type located struct {
	guard.Contradiction
	address string
}

// locator gives addresses to contradictions, since calls to a provider have none.
type locator struct {
	run Run
	// written lists the addresses that the plan creates or updates, by type.
	written   map[string][]string
	isWritten map[string]bool
	// objects indexes the state. It is nil until the plan leaves a choice.
	objects map[storedObject][]string
}

type storedObject struct {
	resourceType string
	value        untyped.Fingerprint
}

func locate(contradictions []guard.Contradiction, run Run) []located {
	if len(contradictions) == 0 {
		return nil
	}
	l := newLocator(run)
	type place struct{ resourceType, address, path string }
	listed := map[place]bool{}
	var all []located
	for _, c := range contradictions {
		// The engine's error names a refused result's address.
		if c.Difference != nil && c.Difference.Refused {
			all = append(all, located{Contradiction: c})
			continue
		}
		for _, address := range l.addressesOf(c) {
			if at := (place{c.Type, address, c.Path.String()}); !listed[at] {
				listed[at] = true
				all = append(all, located{c, address})
			}
		}
	}
	return all
}

func newLocator(run Run) *locator {
	l := &locator{run: run, written: map[string][]string{}, isWritten: map[string]bool{}}
	for _, change := range run.Facts.Planned {
		address, err := addr.Parse(change.Address)
		if err == nil && !change.Deposed && (change.Action.Creates() || change.Action == plan.Update) {
			l.written[address.Type] = append(l.written[address.Type], address.String())
			l.isWritten[address.String()] = true
		}
	}
	return l
}

// addressesOf returns at least one address, if only "".
func (l *locator) addressesOf(c guard.Contradiction) []string {
	if written := l.written[c.Type]; len(written) == 1 {
		return written
	}
	holding := l.planned(c)
	if len(holding) != 1 {
		holding = l.holding(c)
	}
	// Of twins that are alike in every value, only some may have had a change.
	written := slices.DeleteFunc(slices.Clone(holding), func(address string) bool { return !l.isWritten[address] })
	switch {
	case len(written) > 0:
		return written
	case len(holding) > 0:
		return holding
	default:
		return []string{""}
	}
}

// planned returns the addresses at which the plan has the contradiction's object, which spares reading the state.
func (l *locator) planned(c guard.Contradiction) []string {
	if l.run.Plan == nil || c.Create {
		return nil
	}
	var addresses []string
	for _, change := range l.run.Plan.FindObject(c.Type, c.Prior) {
		addresses = append(addresses, change.Address.String())
	}
	return addresses
}

// holding returns the addresses at which the state has the contradiction's object.
func (l *locator) holding(c guard.Contradiction) []string {
	if l.objects == nil {
		l.objects = map[storedObject][]string{}
		// Without a state, findings name no instance. The error is reported with them.
		if now, err := l.run.State(); err == nil {
			for _, object := range now.Objects {
				key := storedObject{object.Address.Type, object.Value.Fingerprint()}
				l.objects[key] = append(l.objects[key], object.Address.String())
			}
		}
	}
	text, err := ctyjson.Marshal(c.State, c.State.Type())
	if err != nil {
		return nil // it holds an unknown, and so is in no state
	}
	return l.objects[storedObject{c.Type, untyped.FromJSON(text, nil).Fingerprint()}]
}
