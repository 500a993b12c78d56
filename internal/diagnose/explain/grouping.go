package explain

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/steadyplan/steadyplan/internal/tf/addr"
)

// grouping merges causes that are one.
type grouping struct {
	causes []*cause
	index  map[string]*cause
}

func (g *grouping) add(c *cause) {
	keys := c.keys()
	target := c
	shared := slices.IndexFunc(keys, func(key string) bool { return g.index[key] != nil })
	if shared >= 0 {
		target = g.index[keys[shared]]
		target.absorb(c)
		target.guessed = target.guessed || c.guessed
	} else {
		g.causes = append(g.causes, c)
	}
	for _, key := range keys {
		g.index[key] = cmp.Or(g.index[key], target)
	}
}

// keys returns names that another cause shares if it is the same.
func (c *cause) keys() []string {
	namesAnother := c.culprit != "" && !c.isBlamed()
	if namesAnother || len(c.errors) == 0 {
		return []string{c.class + " culprit " + c.culprit}
	}
	e := c.errors[0]
	path := e.Path.Public().AnyIndex().String()
	keys := []string{c.class + " address " + e.Address}
	switch {
	case c.culprit == "":
		// Unnamed culprits are one if the values changed alike.
		keys = append(keys, c.class+" block "+addr.StripKeys(e.Address)+" "+path)
		if e.Shape.Change != 0 {
			keys = append(keys, fmt.Sprint(c.class, " change ", e.Shape.Change))
		}
	case c.class == DerivedFromUnknown:
		// Such as one default of a provider, in resources of every type.
		keys = append(keys, c.class+" provider "+e.Provider+" "+path)
	case classOf(c.class).owner == blamedProvider && rank(c.class) > rank(ResultValueChanged):
		keys = append(keys, c.class+" type "+typeOf(e.Address)+" "+path)
	default:
		// The advice is about this very object, or its siblings.
		keys = append(keys, c.class+" block "+addr.StripKeys(e.Address))
	}
	return keys
}
