package plan

import (
	"slices"
	"sync"

	"github.com/steadyplan/steadyplan/internal/tf/untyped"
)

// finder indexes a plan by its values. Each index is made on first use: most types are never asked for.
type finder struct {
	mu      sync.Mutex
	byType  map[string][]*Change
	indexes map[indexKey]map[untyped.Fingerprint][]*Change
	writes  map[string]*writes
}

type indexKey struct {
	resourceType string
	// byAfter is set for the index of new objects, which have no prior value to go by.
	byAfter bool
}

// FindObject returns the changes that start from an existing object.
func (p *Plan) FindObject(resourceType string, prior untyped.Value) []*Change {
	return p.index(indexKey{resourceType, false})[prior.Fingerprint()]
}

// Find returns the changes that a plan call with this prior value and this answer can belong to.
// No call carries an address. There are several only for twins, which are alike in every value. It is safe
// for concurrent use.
func (p *Plan) Find(resourceType string, prior, planned untyped.Value) []*Change {
	if prior.IsNull() {
		return p.index(indexKey{resourceType, true})[planned.Fingerprint()]
	}
	found := p.FindObject(resourceType, prior)
	if len(found) < 2 {
		return found
	}
	wanted := planned.Fingerprint()
	exact := slices.DeleteFunc(slices.Clone(found), func(c *Change) bool { return c.After.Fingerprint() != wanted })
	// The engine may have changed the answer, as it does for ignore_changes and for a replacement.
	if len(exact) == 0 {
		return found
	}
	return exact
}

// lockFinder returns the finder, which the caller must unlock.
func (p *Plan) lockFinder() *finder {
	f := &p.finder
	f.mu.Lock()
	if f.byType == nil {
		f.byType, f.indexes = map[string][]*Change{}, map[indexKey]map[untyped.Fingerprint][]*Change{}
		f.writes = map[string]*writes{}
		for _, change := range p.Changes {
			if change.IsCurrent() {
				f.byType[change.Address.Type] = append(f.byType[change.Address.Type], change)
			}
		}
	}
	return f
}

func (p *Plan) index(key indexKey) map[untyped.Fingerprint][]*Change {
	f := p.lockFinder()
	defer f.mu.Unlock()
	if index, made := f.indexes[key]; made {
		return index
	}
	index := map[untyped.Fingerprint][]*Change{}
	for _, change := range f.byType[key.resourceType] {
		value := change.Before
		if key.byAfter {
			value = change.After
		}
		if value.IsNull() || key.byAfter && !change.Action.Creates() {
			continue
		}
		fingerprint := value.Fingerprint()
		index[fingerprint] = append(index[fingerprint], change)
	}
	f.indexes[key] = index
	return index
}
