package search

import (
	"maps"
	"slices"
	"time"

	"github.com/steadyplan/steadyplan/internal/probe/cause"
	"github.com/steadyplan/steadyplan/internal/probe/scenario"
	"github.com/steadyplan/steadyplan/internal/tf/contract"
	"github.com/steadyplan/steadyplan/internal/tf/plan"
)

// clockTick is how far apart two plans are made for a timestamp to differ.
const clockTick = 1050 * time.Millisecond

// repeat plans a scenario again, in another process and a clock tick later,
// and returns the differences.
func (s *searcher) repeat(sc scenario.Scenario) []Fault {
	prior, ok := s.builder.StateOf(sc.Before)
	config := s.encode(sc.After, nil)
	if !ok {
		return nil
	}
	first := s.client.Plan(prior, config)
	if !first.OK() || first.Action == plan.NoOp || first.Action.Replaces() {
		return nil
	}
	select {
	case <-time.After(time.Until(first.At.Add(clockTick))):
	case <-s.ctx.Done():
	}
	again := s.client.PlanAfresh(s.Other, prior, config)
	if !again.OK() {
		return nil
	}
	faults := classed(cause.Unrepeatable, contract.Compatible(s.Schema, first.Planned, again.Planned))
	if len(faults) > 0 && !s.client.Validate(config).OK() {
		return nil
	}
	return faults
}

// isUnstable reports whether a fault is at a path that differs from plan to
// plan anyway.
func (s *searcher) isUnstable(fault Fault) bool {
	return fault.Class == cause.Inconsistent && slices.ContainsFunc(s.unstable, fault.Path.Overlaps)
}

// checkRepeats looks for plans that differ when nothing else does, and clears
// the candidates that this explains.
func (s *searcher) checkRepeats(sites []*site, examples []scenario.Config) {
	scenarios := []scenario.Scenario{{After: s.base}}
	for _, example := range examples {
		scenarios = append(scenarios, scenario.Scenario{After: example})
	}
	for _, at := range sites[:min(len(sites), 1+s.Budget/10)] {
		scenarios = append(scenarios, scenario.Scenario{After: at.most})
	}
	if inPlace, ok := s.inPlaceChange(sites[0]); ok {
		scenarios = append(scenarios, inPlace)
	}
	for _, sc := range scenarios {
		for _, fault := range s.repeat(sc) {
			s.candidates.add(sc, fault)
			s.unstable = append(s.unstable, fault.Path.AnyIndex())
		}
	}
	maps.DeleteFunc(s.candidates, func(_ signature, c *candidate) bool { return s.isUnstable(c.fault) })
}

// inPlaceChange returns the update of all of a site's arguments that force nothing.
func (s *searcher) inPlaceChange(at *site) (scenario.Scenario, bool) {
	sc := scenario.Scenario{Before: at.most, After: maps.Clone(at.changed)}
	for slot := range s.forcing {
		if at.most.Has(slot) {
			sc.After[slot] = at.most[slot]
		}
	}
	return sc, slices.ContainsFunc(sc.After.Slots(), sc.Changed)
}
