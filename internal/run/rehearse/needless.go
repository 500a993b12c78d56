package rehearse

import (
	"slices"

	"github.com/steadyplan/steadyplan/internal/guard"
	"github.com/steadyplan/steadyplan/internal/tf/addr"
	"github.com/steadyplan/steadyplan/internal/tf/graph"
)

// isNeedless reports whether an edit is only for some readers, and the baseline changes none that reads this call's
// object. The guard alone can tell no more than that some object of the type is read.
func (r *Rehearsal) isNeedless(call *planCall, e guard.Edit) bool {
	if len(e.OnlyFor) == 0 {
		return false
	}
	sources := r.baseline.addressesOf(call)
	for _, read := range e.OnlyFor {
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
	mayMeanSource := func(reader addr.Resource) bool { return read.MayMean(reader, source) }
	return slices.ContainsFunc(b.written[read.Reader], mayMeanSource)
}
