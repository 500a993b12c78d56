package graph

import (
	"slices"

	"github.com/steadyplan/steadyplan/internal/tf/addr"
	"github.com/steadyplan/steadyplan/internal/tf/attrpath"
	"github.com/steadyplan/steadyplan/internal/tf/config"
	"github.com/steadyplan/steadyplan/internal/tf/config/syntax"
	"github.com/steadyplan/steadyplan/internal/tf/graph/flow"
)

// search is one query for sources. It follows references backwards, and goes breadth first over resources.
//
// Throughout, a path says which part of a value is wanted, and the empty path wants all of it.
type search struct {
	graph *Graph
	// direct is true until the search goes behind the first managed resource.
	direct bool
	// near holds what lies behind data sources, and far what lies behind managed resources.
	near, far []lead
	readings  map[*config.Module]*flow.Backward
	found     map[sourceKey]bool
	sources   []Source
	names     staticNames
}

// lead is an attribute of a resource whose own sources are yet to be traced.
type lead struct {
	config.Site
	path attrpath.Path
}

// sourceKey tells sources apart. Two calls of one function differ by their place.
type sourceKey struct {
	address, key, path, name, file string
	call                           config.Pos
}

func (g *Graph) newSearch() *search {
	return &search{
		graph:    g,
		direct:   true,
		readings: map[*config.Module]*flow.Backward{},
		found:    map[sourceKey]bool{},
		names:    staticNames{g.Config, map[placedExpression]string{}},
	}
}

// trace follows one of a declaration's flows.
func (s *search) trace(at config.Site, value flow.Flow, wanted attrpath.Path) {
	in := at.In
	if s.readings[in] == nil {
		s.readings[in] = &flow.Backward{
			Reference: func(symbol string, path attrpath.Path, pos config.Pos) { s.reference(in, symbol, path, pos) },
			Call:      func(call flow.Call) { s.call(in, call) },
		}
	}
	value.Trace(s.readings[in], wanted)
}

func (s *search) call(in *config.Module, call flow.Call) {
	source := Source{Kind: FromImpure, Name: call.Name, Pos: call.Pos}
	if call.ReadsFile {
		source.Kind, source.File = FromFile, s.names.file(in, call.File)
	}
	s.add(source)
}

// reference goes to whatever a symbol names.
func (s *search) reference(in *config.Module, symbol string, path attrpath.Path, pos config.Pos) {
	target, declared := in.Lookup(symbol)
	switch {
	case !declared:
	case target.Kind == config.Local, target.Kind == config.Output:
		s.trace(target, s.graph.flowsOf(target).Value, path)
	case target.Kind == config.Variable && !in.IsRoot():
		input := s.graph.flowsOf(in.Call).Argument(target.Name)
		s.trace(in.Call, flow.Converted(input, target.Constraint), path)
	case target.IsRepeated() && flow.WantsKeys(path):
		s.trace(target, s.graph.flowsOf(target).Instances, nil)
	case target.Kind == config.ModuleCall:
		_, path = splitInstanceKey(target, path)
		s.outputs(target.Called(), path)
	case target.Kind.IsResource():
		s.resource(target, path, pos)
	}
}

// splitInstanceKey takes the instance key off the path into a block, and returns it if it is literal. It also
// drops the step that a splat adds to a block without instances.
func splitInstanceKey(block config.Site, path attrpath.Path) (key addr.Key, rest attrpath.Path) {
	switch {
	case len(path) == 0:
		return addr.NoKey, nil
	case path[0].Kind == attrpath.KindAny, !block.IsRepeated() && path[0].Kind == attrpath.KindIndex:
		return addr.NoKey, path[1:]
	case !block.IsRepeated():
		return addr.NoKey, path
	case path[0].Kind == attrpath.KindIndex:
		return addr.IntKey(path[0].Index), path[1:]
	default:
		return addr.StringKey(path[0].Name), path[1:]
	}
}

// outputs traces the output of a module that a path names, or all of them.
func (s *search) outputs(child *config.Module, path attrpath.Path) {
	if len(path) == 0 {
		path = attrpath.Path{attrpath.Any()}
	}
	for _, d := range child.Declarations {
		if d.Kind == config.Output && path[0].Matches(attrpath.Attr(d.Name)) {
			output := child.Site(d)
			s.trace(output, s.graph.flowsOf(output).Value, path[1:])
		}
	}
}

// resource records a source, and leaves a lead to what lies behind it.
func (s *search) resource(target config.Site, path attrpath.Path, pos config.Pos) {
	key, path := splitInstanceKey(target, path)
	for len(path) > 0 && path[len(path)-1].Kind == attrpath.KindAny {
		path = path[:len(path)-1]
	}
	// r["name"] is another spelling of r.name.
	path = slices.Clone(path)
	if len(path) > 0 && path[0].Kind == attrpath.KindKey {
		path[0] = attrpath.Attr(path[0].Name)
	}
	source := Source{
		Kind:    FromData,
		Address: target.Address(),
		Key:     string(key),
		Type:    target.Type,
		Path:    path,
		Pos:     pos,
	}
	queue := &s.near
	if target.Kind == config.Managed {
		source.Kind, queue = FromResource, &s.far
	}
	if s.add(source) {
		*queue = append(*queue, lead{target, path})
	}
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
		s.trace(next.Site, s.graph.flowsOf(next.Site).Value, next.path)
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
