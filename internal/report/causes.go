package report

import (
	"slices"
	"strings"
)

// This file gathers the repairs of a resource by their cause, so that each cause is told once.

// cause is the repairs of one resource that are made, or withheld, for one reason.
type cause struct {
	withheld bool
	why      string
	Origin
	paths, hides []string
}

func (r Report) causesByAddress() map[string][]*cause {
	causes := map[string][]*cause{}
	add := func(addresses []string, c cause) {
		for _, address := range addresses {
			i := slices.IndexFunc(causes[address], c.isSame)
			if i < 0 {
				first := c
				causes[address] = append(causes[address], &first)
			} else {
				causes[address][i].join(c)
			}
		}
	}
	for _, repair := range r.Repairs {
		add(orType(repair.Addresses, repair.Type),
			cause{why: repair.why(), Origin: repair.Origin, paths: []string{repair.Path}, hides: repair.Hides})
	}
	for _, held := range r.Withheld {
		add(orType(held.Addresses, held.Type),
			cause{withheld: true, why: held.Because, Origin: held.Origin, paths: []string{held.Path}})
	}
	return causes
}

func (c *cause) isSame(other *cause) bool {
	return c.withheld == other.withheld && c.why == other.why && slices.Equal(c.WaitsFor, other.WaitsFor)
}

// join copies the lists, which the causes of other addresses share.
func (c *cause) join(other cause) {
	c.paths = Unique(c.paths, other.paths)
	c.hides = Unique(c.hides, other.hides)
	c.Unknown = Unique(c.Unknown, other.Unknown)
}

func (c *cause) note() note {
	n := note{why: c.why, waitsFor: Names(c.WaitsFor, maxNames)}
	// A lost unknown is its own origin.
	if !slices.Equal(c.Unknown, c.paths) {
		n.unknown = Names(c.Unknown, maxNames)
	}
	paths := Names(c.paths, maxPaths)
	switch {
	case c.withheld:
		n.weight, n.colour = mayStop, yellow
		n.headline = paths + " may change during apply. The repair is withheld."
	case len(c.paths) == 1:
		n.headline = paths + " is now known after apply."
	default:
		n.headline = paths + " are now known after apply."
	}
	if len(c.hides) > 0 {
		n.weight = hidesChange
		n.caution = "Inside, these change but no longer show: " + Names(c.hides, maxPaths) + "."
	}
	return n
}

// why gives the reason, and how steadyplan knows.
func (r Repair) why() string {
	source := r.Repair
	if r.Rule != "" {
		source = "rule " + r.Rule
	}
	if r.Reason == "" {
		return source
	}
	return strings.TrimSuffix(r.Reason, ".") + " (" + source + ")"
}

// orType falls back on the resource type, which is all that a run without a saved plan can know.
func orType(addresses []string, resourceType string) []string {
	if len(addresses) == 0 {
		return []string{"a resource of type " + resourceType}
	}
	return addresses
}
