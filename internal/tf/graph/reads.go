package graph

import (
	"slices"

	"github.com/steadyplan/steadyplan/internal/tf/attrpath"
	"github.com/steadyplan/steadyplan/internal/tf/config"
)

// Read is a reference to a source, and the block whose argument is made from it.
type Read struct {
	// Reader has no instance keys.
	Reader string
	Source
}

// ResourceReads lists the references by which a managed resource reads the value at the widening's path. Nothing
// but a resource can stop an apply. If the value is a map, references to the keys that are given do not count.
func (g *Graph) ResourceReads(w Widening, keys []string) []Read {
	var reads []Read
	for _, reader := range g.Reach(w).Readers {
		if !reader.Direct || reader.Kind != config.Managed {
			continue
		}
		for _, source := range g.Sources(reader.Address, reader.Argument) {
			isOfType := source.Direct && source.Kind == FromResource && source.Type == w.Type
			if isOfType && source.Path.Overlaps(w.Path) && !picksKey(source.Path, len(w.Path), keys) {
				reads = append(reads, Read{reader.Address, source})
			}
		}
	}
	return reads
}

// picksKey reports whether one step of a path names one of the keys.
func picksKey(path attrpath.Path, step int, keys []string) bool {
	if step >= len(path) || path[step].Kind == attrpath.KindAny {
		return false
	}
	return slices.Contains(keys, path[step].Name)
}
