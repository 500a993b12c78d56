package rules

import (
	"slices"

	"github.com/steadyplan/steadyplan/internal/tf/attrpath"
)

// undecided lists the paths whose tests may or may not hold, and those that it tests for being unknown.
// It is empty if the rule applies, or does not, whatever the unknown values turn out to be.
func (r Rule) undecided(c Change) []attrpath.Path {
	if !r.has(testUnknown) && r.decide(func(t test) Verdict { return t.evaluate(c) }) != Maybe {
		return nil
	}
	var paths []attrpath.Path
	for _, tests := range slices.Concat(r.when, r.unless) {
		for _, t := range tests {
			for _, path := range t.paths {
				if t.kind == testUnknown || t.evaluateAt(c, path) == Maybe {
					paths = append(paths, resolve(c.Schema, path).exact)
				}
			}
		}
	}
	return paths
}
