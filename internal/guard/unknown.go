package guard

import (
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/steadyplan/steadyplan/internal/report"
	"github.com/steadyplan/steadyplan/internal/tf/attrpath"
	"github.com/steadyplan/steadyplan/internal/tf/values"
)

// unknownArguments lists the places in the configuration that are not known yet, as paths that may be printed.
func (p *planning) unknownArguments() []attrpath.Path {
	var paths []attrpath.Path
	var visit func(v cty.Value, at cty.Path)
	visit = func(v cty.Value, at cty.Path) {
		// An element of a set has no name but its value.
		if !v.IsKnown() || v.Type().IsSetType() && !v.IsWhollyKnown() {
			paths = append(paths, p.PublicPath(at))
		} else if !v.Type().IsSetType() {
			for _, child := range values.Children(v) {
				visit(child.Value, values.Extend(at, child.Step))
			}
		}
	}
	visit(p.Config, nil)
	return paths
}

// behind picks, of the unknown arguments, those that an edit may be owed to.
func behind(e edit, unknown []attrpath.Path) []string {
	suspects := e.Undecided
	if e.Reason.Repair() == report.Restore {
		suspects = []attrpath.Path{attrpath.FromCty(e.Path)}
	}
	var names []string
	for _, path := range unknown {
		// What-if has samples stand in for all of them at once, and so rules none out.
		if e.Reason == report.DerivedValue || slices.ContainsFunc(suspects, path.Overlaps) {
			names = append(names, path.String())
		}
	}
	return report.Unique(names)
}
