package drift

import (
	"slices"
	"strings"
	"sync"

	"github.com/zclconf/go-cty/cty"

	"github.com/steadyplan/steadyplan/internal/guard/document"
	"github.com/steadyplan/steadyplan/internal/guard/repair"
	"github.com/steadyplan/steadyplan/internal/tf/values"
)

// This file finds the computed values that are copies of an argument which the update changes.

// minCopy is the length below which two texts may well be equal by chance.
const minCopy = 4

// staleCopies lists the computed texts that are, or hold in a document, one that the update takes away.
func staleCopies(p repair.Plan) []cty.Path {
	gone := sync.OnceValue(func() map[string]bool { return textsTakenAway(p) })
	var paths []cty.Path
	eachText(p.Prior, nil, func(path cty.Path, text string) {
		isGone := func(inner string) bool { return gone()[inner] }
		if len(text) >= minCopy && isWorthWidening(p, path) && slices.ContainsFunc(document.Texts(text), isGone) {
			paths = append(paths, path)
		}
	})
	return paths
}

// textsTakenAway returns what the changed arguments held, and no argument holds any longer.
func textsTakenAway(p repair.Plan) map[string]bool {
	configured := values.Texts(p.Config)
	gone := map[string]bool{}
	for _, path := range changedPaths(p.Prior, p.Repaired, nil) {
		if p.IsLeftToProvider(path) {
			continue
		}
		before, _ := values.At(p.Prior, path)
		for _, text := range values.Texts(before) {
			for _, inner := range document.Texts(text) {
				holdsIt := func(argument string) bool { return strings.Contains(argument, inner) }
				if len(inner) >= minCopy && !slices.ContainsFunc(configured, holdsIt) {
					gone[inner] = true
				}
			}
		}
	}
	return gone
}

// eachText leaves out sets, into which no path leads.
func eachText(v cty.Value, at cty.Path, visit func(cty.Path, string)) {
	if values.Present(v) && v.Type() == cty.String {
		visit(at, v.AsString())
	}
	if v.Type().IsSetType() {
		return
	}
	for _, child := range values.Children(v) {
		eachText(child.Value, values.Extend(at, child.Step), visit)
	}
}
