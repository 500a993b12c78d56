package graph

import (
	"strings"

	"github.com/steadyplan/steadyplan/internal/tf/addr"
	"github.com/steadyplan/steadyplan/internal/tf/attrpath"
	"github.com/steadyplan/steadyplan/internal/tf/config"
	"github.com/steadyplan/steadyplan/internal/tf/graph/flow"
)

// Widening is an attribute that would be planned as unknown.
type Widening struct {
	// Type is the managed resource type.
	Type string
	// Address, if set, narrows the widening to one resource. Instance keys are ignored.
	Address string
	// Path may hold [*].
	Path attrpath.Path
	// NewChange says that the widening turns a no-op into an update.
	NewChange bool
	// OldEngine is for engines before 1.7, whose try and can give up on any
	// unknown in a value that their argument mentions.
	OldEngine bool
}

// Reach is all that a widening touches. Its slices are shared: do not edit them.
type Reach struct {
	// Readers lists direct readers first, with one entry for each argument.
	Readers []Reader
	// Blockers are the reasons to withhold the widening.
	Blockers []Blocker
	// MayFailAt is a local, an output or a module's argument that the widening keeps from being worked out, and
	// whose error it would so put off. It is zero if there is none.
	MayFailAt config.Pos
}

// Reader is an argument that a widening makes unknown.
type Reader struct {
	// Address has no instance keys: module.m.local_file.x, data.t.n, output.o.
	// Only the root module's outputs are readers.
	Address string
	Kind    config.Kind
	Type    string
	// Argument is where in the reader the value lands. It is replace_triggered_by
	// for a resource that is replaced by that setting, and depends_on for a data
	// source that is deferred without reading the value.
	Argument attrpath.Path
	// Direct says that no other managed resource lies in between.
	Direct bool
	Pos    config.Pos
}

// reachKey is a Widening that can be compared.
type reachKey struct {
	resourceType, address, path string
	newChange, oldEngine        bool
}

// Reach tells what a widening would make unknown, and what forbids it.
//
// [*] in the path may stand for an element of a set, whose length is then
// unknown too. An index says that the collection is a list.
func (g *Graph) Reach(w Widening) Reach {
	w.Address = addr.StripKeys(w.Address)
	key := reachKey{w.Type, w.Address, w.Path.String(), w.NewChange, w.OldEngine}
	return g.reaches.get(key, func() Reach { return g.reach(w) })
}

func (g *Graph) reach(w Widening) Reach {
	s := newSpread(g, w.OldEngine)
	for _, module := range g.Unreadable() {
		// The widened resource itself may be in there.
		if w.Address == "" || strings.HasPrefix(w.Address, module.Prefix) {
			s.blockOnUnreadable(module)
		}
	}
	widened := flow.UnknownAt(w.Path)
	for _, origin := range g.origins(w) {
		s.makeUnknown(origin, widened)
		if w.NewChange {
			s.markChanged(origin)
			s.markDependent(origin)
		}
	}
	s.run()
	return s.result
}

// origins lists the resource blocks that a widening may be of.
func (g *Graph) origins(w Widening) []config.Site {
	candidates := g.SitesOfType(w.Type)
	if w.Address != "" {
		candidates = g.SitesAt(w.Address)
	}
	var managed []config.Site
	for _, candidate := range candidates {
		if candidate.Kind == config.Managed {
			managed = append(managed, candidate)
		}
	}
	return managed
}
