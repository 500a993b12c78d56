package ask_test

import (
	"context"
	"errors"
	"testing"

	"github.com/zclconf/go-cty/cty"

	"github.com/steadyplan/steadyplan/internal/plugin/provider"
	"github.com/steadyplan/steadyplan/internal/probe/ask"
	"github.com/steadyplan/steadyplan/internal/probe/driver"
	"github.com/steadyplan/steadyplan/internal/tf/plan"
	"github.com/steadyplan/steadyplan/internal/tf/schema"
)

var block = &schema.Block{Attributes: map[string]*schema.Attribute{"n": {Type: cty.Number, Optional: true}}}

// echo plans what is proposed, or fails every call.
type echo struct {
	failure error
	calls   int
}

func (e *echo) Validate(context.Context, string, provider.Encoded) (provider.Diagnostics, error) {
	e.calls++
	said := provider.Diagnostics{{Summary: "a warning"}, {Error: true, Summary: "z"}, {Error: true, Summary: "a"}}
	return said, e.failure
}

func (e *echo) Plan(_ context.Context, request provider.PlanRequest) (provider.PlanResponse, error) {
	e.calls++
	return provider.PlanResponse(nil).WithPlanned(request.Proposed()), e.failure
}

func input(c *ask.Client, n int64) ask.Input {
	return c.Encode(cty.ObjectVal(map[string]cty.Value{"n": cty.NumberIntVal(n)}))
}

func TestEachProcessIsAskedEachQuestionOnce(t *testing.T) {
	first, second := &echo{}, &echo{}
	c := ask.NewClient(t.Context(), first, "p_a", block)
	for range 2 {
		if got := c.Plan(input(c, 1), input(c, 2)).Action; got != plan.Update {
			t.Errorf("got %s", got)
		}
		if got := c.Validate(input(c, 1)); len(got.Errors) != 2 || got.Complaint() != "a" {
			t.Errorf("got %+v", got)
		}
		c.PlanOn(second, input(c, 1), input(c, 2))
		c.PlanAfresh(second, c.Absent(), input(c, 2))
	}
	if first.calls != 2 || second.calls != 3 || c.Calls() != 5 {
		t.Errorf("got %d and %d calls, counted as %d", first.calls, second.calls, c.Calls())
	}
}

func TestAFailingProviderIsGivenUp(t *testing.T) {
	unstartable := &driver.SetupError{Cause: errors.New("gone")}
	for _, test := range []struct {
		failure, stopped, fatal error
		calls                   int
	}{
		{&driver.CrashError{}, ask.ErrKeptCrashing, nil, 10},
		{driver.ErrHang, driver.ErrHang, nil, 2},
		{unstartable, unstartable, unstartable, 1},
		{errors.New("an ordinary failure"), nil, nil, 20},
	} {
		process := &echo{failure: test.failure}
		c := ask.NewClient(t.Context(), process, "p_a", block)
		for n := range int64(20) {
			c.Plan(c.Absent(), input(c, n))
		}
		if process.calls != test.calls || !errors.Is(c.Stopped(), test.stopped) || !errors.Is(c.Fatal(), test.fatal) {
			t.Errorf("%v: %d calls, stopped by %v", test.failure, process.calls, c.Stopped())
		}
	}
}
