package search

import (
	"slices"

	"github.com/steadyplan/steadyplan/internal/probe/scenario"
)

// sweepPasses bounds how often an argument is offered. Of arguments that
// exclude each other, each pass gets one further.
const sweepPasses = 6

// sweepPlan says how much a sweep may ask of a provider.
type sweepPlan struct {
	// batch is the number of arguments in one configuration.
	batch int
	// lastCall is the number of the call after which no batch is begun.
	lastCall int
}

// planSweep fits the sweep to the SDK. A call to SDKv2 costs much the same
// however much is set, so large batches pay. The framework takes time for each
// argument that is set, and more in a larger schema, which rules out the largest.
func (s *searcher) planSweep() sweepPlan {
	const (
		legacyBatch, frameworkBatch = 1200, 150
		// callsPerBatch allows for learning a batch's values and planning it twice.
		callsPerBatch = 6
		// frameworkEffort bounds a framework type's calls times its arguments.
		frameworkEffort = 20_000
	)
	arguments := max(s.result.Arguments, 1)
	allowance := 2*s.Budget + 40
	if s.legacy {
		allowance += callsPerBatch * arguments / legacyBatch
		return sweepPlan{legacyBatch, s.client.Calls() + allowance}
	}
	return sweepPlan{frameworkBatch, s.client.Calls() + min(allowance, frameworkEffort/arguments)}
}

// sweep tries the arguments that are still untried, hundreds at a time and at
// any depth. It has an allowance of its own, and takes nothing from the budget.
func (s *searcher) sweep() {
	plan, start := s.planSweep(), s.client.Calls()
	s.sweeping = true
	var swept []*scenario.Slot
	for range sweepPasses {
		before := len(swept)
		for batch := range slices.Chunk(s.untried(s.root), plan.batch) {
			swept = append(swept, s.sweepByHalves(batch, plan)...)
		}
		if len(swept) == before {
			break
		}
	}
	// An update costs several times a create, so each repeated definition gets one.
	for batch := range slices.Chunk(firstOfEachRole(swept), plan.batch) {
		if !s.spent(1) {
			s.sweepUpdate(batch)
		}
	}
	s.sweeping = false
	s.unbudgeted += s.client.Calls() - start
}

// sweepByHalves returns the arguments of a batch that it has covered. One refusal that names nothing
// can spoil a whole batch, so a large one that covers nothing is halved.
func (s *searcher) sweepByHalves(batch []*scenario.Slot, plan sweepPlan) []*scenario.Slot {
	const worthHalving = 16
	if s.client.Calls() >= plan.lastCall || s.spent(1) {
		return nil
	}
	covered := s.sweepCreate(batch)
	if len(covered) > 0 || len(batch) < worthHalving {
		return covered
	}
	half := len(batch) / 2
	return slices.Concat(s.sweepByHalves(batch[:half], plan), s.sweepByHalves(batch[half:], plan))
}

// untried returns the arguments in an object, at any depth, that are worth a try.
func (s *searcher) untried(object *scenario.Slot) []*scenario.Slot {
	var slots []*scenario.Slot
	for _, member := range object.Members() {
		switch {
		case !member.IsLeaf():
			slots = append(slots, s.untried(member)...)
		case !s.tried[member.Pattern()] && !s.builder.IsReadOnly(member) && !s.builder.GaveUpOn(member):
			slots = append(slots, member)
		}
	}
	return slots
}

func firstOfEachRole(slots []*scenario.Slot) []*scenario.Slot {
	var first []*scenario.Slot
	seen := map[string]bool{}
	for _, slot := range slots {
		if !seen[slot.Role()] {
			seen[slot.Role()] = true
			first = append(first, slot)
		}
	}
	return first
}

// sweepCreate plans a create with a batch unknown, and returns the arguments that this covered.
func (s *searcher) sweepCreate(batch []*scenario.Slot) []*scenario.Slot {
	config, ok := s.builder.WithBatch(s.base, batch)
	if !ok {
		return nil
	}
	s.tryHiding(nil, config, batch, scenario.Whole)
	return slices.DeleteFunc(slices.Clone(batch), func(slot *scenario.Slot) bool { return !s.tried[slot.Pattern()] })
}

// sweepUpdate plans an update with a batch unknown, which turns out changed.
func (s *searcher) sweepUpdate(batch []*scenario.Slot) {
	before, ok := s.builder.WithBatch(s.base, batch)
	if !ok {
		return
	}
	after, ok := s.builder.VariedBatch(before, batch)
	if ok {
		s.tryHiding(before, after, batch, scenario.Whole)
	}
}
