package guard

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"github.com/zclconf/go-cty/cty"

	"github.com/steadyplan/steadyplan/internal/guard/result"
	"github.com/steadyplan/steadyplan/internal/plugin/provider"
	"github.com/steadyplan/steadyplan/internal/tf/addr"
	"github.com/steadyplan/steadyplan/internal/tf/attrpath"
	"github.com/steadyplan/steadyplan/internal/tf/plan"
)

// savedChange is a change to an acme_box in a plan file.
func savedChange(action plan.Action, before, after cty.Value) *plan.Change {
	return &plan.Change{
		Address: addr.MustParse("acme_box.a"),
		Action:  action,
		Before:  encodeBox(before).Untyped(),
		After:   encodeBox(after).Untyped(),
	}
}

// following has the guard apply a plan with these changes.
func (h *harness) following(changes ...*plan.Change) *harness {
	h.hook = h.guard.Following(changes).Hook
	return h
}

func TestPromise5FinalPlansWidenOnlyWhatTheSavedPlanLeftUnknown(t *testing.T) {
	old := box("name=old")
	creates := func(after string) *plan.Change { return savedChange(plan.Create, noBox, box(after)) }
	create := exchange{config: box("name=a"), planned: box("name=a serial=1 tags.k=1"), strict: true}
	update := create.but(func(e *exchange) { e.prior = old })
	const open, shut = "name=a serial=? tags.k=1", "name=a serial=1 tags.k=1"
	deposed := creates(open)
	deposed.Deposed = "00000001"
	for name, c := range map[string]struct {
		saved *plan.Change
		exchange
		want string
	}{
		"a create":           {creates(open), create, open},
		"an update":          {savedChange(plan.Update, old, box(open)), update, open},
		"a key":              {creates("name=a serial=1 tags.k=?"), create, "name=a serial=1 tags.k=?"},
		"a map":              {creates("name=a serial=1 tags=?"), create, "name=a serial=1 tags=?"},
		"a key that is gone": {creates("name=a serial=1 tags.k=1 tags.j=?"), create, shut},
		"another object":     {savedChange(plan.Update, box("name=other"), box(open)), update, shut},
		"another value":      {creates("name=a serial=? tags.k=2"), create, shut},
		"a deposed object":   {deposed, create, shut},
		"a replacement":      {savedChange(plan.DeleteThenCreate, old, box(open)), create, open},
		"no change":          {savedChange(plan.NoOp, noBox, box(open)), create, shut},
		"the legacy SDK":     {creates(open), create.but(func(e *exchange) { e.strict = false }), shut},
		"a plain argument":   {creates("name=a note=? serial=1 tags.k=1"), create, shut},
		"a configured map": {
			creates("name=a serial=1 tags=?"), create.but(func(e *exchange) { e.config = box("name=a tags.k=1") }),
			shut,
		},
		"a late replacement": {
			savedChange(plan.Update, old, box(open)), update.but(func(e *exchange) { e.requiresReplace = "name" }),
			shut,
		},
	} {
		t.Run(name, func(t *testing.T) {
			// The count would stop any other widening.
			h := newHarness(t, `data "d" "x" { count = acme_box.a.serial }`, "", speaking).following(c.saved)
			h.expectPlan(c.exchange, box(c.want))
			h.expect("said", summaries(h.plan(c.exchange).Diagnostics()), "[]")
			h.expect("plans that the repairs saw", len(h.shown), "0")
			h.expectApplied(c.sending(c.want), shut)
		})
	}
}

const lidReads = `resource "acme_lid" "x" {; a = acme_box.a.serial; b = acme_box.a.serial; c = acme_box.a.zone; }
	resource "acme_lid" "far" { a = acme_lid.x.id }
	output "o" { value = [acme_box.a.serial, acme_box.a.name] }`

// contradictions describes each as its path, and the flags that hold.
func (h *harness) contradictions() (all []string) {
	for _, c := range h.guard.Contradictions() {
		line := c.Path.String()
		for i, holds := range []bool{c.Create, c.Configured, c.Unset, c.Difference != nil} {
			if holds {
				line += []string{"/create", "/configured", "/unset", "/checked"}[i]
			}
		}
		if len(c.Changed) > 0 {
			line += fmt.Sprint(c.Changed)
		}
		all = append(all, line)
	}
	return all
}

func TestContradictionsThatTheEngineTolerates(t *testing.T) {
	applied := func(state string) exchange {
		return exchange{
			prior:   box("name=old"),
			config:  box("name=a"),
			planned: box("name=a"),
			state:   box("name=a " + state),
		}
	}
	const told = "[This resource changed an attribute against its plan]"
	for name, c := range map[string]struct {
		exchange
		want, said string
	}{
		"none":              {applied(""), "[]", "[]"},
		"a computed value":  {applied("serial=1"), "[serial[name]]", told},
		"an unset argument": {applied("zone=z"), "[zone/unset[name]]", told},
		"read by an output": {applied("name=A"), "[name/configured[name]]", "[]"},
		"read by nobody":    {applied("note=n"), "[]", "[]"},
		"in a create":       {applied("serial=1").but(func(e *exchange) { e.prior = noBox }), "[serial/create]", told},
		"in a delete":       {applied("serial=1").but(func(e *exchange) { e.planned = noBox }), "[]", "[]"},
		"without an object": {applied("").but(func(e *exchange) { e.state = noBox }), "[]", "[]"},
		"in a failed apply": {
			applied("serial=1").but(func(e *exchange) { e.failed = true }), "[]", "[the provider's own]",
		},
	} {
		t.Run(name, func(t *testing.T) {
			h := newHarness(t, lidReads, "", speaking)
			response, _ := h.apply(c.exchange)
			h.expect("contradictions", h.contradictions(), c.want)
			h.expect("said", summaries(response.Diagnostics()), c.said)
			h.expect("failed", h.guard.Applied()[0].Failed, fmt.Sprint(c.failed))
			h.expect("warnings", h.guard.Report().Warnings, "[]")
			if c.said == told && !strings.Contains(response.Diagnostics()[0].Detail, "read by acme_lid.x. If") {
				t.Errorf("said %q", response.Diagnostics()[0].Detail)
			}

			quiet := newHarness(t, lidReads, "")
			if response, _ := quiet.apply(c.exchange); !bytes.Equal(response, c.applyResponse()) {
				t.Error("promise 1: the response was edited")
			}
		})
	}
}

func TestARuleIsOfferedOnlyWhereThereIsNone(t *testing.T) {
	const rule = `rule "r" {; provider = "acme/acme"; resource = "acme_box"; attributes = [%q]; }`
	update := exchange{
		prior: box("name=old"), config: box("name=a"), planned: box("name=a"), state: box("name=a serial=1"),
	}
	for attribute, want := range map[string]string{"serial": "already covers it", "zone": "can prevent this"} {
		h := newHarness(t, lidReads, fmt.Sprintf(rule, attribute), speaking)
		response, _ := h.apply(update)
		if said := response.Diagnostics()[0].Detail; !strings.Contains(said, want) {
			t.Errorf("with a rule for %s, it said %q", attribute, said)
		}
	}
}

func TestAKeyThatTheProviderAddsIsNeitherConfiguredNorUnset(t *testing.T) {
	h := newHarness(t, `output "o" { value = acme_box.a.tags }`, "")
	h.apply(exchange{config: box("tags.j=1"), planned: box("tags.j=1 tags.k=1"), state: box("tags.j=1 tags.k=2")})
	h.expect("contradictions", h.contradictions(), `[tags["k"]/create]`)
}

func TestWhatTheSavedPlanLeftUnknownIsNoContradiction(t *testing.T) {
	e := exchange{config: box(""), planned: box("serial=1 zone=y"), state: box("serial=2 zone=z")}
	h := newHarness(t, lidReads, "").following(savedChange(plan.Create, noBox, box("serial=? zone=y")))
	h.apply(e)
	h.expect("contradictions", h.contradictions(), "[zone/create/unset]")

	unread := newHarness(t, "", "", func(o *Options) { o.Graph = nil })
	unread.apply(e)
	unread.expect("without a configuration", append(unread.contradictions(), unread.guard.Report().Warnings...), "[]")
}

func TestTheEnginesCheckIsWaivedOnlyIfEveryDifferenceIsExcused(t *testing.T) {
	const target = `{; provider = "acme/acme"; resource = "acme_box"; reason = "r"; attributes = `
	applied := func(state string) exchange {
		planned := box("name=a serial=1")
		return exchange{
			prior:   box("serial=1"),
			config:  box("name=a"),
			planned: planned,
			state:   box(state),
			strict:  true,
		}
	}
	for name, c := range map[string]struct {
		exchange
		settings, want string
		waived         bool
		warnings       int
	}{
		"as planned": {applied("name=a serial=1"), "", "[]", false, 0},
		"an unknown is set": {
			applied("name=a serial=2").but(func(e *exchange) { e.planned = box("name=a serial=?") }), "", "[]", false,
			0,
		},
		"empty for null":  {applied("name=a serial=1 note="), "", "[note/configured/checked]", true, 1},
		"another value":   {applied("name=A serial=1"), "", "[name/configured/checked]", false, 0},
		"computed":        {applied("name=a serial=2"), "", "[serial/checked]", true, 1},
		"an element more": {applied("name=a serial=1 ids=x"), "", "[ids/checked]", true, 1},
		"computed, but configured": {
			applied("name=a serial=1 zone=b").but(func(e *exchange) {
				e.config, e.planned = box("name=a zone=a"), box("name=a serial=1 zone=a")
			}), "", "[zone/configured/checked]", false, 0,
		},
		"computed beside configured": {
			applied("name=A serial=2"), "", "[name/configured/checked serial/checked]", false, 0,
		},
		"one of two": {
			applied("name=a serial=2 note="), "tolerate_computed = false", "[note/configured/checked serial/checked]",
			false, 0,
		},
		"tolerated": {
			applied("name=A serial=1"), `tolerate "t" ` + target + `["name"]; }`, "[name/configured/checked]", true, 1,
		},
		"under a rule": {
			applied("name=a serial=2"), `rule "r" ` + target + `["serial"]; }`, "[serial/checked]", true, 0,
		},
		"in a create": {
			applied("name=a serial=2").but(func(e *exchange) { e.prior = noBox }), "", "[serial/create/checked]", true,
			1,
		},
		"in a delete": {applied("note=").but(func(e *exchange) { e.planned = noBox }), "", "[]", false, 0},
		"in a failed apply": {
			applied("name=a serial=1 note=").but(func(e *exchange) { e.failed = true }), "", "[]", false, 1,
		},
	} {
		t.Run(name, func(t *testing.T) {
			h := newHarness(t, lidReads, c.settings)
			response, _ := h.apply(c.exchange)
			h.expect("contradictions", h.contradictions(), c.want)
			h.expect("waived", response.Legacy(), fmt.Sprint(c.waived))
			h.expect("said", len(response.Diagnostics()), fmt.Sprint(c.warnings))
			h.expect("promise 1: the state is untouched", bytes.Equal(response.NewState(), encodeBox(c.state)), "true")
		})
	}
}

func TestResultThatCannotBeReadPassesWithAWarning(t *testing.T) {
	garbled := provider.ApplyResponse(field(1, field(1, []byte("garbled"))))
	for _, answer := range []provider.ApplyResponse{garbled, garbled.WithLegacy()} {
		h := newHarness(t, "", "")
		response, _ := h.through(boxUpdate.applyCall(), answer)
		h.expect("untouched", bytes.Equal(response, answer), "true")
		h.expect("warnings", len(h.guard.Report().Warnings), "1")
	}
}

func TestToleratedListsEachPathOnceForATypeAndBlock(t *testing.T) {
	passed := func(resourceType, block, path string) Contradiction {
		difference := result.Difference{Excuse: result.ByTolerate, Tolerate: block, General: attrpath.MustParse(path)}
		return Contradiction{Type: resourceType, Difference: &difference}
	}
	var got []string
	for _, tolerated := range Tolerated([]Contradiction{
		passed("a", "t", "x"), passed("a", "t", "y"), passed("a", "t", "x"), passed("a", "u", "x"),
		passed("b", "t", "x"),
		{Type: "legacy"},
		{Type: "refused", Difference: &result.Difference{Refused: true}},
	}) {
		got = append(got, fmt.Sprint(tolerated.Type, tolerated.Block, tolerated.Paths))
	}
	if want := "[at[x y] au[x] bt[x]]"; fmt.Sprint(got) != want {
		t.Errorf("got %v, want %s", got, want)
	}
}
