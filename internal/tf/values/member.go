package values

import (
	"github.com/zclconf/go-cty/cty"

	"github.com/steadyplan/steadyplan/internal/tf/attrpath"
)

// Member follows a path through a value without a schema, which is made of tuples and objects. It returns
// null where there is no such member, and an unknown within an unknown value.
func Member(v cty.Value, path ...attrpath.Step) cty.Value {
	for _, step := range path {
		switch ty := v.Type(); {
		case !v.IsKnown():
			return v
		case step.Kind == attrpath.KindIndex && ty.IsTupleType() && step.Index < v.LengthInt():
			v = v.Index(cty.NumberIntVal(int64(step.Index)))
		case step.Kind != attrpath.KindIndex && ty.IsObjectType() && ty.HasAttribute(step.Name):
			v = v.GetAttr(step.Name)
		default:
			return cty.NullVal(cty.DynamicPseudoType)
		}
	}
	return v
}
