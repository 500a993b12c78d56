package recurring

import (
	"fmt"
	"strings"
	"testing"

	"github.com/zclconf/go-cty/cty"

	"github.com/steadyplan/steadyplan/internal/tf/addr"
	"github.com/steadyplan/steadyplan/internal/tf/config"
	"github.com/steadyplan/steadyplan/internal/tf/graph"
	"github.com/steadyplan/steadyplan/internal/tf/plan"
	"github.com/steadyplan/steadyplan/internal/tf/untyped"
	"github.com/steadyplan/steadyplan/test/testkit/layout"
)

// update sets v to a text, or to an unknown if that is empty. The provider computes serial anew.
func update(address, text string) *plan.Change {
	unknowns := fmt.Appendf(nil, `{"serial":true,"v":%v}`, text == "")
	return &plan.Change{
		Address: addr.MustParse(address), Action: plan.Update,
		Before: untyped.FromJSON([]byte(`{"v":"secret-stored","serial":1}`), []byte(`{}`)),
		After:  untyped.FromJSON(fmt.Appendf(nil, `{"v":%q}`, text), unknowns),
	}
}

func TestFindings(t *testing.T) {
	for _, c := range []struct {
		expr, earlier, now string
		undoneBy           []string
		want               string
	}{
		{"timestamp()", "", "", nil, "calls timestamp() at main.tf:3"},
		{"data.t.d.v", "secret-1", "secret-2", nil, "It reads data.t.d, which has given another value"},
		{"data.t.d.v", "secret-1", "secret-1", nil, "asks for the same as before"},
		{"t.source.v", "secret-1", "secret-2", nil, "What it is made from has changed again"},
		{"t.source.v", "", "secret-2", nil, "It reads t.source. Either"},
		{`"secret-1"`, "secret-1", "secret-1", []string{"t.b"}, "It held until t.b was applied"},
	} {
		text := "data \"t\" \"d\" {}\nresource \"t\" \"source\" {}\nresource \"t\" \"a\" { v = " + c.expr + " }\n"
		g, err := graph.Load(config.Options{Dir: layout.Write(t, text)})
		if err != nil {
			t.Fatal(err)
		}
		var changes []Change
		for _, address := range []string{"t.a[0]", "t.a[1]"} {
			changes = append(changes, Change{
				Now: update(address, c.now), Earlier: update(address, c.earlier), UndoneBy: c.undoneBy,
				Type: cty.DynamicPseudoType,
			})
		}
		found := Findings(changes, g)
		if len(found) != 1 || len(found[0].Affected) != 2 || !strings.Contains(found[0].Summary, c.want) ||
			!strings.Contains(found[0].Advice, "ignore_changes = [v]") ||
			strings.Contains(fmt.Sprint(found), "secret") {
			t.Errorf("%+v: got %+v", c, found)
		}
	}
}
