package plan

import (
	"fmt"
	"strings"
	"testing"

	"github.com/steadyplan/steadyplan/internal/tf/attrpath"
	"github.com/steadyplan/steadyplan/internal/tf/protomsg"
)

func TestBothFormsOfAPlanTellWhatIsSensitive(t *testing.T) {
	type steps = []protomsg.Message
	field := protomsg.Message(nil).Plus
	name := func(name string) protomsg.Message { return field(stepAttribute, []byte(name)) }
	key := func(packed ...byte) protomsg.Message { return field(stepKey, field(valueMsgpack, packed)) }
	for _, row := range []struct {
		shown string
		file  []steps
		want  string
	}{
		{`false`, nil, "[]"},
		{`{"a":{},"b":[false]}`, nil, "[]"},
		{`{"a":true,"b":true}`, []steps{{name("a")}, {name("b")}}, "[a b]"},
		{`{"a":[{},{"b":true}]}`, []steps{{name("a"), key(1), name("b")}}, "[a[1].b]"},
		{`{"a":{"k":true}}`, []steps{{name("a"), key(0xa1, 'k')}}, "[a.k]"},
		// The key of a set's element is the element, so the whole set counts.
		{`{"a":true}`, []steps{{name("a"), key(0x81, 0xa1, 'b', 1), name("b")}}, "[a]"},
	} {
		var change protomsg.Message
		for _, path := range row.file {
			var encoded protomsg.Message
			for _, step := range path {
				encoded = encoded.Plus(pathSteps, step)
			}
			change = change.Plus(changeSensitive, encoded)
		}
		resource := field(resourceAddress, []byte("t.a")).Plus(resourceChange, change)
		fromFile, err := decode(field(planChanges, resource).PlusInt(planFormat, knownFormat))
		if err != nil {
			t.Fatal(err)
		}
		fromShow, err := ParseShown([]byte(`{"format_version":"1.2","resource_changes":[{"address":"t.a",
			"change":{"actions":["no-op"],"after_sensitive":{"z":true},"before_sensitive":` + row.shown + `}}]}`))
		if err != nil {
			t.Fatal(err)
		}
		for form, p := range map[string]*Plan{"file": fromFile, "shown": fromShow} {
			var got []attrpath.Path
			for _, path := range p.Changes[0].Sensitive {
				got = append(got, attrpath.FromCty(path))
			}
			// Only the file tells a map's key from an attribute.
			if strings.ReplaceAll(fmt.Sprint(got), `["k"]`, ".k") != row.want {
				t.Errorf("%s, %s: got %v, want %s", row.shown, form, got, row.want)
			}
		}
	}
}
