package dryrun_test

import (
	"bytes"
	"context"
	"errors"
	"testing"

	"github.com/zclconf/go-cty/cty"

	"github.com/steadyplan/steadyplan/internal/plugin/dryrun"
	"github.com/steadyplan/steadyplan/internal/plugin/provider"
	"github.com/steadyplan/steadyplan/internal/tf/plan"
	"github.com/steadyplan/steadyplan/internal/tf/protomsg"
	"github.com/steadyplan/steadyplan/internal/tf/schema"
)

var resource = dryrun.Resource{Type: "thing", Block: &schema.Block{Attributes: map[string]*schema.Attribute{
	"name": {Type: cty.String, Optional: true},
	"id":   {Type: cty.String, Computed: true},
}}}

func thing(name string, id cty.Value) dryrun.Input {
	return resource.Encode(cty.ObjectVal(map[string]cty.Value{"name": cty.StringVal(name), "id": id}))
}

var (
	prior   = thing("old", cty.StringVal("1"))
	config  = thing("new", cty.NullVal(cty.String))
	changed = thing("new", cty.StringVal("1"))
	absent  = resource.Encode(cty.NullVal(resource.Block.Type()))

	warning = provider.Diagnostic{Summary: "careful"}
	refusal = provider.Diagnostic{Error: true, Summary: "no"}
)

// canned gives the same answer to every call.
type canned struct {
	response provider.PlanResponse
	err      error
}

func (c canned) Validate(context.Context, string, provider.Encoded) (provider.Diagnostics, error) {
	return c.response.Diagnostics(), c.err
}

func (c canned) Plan(context.Context, provider.PlanRequest) (provider.PlanResponse, error) {
	return c.response, c.err
}

func TestRequestIsTheEnginesWithOtherValues(t *testing.T) {
	const privateField = 5
	for name, private := range map[string]string{"on its own": "", "after an engine's": "bytes"} {
		r := resource
		if private != "" {
			original := provider.NewPlanRequest(r.Type, absent.Encoded, prior.Encoded, prior.Encoded)
			r.Original = provider.PlanRequest(protomsg.Message(original).Plus(privateField, []byte(private)))
		}
		request, err := r.Request(prior, config)
		switch {
		case err != nil:
			t.Errorf("%s: %v", name, err)
		case request.Type() != r.Type || protomsg.Message(request).Text(privateField) != private:
			t.Errorf("%s: the type or the private bytes are lost", name)
		case !bytes.Equal(request.Prior(), prior.Encoded) || !bytes.Equal(request.Config(), config.Encoded):
			t.Errorf("%s: other values were sent", name)
		case !bytes.Equal(request.Proposed(), changed.Encoded):
			t.Errorf("%s: the proposal does not keep the computed id", name)
		}
	}
}

func TestAValueOfAnotherTypeMakesNoRequest(t *testing.T) {
	if _, err := resource.Request(prior, resource.Encode(cty.True)); err == nil {
		t.Error("got a request")
	}
}

func TestPlanIsReadAsTheEngineWould(t *testing.T) {
	// The fields are requires_replace, its steps, and a step's attribute name; and deferred.
	step := protomsg.Message(nil).Plus(1, []byte("name"))
	forcing := provider.PlanResponse(protomsg.Message(nil).Plus(2, protomsg.Message(nil).Plus(1, step)))
	deferred := provider.PlanResponse(protomsg.Message(nil).Plus(6, protomsg.Message(nil).PlusInt(1, 1)))
	update := provider.PlanResponse(nil).WithPlanned(changed.Encoded)
	for name, c := range map[string]struct {
		response            provider.PlanResponse
		action              plan.Action
		forcing, objections int
		unusable            bool
	}{
		"an update":      {response: update, action: plan.Update},
		"with a warning": {response: update.WithDiagnostic(warning), action: plan.Update},
		"a replacement": {
			response: forcing.WithPlanned(changed.Encoded), action: plan.DeleteThenCreate, forcing: 1,
		},
		"forced but unchanged": {response: forcing.WithPlanned(prior.Encoded), action: plan.NoOp},
		"refused":              {response: update.WithDiagnostic(warning).WithDiagnostic(refusal), objections: 1},
		"deferred":             {response: deferred.WithPlanned(changed.Encoded), unusable: true},
		"no object":            {response: update.WithPlanned(absent.Encoded), unusable: true},
		"unreadable":           {response: update.WithPlanned(provider.Encoded("\x0a\x01\xc1")), unusable: true},
	} {
		got, err := resource.Plan(t.Context(), canned{response: c.response}, nil, prior.Value)
		if err != nil || len(got.Objections) != c.objections || (got.Unusable != nil) != c.unusable {
			t.Errorf("%s: got %+v, %v", name, got, err)
		}
		wantPlan := c.objections == 0 && !c.unusable
		if got.HasPlan() != wantPlan || got.Action != c.action || len(got.Forcing) != c.forcing {
			t.Errorf("%s: got %+v", name, got.Plan)
		}
	}
}

func TestValidateLeavesOutWarnings(t *testing.T) {
	said := provider.PlanResponse(nil).WithDiagnostic(warning).WithDiagnostic(refusal)
	got, err := resource.Validate(t.Context(), canned{response: said}, config.Encoded)
	if err != nil || len(got) != 1 || got[0].Summary != refusal.Summary {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestAFailedCallIsAnError(t *testing.T) {
	gone := canned{err: errors.New("gone")}
	_, validating := resource.Validate(t.Context(), gone, config.Encoded)
	answer, planning := resource.Plan(t.Context(), gone, nil, prior.Value)
	if !errors.Is(validating, gone.err) || !errors.Is(planning, gone.err) || answer.HasPlan() {
		t.Errorf("got %v, and %+v, %v", validating, answer, planning)
	}
}
