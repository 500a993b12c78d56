package state_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/steadyplan/steadyplan/internal/tf/state"
)

const sample = `{"version": 4, "resources": [
  {"mode": "data", "type": "t", "name": "read", "instances": [{"attributes": {"id": "0"}}]},
  {"mode": "managed", "type": "t", "name": "a", "instances": [
    {"attributes": {"id": "1"}, "status": "tainted"}, {"attributes": {"id": "2"}, "deposed": "abcd"}]},
  {"module": "module.m[\"x\"].module.n[0]", "mode": "managed", "type": "t", "name": "b", "instances": [
    {"index_key": 0, "attributes": {"id": "3"}}, {"index_key": "a\"].b", "attributes": {"id": "4"}}]}]}`

func TestParse(t *testing.T) {
	parsed, err := state.Parse([]byte(sample))
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, o := range parsed.Objects {
		got = append(
			got,
			fmt.Sprintf("%s %q %v %s", o.Address, o.Deposed, o.Tainted, o.Value.Cty().GetAttr("id").AsString()),
		)
	}
	want := []string{
		`t.a "" true 1`, `t.a "abcd" false 2`,
		`module.m["x"].module.n[0].t.b[0] "" false 3`, `module.m["x"].module.n[0].t.b["a\"].b"] "" false 4`,
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestNoStateIsEmptyButAnUnreadableOneIsAnError(t *testing.T) {
	if parsed, err := state.Parse([]byte("\n")); err != nil || len(parsed.Objects) != 0 {
		t.Errorf("got %v, %v", parsed, err)
	}
	for _, text := range []string{`{"encrypted_data": "hunter2"}`, `{"version": "hunter2"}`, `hunter2`} {
		if _, err := state.Parse([]byte(text)); err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: %v", text, err)
		}
	}
}

func TestAnEncryptedStateHasAVersion(t *testing.T) {
	for text, want := range map[string]string{
		`{"version": 4, "lineage": "a", "serial": 3}`:             "a 3",
		`{"serial": 4, "lineage": "a", "encrypted_data": "AAAA"}`: "a 4",
	} {
		if got, err := state.VersionOf([]byte(text)); got != want || err != nil {
			t.Errorf("%s: got %q, %v", text, got, err)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(sample))
	f.Fuzz(func(t *testing.T, text []byte) {
		if parsed, err := state.Parse(text); (parsed == nil) == (err == nil) {
			t.Fatalf("got %v and %v", parsed, err)
		}
	})
}
