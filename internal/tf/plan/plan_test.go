package plan

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/steadyplan/steadyplan/internal/tf/protomsg"
	"github.com/steadyplan/steadyplan/internal/tf/untyped"
)

// The reader of real plan files is tested against every engine in test/e2e.

func shown(t *testing.T, changes ...string) *Plan {
	var entries []string
	for _, change := range changes {
		words := strings.Fields(change)
		entries = append(entries, fmt.Sprintf(`{"address":%q,"change":{"actions":[%s],"before":%s,"after":%s}}`,
			words[0], words[1], words[2], words[3]))
	}
	p, err := ParseShown([]byte(`{"format_version":"1.2","resource_changes":[` + strings.Join(entries, ",") + `]}`))
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func TestFinderTiesACallToItsResource(t *testing.T) {
	p := shown(t,
		`t.same "no-op" {"id":1} {"id":1}`,
		`t.twin[0] "update" {"id":2} {"id":2,"v":"a"}`,
		`t.twin[1] "update" {"id":2} {"id":2,"v":"b"}`,
		`t.new "create" null {"id":1}`,
		`t.replaced "delete","create" {"id":3} {"v":"c"}`,
		`other.x "no-op" {"id":1} {"id":1}`,
	)
	for _, test := range []struct {
		prior, planned string
		want           []string
	}{
		{`{"id":1}`, `{"id":1}`, []string{"t.same"}},
		{`{"id":2}`, `{"id":2,"v":"b"}`, []string{"t.twin[1]"}},
		{`{"id":2}`, `{"id":2,"v":"ignored"}`, []string{"t.twin[0]", "t.twin[1]"}},
		{`null`, `{"id":1}`, []string{"t.new"}},
		{`{"id":3}`, `{"id":3,"v":"c"}`, []string{"t.replaced"}},
		{`null`, `{"v":"c"}`, []string{"t.replaced"}},
		{`{"id":4}`, `{"id":4}`, nil},
	} {
		var got []string
		prior, planned := untyped.FromJSON([]byte(test.prior), nil), untyped.FromJSON([]byte(test.planned), nil)
		for _, change := range p.Find("t", prior, planned) {
			got = append(got, change.Address.String())
		}
		if !slices.Equal(got, test.want) {
			t.Errorf("%s to %s: got %v, want %v", test.prior, test.planned, got, test.want)
		}
	}
}

func TestAnUnknownActionCountsAsADestruction(t *testing.T) {
	p := shown(t, `t.a "shred" {} null`)
	if !p.Changes[0].Action.Destroys() || !p.ChangesAnything() || shown(t, `t.a "no-op" {} {}`).ChangesAnything() {
		t.Errorf("got %+v", p.Changes[0])
	}
}

func TestForgetThenCreateIsAReplacement(t *testing.T) {
	const forgetThenCreate = 10
	value := func(packed ...byte) []byte { return protomsg.Message(nil).Plus(valueMsgpack, packed) }
	change := protomsg.Message(nil).PlusInt(changeAction, forgetThenCreate).
		Plus(changeValues, value(0x81, 0xa1, 'v', 1)).Plus(changeValues, value(0x81, 0xa1, 'v', 2))
	resource := protomsg.Message(nil).Plus(resourceAddress, []byte("t.a")).Plus(resourceChange, change)
	p, err := decode(protomsg.Message(nil).PlusInt(planFormat, knownFormat).Plus(planChanges, resource))
	if err != nil {
		t.Fatal(err)
	}
	got, want := p.Changes[0], shown(t, `t.a "forget","create" {"v":1} {"v":2}`).Changes[0]
	if got.Action != ForgetAndCreate || got.Action != want.Action ||
		got.Before.Fingerprint() != want.Before.Fingerprint() || got.After.Fingerprint() != want.After.Fingerprint() {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestActionsKeepTheWordsOfStoredReports(t *testing.T) {
	for action, word := range map[Action]string{
		NoOp: "no-op", Create: "create", Read: "read", Update: "update", Delete: "delete", Forget: "delete",
		Other: "delete", DeleteThenCreate: "replace", CreateThenDelete: "replace", ForgetAndCreate: "replace",
	} {
		var back Action
		text, _ := action.MarshalText()
		if err := back.UnmarshalText(text); err != nil || string(text) != word || back.String() != word {
			t.Errorf("%d is written as %s and read as %s (%v), want %s", action, text, back, err, word)
		}
	}
}

func TestAShownPlanKeepsLargeNumbers(t *testing.T) {
	const large = "123456789012345678901234567890"
	p, err := ParseShown([]byte(`{"format_version":"1.2","variables":{"n":{"value":` + large + `}},
		"resource_changes":[{"address":"t.a","change":{"actions":["update"],"before":1e999,"after":` + large + `}}]}`))
	if err != nil {
		t.Fatal(err)
	}
	after := p.Changes[0].After.Cty().AsBigFloat().Text('f', 0)
	if after != large || string(p.Variables["n"]) != large {
		t.Errorf("got %s and %s", after, p.Variables["n"])
	}
}

func TestOtherFormatsAreRefusedWithoutQuotingThem(t *testing.T) {
	if _, err := decode(protomsg.Message(nil).PlusInt(planFormat, knownFormat+1)); err == nil {
		t.Error("read a newer format")
	}
	for _, text := range []string{
		`{}`, `{"format_version":"1","variables":"hunter2"}`, `hunter2`,
		`{"format_version":"1","resource_changes":[{"address":"t.hunter2"}]}`,
	} {
		if _, err := ParseShown([]byte(text)); err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: %v", text, err)
		}
	}
}

func FuzzPlan(f *testing.F) {
	change := protomsg.Message(nil).Plus(resourceAddress, []byte("t.a")).Plus(resourceChange, []byte{8, 3})
	f.Add([]byte(protomsg.Message(nil).PlusInt(planFormat, knownFormat).Plus(planChanges, change)))
	f.Add([]byte(`{"format_version":"1.2","resource_changes":[{"address":"t.a","change":{"actions":["create"]}}]}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		fromFile, _ := decode(data)
		fromShow, _ := ParseShown(data)
		for _, p := range []*Plan{fromFile, fromShow} {
			if p != nil && slices.ContainsFunc(p.Changes, func(c *Change) bool { return c.Address.IsZero() }) {
				t.Fatal("a change has no address")
			}
		}
	})
}
