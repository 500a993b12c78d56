package graph

import (
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/steadyplan/steadyplan/internal/tf/addr"
	"github.com/steadyplan/steadyplan/internal/tf/attrpath"
	"github.com/steadyplan/steadyplan/internal/tf/config"
	"github.com/steadyplan/steadyplan/internal/tf/config/syntax"
)

// This file follows a value backwards through blocks and references. traceexpr.go does so inside one expression.
//
// Throughout, a path says which part of the value is wanted, and the empty path wants all of it.

// onlyKeys ends a path when only the keys or the length of a collection matter.
var onlyKeys = attrpath.Step{Kind: attrpath.KindAny, Name: "keys"}

// maxVisits is how many parts of one expression are traced before all of it is,
// which ends every cycle.
const maxVisits = 64

// tracer follows expressions of one module backwards.
type tracer struct {
	*search
	in *config.Module
	// names holds, for each bound name, a function that traces a part of its value.
	names *syntax.Scope[func(attrpath.Path)]
}

// inside returns a tracer for the expressions of one declaration.
func (s *search) inside(at config.Site) tracer {
	t := tracer{search: s, in: at.In}
	if at.ForEach != nil {
		return t.withEntry("each", at.ForEach)
	}
	return t
}

func (t tracer) with(name string, trace func(attrpath.Path)) tracer {
	t.names = t.names.With(name, trace)
	return t
}

// elementsOf traces a part of any one element of a collection.
func (t tracer) elementsOf(collection syntax.Expression) func(attrpath.Path) {
	return func(path attrpath.Path) { t.follow(collection, prepend(attrpath.Any(), path)) }
}

// keysOf traces what decides the keys of a collection.
func (t tracer) keysOf(collection syntax.Expression) func(attrpath.Path) {
	return func(attrpath.Path) { t.follow(collection, attrpath.Path{onlyKeys}) }
}

// withEntry binds each, or a dynamic block's iterator.
func (t tracer) withEntry(name string, collection syntax.Expression) tracer {
	return t.with(name, func(path attrpath.Path) {
		if len(path) > 0 && path[0].Name == "key" {
			t.keysOf(collection)(nil)
		} else {
			t.elementsOf(collection)(dropFirst(path))
		}
	})
}

func prepend(step attrpath.Step, path attrpath.Path) attrpath.Path {
	return attrpath.Path{step}.With(path...)
}

func dropFirst(path attrpath.Path) attrpath.Path { return path[min(1, len(path)):] }

func wantsKeys(path attrpath.Path) bool { return len(path) > 0 && path[0] == onlyKeys }

// body traces the arguments and nested blocks that a path leads into.
func (t tracer) body(body *hclsyntax.Body, path attrpath.Path) {
	wanted := func(name string) bool { return len(path) == 0 || path[0].Matches(attrpath.Attr(name)) }
	for _, attribute := range syntax.Arguments(body) {
		if wanted(attribute.Name) {
			t.follow(attribute.Expr, dropFirst(path))
		}
	}
	for _, name := range syntax.BlockTypes(body) {
		if wanted(name) {
			t.blocks(syntax.SelectBlocks(syntax.Blocks(body, name), dropFirst(path)))
		}
	}
}

func (t tracer) blocks(blocks hclsyntax.Blocks, path attrpath.Path) {
	for _, block := range blocks {
		if !syntax.IsDynamic(block) {
			t.body(block.Body, path)
			continue
		}
		forEach := syntax.Argument(block.Body, "for_each")
		t.withEntry(syntax.Iterator(block), forEach).body(syntax.Content(block), path)
		t.keysOf(forEach)(nil)
	}
}

// follow is trace for an expression that may be reached more than once.
func (t tracer) follow(expr syntax.Expression, path attrpath.Path) {
	key := visitKey{t.in, expr}
	if len(t.visits[key]) >= maxVisits {
		path = nil
	}
	spelled := path.String()
	if slices.Contains(path, onlyKeys) {
		spelled += " keys"
	}
	if !slices.Contains(t.visits[key], spelled) {
		t.visits[key] = append(t.visits[key], spelled)
		t.trace(expr, path)
	}
}

// reference goes to whatever a reference names. The path is the reference, with the wanted part appended.
func (t tracer) reference(path attrpath.Path, pos config.Pos) {
	if bound, ok := t.names.Lookup(path[0].Name); ok {
		bound(path[1:])
		return
	}
	symbol, rest := syntax.SplitSymbol(path)
	target, declared := t.in.Lookup(symbol)
	switch {
	case !declared:
	case target.Kind == config.Local:
		t.inside(target).follow(target.Value, rest)
	case target.Kind == config.Variable && !t.in.IsRoot():
		t.inside(t.in.Call).follow(syntax.Argument(t.in.Call.Body, target.Name), rest)
	case target.IsRepeated() && wantsKeys(rest):
		// The keys come from count or for_each, in which each is not bound.
		outside := tracer{search: t.search, in: t.in}
		outside.follow(target.Count, nil)
		outside.follow(target.ForEach, rest)
	case target.Kind == config.ModuleCall:
		_, rest = splitInstanceKey(target, rest)
		t.outputs(target.Called(), rest)
	case target.Kind.IsResource():
		t.resource(target, rest, pos)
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
func (t tracer) outputs(child *config.Module, path attrpath.Path) {
	if len(path) > 0 && path[0].Kind != attrpath.KindAny {
		if output, declared := child.Output(path[0].Name); declared {
			t.inside(output).follow(output.Value, path[1:])
		}
		return
	}
	for _, d := range child.Declarations {
		if d.Kind == config.Output {
			t.inside(child.Site(d)).follow(d.Value, dropFirst(path))
		}
	}
}

// resource records a source, and leaves a lead to what lies behind it.
func (t tracer) resource(target config.Site, path attrpath.Path, pos config.Pos) {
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
	queue := &t.near
	if target.Kind == config.Managed {
		source.Kind, queue = FromResource, &t.far
	}
	if t.add(source) {
		*queue = append(*queue, lead{target, path})
	}
}
