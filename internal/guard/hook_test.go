package guard

import (
	"bytes"
	"context"
	"strings"
	"testing"

	"github.com/zclconf/go-cty/cty"
	"google.golang.org/protobuf/encoding/protowire"

	"github.com/steadyplan/steadyplan/internal/guard/repair"
	"github.com/steadyplan/steadyplan/internal/guard/rules"
	"github.com/steadyplan/steadyplan/internal/plugin/provider"
	"github.com/steadyplan/steadyplan/internal/plugin/relay"
	"github.com/steadyplan/steadyplan/internal/report"
	"github.com/steadyplan/steadyplan/internal/tf/config"
	"github.com/steadyplan/steadyplan/internal/tf/schema"
	"github.com/steadyplan/steadyplan/test/testkit/layout"
)

func field(number protowire.Number, parts ...[]byte) []byte {
	return protowire.AppendBytes(protowire.AppendTag(nil, number, protowire.BytesType), bytes.Join(parts, nil))
}

func flagField(number protowire.Number) []byte {
	return protowire.AppendVarint(protowire.AppendTag(nil, number, protowire.VarintType), 1)
}

// wired is a guard with one repair, before a provider whose "thing" has the
// optional, computed strings name, note and serial.
type wired struct {
	*testing.T
	guard *Guard
	owner *configuredProvider
	block *schema.Block
}

func wire(t *testing.T, r repairFunc) wired {
	var attributes []byte
	for _, name := range []string{"name", "note", "serial"} {
		attributes = append(attributes,
			field(2, field(1, []byte(name)), field(2, []byte(`"string"`)), flagField(5), flagField(6))...)
	}
	schemas, err := provider.ParseSchemas(5, field(2, field(1, []byte("thing")), field(2, field(2, attributes))))
	if err != nil {
		t.Fatal(err)
	}
	resource, _ := schemas.Resource("thing")
	options, err := Setup(&rules.Config{}, config.Options{Dir: layout.Write(t, `resource "thing" "a" {}`)})
	if err != nil {
		t.Fatal(err)
	}
	g := New(options)
	return wired{t, g, &configuredProvider{schemas: schemas, repairs: []repair.Repair{r}}, resource.Block}
}

type repairFunc func(repair.Plan) []edit

func (f repairFunc) Propose(_ context.Context, plan repair.Plan) repair.Proposal {
	return repair.Proposal{Edits: f(plan)}
}

func widenSerial(repair.Plan) []edit {
	return []edit{{Path: cty.GetAttrPath("serial"), Value: unknown, Reason: report.ByRule}}
}

func object(name, note string, serial cty.Value) cty.Value {
	return cty.ObjectVal(members{"name": text(name), "note": text(note), "serial": serial})
}

func (w wired) encode(v cty.Value) provider.Encoded {
	encoded, err := provider.Encode(v, w.block.Type())
	if err != nil {
		w.Fatal(err)
	}
	return encoded
}

func (w wired) decode(encoded provider.Encoded) cty.Value {
	v, err := encoded.Decode(w.block.Type())
	if err != nil {
		w.Fatal(err)
	}
	return v
}

// trailer is what follows the planned value: private bytes, the legacy flag,
// and a field from some later protocol.
var trailer = bytes.Join([][]byte{field(3, []byte("private")), flagField(5), field(99, []byte("future"))}, nil)

func (w wired) plan(prior, planned cty.Value) (answer, edited provider.PlanResponse) {
	answer = append(field(1, w.encode(planned)), trailer...)
	config := w.encode(with(planned, members{"serial": cty.NullVal(cty.String)}))
	request := provider.NewPlanRequest("thing", w.encode(prior), config, config)
	call := relay.Call{Method: provider.Plan, Request: request}
	w.guard.providers[call.Conn] = w.owner
	return answer, w.guard.Examine(w.Context(), call, answer).Decide(w.guard.Cautiously).Response
}

// apply returns the planned value that reaches the provider.
func (w wired) apply(prior, planned cty.Value) (received cty.Value) {
	config := w.encode(with(planned, members{"serial": cty.NullVal(cty.String)}))
	request := bytes.Join([][]byte{
		field(1, []byte("thing")), field(2, w.encode(prior)), field(3, w.encode(planned)),
		field(4, config), field(5, []byte("private")),
	}, nil)
	result := append(field(1, w.encode(object("result", "", text("9")))), flagField(4)...)
	got, err := w.guard.apply(w.owner, newApproved(nil), request, func(request provider.ApplyRequest) ([]byte, error) {
		received = w.decode(request.Planned())
		return result, nil
	})
	if err != nil || !bytes.Equal(got, result) {
		w.Fatalf("promise 1: the result of apply did not pass untouched: %v", err)
	}
	return received
}

func TestPromise1OnlyThePlannedValueIsEdited(t *testing.T) {
	w := wire(t, widenSerial)
	_, edited := w.plan(object("a", "old", text("1")), object("a", "new", text("1")))
	want := append(bytes.Clone(trailer), field(1, w.encode(object("a", "new", unknown)))...)
	if !bytes.Equal(edited, want) {
		t.Errorf("the response is\n%q, want\n%q", edited, want)
	}
}

func TestPromise2EditsAreUndoneForEachTwin(t *testing.T) {
	w := wire(t, widenSerial)
	first, second := object("twin", "old", text("1")), object("twin", "old", text("2"))
	w.plan(first, object("twin", "new", text("1")))
	w.plan(second, object("twin", "new", text("2")))
	for _, prior := range []cty.Value{second, first} {
		got := w.apply(prior, object("twin", "new", unknown))
		if !got.RawEquals(object("twin", "new", prior.GetAttr("serial"))) {
			t.Errorf("the provider got %#v", got)
		}
	}
	if got := w.apply(first, object("twin", "new", unknown)); got.GetAttr("serial").IsKnown() {
		t.Error("an unknown that is the provider's own was filled in")
	}
}

func TestPromise2KeepsWhatTheEngineIgnored(t *testing.T) {
	w := wire(t, widenSerial)
	prior := object("old", "ignored", text("1"))
	for sent, want := range map[*cty.Value]cty.Value{
		new(object("new", "ignored", unknown)):     object("new", "ignored", text("2")),
		new(object("new", "rewritten", text("1"))): object("new", "rewritten", text("1")),
	} {
		w.plan(prior, object("new", "rewritten", text("2")))
		if got := w.apply(prior, *sent); !got.RawEquals(want) {
			t.Errorf("the provider got %#v, want %#v", got, want)
		}
	}
}

func TestPromise4NoChangePassesAsItIs(t *testing.T) {
	w := wire(t, widenSerial)
	// The second name has bytes that the quick test takes for an unknown.
	for _, name := range []string{"a", "\u0500"} {
		if answer, got := w.plan(object(name, "", text("1")), object(name, "", text("1"))); !bytes.Equal(answer, got) {
			t.Errorf("%q: a plan without a change was edited", name)
		}
	}
}

func TestPromise5APanicLetsTheAnswerThrough(t *testing.T) {
	w := wire(t, func(p repair.Plan) []edit { panic(p.Planned.GoString()) })
	answer, got := w.plan(object("a", "old", text("1")), object("a", "hunter2", text("1")))
	warnings := w.guard.Report().Warnings
	if !bytes.Equal(answer, got) || len(warnings) != 1 ||
		!strings.Contains(warnings[0], "thing") || strings.Contains(warnings[0], "hunter2") {
		t.Errorf("edited: %v, warnings: %q", !bytes.Equal(answer, got), warnings)
	}
}
