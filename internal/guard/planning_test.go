package guard

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/zclconf/go-cty/cty"

	"github.com/steadyplan/steadyplan/internal/guard/repair"
	"github.com/steadyplan/steadyplan/internal/guard/rules"
	"github.com/steadyplan/steadyplan/internal/plugin/provider"
	"github.com/steadyplan/steadyplan/internal/plugin/relay"
	"github.com/steadyplan/steadyplan/internal/tf/config"
	"github.com/steadyplan/steadyplan/internal/tf/contract"
	"github.com/steadyplan/steadyplan/test/testkit/planner"
)

var (
	// boxUpdate changes the name, and keeps all else.
	boxUpdate = exchange{
		prior:   box("name=old serial=1 tags.j=1 tags.k=1"),
		config:  box("name=new"),
		planned: box("name=new serial=1 tags.j=1 tags.k=1"),
	}
	// boxNoOp plans nothing, although the name is unknown.
	boxNoOp   = exchange{prior: boxUpdate.prior, config: box("name=?"), planned: boxUpdate.prior}
	boxCreate = exchange{config: box("name=new"), planned: boxUpdate.planned}
)

// but returns a copy with a difference.
func (e exchange) but(change func(*exchange)) exchange {
	change(&e)
	return e
}

func TestWhichPlansTheRepairsSee(t *testing.T) {
	settled := box("name=\u0500 serial=1") // its bytes look like an unknown to the quick test
	replace := boxUpdate.but(func(e *exchange) { e.requiresReplace = "name" })
	for name, c := range map[string]struct {
		exchange
		providerConfig cty.Value
		seen           bool
	}{
		"an update":             {exchange: boxUpdate, seen: true},
		"a create":              {exchange: boxCreate, seen: true},
		"an unknown argument":   {exchange: boxNoOp, seen: true},
		"a checked replacement": {exchange: replace.but(func(e *exchange) { e.strict = true }), seen: true},
		"an unknown provider":   {exchange{prior: settled, config: box(""), planned: settled}, unknown, true},
		"a known provider": {
			exchange{prior: settled, config: box("name=\u0500"), planned: settled}, text("a"), false,
		},
		"no change":            {exchange: exchange{prior: settled, config: box(""), planned: settled}},
		"a legacy replacement": {exchange: replace},
		"a delete":             {exchange: exchange{prior: settled, config: box("")}},
		"no configuration":     {exchange: exchange{planned: settled}},
		"a failed plan":        {exchange: boxUpdate.but(func(e *exchange) { e.failed = true })},
		"a deferred plan":      {exchange: boxUpdate.but(func(e *exchange) { e.deferred = true })},
	} {
		t.Run(name, func(t *testing.T) {
			h := newHarness(t, "", "")
			h.owner.config = c.providerConfig
			untouched := bytes.Equal(h.plan(c.exchange), c.planResponse())
			if seen := len(h.shown) > 0; seen != c.seen || untouched == c.seen {
				t.Errorf("seen: %v, untouched: %v", seen, untouched)
			}
		})
	}
}

func TestOtherCallsAndErrorsPassTheHook(t *testing.T) {
	h := newHarness(t, "", "")
	answer := boxUpdate.planResponse()
	stranger := new(relay.Conn) // it has not been configured
	for _, call := range []relay.Call{
		{Method: provider.Read, Request: boxUpdate.planCall().Request},
		{Method: provider.Plan, Request: boxUpdate.planCall().Request, Conn: stranger},
		{Method: provider.Apply, Request: boxUpdate.applyCall().Request, Conn: stranger},
	} {
		if got, _ := h.through(call, answer); !bytes.Equal(got, answer) {
			t.Errorf("the answer to %s was edited", call.Method)
		}
	}
	strangersPlan := relay.Call{Method: provider.Plan, Request: boxUpdate.planCall().Request, Conn: stranger}
	rehearsed := h.guard.Examine(t.Context(), strangersPlan, answer).Decide(blocking{}.judge)
	h.expect("untouched in a rehearsal", bytes.Equal(rehearsed.Response, answer), "true")
	h.expect("applied", len(h.guard.Applied()), "0")
	h.expect("warnings", h.guard.Report().Warnings, "[]")

	lost := errors.New("the provider has gone")
	for _, call := range []relay.Call{boxUpdate.planCall(), boxUpdate.applyCall()} {
		_, err := h.guard.Hook(
			t.Context(),
			call,
			func(context.Context, relay.Call) ([]byte, error) { return nil, lost },
		)
		if !errors.Is(err, lost) {
			t.Errorf("%s: got %v", call.Method, err)
		}
	}
	h.expect("the apply that was lost has failed", h.guard.Applied()[0].Failed, "true")
}

func TestCautiousChoice(t *testing.T) {
	const reader = `resource "acme_lid" "x" { a = acme_box.a.serial }`
	for name, c := range map[string]struct{ configuration, settings, want string }{
		"nobody reads it":      {"", "", "[serial]"},
		"an output reads it":   {`output "o" { value = acme_box.a.serial }`, "", "[serial]"},
		"a count reads it":     {`data "d" "x" { count = acme_box.a.serial }`, "", "[-serial]"},
		"a resource reads it":  {reader, "", "[-serial]"},
		"that may be replaced": {reader, `replace_readers = ["acme_lid"]`, "[serial]"},
	} {
		t.Run(name, func(t *testing.T) {
			h := newHarness(t, c.configuration, c.settings)
			widened := !decodeBox(h.plan(boxUpdate).Planned()).IsWhollyKnown()
			h.expect("reported", h.reported(), c.want)
			h.expect("widened", widened, fmt.Sprint(c.want == "[serial]"))
			h.expect("is read", h.shown[0].IsRead(boxPath("serial")), fmt.Sprint(c.configuration != ""))
		})
	}
}

func TestNothingIsReadWithoutAConfiguration(t *testing.T) {
	h := newHarness(t, "", "", func(o *Options) { o.Graph = nil })
	h.expectPlan(boxUpdate, boxUpdate.planned)
	h.expect("is read", h.shown[0].IsRead(boxPath("serial")), "false")
}

func TestWideningANoOpIsANewChange(t *testing.T) {
	const waits = `data "d" "x" { depends_on = [acme_box.a] }; data "d" "y" { count = data.d.x.n }`
	h := newHarness(t, waits, "")
	h.expectPlan(boxNoOp, boxNoOp.planned)
	h.expectPlan(boxUpdate, box("name=new serial=? tags.j=1 tags.k=1"))
}

func TestPromise3WideningKeepsOffWhatForcesReplacement(t *testing.T) {
	for _, c := range []struct {
		exchange
		forces, widened, want string
	}{
		{boxUpdate, "tags", "tags.k", "[-tags]"},
		{boxUpdate, "tags.k", "tags", "[-tags]"},
		{boxUpdate, "tags.j", "tags.k", "[tags]"},
		{boxCreate, "serial", "serial", "[serial]"},
		{
			boxUpdate.but(func(e *exchange) { e.strict = true; e.prior = box("serial=0") }), "serial", "serial",
			"[serial]",
		},
	} {
		h := newHarness(t, "", "").widening(c.widened)
		c.requiresReplace = c.forces
		h.plan(c.exchange)
		h.expect(c.widened+" where "+c.forces+" forces replacement", h.reported(), c.want)
	}
}

// decide takes a plan through the two steps of a rehearsal. The listed paths are blocked.
func (h *harness) decide(e exchange, blocked ...string) Answer {
	return h.guard.Examine(h.Context(), e.planCall(), e.planResponse()).Decide(blocking(blocked).judge)
}

func editPaths(edits []Edit) (paths []string) {
	for _, e := range edits {
		paths = append(paths, e.Widening.Path.String())
	}
	return paths
}

func TestReviewOfSeveralEdits(t *testing.T) {
	strictNoOp := boxNoOp.but(func(e *exchange) { e.strict, e.config = true, box("name=old zone=?") })
	for name, c := range map[string]struct {
		exchange
		widened, blocked, made, withheld string
	}{
		"a wider edit covers a narrower": {boxUpdate, "serial tags.k tags", "", "[serial tags]", "[]"},
		"a repeat":                       {boxUpdate, "serial serial", "", "[serial]", "[]"},
		"a value that is unknown already": {
			boxUpdate.but(func(e *exchange) { e.planned = box("name=new serial=?") }), "serial", "", "[]", "[]",
		},
		"a place that is not there":     {boxUpdate, "tags.other", "", "[]", "[]"},
		"nor in a plan of no change":    {boxNoOp, "tags.other serial", "", "[serial]", "[]"},
		"withheld once":                 {boxUpdate, "tags tags.k", `tags tags["k"]`, "[]", "[tags]"},
		"withheld each":                 {boxUpdate, "serial tags", "serial tags", "[]", "[serial tags]"},
		"all of a no-op or none":        {boxNoOp, "serial tags", "tags", "[]", "[tags serial]"},
		"an invalid edit stops a no-op": {strictNoOp, "serial name", "", "[]", "[name serial]"},
		"an invalid edit is dropped": {
			boxUpdate.but(func(e *exchange) { e.strict = true }), "serial name", "", "[serial]", "[]",
		},
		"the provider's own fault is not ours": {
			boxUpdate.but(func(e *exchange) { e.strict, e.config = true, box("name=other note=n") }),
			"serial", "", "[serial]", "[]",
		},
		"nor an excuse for one of ours": {
			exchange{config: box("name=other note=n"), planned: box("name=new note=n"), strict: true},
			"note", "", "[]", "[]",
		},
	} {
		t.Run(name, func(t *testing.T) {
			h := newHarness(t, "", "").widening(strings.Fields(c.widened)...)
			answer := h.decide(c.exchange, strings.Fields(c.blocked)...)
			h.expect("made", editPaths(answer.Made), c.made)
			h.expect("withheld", editPaths(answer.Withheld), c.withheld)
			h.expect("noteworthy", answer.Noteworthy(), fmt.Sprint(c.made+c.withheld != "[][]"))
			h.expect("edited", !bytes.Equal(answer.Response, answer.Original), fmt.Sprint(c.made != "[]"))
			h.expect("adds a change", answer.AddsChange, fmt.Sprint(c.made != "[]" && c.prior.RawEquals(c.planned)))
		})
	}
}

func TestEditsThatCannotBeMadeAreDropped(t *testing.T) {
	h := newHarness(t, "", "")
	h.proposal.Edits = []edit{
		{Value: cty.UnknownVal(boxBlock.Type())},
		{Path: boxPath("tags.k"), Value: cty.UnknownVal(cty.Number)},
	}
	h.expectPlan(boxUpdate, boxUpdate.planned)
	h.expect("reported", h.reported(), "[]")
}

func TestARebuiltCollectionCoversEarlierEditsUnlessItIsInvisible(t *testing.T) {
	for invisible, want := range map[bool]string{false: `[tags]`, true: `[tags["k"] tags]`} {
		h := newHarness(t, "", "").widening("tags.k")
		rebuilt := edit{Path: boxPath("tags"), Value: box("tags.k=?").GetAttr("tags"), Invisible: invisible}
		h.proposal.Edits = append(h.proposal.Edits, rebuilt)
		h.expect("made", editPaths(h.decide(boxUpdate).Made), want)
	}
}

func TestALaterEditInTheSamePlaceCoversAnEarlierOnlyIfItIsUnknown(t *testing.T) {
	tags := func(words string) edit { return edit{Path: boxPath("tags"), Value: box(words).GetAttr("tags")} }
	for later, want := range map[string]string{"tags=?": "[tags]", "tags.j=? tags.k=?": "[tags tags]"} {
		h := newHarness(t, "", "")
		h.proposal.Edits = []edit{tags("tags.j=1 tags.k=?"), tags(later)}
		h.expect("made before "+later, editPaths(h.decide(boxUpdate).Made), want)
	}
}

func TestInvisibleEditsAreNeverReported(t *testing.T) {
	h := newHarness(t, `data "d" "x" { count = acme_box.a.serial }`, "", speaking).widening("serial", "tags")
	h.proposal.Edits[0].Invisible, h.proposal.Edits[1].Invisible = true, true
	response := h.plan(boxUpdate)
	h.expect("made", decodeBox(response.Planned()).RawEquals(box("name=new serial=1 tags=?")), "true")
	h.expect("reported", h.reported(), "[]")
	h.expect("said", summaries(response.Diagnostics()), "[]")
	h.expect("withheld", editPaths(h.decide(boxUpdate, "serial").Withheld), "[]")
}

func TestReportNamesTheChangesThatAWideningHides(t *testing.T) {
	h := newHarness(t, "", "").widening("tags")
	h.plan(exchange{prior: box("tags.k=1"), config: box("tags.k=2"), planned: box("tags.k=2")})
	h.expect("hidden", h.guard.Report().Repairs[0].Hides, "[tags[*]]")
}

func TestLateReplacementIsWarnedOf(t *testing.T) {
	h := newHarness(t, "", "").widening()
	h.proposal.MayReplace = []cty.Path{boxPath("zone"), boxPath("name"), boxPath("zone")}
	said := h.plan(boxUpdate).Diagnostics()
	warnings := h.guard.Report().Warnings
	if len(said) != 1 || !strings.Contains(said[0].Detail, "If name or zone changes") || len(warnings) != 1 {
		t.Errorf("said %v, and reported %q", said, warnings)
	}
	h.widening("serial")
	h.expect("made in an update", editPaths(h.decide(boxUpdate).Made), "[serial]")
	h.expect("withheld from a no-op", h.decide(boxNoOp).Withheld[0].Obstacle.Kind == MayForceReplacement, "true")
}

func TestWarningsGoToTheEngineOnlyWhenAsked(t *testing.T) {
	const counted = `data "d" "x" { count = acme_box.a.serial }`
	for _, c := range []struct{ widened, want string }{
		{"tags", "[steadyplan widened this plan]"},
		{"serial", "[steadyplan withheld a repair]"},
		{"tags.other", "[]"},
	} {
		h := newHarness(t, counted, "", speaking).widening(c.widened)
		h.expect("said", summaries(h.plan(boxUpdate).Diagnostics()), c.want)
		h.expect("warnings", h.guard.Report().Warnings, "[]")
		quiet := newHarness(t, counted, "").widening(c.widened)
		quiet.expect("said unasked", summaries(quiet.plan(boxUpdate).Diagnostics()), "[]")
	}
}

func TestSpentBudgetIsToldOnce(t *testing.T) {
	h := newHarness(t, "", "", speaking, func(o *Options) { o.Rules.Settings.WhatIfBudget = 0 })
	h.owner.repairs = h.guard.repairsFor(&planner.Fake{Block: boxBlock, Plans: planner.Zeroing})
	lost := exchange{config: box("name=?"), planned: box("name= serial=1")}
	const both = "[steadyplan could not test every plan steadyplan widened this plan]"
	h.expect("said first", summaries(h.plan(lost).Diagnostics()), both)
	h.expect("said next", summaries(h.plan(lost).Diagnostics()), "[steadyplan widened this plan]")
	h.expect("warnings", h.guard.Report().Warnings, "["+budgetSpent+"]")
}

func TestSettingsPickTheRepairs(t *testing.T) {
	const rule = `rule "r" {; provider = "acme/acme"; resource = "acme_box"; attributes = ["zone"]; reason = "r"; };`
	// The provider loses the unknown name, and derives serial from it.
	deriving := func(config cty.Value) cty.Value {
		planned := planner.Zeroing(config)
		return with(planned, members{"serial": planned.GetAttr("name"), "zone": text("z")})
	}
	for settings, want := range map[string]string{
		rule:                               "name=? serial=? zone=?",
		rule + "rules = false":             "name=? serial=? zone=z",
		"what_if = false":                  "name=? serial= zone=z",
		"what_if = false; restore = false": "name= serial= zone=z",
	} {
		h := newHarness(t, `output "o" { value = acme_box.a.zone }`, settings)
		h.owner.repairs = h.guard.repairsFor(&planner.Fake{Block: boxBlock, Plans: deriving})
		update := exchange{prior: box("name=old zone=z"), config: box("name=?"), planned: deriving(box("name=?"))}
		h.expectPlan(update, box(want))
	}
}

func TestPromise5AFaultOfOursLetsTheAnswerThrough(t *testing.T) {
	const warned = "[steadyplan could not check all of this plan]"
	check := func(h *harness, response provider.PlanResponse, planned provider.Encoded) {
		t.Helper()
		h.expect("said", summaries(response.Diagnostics()), warned)
		h.expect("untouched", bytes.Equal(response.Planned(), planned), "true")
		h.expect("warnings", len(h.guard.Report().Warnings), "1")
	}
	planned := encodeBox(boxUpdate.planned)

	h := newHarness(t, "", "", speaking)
	otherType := relay.Call{Method: provider.Plan, Request: provider.NewPlanRequest("acme_lid", nil, nil, nil)}
	h.through(otherType, boxUpdate.planResponse())
	response, _ := h.through(otherType, boxUpdate.planResponse())
	check(h, response, planned)

	h = newHarness(t, "", "", speaking)
	garbled := provider.Encoded(field(1, []byte("garbled")))
	response, _ = h.through(boxUpdate.planCall(), boxUpdate.planResponse().WithPlanned(garbled))
	check(h, response, garbled)

	h = newHarness(t, "", "", speaking)
	h.proposal.Edits[0].Value = cty.UnknownVal(cty.List(cty.String)).Mark("cannot be encoded")
	check(h, h.plan(boxUpdate), planned)

	h = newHarness(t, "", "", speaking)
	h.owner.repairs = []repair.Repair{repairFunc(func(repair.Plan) []edit { panic("hunter2") })}
	check(h, h.plan(boxUpdate), planned)

	h = newHarness(t, "", "", speaking)
	examined := h.guard.Examine(t.Context(), boxUpdate.planCall(), boxUpdate.planResponse())
	check(h, examined.Decide(func(Edit) Obstacle { panic("hunter2") }).Response, planned)
}

func TestSetupKnowsTheEngineAndSurvivesAMissingConfiguration(t *testing.T) {
	for tofu, want := range map[bool]contract.Engine{false: contract.Terraform, true: contract.OpenTofu} {
		options, err := Setup(&rules.Config{}, config.Options{Dir: t.TempDir() + "/missing", Tofu: tofu})
		if err == nil || options.Graph != nil || options.Engine != want {
			t.Errorf("got %+v, %v", options, err)
		}
	}
}
