package values_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/zclconf/go-cty/cty"

	"github.com/steadyplan/steadyplan/internal/tf/values"
)

func TestTexts(t *testing.T) {
	for _, row := range []struct {
		v    cty.Value
		want string
	}{
		{a, "[a]"},
		{sample, "[a b a a a]"},
		{tuple(refined, cty.NullVal(cty.String), cty.NumberIntVal(1), set(b, unknown)), "[b]"},
	} {
		if got := values.Texts(row.v); fmt.Sprint(got) != row.want {
			t.Errorf("%#v: got %v, want %s", row.v, got, row.want)
		}
	}
}

func TestReveals(t *testing.T) {
	for _, row := range []struct {
		texts, secrets string
		want           bool
	}{
		{"name user:hunter2@host", "other hunter2", true},
		{"pin=1234", "1234", true},
		{"pin=123", "123", false},
		{"hunter", "hunter2", false},
		{"", "hunter2", false},
		{"hunter2", "", false},
	} {
		if got := values.Reveals(strings.Fields(row.texts), strings.Fields(row.secrets)); got != row.want {
			t.Errorf("%q in %q: got %t", row.secrets, row.texts, got)
		}
	}
}
