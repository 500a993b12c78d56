package explain

import (
	"fmt"
	"slices"
	"strings"

	"github.com/steadyplan/steadyplan/internal/diagnose/enginelog"
	"github.com/steadyplan/steadyplan/internal/tf/addr"
	"github.com/steadyplan/steadyplan/internal/tf/config"
	"github.com/steadyplan/steadyplan/internal/tf/graph"
)

// errorsByAddress returns the errors of our kinds, in order of appearance.
func (r *run) errorsByAddress() [][]enginelog.Error {
	var groups [][]enginelog.Error
	index, calls := map[string]int{}, map[string]bool{}
	others := slices.ContainsFunc(r.Errors, func(e enginelog.Error) bool { return e.Kind == enginelog.Other })
	for _, e := range r.Errors {
		// A failed provisioner may have printed the error of another engine.
		if e.Kind == enginelog.Other || (others && r.isForeign(e)) {
			continue
		}
		// Each instance repeats a function's error, and one stands for them all.
		if e.Kind == enginelog.InconsistentFunction {
			call := fmt.Sprint(e.Address, " ", e.File, " ", e.Line)
			if calls[call] {
				continue
			}
			calls[call] = true
		}
		for _, e.Address = range r.subjects(e) {
			i, ok := index[e.Address]
			if !ok {
				i = len(groups)
				index[e.Address] = i
				groups = append(groups, nil)
			}
			groups[i] = append(groups[i], e)
		}
	}
	return groups
}

// isForeign reports whether an error names a resource that a guarded run cannot have had.
func (r *run) isForeign(e enginelog.Error) bool {
	if !r.Guarded || r.Graph == nil || e.Partial || e.Address == "" {
		return false
	}
	return !r.knows(e.Address) && r.steps.of[e.Address] == step{}
}

// subjects returns the addresses that an error is about. A function's error
// gives only a place in a file, and perhaps the header of the block around it.
func (r *run) subjects(e enginelog.Error) []string {
	if e.Kind != enginelog.InconsistentFunction || (e.Address != "" && !e.Partial) {
		return []string{e.Address}
	}
	within := func(block string) bool { return block == e.Address || strings.HasSuffix(block, "."+e.Address) }
	var candidates []string
	if r.Graph != nil {
		for _, resource := range r.Graph.ResourceAt(e.File, e.Line) {
			if e.Address == "" || within(resource.Address) {
				candidates = append(candidates, resource.Address)
			}
		}
	}
	var pending []string
	for _, address := range r.steps.order {
		block := addr.StripKeys(address)
		switch {
		case r.steps.of[address].done():
		case slices.Contains(candidates, block),
			candidates == nil && e.Address != "" && within(block),
			candidates == nil && e.Address == "" && r.callAt(address, e) != nil:
			pending = append(pending, address)
		}
	}
	switch {
	case pending != nil:
		return pending
	case candidates != nil:
		return candidates
	default:
		return []string{e.Address}
	}
}

// callAt finds the call that an error points to among a resource's sources.
func (r *run) callAt(address string, e enginelog.Error) *graph.Source {
	at := config.Pos{File: strings.ReplaceAll(e.File, `\`, "/"), Line: e.Line}
	for _, source := range r.sources(address, nil) {
		if source.Kind == graph.FromFile && source.Direct && source.Pos == at {
			return &source
		}
	}
	return nil
}
