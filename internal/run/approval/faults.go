package approval

import (
	"slices"
	"strings"

	"github.com/steadyplan/steadyplan/internal/diagnose/enginelog"
	"github.com/steadyplan/steadyplan/internal/diagnose/explain"
	"github.com/steadyplan/steadyplan/internal/report"
	"github.com/steadyplan/steadyplan/internal/tf/addr"
	"github.com/steadyplan/steadyplan/internal/tf/attrpath"
	"github.com/steadyplan/steadyplan/internal/tf/config"
	"github.com/steadyplan/steadyplan/internal/tf/graph"
	"github.com/steadyplan/steadyplan/internal/tf/plan"
)

// faults is where the approved plan proved wrong. Only there, and in what reads
// from there, may a new plan have other values.
type faults struct {
	graph *graph.Graph
	// pending holds the blocks with an approved change, and deferred the data
	// blocks that were to be read during apply.
	pending  []string
	deferred map[string]bool

	// attributes holds the broken attributes by the address of their block.
	attributes map[string][]attribute
	// calls and files are the function calls that gave another result, and the
	// files that they read, where the name is static.
	calls map[config.Pos]bool
	files map[string]bool
}

// attribute has an address without instance keys if it stands for all instances.
type attribute struct {
	address addr.Resource
	path    attrpath.Path
}

func newFaults(approved *plan.Plan, reads *graph.Graph) *faults {
	f := &faults{
		graph: reads, deferred: map[string]bool{},
		attributes: map[string][]attribute{}, calls: map[config.Pos]bool{}, files: map[string]bool{},
	}
	for _, c := range approved.Changes {
		block := c.Address.Block().String()
		if c.Action == plan.Read {
			f.deferred[block] = true
		} else if c.Action != plan.NoOp {
			f.pending = append(f.pending, block)
		}
	}
	f.pending = report.Unique(f.pending)
	return f
}

func (f *faults) record(errors []enginelog.Error, harmful []explain.Harm) {
	for _, harm := range harmful {
		f.addAttribute(harm.Address, harm.Path)
	}
	for _, e := range errors {
		switch {
		case e.Kind == enginelog.InconsistentFunction:
			f.addCallAt(config.Pos{File: strings.ReplaceAll(e.File, `\`, "/"), Line: e.Line})
		case len(e.Path) == 0 || e.Partial:
			// An error that names no place excuses none.
		case e.Kind == enginelog.FinalPlan:
			f.addAttribute(e.Address, e.Path)
			f.addInputs(e.Address, e.Path)
		case e.Kind == enginelog.ResultAfterApply:
			f.addAttribute(e.Address, e.Path)
		}
	}
}

func (f *faults) addAttribute(address string, path attrpath.Path) {
	parsed, err := addr.Parse(address)
	if err != nil {
		return // a fault without a place excuses nothing
	}
	block := parsed.Block().String()
	f.attributes[block] = append(f.attributes[block], attribute{parsed, path})
}

// addInputs blames what a broken argument reads and the guard cannot watch:
// files, and data sources that were read late.
func (f *faults) addInputs(address string, path attrpath.Path) {
	for _, source := range f.graph.Sources(address, path) {
		switch {
		case !source.Direct:
		case source.Kind == graph.FromFile:
			f.addCall(source)
		case source.Kind == graph.FromData && f.deferred[source.Address]:
			f.addAttribute(source.Address, source.Path)
		}
	}
}

func (f *faults) addCallAt(pos config.Pos) {
	if f.calls[pos] {
		return
	}
	f.calls[pos] = true
	for _, block := range f.pending {
		for _, source := range f.graph.Sources(block, nil) {
			if source.Kind == graph.FromFile && source.Pos == pos {
				f.addCall(source)
			}
		}
	}
}

func (f *faults) addCall(call graph.Source) {
	f.calls[call.Pos] = true
	if call.File != "" {
		f.files[call.File] = true
	}
}

// reaches reports whether a place is at fault, or reads from one that is. The
// empty path stands for any argument.
func (f *faults) reaches(reader addr.Resource, path attrpath.Path) bool {
	address := reader.String()
	isOwn := func(a attribute) bool { return a.address.String() == address && a.path.Overlaps(path) }
	if slices.ContainsFunc(f.attributes[reader.Block().String()], isOwn) {
		return true
	}
	isBroken := func(source graph.Source) bool { return f.isBroken(source, reader) }
	return slices.ContainsFunc(f.graph.Sources(address, path), isBroken)
}

func (f *faults) isBroken(source graph.Source, reader addr.Resource) bool {
	if source.Kind == graph.FromFile {
		return f.calls[source.Pos] || f.files[source.File]
	}
	return slices.ContainsFunc(f.attributes[source.Address], func(a attribute) bool {
		return a.path.Overlaps(source.Path) && source.MayMean(reader, a.address)
	})
}

// computed reports whether the configuration leaves a value to the provider.
func (f *faults) computed(address addr.Resource, path attrpath.Path) bool {
	resource, ok := f.graph.Resource(address.String())
	// A key that is missing from a configured map is not left to anyone.
	return ok && !resource.Sets(path.Public())
}
