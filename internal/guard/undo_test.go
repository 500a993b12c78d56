package guard

import (
	"bytes"
	"context"
	"testing"

	"github.com/zclconf/go-cty/cty"

	"github.com/steadyplan/steadyplan/internal/plugin/provider"
	"github.com/steadyplan/steadyplan/internal/plugin/relay"
)

// sending is the apply call for a plan, with the value that the engine sends as planned.
func (e exchange) sending(planned string) exchange {
	e.planned, e.state = box(planned), box("")
	return e
}

// expectApplied checks the planned value that reaches the provider.
func (h *harness) expectApplied(e exchange, want string) {
	h.Helper()
	if _, got := h.apply(e); !got.RawEquals(box(want)) {
		h.Errorf("the provider got %#v\nwant %s", got, want)
	}
}

func TestPromise2OnlyTheCallsOwnPlanIsUndone(t *testing.T) {
	update := exchange{
		prior:   box("name=old note=old serial=1 ids=a tags.j=1"),
		config:  box("name=new"),
		planned: box("name=new note=new serial=2 ids=b tags.j=2"),
		private: "mine",
	}
	create := update.but(func(e *exchange) { e.prior = noBox })
	const edited = "name=new note=new serial=? ids=b tags.j=2"
	for name, c := range map[string]struct {
		planned, applied exchange
		// want is empty if the request must pass as it is.
		want string
	}{
		"as edited":           {update, update.sending(edited), "name=new note=new serial=2 ids=b tags.j=2"},
		"a create":            {create, create.sending(edited), "name=new note=new serial=2 ids=b tags.j=2"},
		"other private bytes": {update, update.sending(edited).but(func(e *exchange) { e.private = "other" }), ""},
		"another prior":       {update, update.sending(edited).but(func(e *exchange) { e.prior = box("") }), ""},
		"another value":       {update, update.sending("name=other note=new serial=? ids=b tags.j=2"), ""},
		"another element":     {update, update.sending("name=new note=new serial=? ids=c tags.j=2"), ""},
		"another key":         {update, update.sending("name=new note=new serial=? ids=b tags.k=2"), ""},
		"no map":              {update, update.sending("name=new note=new serial=? ids=b"), ""},
		"another create":      {create, create.sending("name=other note=new serial=? ids=b tags.j=2"), ""},
		"ignore_changes put values back": {
			update, update.sending("name=new note=old serial=? ids=a tags.j=1"),
			"name=new note=old serial=2 ids=a tags.j=1",
		},
		"and the configuration is sent without it": {
			update, update.sending(edited).but(func(e *exchange) { e.config = box("name=ignored") }),
			"name=new note=new serial=2 ids=b tags.j=2",
		},
	} {
		t.Run(name, func(t *testing.T) {
			h := newHarness(t, "", "")
			h.plan(c.planned)
			want := c.applied.planned
			if c.want != "" {
				want = box(c.want)
			}
			if _, got := h.apply(c.applied); !got.RawEquals(want) {
				t.Errorf("the provider got %#v", got)
			}
		})
	}
}

func TestPromise2TheLikeliestOfSeveralPlansIsUndone(t *testing.T) {
	plan := func(config, planned string) exchange {
		return exchange{prior: box("name=old note=old"), config: box(config), planned: box(planned)}
	}
	h := newHarness(t, "", "")
	h.plan(plan("zone=a", "name=new note=new serial=1"))
	h.plan(plan("zone=b", "name=new note=old serial=2"))
	h.plan(plan("zone=c", "name=new note=old serial=3"))
	h.plan(plan("zone=b", "name=new note=old serial=4"))
	const sent = "name=new note=old serial=?"
	h.expectApplied(plan("zone=c", "").sending(sent), "name=new note=old serial=3") // by its configuration
	h.expectApplied(plan("zone=a", "").sending(sent), "name=new note=old serial=2") // by its value, and the first
	h.expectApplied(plan("zone=b", "").sending(sent), "name=new note=old serial=4")
	h.expectApplied(plan("zone=z", "").sending(sent), "name=new note=old serial=1")
	h.expectApplied(plan("zone=a", "").sending(sent), sent) // each is undone once
}

func TestPromise2EachEditIsUndoneUnlessItWasIgnored(t *testing.T) {
	h := newHarness(t, "", "").widening("tags.k", "zone", "serial")
	e := exchange{prior: box("zone=old tags.j=1"), config: box(""), planned: box("zone=z serial=2 tags.j=1 tags.k=2")}
	h.plan(e)
	h.expectApplied(e.sending("zone=old serial=? tags.j=1"), "zone=old serial=2 tags.j=1")
}

func TestPromise2OnlyPlansThatCanBeAppliedAreKept(t *testing.T) {
	const sent = "name=new serial=? tags.j=1 tags.k=1"
	early := newHarness(t, "", "")
	early.plan(boxUpdate.but(func(e *exchange) { e.config = box("name=new note=?") }))
	early.expectApplied(boxUpdate.sending(sent), sent)

	unknownProvider := newHarness(t, "", "")
	unknownProvider.owner.config = cty.DynamicVal
	unknownProvider.plan(boxUpdate)
	unknownProvider.expectApplied(boxUpdate.sending(sent), sent)
}

func TestPromise2ADeleteTakesNoPlan(t *testing.T) {
	h := newHarness(t, "", "")
	h.plan(boxUpdate)
	if _, got := h.apply(exchange{prior: boxUpdate.prior}); !got.IsNull() {
		t.Errorf("a delete became %#v", got)
	}
	h.expectApplied(boxUpdate.sending("name=new serial=? tags.j=1 tags.k=1"), "name=new serial=1 tags.j=1 tags.k=1")
}

func TestPromise2NothingIsAppliedIfTheEditsCannotBeTakenOut(t *testing.T) {
	h := newHarness(t, "", "")
	garbled := boxUpdate.applyCall()
	garbled.Request = provider.ApplyRequest(garbled.Request).WithPlanned(field(1, []byte("garbled")))
	sent := 0
	send := func(context.Context, relay.Call) ([]byte, error) {
		sent++
		return boxUpdate.applyResponse(), nil
	}
	// While nothing has been edited, a request need not be understood.
	h.widening("tags.other").plan(boxUpdate)
	if _, err := h.guard.Hook(t.Context(), garbled, send); err != nil || sent != 1 {
		t.Errorf("sent %d times: %v", sent, err)
	}
	h.expect("warnings", len(h.guard.Report().Warnings), "1")
	h.widening("serial").plan(boxUpdate)
	if _, err := h.guard.Hook(t.Context(), garbled, send); err == nil || sent != 1 {
		t.Errorf("sent %d times: %v", sent, err)
	}
}

func TestPromise2AnUnchangedPlanGoesBackByteForByte(t *testing.T) {
	h := newHarness(t, "", "")
	// A field from some later protocol, which encoding the value anew would lose.
	own := append(encodeBox(boxUpdate.planned), field(99, []byte("future"))...)
	h.through(boxUpdate.planCall(), boxUpdate.planResponse().WithPlanned(own))

	sent := boxUpdate.sending("name=new serial=? tags.j=1 tags.k=1")
	_, received := h.through(sent.applyCall(), sent.applyResponse())

	h.expect("as the provider wrote it", bytes.Equal(provider.ApplyRequest(received).Planned(), own), "true")
}

func TestPromise2AnEditedSetMustComeBackWhole(t *testing.T) {
	h := newHarness(t, "", "")
	e := exchange{prior: box("name=old ids=a"), config: box("name=new"), planned: box("name=new serial=1 ids=b")}
	h.plan(e)
	const sent = "name=new serial=? ids=a ids=b"
	h.expectApplied(e.sending(sent), sent)
}

// A dynamic attribute can hold values whose types differ between our plan and the provider's.
func TestPromise2AValueThatNoLongerFitsIsAnError(t *testing.T) {
	listed := func(first, second cty.Value) cty.Value {
		return cty.ObjectVal(members{"list": cty.ListVal([]cty.Value{first, second})})
	}
	edited := &editedPlan{
		original: listed(cty.NumberIntVal(1), cty.NumberIntVal(2)),
		edited:   listed(unknown, text("new")),
	}
	if _, err := edited.undo(listed(unknown, text("ignored")), cty.DynamicPseudoType); err == nil {
		t.Error("a list of a number and a string went to the provider")
	}
}

func TestPromise2AnUnknownThatWeDidNotPlanStays(t *testing.T) {
	for name, c := range map[string]struct{ original, edited string }{
		"the provider planned no such key": {"serial=1 tags.j=1", "serial=? tags.j=2 tags.k=?"},
		"we planned no such key":           {"serial=1 tags.j=1 tags.k=1", "serial=? tags.j=2"},
	} {
		got, fits := withoutEdits(box("serial=? tags.j=1 tags.k=?"), box(c.edited), box(c.original))
		if !fits || !got.RawEquals(box("serial=1 tags.j=1 tags.k=?")) {
			t.Errorf("%s: got %#v", name, got)
		}
	}
}
