package graph

import (
	"slices"

	"github.com/steadyplan/steadyplan/internal/tf/addr"
	"github.com/steadyplan/steadyplan/internal/tf/attrpath"
	"github.com/steadyplan/steadyplan/internal/tf/config"
	"github.com/steadyplan/steadyplan/internal/tf/graph/flow"
)

// SourceKind tells where a value comes from.
type SourceKind uint8

// The kinds of source.
const (
	FromResource SourceKind = iota // a managed resource
	FromData                       // a data source or an ephemeral resource
	FromFile                       // a call of file, templatefile or their kin
	FromImpure                     // a call of timestamp, uuid or their kin
)

// Source is something that an argument's value is made from.
type Source struct {
	Kind SourceKind
	// Address has no instance keys. It is empty for a function call.
	Address string
	// Key is the literal instance key, such as [0] or ["a"], if the reference has one.
	Key  string
	Type string
	// Path is the attribute that is read. Empty means the whole object.
	Path attrpath.Path
	// Name is the function's name.
	Name string
	// File is the file that the function reads, relative to the root module, or
	// empty if its name is not static.
	File string
	// Direct says that no other managed resource lies in between.
	Direct bool
	// Pos is the reference or the call.
	Pos config.Pos
}

// MayMean reports whether this reference, followed from reader, can be to one instance of the block that it names.
// An address without a key stands for every instance.
func (s Source) MayMean(reader, instance addr.Resource) bool {
	return s.mayHaveKey(instance.Key) && !reader.Module.IsSiblingOf(instance.Module)
}

func (s Source) mayHaveKey(key addr.Key) bool {
	return s.Key == "" || key == addr.NoKey || addr.Key(s.Key).Selects(key)
}

// MayRead is false where the references show that one instance does not read another: they all name other keys, or
// the two are in different instances of one module. It is true if no reference leads to the source's block at all,
// since the reader may still wait for it. Use Reach or Sources to tell which blocks read which.
func (g *Graph) MayRead(reader, source addr.Resource) bool {
	block := source.Block().String()
	referred := false
	for _, reference := range g.sourcesOfBlock(reader.Block().String()) {
		if reference.Address != block {
			continue
		}
		if reference.MayMean(reader, source) {
			return true
		}
		referred = true
	}
	return !referred && !reader.Module.IsSiblingOf(source.Module)
}

type sourcesKey struct {
	address, argument string
	wholeBlock        bool
}

// Sources lists what an argument's value is made from, nearest first. The
// address may carry instance keys, and the empty path stands for all arguments.
// An argument that the configuration does not set has no sources.
func (g *Graph) Sources(address string, argument attrpath.Path) []Source {
	address = addr.StripKeys(address)
	return g.sources.get(sourcesKey{address: address, argument: argument.String()}, func() []Source {
		s := g.newSearch()
		for _, start := range g.SitesAt(address) {
			s.trace(start, g.flowsOf(start).Value, argument)
		}
		return s.finish()
	})
}

// sourcesOfBlock adds to the sources of all arguments those of count, conditions and the like.
func (g *Graph) sourcesOfBlock(address string) []Source {
	return g.sources.get(sourcesKey{address: address, wholeBlock: true}, func() []Source {
		s := g.newSearch()
		for _, start := range g.SitesAt(address) {
			for _, input := range g.flowsOf(start).Inputs() {
				s.trace(start, input, nil)
			}
			for call := start.In.Call; call.Declaration != nil; call = call.In.Call {
				s.trace(call, g.flowsOf(call).Instances, nil)
			}
		}
		return s.finish()
	})
}

// SourcesAt lists what the expressions on a line are made from, in every call of their module, nearest first. They
// may be in any block: a for_each, a condition, a local, or an argument of a module call or a provider. A line with
// none, such as the first of a block, stands for the whole block. Of a for_each, only the keys count.
func (g *Graph) SourcesAt(pos config.Pos) []Source {
	pos = g.Normalize(pos)
	s := g.newSearch()
	for _, at := range g.SitesSpanning(pos) {
		block := g.flowsOf(at)
		inputs := slices.DeleteFunc(block.Inputs(), func(input flow.Input) bool { return !pos.Within(input.Range) })
		if len(inputs) == 0 {
			s.trace(at, block.Value, nil)
			inputs = block.Inputs()
		}
		for _, input := range inputs {
			s.trace(at, input, nil)
		}
	}
	return s.finish()
}
