package values_test

import (
	"testing"

	"github.com/zclconf/go-cty/cty"

	"github.com/steadyplan/steadyplan/internal/tf/attrpath"
	"github.com/steadyplan/steadyplan/internal/tf/values"
)

func TestMember(t *testing.T) {
	absent := cty.NullVal(cty.DynamicPseudoType)
	v := cty.ObjectVal(members{
		"list": tuple(a, b), "map": cty.ObjectVal(members{"k": c}), "later": cty.DynamicVal, "null": absent,
	})
	for path, want := range map[string]cty.Value{
		"list": tuple(a, b), "list[1]": b, "map.k": c, `map["k"]`: c, "later": cty.DynamicVal,
		"later[0].x": cty.DynamicVal,

		"list[2]": absent, "list.k": absent, "map[0]": absent, "map.k.deeper": absent,
		"null.x": absent, "other": absent,
	} {
		if got := values.Member(v, attrpath.MustParse(path)...); !got.RawEquals(want) {
			t.Errorf("%s: got %#v, want %#v", path, got, want)
		}
	}
}
