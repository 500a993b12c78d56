// Package drift is the repair for computed values that an update is likely to change, though it is planned to keep
// them, and so to break the plan of a resource that reads one. There are two signs. The refresh has just found the
// value changed by itself. Or the value is a copy of an argument that the update changes (copies.go).
//
// The guard shows it each refresh and each plan. It asks the provider nothing.
package drift

import (
	"bytes"
	"context"
	"slices"
	"sync"

	"github.com/zclconf/go-cty/cty"

	"github.com/steadyplan/steadyplan/internal/guard/repair"
	"github.com/steadyplan/steadyplan/internal/plugin/provider"
	"github.com/steadyplan/steadyplan/internal/report"
	"github.com/steadyplan/steadyplan/internal/tf/plan"
	"github.com/steadyplan/steadyplan/internal/tf/untyped"
	"github.com/steadyplan/steadyplan/internal/tf/values"
)

// Repair serves all providers of a run. The zero value is ready.
type Repair struct {
	mu sync.Mutex
	// unsorted holds refreshes by their type, until a plan of that type has an update. Most never do.
	unsorted map[string][]provider.Refresh
	// stored holds what the state had of each object, by what the refresh made of it.
	stored map[object]provider.Encoded
}

type object struct {
	resourceType string
	refreshed    untyped.Fingerprint
}

// Note takes in a refresh.
func (r *Repair) Note(refresh provider.Refresh) {
	if bytes.Equal(refresh.Stored, refresh.Found) {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.unsorted == nil {
		r.unsorted, r.stored = map[string][]provider.Refresh{}, map[object]provider.Encoded{}
	}
	r.unsorted[refresh.Type] = append(r.unsorted[refresh.Type], refresh)
}

// Forget drops all refreshes.
func (r *Repair) Forget() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.unsorted, r.stored = nil, nil
}

// Propose widens such values in an update, if a resource reads them.
func (r *Repair) Propose(_ context.Context, p repair.Plan) repair.Proposal {
	// An earlier repair may have brought a change to light.
	updates := p.Action == plan.Update && p.Changes() || p.Action == plan.NoOp && len(p.SoFar.Edits) > 0
	if !updates {
		return repair.Proposal{}
	}
	edits := slices.Concat(widen(p, r.drifted(p), report.Drifted), widen(p, staleCopies(p), report.CopiesArgument))
	return repair.Proposal{Edits: edits}
}

func widen(p repair.Plan, paths []cty.Path, reason report.Reason) []repair.Edit {
	var edits []repair.Edit
	for _, path := range paths {
		planned, _ := values.At(p.Repaired, path)
		edits = append(edits, repair.Edit{
			Path: path, Value: cty.UnknownVal(planned.Type()), Reason: reason,
			ChangesOnApply: true, OnlyForChangedReader: true,
		})
	}
	return edits
}

// isWorthWidening leaves alone a new value in the plan. That is the provider's own forecast, which a reviewer must see.
func isWorthWidening(p repair.Plan, path cty.Path) bool {
	prior, _ := values.At(p.Prior, path)
	planned, isPlanned := values.At(p.Repaired, path)
	return isPlanned && p.IsLeftToProvider(path) && planned.RawEquals(prior) && p.IsRead(path)
}

// drifted lists the values that the refresh has found changed.
func (r *Repair) drifted(p repair.Plan) []cty.Path {
	encoded, wasRefreshed := r.storedBefore(p)
	if !wasRefreshed {
		return nil
	}
	stored, err := encoded.Decode(p.Block.Type())
	if err != nil {
		return nil
	}
	isNeedless := func(path cty.Path) bool { return !isWorthWidening(p, path) }
	return slices.DeleteFunc(changedPaths(stored, p.Prior, nil), isNeedless)
}

// storedBefore returns what the state held of a plan's object before the refresh.
func (r *Repair) storedBefore(p repair.Plan) (provider.Encoded, bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, refresh := range r.unsorted[p.Type] {
		r.stored[object{p.Type, refresh.Found.Untyped().Fingerprint()}] = refresh.Stored
	}
	delete(r.unsorted, p.Type)
	if len(r.stored) == 0 {
		return nil, false
	}
	stored, found := r.stored[object{p.Type, p.Request.Prior().Untyped().Fingerprint()}]
	return stored, found
}

// changedPaths lists the narrowest places at which one value has taken the place of another. A value that has only
// been filled in, as after an import or an upgrade of the provider, has not shown that it moves.
func changedPaths(before, after cty.Value, at cty.Path) []cty.Path {
	if isBlank(before) || before.RawEquals(after) {
		return nil
	}
	pairs := values.Pairs(before, after)
	lacksPartner := func(pair values.Pair) bool { return !pair.InBoth() }
	if len(pairs) == 0 || before.Type().IsSetType() || slices.ContainsFunc(pairs, lacksPartner) {
		return []cty.Path{at}
	}
	var paths []cty.Path
	for _, pair := range pairs {
		paths = append(paths, changedPaths(pair.First, pair.Second, values.Extend(at, pair.Step))...)
	}
	return paths
}

func isBlank(v cty.Value) bool {
	return !values.Present(v) || v.RawEquals(cty.StringVal("")) || v.CanIterateElements() && v.LengthInt() == 0
}
