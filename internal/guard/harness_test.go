package guard

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/steadyplan/steadyplan/internal/guard/repair"
	"github.com/steadyplan/steadyplan/internal/guard/rules"
	"github.com/steadyplan/steadyplan/internal/plugin/provider"
	"github.com/steadyplan/steadyplan/internal/plugin/relay"
	"github.com/steadyplan/steadyplan/internal/report"
	"github.com/steadyplan/steadyplan/internal/tf/config"
	"github.com/steadyplan/steadyplan/internal/tf/protomsg"
	"github.com/steadyplan/steadyplan/internal/tf/schema"
	"github.com/steadyplan/steadyplan/test/testkit/layout"
)

// This file stands in for the engine on one side of the guard's hook, and for a provider on the other.

// The protobuf fields that the tests write. The product only reads them.
const (
	wireOptional, wireComputed = 5, 6

	wireRequiresReplace, wirePlanPrivate, wirePlanLegacy, wirePlanDeferred = 2, 3, 5, 6
)

// boxAttributes is the schema of acme_box, the one resource type.
var boxAttributes = map[string]struct {
	ty    cty.Type
	flags []protomsg.Number
}{
	"name":   {cty.String, []protomsg.Number{wireOptional}},
	"note":   {cty.String, []protomsg.Number{wireOptional}},
	"zone":   {cty.String, []protomsg.Number{wireOptional, wireComputed}},
	"serial": {cty.String, []protomsg.Number{wireComputed}},
	"tags":   {cty.Map(cty.String), []protomsg.Number{wireOptional, wireComputed}},
	"ids":    {cty.Set(cty.String), []protomsg.Number{wireOptional, wireComputed}},
}

var boxSchemas, boxBlock = func() (*provider.Schemas, *schema.Block) {
	var attributes []byte
	for name, attribute := range boxAttributes {
		ty, _ := ctyjson.MarshalType(attribute.ty)
		encoded := slices.Concat(field(1, []byte(name)), field(2, ty))
		for _, flag := range attribute.flags {
			encoded = append(encoded, flagField(flag)...)
		}
		attributes = append(attributes, field(2, encoded)...)
	}
	schemas, _ := provider.ParseSchemas(5, field(2, field(1, []byte("acme_box")), field(2, field(2, attributes))))
	resource, _ := schemas.Resource("acme_box")
	return schemas, resource.Block
}()

var noBox = cty.NullVal(boxBlock.Type())

func orNoBox(v cty.Value) cty.Value {
	if v.Type() == cty.NilType {
		return noBox
	}
	return v
}

// box reads words such as name=a, serial=? for an unknown, tags.k=v for a key and ids=a for an element.
func box(words string) cty.Value {
	set, tags := members{}, members{}
	var ids []cty.Value
	for word := range strings.FieldsSeq(words) {
		name, written, _ := strings.Cut(word, "=")
		value := text(written)
		if written == "?" {
			value = unknown
		}
		key, isTag := strings.CutPrefix(name, "tags.")
		switch {
		case isTag:
			tags[key] = value
			set["tags"] = cty.MapVal(tags)
		case name == "ids":
			ids = append(ids, value)
			set["ids"] = cty.SetVal(ids)
		case name == "tags":
			set["tags"] = cty.UnknownVal(cty.Map(cty.String))
		default:
			set[name] = value
		}
	}
	return with(boxBlock.Empty(), set)
}

// harness is a guard before one configured provider, whose only repair makes the proposal that a test sets.
type harness struct {
	*testing.T
	guard    *Guard
	hook     relay.Hook
	owner    *configuredProvider
	proposal repair.Proposal
	// shown holds the plans that the repair has seen.
	shown []repair.Plan
}

// newHarness takes a configuration beside the resource acme_box.a, in which a semicolon ends a line, and the text of
// .steadyplan.hcl. It proposes to widen serial.
func newHarness(t *testing.T, configuration, settings string, adjust ...func(*Options)) *harness {
	t.Helper()
	parsed, err := rules.Parse(".steadyplan.hcl", []byte(layout.Lines(settings)), nil)
	if err != nil {
		t.Fatal(err)
	}
	dir := layout.Write(t, layout.Lines(`resource "acme_box" "a" {};`+configuration))
	options, err := Setup(parsed, config.Options{Dir: dir})
	if err != nil {
		t.Fatal(err)
	}
	for _, f := range adjust {
		f(&options)
	}
	h := &harness{T: t, guard: New(options)}
	h.hook = h.guard.Hook
	h.owner = &configuredProvider{
		source: "registry.terraform.io/acme/acme", schemas: boxSchemas, repairs: []repair.Repair{h},
	}
	h.guard.providers[nil] = h.owner
	return h.widening("serial")
}

func speaking(o *Options) { o.Speak = true }

func (h *harness) Propose(_ context.Context, plan repair.Plan) repair.Proposal {
	h.shown = append(h.shown, plan)
	return h.proposal
}

// boxPath reads serial or tags.k.
func boxPath(written string) cty.Path {
	name, key, hasKey := strings.Cut(written, ".")
	if hasKey {
		return cty.GetAttrPath(name).IndexString(key)
	}
	return cty.GetAttrPath(name)
}

// widening has the repair propose to make these paths unknown.
func (h *harness) widening(paths ...string) *harness {
	h.proposal.Edits = nil
	for _, path := range paths {
		value := unknown
		if attribute, isWhole := boxAttributes[path]; isWhole {
			value = cty.UnknownVal(attribute.ty)
		}
		h.proposal.Edits = append(h.proposal.Edits, edit{Path: boxPath(path), Value: value, Reason: report.LostValue})
	}
	return h
}

// exchange is one call and the provider's answer to it. A value that is left out is null.
type exchange struct {
	prior, config, planned, state cty.Value
	private                       string
	// strict is for a provider that does not set legacy_type_system.
	strict, failed, deferred bool
	requiresReplace          string
}

func encodeBox(v cty.Value) provider.Encoded {
	encoded, err := provider.Encode(orNoBox(v), boxBlock.Type())
	if err != nil {
		panic(err)
	}
	return encoded
}

func decodeBox(encoded provider.Encoded) cty.Value {
	v, err := encoded.Decode(boxBlock.Type())
	if err != nil {
		panic(err)
	}
	return v
}

var providerError = provider.Diagnostic{Error: true, Summary: "the provider's own"}

func (e exchange) planCall() relay.Call {
	request := provider.NewPlanRequest("acme_box", encodeBox(e.prior), nil, encodeBox(e.config))
	return relay.Call{Method: provider.Plan, Request: request}
}

func (e exchange) planResponse() provider.PlanResponse {
	response := provider.PlanResponse(field(wirePlanPrivate, []byte(e.private))).WithPlanned(encodeBox(e.planned))
	if !e.strict {
		response = append(response, flagField(wirePlanLegacy)...)
	}
	if e.deferred {
		response = append(response, field(wirePlanDeferred)...)
	}
	if e.failed {
		response = response.WithDiagnostic(providerError)
	}
	if e.requiresReplace != "" {
		name, key, hasKey := strings.Cut(e.requiresReplace, ".")
		steps := field(1, field(1, []byte(name)))
		if hasKey {
			steps = append(steps, field(1, field(2, []byte(key)))...)
		}
		response = append(response, field(wireRequiresReplace, steps)...)
	}
	return response
}

func (e exchange) applyCall() relay.Call {
	request := slices.Concat(field(1, []byte("acme_box")), field(2, encodeBox(e.prior)), field(3, encodeBox(e.planned)),
		field(4, encodeBox(e.config)), field(5, []byte(e.private)))
	return relay.Call{Method: provider.Apply, Request: request}
}

func (e exchange) applyResponse() provider.ApplyResponse {
	response := provider.ApplyResponse(field(1, encodeBox(e.state)))
	if !e.strict {
		response = response.WithLegacy()
	}
	if e.failed {
		response = response.WithDiagnostic(providerError)
	}
	return response
}

// through sends a call through the hook. It returns what the engine gets, and what the provider got.
func (h *harness) through(call relay.Call, answer []byte) (response, received []byte) {
	h.Helper()
	response, err := h.hook(h.Context(), call, func(_ context.Context, call relay.Call) ([]byte, error) {
		received = call.Request
		return answer, nil
	})
	if err != nil {
		h.Fatal(err)
	}
	return response, received
}

func (h *harness) plan(e exchange) provider.PlanResponse {
	h.Helper()
	response, _ := h.through(e.planCall(), e.planResponse())
	return response
}

// apply also returns the planned value that reached the provider.
func (h *harness) apply(e exchange) (provider.ApplyResponse, cty.Value) {
	h.Helper()
	response, received := h.through(e.applyCall(), e.applyResponse())
	return response, decodeBox(provider.ApplyRequest(received).Planned())
}

// expectPlan checks the value that the engine gets for a plan.
func (h *harness) expectPlan(e exchange, want cty.Value) {
	h.Helper()
	if got := decodeBox(h.plan(e).Planned()); !got.RawEquals(orNoBox(want)) {
		h.Errorf("the engine got %#v\nwant %#v", got, want)
	}
}

// expect compares by the printed form.
func (h *harness) expect(what string, got any, want string) {
	h.Helper()
	if fmt.Sprint(got) != want {
		h.Errorf("%s: got %v, want %s", what, got, want)
	}
}

// reported lists the paths in the guard's report, with a minus before those withheld.
func (h *harness) reported() (paths []string) {
	r := h.guard.Report()
	for _, made := range r.Repairs {
		paths = append(paths, made.Path)
	}
	for _, held := range r.Withheld {
		paths = append(paths, "-"+held.Path)
	}
	return paths
}

func summaries(diagnostics provider.Diagnostics) (all []string) {
	for _, d := range diagnostics {
		all = append(all, d.Summary)
	}
	return all
}
