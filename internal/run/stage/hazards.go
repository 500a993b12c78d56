package stage

import (
	"maps"
	"path/filepath"
	"slices"

	"github.com/steadyplan/steadyplan/internal/report"
	"github.com/steadyplan/steadyplan/internal/run/rehearse"
	"github.com/steadyplan/steadyplan/internal/tf/attrpath"
	"github.com/steadyplan/steadyplan/internal/tf/config"
	"github.com/steadyplan/steadyplan/internal/tf/graph"
	"github.com/steadyplan/steadyplan/internal/tf/plan"
	"github.com/steadyplan/steadyplan/internal/tf/values"
)

// hazards lists the reasons to wait that no error of the plan shows. A new one is a function here, and its
// words in report/stages.go. A wait for nothing is dropped.
var hazards = []func(*index) []Wait{
	(*index).objectsTakenForGone,
	(*index).filesNotWritten,
	(*index).doubts,
	(*index).readersOfDeferredReads,
}

// objectsTakenForGone finds what would be created again because its provider, with unknown settings, could not
// find it. Applying that drops a live object from the state.
func (x *index) objectsTakenForGone() []Wait {
	var waits []Wait
	for _, trouble := range x.Troubles.GoneUnsurely() {
		for _, site := range x.Graph.SitesOfType(trouble.Type) {
			if site.Kind == config.Managed {
				waits = append(waits, Wait{site.Address(), report.SettingsUnknown, x.settingsOf(site)})
			}
		}
	}
	return waits
}

// filesNotWritten finds the changes whose provider names a file that the same run writes. The engine does not
// know to configure the provider afterwards.
func (x *index) filesNotWritten() []Wait {
	var waits []Wait
	if !slices.ContainsFunc(x.Plan.Changes, func(c *plan.Change) bool { return x.IsFile(c.Provider, c.Address.Type) }) {
		return nil
	}
	for _, block := range slices.Sorted(maps.Keys(x.pending)) {
		for _, site := range x.Graph.SitesAt(block) {
			// What the file is made from cannot wait for it.
			files := Without(x.Graph, x.filesNamedBy(site), []string{block})
			waits = append(waits, Wait{block, report.FileNotWritten, files})
		}
	}
	return waits
}

// filesNamedBy returns the pending files whose name is among the settings of a block's provider.
func (x *index) filesNamedBy(site config.Site) []*plan.Change {
	var files []*plan.Change
	for source, settings := range x.Settings {
		if isProviderOf(site, source) {
			files = append(files, x.filesIn(source, settings)...)
		}
	}
	return files
}

func (x *index) filesIn(source string, settings []string) []*plan.Change {
	if files, known := x.files[source]; known {
		return files
	}
	named := map[string]bool{}
	for _, text := range settings {
		named[filepath.Clean(x.Resolve(text))] = text != ""
	}
	isNamed := func(text string) bool { return named[filepath.Clean(x.Resolve(text))] }
	x.files[source] = slices.DeleteFunc(x.changes(), func(c *plan.Change) bool {
		return !x.IsFile(c.Provider, c.Address.Type) || !slices.ContainsFunc(values.Texts(c.After.Cty()), isNamed)
	})
	return x.files[source]
}

// doubts turns what the repairs could not mend into waits for the source of the value.
func (x *index) doubts() []Wait {
	reasons := map[rehearse.DoubtKind]report.WaitReason{
		rehearse.MayBeReplaced:    report.MayBeReplaced,
		rehearse.LeansOnUnknown:   report.ValueMayChange,
		rehearse.CountsOnOldValue: report.ValueMayChange,
	}
	changes := x.Plan.ByAddress()
	var waits []Wait
	for _, doubt := range x.Doubts {
		address := doubt.Address.String()
		if doubt.Kind == rehearse.WillChange {
			waits = append(waits, x.readersOf(changes[address], doubt.Path)...)
			continue
		}
		sources := x.readBy(doubt.Address, x.Graph.Sources(address, doubt.Path))
		waits = append(waits, Wait{address, reasons[doubt.Kind], sources})
	}
	return waits
}

// readersOf has the pending changes wait that read an attribute, or whose number depends on it.
func (x *index) readersOf(source *plan.Change, path attrpath.Path) []Wait {
	reached := x.Graph.Reach(graph.Widening{Type: source.Address.Type, Address: source.Address.String(), Path: path})
	var blocks []string
	for _, reader := range reached.Readers {
		if reader.Direct {
			blocks = append(blocks, reader.Address)
		}
	}
	for _, blocker := range reached.Blockers {
		blocks = append(blocks, blocker.Address)
	}
	var waits []Wait
	for _, block := range report.Unique(blocks) {
		if len(x.pending[block]) > 0 && block != source.Address.Block().String() {
			waits = append(waits, Wait{block, report.ValueMayChange, []*plan.Change{source}})
		}
	}
	return waits
}

// readersOfDeferredReads finds the changes that read a part of a data source which the plan takes to be
// empty, only because it has not been read yet.
func (x *index) readersOfDeferredReads() []Wait {
	if len(x.deferred) == 0 {
		return nil
	}
	var waits []Wait
	for _, block := range slices.Sorted(maps.Keys(x.pending)) {
		for _, reference := range x.Graph.Sources(block, nil) {
			if reference.Direct && x.isTakenForEmpty(reference) {
				waits = append(waits, Wait{block, report.ValueMayChange, x.dependenciesOf(reference.Address)})
			}
		}
	}
	return waits
}

func (x *index) isTakenForEmpty(reference graph.Source) bool {
	reads := x.deferred[reference.Address]
	if len(reads) == 0 || len(reference.Path) == 0 {
		return false
	}
	resource, _ := x.Graph.Resource(reference.Address)
	member := values.Member(reads[0].After.Cty(), reference.Path[0])
	isEmpty := values.Present(member) && member.CanIterateElements() && member.LengthInt() == 0
	return isEmpty && !resource.Sets(reference.Path[:1])
}
