package graph

import (
	"github.com/steadyplan/steadyplan/internal/tf/addr"
	"github.com/steadyplan/steadyplan/internal/tf/config"
)

// Dependencies returns the resource blocks that the engine works on before one, by any route, and so
// brings in when that is a -target. It may have too many, but only from the modules that the block reads.
func (g *Graph) Dependencies(address string) map[string]bool {
	address = addr.StripKeys(address)
	return g.dependencies.get(address, func() map[string]bool {
		blocks, seen := map[string]bool{}, map[config.Site]bool{}
		var queue []config.Site
		for _, start := range g.SitesAt(address) {
			queue = append(queue, g.waitedFor()[start]...)
		}
		for ; len(queue) > 0; queue = queue[1:] {
			at := queue[0]
			if seen[at] {
				continue
			}
			seen[at] = true
			if at.Kind.IsResource() && at.Address() != address {
				blocks[at.Address()] = true
			}
			queue = append(queue, g.waitedFor()[at]...)
		}
		return blocks
	})
}

// findWaitedFor lists what each declaration waits for directly. Unlike dependents, it tells aliases apart.
func (g *Graph) findWaitedFor() map[config.Site][]config.Site {
	waitedFor := map[config.Site][]config.Site{}
	for at := range g.Sites {
		if at.Kind == config.Provider {
			continue
		}
		for _, dependent := range g.dependents(at) {
			waitedFor[dependent] = append(waitedFor[dependent], at)
		}
		if !at.Kind.IsResource() {
			continue
		}
		if provider, found := at.ProviderBlock(); found {
			waitedFor[at] = append(waitedFor[at], provider)
		}
	}
	return waitedFor
}
