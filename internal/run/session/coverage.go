package session

import (
	"maps"
	"slices"
	"sync/atomic"

	"github.com/steadyplan/steadyplan/internal/tf/addr"
)

// This file keeps the evidence of what was guarded.

// Relayed is a provider behind a relay.
type Relayed struct {
	Source, Version string
	// Plans counts the plan calls that a hook has served for the runs that the user sees.
	Plans atomic.Int64
}

// Relayed lists the providers behind a relay, by source.
func (s *Session) Relayed() []*Relayed {
	var all []*Relayed
	for _, source := range slices.Sorted(maps.Keys(s.relayed)) {
		all = append(all, s.relayed[source])
	}
	return all
}

// NotRelayed lists the providers that the engine reaches without us, of those that the configuration
// uses and some others.
func (s *Session) NotRelayed(others []string) []string {
	sources := slices.AppendSeq(slices.Clone(others), maps.Keys(s.providerUses()))
	slices.Sort(sources)
	return slices.DeleteFunc(slices.Compact(sources), func(source string) bool {
		return s.relayed[source] != nil || addr.IsBuiltinProvider(source)
	})
}
