package graph

import (
	"slices"

	"github.com/steadyplan/steadyplan/internal/tf/addr"
	"github.com/steadyplan/steadyplan/internal/tf/attrpath"
	"github.com/steadyplan/steadyplan/internal/tf/config"
	"github.com/steadyplan/steadyplan/internal/tf/config/syntax"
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
			s.inside(start).body(start.Body, argument)
		}
		return s.finish()
	})
}

// sourcesOfBlock adds to the sources of all arguments those of count, conditions and the like.
func (g *Graph) sourcesOfBlock(address string) []Source {
	return g.sources.get(sourcesKey{address: address, wholeBlock: true}, func() []Source {
		s := g.newSearch()
		for _, start := range g.SitesAt(address) {
			s.inside(start).body(start.Body, nil)
			s.inside(start).traceAll(slices.Concat(start.ReplaceTriggers, start.Provisioning), nil)
			for at := start; at.Declaration != nil; at = at.In.Call {
				for _, gate := range at.Gates {
					s.gate(at, gate)
				}
			}
		}
		return s.finish()
	})
}

// SourcesAt lists what decides a count, for_each, condition or other gate that spans a line, in every call of its
// module, nearest first.
func (g *Graph) SourcesAt(pos config.Pos) []Source {
	s := g.newSearch()
	for at, gate := range g.GatesAt(pos) {
		s.gate(at, gate)
	}
	return s.finish()
}

func (g *Graph) newSearch() *search {
	return &search{
		graph:  g,
		direct: true,
		visits: map[visitKey][]string{},
		found:  map[sourceKey]bool{},
		static: staticValues{},
	}
}

func (s *search) gate(at config.Site, gate config.Gate) {
	var wanted attrpath.Path
	if gate.Expr == at.ForEach {
		wanted = attrpath.Path{onlyKeys}
	}
	s.inside(at).follow(gate.Expr, wanted)
}

// search is one query for sources. It goes breadth first over resources.
type search struct {
	graph *Graph
	// direct is true until the search goes behind the first managed resource.
	direct bool
	// near holds what lies behind data sources, and far what lies behind managed resources.
	near, far []lead
	// visits holds the paths that have been traced in each expression.
	visits  map[visitKey][]string
	found   map[sourceKey]bool
	sources []Source
	static  staticValues
}

// lead is an attribute of a resource whose own sources are yet to be traced.
type lead struct {
	config.Site
	path attrpath.Path
}

// visitKey is an expression under one module path.
type visitKey struct {
	in   *config.Module
	expr syntax.Expression
}

// sourceKey tells sources apart. Two calls of one function differ by their place.
type sourceKey struct {
	address, key, path, name, file string
	call                           config.Pos
}

// finish traces the leads, those behind data sources first.
func (s *search) finish() []Source {
	for len(s.near)+len(s.far) > 0 {
		if len(s.near) == 0 {
			s.direct = false
			s.near, s.far = s.far, nil
		}
		next := s.near[0]
		s.near = s.near[1:]
		// A provider may compute what is not set from any of the arguments.
		if !syntax.Sets(next.Body, next.path) {
			next.path = nil
		}
		s.inside(next.Site).body(next.Body, next.path)
	}
	return s.sources
}

// add reports whether the source is new.
func (s *search) add(source Source) bool {
	key := sourceKey{
		address: source.Address,
		key:     source.Key,
		path:    source.Path.String(),
		name:    source.Name,
		file:    source.File,
	}
	if source.Address == "" {
		key.call = source.Pos
	}
	if s.found[key] {
		return false
	}
	s.found[key] = true
	source.Direct = s.direct
	s.sources = append(s.sources, source)
	return true
}
