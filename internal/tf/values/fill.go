package values

import "github.com/zclconf/go-cty/cty"

// FillUnknowns replaces what is unknown in v by what another value of the same type has in its place, where
// that knows more. It also returns those places. A set is replaced as a whole.
func FillUnknowns(v, from cty.Value) (cty.Value, []cty.Path) { return fillUnknowns(v, from, nil) }

func fillUnknowns(v, from cty.Value, at cty.Path) (cty.Value, []cty.Path) {
	if v.IsWhollyKnown() || !from.IsKnown() || Same(v, from) {
		return v, nil
	}
	if !v.IsKnown() || v.Type().IsSetType() {
		return from, []cty.Path{at}
	}
	var filled []cty.Path
	children := Children(v)
	for i, child := range children {
		if other, exists := Get(from, child.Step); exists {
			var inside []cty.Path
			children[i].Value, inside = fillUnknowns(child.Value, other, Extend(at, child.Step))
			filled = append(filled, inside...)
		}
	}
	rebuilt, fits := Rebuild(v, children)
	if !fits {
		return from, []cty.Path{at}
	}
	return rebuilt, filled
}
