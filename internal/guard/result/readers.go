package result

import (
	"context"
	"slices"
	"strings"
	"sync"

	"github.com/zclconf/go-cty/cty"

	"github.com/steadyplan/steadyplan/internal/guard/repair"
	"github.com/steadyplan/steadyplan/internal/report"
	"github.com/steadyplan/steadyplan/internal/tf/attrpath"
	"github.com/steadyplan/steadyplan/internal/tf/config"
	"github.com/steadyplan/steadyplan/internal/tf/graph"
	"github.com/steadyplan/steadyplan/internal/tf/values"
)

// Readers is the repair that keeps a tolerated difference from failing the resources that read it.
//
// A strictly checked provider has to plan a configured value as it is written, so that cannot be
// made unknown at its source. But a reader on the legacy SDK may plan anything, and so its argument
// can be. The engine plans a source before its readers, so one Readers has to see the plans of all
// providers. Seeing a plan twice changes nothing.
type Readers struct {
	Tolerances Tolerances
	Graph      *graph.Graph

	mu sync.Mutex
	// inflows holds, by the reader's type, what may come back different in this run.
	inflows map[string][]inflow
}

// Tolerances is the user's tolerate blocks. *rules.Config is one.
type Tolerances interface {
	// ToleratedPaths is empty for a type that no block names.
	ToleratedPaths(providerSource, resourceType string) []attrpath.Path
	// ToleratedBy returns the name of the block that covers a path, or "".
	ToleratedBy(providerSource, resourceType string, path attrpath.Path) string
}

// inflow is a planned value that is tolerated to change, and the argument that it flows into.
type inflow struct {
	argument attrpath.Path
	value    cty.Value
	tolerate string
}

// Propose takes note of a source's plan, and widens a reader's.
func (r *Readers) Propose(_ context.Context, plan repair.Plan) repair.Proposal {
	if r.Graph == nil {
		return repair.Proposal{}
	}
	if !plan.Legacy {
		r.noteSource(plan)
		return repair.Proposal{}
	}
	r.mu.Lock()
	inflows := r.inflows[plan.Type]
	r.mu.Unlock()
	// A reader without a change is never planned again, so it cannot fail.
	if len(inflows) == 0 || !plan.Changes() {
		return repair.Proposal{}
	}
	var proposal repair.Proposal
	for _, leaf := range leaves(plan.Config, nil) {
		planned, exists := values.At(plan.Repaired, leaf.path)
		i := slices.IndexFunc(inflows, func(in inflow) bool { return in.reaches(leaf) })
		if exists && planned.IsKnown() && i >= 0 {
			proposal.Edits = append(proposal.Edits, repair.Edit{
				Path: leaf.path, Value: cty.UnknownVal(planned.Type()),
				Reason: report.ReadsTolerated, Rule: inflows[i].tolerate, ChangesOnApply: true,
			})
		}
	}
	return proposal
}

func (r *Readers) noteSource(plan repair.Plan) {
	if len(r.Tolerances.ToleratedPaths(plan.Provider, plan.Type)) == 0 || !plan.Changes() {
		return
	}
	for _, leaf := range leaves(plan.Planned, nil) {
		path := attrpath.FromCty(leaf.path)
		tolerate := r.Tolerances.ToleratedBy(plan.Provider, plan.Type, path)
		if tolerate == "" || !leaf.value.IsKnown() {
			continue
		}
		for _, reader := range r.Graph.Reach(graph.Widening{Type: plan.Type, Path: path}).Readers {
			if reader.Direct && reader.Kind == config.Managed && len(reader.Argument) > 0 {
				r.add(reader.Type, inflow{reader.Argument, leaf.value, tolerate})
			}
		}
	}
}

func (r *Readers) add(readerType string, in inflow) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.inflows == nil {
		r.inflows = map[string][]inflow{}
	}
	same := func(other inflow) bool {
		return slices.Equal(other.argument, in.argument) && other.value.RawEquals(in.value)
	}
	if !slices.ContainsFunc(r.inflows[readerType], same) {
		r.inflows[readerType] = append(r.inflows[readerType], in)
	}
}

// reaches reports whether the value shows in a leaf of a reader's configuration. A plan call has no
// address, so this is all that tells a reader from the other resources of its type.
func (in inflow) reaches(l leaf) bool {
	return in.argument.Overlaps(attrpath.FromCty(l.path)) && shows(l.value, in.value)
}

// shows reports whether whole is part, holds it, or is a text that has it inside.
func shows(whole, part cty.Value) bool {
	switch {
	case !whole.IsKnown():
		return false
	case whole.RawEquals(part):
		return true
	case whole.IsNull() || part.IsNull():
		return whole.IsNull() && part.IsNull()
	case whole.Type() == cty.String && part.Type() == cty.String:
		return part.AsString() != "" && strings.Contains(whole.AsString(), part.AsString())
	default:
		return slices.ContainsFunc(values.Children(whole), func(c values.Child) bool { return shows(c.Value, part) })
	}
}

// leaf is a value that no path leads further into: one without members, or a set.
type leaf struct {
	path  cty.Path
	value cty.Value
}

func leaves(v cty.Value, at cty.Path) []leaf {
	children := values.Children(v)
	if len(children) == 0 || v.Type().IsSetType() {
		return []leaf{{at, v}}
	}
	var all []leaf
	for _, child := range children {
		all = append(all, leaves(child.Value, values.Extend(at, child.Step))...)
	}
	return all
}
