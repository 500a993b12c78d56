// Package graph tells what reads what in a configuration. Package flow describes each declaration, and this one
// follows the references between them, either way:
//
//   - Reach goes forwards: if this attribute were unknown, what else would be, and would the plan still work?
//   - Sources and SourcesAt go backwards: what is this expression made from?
//
// Both read the source text alone and err towards too much, so the package may not need the engine, a provider's
// schema or state. Only ReadAt looks at values, in a plan that it is handed.
package graph

import (
	"sync"

	"github.com/steadyplan/steadyplan/internal/tf/config"
	"github.com/steadyplan/steadyplan/internal/tf/graph/flow"
)

// Graph is a configuration that can be asked what reads what. Its methods are safe for concurrent use.
// They remember their answers, so the slices that they return must not be edited.
type Graph struct {
	*config.Config

	flows        memo[*config.Declaration, *flow.Block]
	reaches      memo[reachKey, Reach]
	sources      memo[sourcesKey, []Source]
	dependencies memo[string, map[string]bool]
	// These are computed when first asked for.
	waitedFor    func() map[config.Site][]config.Site
	createdFirst func() map[config.Site]bool
}

// Load reads a configuration, as config.Load does.
func Load(options config.Options) (*Graph, error) {
	loaded, err := config.Load(options)
	if err != nil {
		return nil, err
	}
	g := &Graph{Config: loaded}
	g.createdFirst = sync.OnceValue(g.findCreatedFirst)
	g.waitedFor = sync.OnceValue(g.findWaitedFor)
	return g, nil
}

// flowsOf translates a declaration when it is first needed. All calls of a module share the result.
func (g *Graph) flowsOf(at config.Site) *flow.Block {
	return g.flows.get(at.Declaration, func() *flow.Block { return flow.Of(at.In.Contents, at.Declaration) })
}

// memo computes each key's value once, however many ask at the same time.
type memo[K comparable, V any] struct {
	mutex  sync.Mutex
	values map[K]func() V
}

func (m *memo[K, V]) get(key K, compute func() V) V {
	m.mutex.Lock()
	if m.values == nil {
		m.values = map[K]func() V{}
	}
	value := m.values[key]
	if value == nil {
		value = sync.OnceValue(compute)
		m.values[key] = value
	}
	m.mutex.Unlock()
	return value()
}
