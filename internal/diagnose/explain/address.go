package explain

import (
	"slices"

	"github.com/steadyplan/steadyplan/internal/tf/addr"
	"github.com/steadyplan/steadyplan/internal/tf/graph"
)

// typeOf returns the resource type in an address, or the text itself if a paste has mangled it.
func typeOf(address string) string {
	resource, err := addr.Parse(address)
	if err != nil {
		return address
	}
	return resource.Type
}

// addresses remembers what it has parsed, for each instance of a reader is compared with each
// instance that it might read.
type addresses map[string]addr.Resource

// parse returns the zero address for a text that is none.
func (a addresses) parse(text string) addr.Resource {
	resource, seen := a[text]
	if !seen {
		resource, _ = addr.Parse(text)
		a[text] = resource
	}
	return resource
}

// What speaks for a reference meaning one instance, weakest first.
const (
	impossible = -1
	sameKey    = 1
	sameModule = 2
	namedKey   = 4
)

// likelihood scores how likely a reader's reference is to mean one instance of a resource.
func (a addresses) likelihood(instanceAddress, readerAddress string, source graph.Source) int {
	instance, reader := a.parse(instanceAddress), a.parse(readerAddress)
	if !source.MayMean(reader, instance) {
		return impossible
	}
	score := 0
	if instance.Key != addr.NoKey && source.Key != "" {
		score += namedKey
	}
	for len(instance.Module) > 0 && len(reader.Module) > 0 && instance.Module[0].Name == reader.Module[0].Name {
		key := instance.Module[0].Key
		if key != addr.NoKey && key == reader.Module[0].Key {
			score += sameModule
		}
		instance.Module, reader.Module = instance.Module[1:], reader.Module[1:]
	}
	// Blocks with the same for_each usually read each other key by key.
	readerKeys := reader.Keys()
	for _, key := range instance.Keys() {
		if slices.Contains(readerKeys, key) {
			score += sameKey
		}
	}
	return score
}

// likeliest returns the instance that a reference most likely means, or "".
func (a addresses) likeliest(instances []string, reader string, source graph.Source) string {
	best, bestScore := "", impossible
	for _, instance := range instances {
		score := a.likelihood(instance, reader, source)
		if score > bestScore {
			best, bestScore = instance, score
		}
	}
	return best
}

type keyInBlock struct {
	block string
	key   addr.Key
}

// changedInstance returns the changed instance that a reference most likely means, or "".
func (r *run) changedInstance(source graph.Source, reader string) string {
	// Only a key in common speaks for an instance, so a large block need not be scored whole.
	var sharingAKey []string
	for _, key := range append(r.parse(reader).Keys(), addr.Key(source.Key)) {
		sharingAKey = append(sharingAKey, r.changedByKey[keyInBlock{source.Address, key}]...)
	}
	if best := r.likeliest(sharingAKey, reader, source); best != "" {
		return best
	}
	for _, instance := range r.changed[source.Address] {
		if r.likelihood(instance, reader, source) != impossible {
			return instance
		}
	}
	return ""
}

// instancesByBlock lists instances under their addresses without keys.
type instancesByBlock map[string][]string

func (b instancesByBlock) add(address string) {
	block := addr.StripKeys(address)
	b[block] = append(b[block], address)
}
