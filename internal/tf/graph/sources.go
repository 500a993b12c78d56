package graph

import (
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

// MayMean reports whether this reference, followed from reader, can be to an instance. An address without a key
// stands for every instance.
func (s Source) MayMean(reader, instance addr.Resource) bool {
	otherKey := s.Key != "" && instance.Key != addr.NoKey && !addr.Key(s.Key).Selects(instance.Key)
	return !otherKey && !reader.Module.IsSiblingOf(instance.Module) && s.Address == instance.Block().String()
}

type sourcesKey struct{ address, argument string }

// Sources lists what an argument's value is made from, nearest first. The
// address may carry instance keys, and the empty path stands for all arguments.
// An argument that the configuration does not set has no sources.
func (g *Graph) Sources(address string, argument attrpath.Path) []Source {
	address = addr.StripKeys(address)
	return g.sources.get(sourcesKey{address, argument.String()}, func() []Source {
		s := &search{
			graph:  g,
			direct: true,
			visits: map[visitKey][]string{},
			found:  map[sourceKey]bool{},
			static: staticValues{},
		}
		for _, start := range g.SitesAt(address) {
			s.inside(start).body(start.Body, argument)
		}
		s.drain()
		return s.sources
	})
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

// drain traces the leads, those behind data sources first.
func (s *search) drain() {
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
