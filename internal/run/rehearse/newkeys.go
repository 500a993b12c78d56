package rehearse

import (
	"slices"

	"github.com/steadyplan/steadyplan/internal/guard"
	"github.com/steadyplan/steadyplan/internal/tf/addr"
	"github.com/steadyplan/steadyplan/internal/tf/graph"
	"github.com/steadyplan/steadyplan/internal/tf/plan"
)

// newKeysGoUnnoticed reports whether an edit is only for the keys that a map gains, and no change in the baseline
// reads those of this call's object. The guard alone can tell no more than that some object of the type is read.
func (r *Rehearsal) newKeysGoUnnoticed(call *planCall, e guard.Edit) bool {
	if len(e.ReadsOfNewKeys) == 0 {
		return false
	}
	sources := r.baseline.addressesOf(call)
	for _, read := range e.ReadsOfNewKeys {
		if slices.ContainsFunc(sources, func(source addr.Resource) bool { return r.baseline.reads(read, source) }) {
			return false
		}
	}
	return len(sources) > 0
}

// reads reports whether the baseline creates or updates an instance that may read the source by a reference.
func (b *baseline) reads(read graph.Read, source addr.Resource) bool {
	if read.Address != source.Block().String() {
		return false
	}
	return slices.ContainsFunc(b.Plan.Changes, func(reader *plan.Change) bool {
		isWritten := reader.Action.Creates() || reader.Action == plan.Update
		return isWritten && reader.Address.Block().String() == read.Reader && read.MayMean(reader.Address, source)
	})
}
