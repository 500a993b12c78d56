package values_test

import (
	"fmt"
	"testing"

	"github.com/zclconf/go-cty/cty"

	"github.com/steadyplan/steadyplan/internal/tf/attrpath"
	"github.com/steadyplan/steadyplan/internal/tf/values"
)

func TestFillUnknowns(t *testing.T) {
	object := func(x, y cty.Value) cty.Value { return cty.ObjectVal(members{"x": x, "y": y}) }
	null, noList := cty.NullVal(cty.String), cty.NullVal(cty.List(cty.String))
	for name, row := range map[string]struct {
		v, from, want cty.Value
		paths         string
	}{
		"what is known stays":      {object(a, unknown), object(b, c), object(a, c), "[y]"},
		"nothing is unknown":       {object(a, b), object(c, c), object(a, b), "[]"},
		"the other knows no more":  {object(a, refined), object(b, unknown), object(a, refined), "[]"},
		"null is known":            {object(unknown, refined), object(null, a), object(null, a), "[x y]"},
		"an element":               {list(list(a, unknown)), list(list(b, c)), list(list(a, c)), "[[0][1]]"},
		"one that the other lacks": {list(unknown, unknown), list(a), list(a, unknown), "[[0]]"},
		"the other has no list":    {list(unknown), noList, list(unknown), "[]"},
		"a set as a whole":         {object(set(a, unknown), a), object(set(b, c), a), object(set(b, c), a), "[x]"},
		"the same set":             {set(a, unknown), set(a, unknown), set(a, unknown), "[]"},
	} {
		got, paths := values.FillUnknowns(row.v, row.from)
		var spelled []string
		for _, path := range paths {
			spelled = append(spelled, attrpath.FromCty(path).String())
		}
		if !got.RawEquals(row.want) || fmt.Sprint(spelled) != row.paths {
			t.Errorf("%s: got %#v at %v", name, got, spelled)
		}
	}
}
