package driver_test

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/zclconf/go-cty/cty"

	"github.com/steadyplan/steadyplan/internal/plugin/provider"
	"github.com/steadyplan/steadyplan/internal/probe/driver"
	"github.com/steadyplan/steadyplan/internal/tf/schema"
	"github.com/steadyplan/steadyplan/test/testkit"
)

// subject is the SDKv2 test provider in a sandbox.
type subject struct {
	*driver.Process
	t       *testing.T
	schemas *provider.Schemas
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func encoded(block *schema.Block, set map[string]cty.Value) provider.Encoded {
	members := block.Empty().AsValueMap()
	for name, value := range set {
		members[name] = value
	}
	return must(provider.Encode(cty.ObjectVal(members), block.Type()))
}

func start(t *testing.T) subject {
	sandbox := must(driver.NewSandbox())
	t.Cleanup(sandbox.Close)
	process := &driver.Process{Sandbox: sandbox, Binary: testkit.ProviderPath(t, testkit.SDK, ""), Timeout: time.Minute}
	t.Cleanup(process.Close)
	schemas := must(process.Schemas(t.Context()))
	process.Settings = encoded(must(schemas.Provider()), nil)
	return subject{process, t, schemas}
}

// create plans a new resource, and reports whether the provider refused.
func (s subject) create(resourceType string, set map[string]cty.Value) (refused bool, err error) {
	block := must(s.schemas.Resource(resourceType)).Block
	absent, config := must(provider.Encode(cty.NullVal(block.Type()), block.Type())), encoded(block, set)
	response, err := s.Plan(s.t.Context(), provider.NewPlanRequest(resourceType, absent, config, config))
	return response.Diagnostics().HasError(), err
}

func (s subject) requireWorking() {
	s.t.Helper()
	if refused, err := s.create("sdk_sound_nosy", nil); refused || err != nil {
		s.t.Errorf("refused: %t, %v", refused, err)
	}
}

func TestACrashIsLocatedAndTheProviderStartedAgain(t *testing.T) {
	s := start(t)
	_, err := s.create("sdk_faulty_crashing", map[string]cty.Value{"fuse": cty.UnknownVal(cty.String)})
	var crash *driver.CrashError
	if !errors.As(err, &crash) || !strings.HasPrefix(crash.Function, "main.") {
		t.Errorf("got %v", err)
	}
	s.requireWorking()
}

func TestAHangIsGivenUpAndTheProviderStartedAgain(t *testing.T) {
	s := start(t)
	s.requireWorking()
	s.Timeout = 50 * time.Millisecond
	if _, err := s.create("sdk_stuck_hanging", nil); !errors.Is(err, driver.ErrHang) {
		t.Errorf("got %v", err)
	}
	s.Timeout = time.Minute
	s.requireWorking()
}

func TestTheProviderGetsNoVariablesAndNoAnswerOverHTTP(t *testing.T) {
	t.Setenv("PROBE_TEST_SECRET", "hunter2")
	s := start(t)
	s.requireWorking()
	if refused, err := s.create("sdk_stuck_online", nil); !refused || err != nil || s.Sandbox.Refused() != 1 {
		t.Errorf("refused: %t, %v, after %d requests", refused, err, s.Sandbox.Refused())
	}
}
