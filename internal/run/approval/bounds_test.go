package approval

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/steadyplan/steadyplan/internal/diagnose/enginelog"
	"github.com/steadyplan/steadyplan/internal/diagnose/explain"
	"github.com/steadyplan/steadyplan/internal/tf/attrpath"
)

func TestBounds(t *testing.T) {
	t.Parallel()
	type changes = []string
	const (
		replaceA = `t.a delete,create {"id":"1"} {"id":"?"}`
		swapA    = `t.a create,delete {"id":"1"} {"id":"?"}`
	)
	text := func(value string, addresses ...string) (all changes) {
		for _, address := range addresses {
			all = append(all, fmt.Sprintf(`%s create null {"text":%q}`, address, value))
		}
		return all
	}
	one := func(change string) changes { return changes{change} }
	fileFault := broke(enginelog.FinalPlan, "t.a", "text")
	callFault := enginelog.Log{
		Errors: []enginelog.Error{{Kind: enginelog.InconsistentFunction, File: "main.tf", Line: 3}},
	}
	certFault := []explain.Harm{
		{Contradiction: explain.Contradiction{Address: "t.up[0]", Path: attrpath.MustParse("cert")}},
	}
	graph := testGraph(t)

	for name, c := range map[string]struct {
		approved, next changes
		log            enginelog.Log
		harm           []explain.Harm
		objection      string // the start of the only one; none if empty
		stale          bool
	}{
		"the fault's path": {
			approved: text("1", "t.a"),
			next:     text("2", "t.a"),
			log:      fileFault,
		},
		"readers of the file": {
			approved: text("1", "t.a", "t.twin", "t.behind"),
			next:     text("2", "t.a", "t.twin", "t.behind"),
			log:      fileFault,
		},
		"readers of a call's file": {
			approved: text("1", "t.a", "t.twin"),
			next:     text("2", "t.a", "t.twin"),
			log:      callFault,
		},
		"another file": {
			approved:  text("1", "t.other"),
			next:      text("2", "t.other"),
			log:       callFault,
			objection: "t.other.text differs",
		},
		"readers of the attribute": {
			approved: text("1", "t.cert"),
			next:     text("2", "t.cert"),
			harm:     certFault,
		},
		"another attribute": {
			approved:  text("1", "t.key"),
			next:      text("2", "t.key"),
			harm:      certFault,
			objection: "t.key.text differs",
		},
		"another instance": {
			approved:  text("1", "t.cert1"),
			next:      text("2", "t.cert1"),
			harm:      certFault,
			objection: "t.cert1.text differs",
		},
		"an error without a path": {
			approved:  text("1", "t.a"),
			next:      text("2", "t.a"),
			log:       broke(enginelog.FinalPlan, "t.a", ""),
			objection: "t.a.text differs",
		},
		"unknown may be anything": {
			approved: text("?", "t.other"),
			next:     text("2", "t.other"),
		},
		"known may not get unknown": {
			approved:  text("1", "t.other"),
			next:      text("?", "t.other"),
			objection: "t.other.text differs",
		},
		"readers of late data": {
			approved: append(text("", "t.late1", "t.late2"), "data.t.late read"),
			next:     text("2", "t.late1", "t.late2"),
			log:      broke(enginelog.FinalPlan, "t.late1", "text"),
		},
		"data that was read in time": {
			approved:  text("", "t.late1", "t.late2"),
			next:      text("2", "t.late1", "t.late2"),
			log:       broke(enginelog.FinalPlan, "t.late1", "text"),
			objection: "t.late2.text differs",
		},
		"computed from the fault": {
			approved: one(`t.a create null {"text":"1","digest":"1"}`),
			next:     one(`t.a create null {"text":"2","digest":"2"}`),
			log:      fileFault,
		},
		"computed by itself": {
			approved:  one(`t.a create null {"text":"1","digest":"1"}`),
			next:      one(`t.a create null {"text":"1","digest":"2"}`),
			log:       fileFault,
			objection: "t.a.digest differs",
		},
		"another argument beside the fault": {
			approved:  one(`t.a create null {"text":"1","name":"1"}`),
			next:      one(`t.a create null {"text":"2","name":"2"}`),
			log:       fileFault,
			objection: "t.a.name differs",
		},
		"map keys stay secret": {
			approved:  one(`t.a create null {"tags":{}}`),
			next:      one(`t.a create null {"tags":{"k1":"v","k2":"v"}}`),
			objection: "t.a.tags differs",
		},
		"keys without a schema stay secret": {
			approved:  one(`t.a create null {"any":{"k":1}}`),
			next:      one(`t.a create null {"any":{"k":2}}`),
			objection: "t.a.any differs",
		},
		"a set is sorted anew": {
			approved: one(`t.a create null {"set":[{"port":1},{"port":"?"}]}`),
			next:     one(`t.a create null {"set":[{"port":0},{"port":1}]}`),
		},
		"a list is not": {
			approved:  one(`t.a create null {"list":[{"port":1},{"port":"?"}]}`),
			next:      one(`t.a create null {"list":[{"port":0},{"port":1}]}`),
			objection: "t.a.list[0].port differs",
		},
		"one unknown element covers only one": {
			approved: one(`t.a create null ` +
				`{"set":[{"port":1,"from":"?"},{"port":"?","from":"x"},{"port":1,"from":"?"}]}`),
			next: one(`t.a create null ` +
				`{"set":[{"port":1,"from":"a"},{"port":2,"from":"x"},{"port":3,"from":"x"}]}`),
			objection: "t.a.set differs",
		},
		"drift that is left alone": {
			approved: one(`t.a update {"name":"1","etag":"1"} {"name":"2","etag":"1"}`),
			next:     one(`t.a update {"name":"1","etag":"2"} {"name":"2","etag":"2"}`),
		},
		"drift that is undone": {
			approved:  one(`t.a update {"name":"1","size":1} {"name":"2","size":1}`),
			next:      one(`t.a update {"name":"1","size":5} {"name":"2","size":1}`),
			objection: "t.a.size has changed since",
		},
		"drift in a set that changes anyway": {
			approved:  one(`t.a update {"set":[]} {"set":[{"port":1}]}`),
			next:      one(`t.a update {"set":[{"port":9}]} {"set":[{"port":1}]}`),
			objection: "t.a.set has changed since",
		},

		"a new address": {
			next:      text("1", "t.a"),
			objection: "t.a would be created, and has no change",
		},
		"a no-op is no leave": {
			approved:  one("t.a no-op {} {}"),
			next:      one("t.a update {} {}"),
			objection: "t.a would be updated, and has no change",
		},
		"a stale reader": {
			approved:  one("t.cert no-op {} {}"),
			next:      one("t.cert update {} {}"),
			harm:      certFault,
			objection: "t.cert holds a stale",
			stale:     true,
		},
		"update to replace": {
			approved:  one("t.a update {} {}"),
			next:      one(replaceA),
			objection: "t.a would be replaced, but was approved to be updated",
		},
		"update to delete": {
			approved:  one("t.a update {} {}"),
			next:      one("t.a delete {}"),
			objection: "t.a would be destroyed, but",
		},
		"replace to update": {
			approved: one(replaceA),
			next:     one(`t.a update {"id":"1"} {"id":"1"}`),
		},
		"the other order": {
			approved:  one(swapA),
			next:      one(replaceA),
			objection: "t.a would be replaced, but",
		},
		"replace not begun": {
			approved: one(replaceA),
			next:     one(replaceA),
		},
		"replace twice": {
			approved:  one(replaceA),
			next:      one(replaceA),
			log:       completed("t.a delete", "t.a create"),
			objection: "t.a was replaced already",
		},
		"the create half": {
			approved: one(replaceA),
			next:     one("t.a create null {}"),
			log:      completed("t.a delete"),
		},
		"delete half twice": {
			approved:  one(replaceA),
			next:      one(replaceA),
			log:       completed("t.a delete"),
			objection: "t.a was destroyed already",
		},
		"the deposed half": {
			approved: one(swapA),
			next:     changes{"t.a no-op {} {}", `t.a delete {"id":"1"} null deposed=k`},
			log:      completed("t.a create"),
		},
		"another deposed": {
			approved:  one(swapA),
			next:      one(`t.a delete {"id":"0"} null deposed=k`),
			log:       completed("t.a create"),
			objection: "t.a would be destroyed",
		},
		"deposed, then replace": {
			approved: changes{replaceA, `t.a delete {"id":"0"} null deposed=k`},
			next:     one(replaceA),
		},
		"another object": {
			approved:  one(`t.a delete {"id":"1"}`),
			next:      one(`t.a delete {"id":"2"}`),
			objection: "t.a would be destroyed, but is no longer",
		},
		"delete twice": {
			approved:  one("t.a delete {}"),
			next:      one("t.a delete {}"),
			log:       completed("t.a delete"),
			objection: "t.a was destroyed already",
		},
		"delete dropped": {
			approved:  one("t.a delete {}"),
			next:      one("t.a no-op {} {}"),
			objection: "t.a was approved to be destroyed",
		},
		"create twice": {
			approved:  text("1", "t.a"),
			next:      text("1", "t.a"),
			log:       completed("t.a create"),
			objection: "t.a was created already",
		},
		"created with the old value": {
			approved:  text("1", "t.twin"),
			next:      one(`t.twin update {"text":"1"} {"text":"2"}`),
			log:       enginelog.Merge(fileFault, completed("t.twin create")),
			objection: "t.twin holds a stale",
			stale:     true,
		},
		"update twice": {
			approved:  one(`t.a update {"name":"1"} {"name":"?"}`),
			next:      one(`t.a update {"name":"2"} {"name":"?"}`),
			log:       completed("t.a update"),
			objection: "t.a was updated already",
		},
		"an update that did not take": {
			approved: one(`t.a update {"name":"1"} {"name":"2"}`),
			next:     one(`t.a update {"name":"1"} {"name":"2"}`),
			log:      completed("t.a update"),
		},
		"tainted create": {
			approved:  text("1", "t.a"),
			next:      one(replaceA),
			log:       broke(enginelog.ResultAfterApply, "t.a", "text"),
			objection: "t.a would be replaced, but its create",
		},
		"tainted replacement": {
			approved:  one(replaceA),
			next:      one(replaceA),
			log:       broke(enginelog.ResultAfterApply, "t.a", "text"),
			objection: "t.a would be replaced, but its create",
		},
		"orphaned create": {
			approved:  text("1", "t.a"),
			next:      text("1", "t.a"),
			log:       broke(enginelog.ResultAfterApply, "t.a", ""),
			objection: "t.a would be created again",
		},
		"lost in an update": {
			approved:  one("t.a update {} {}"),
			next:      text("1", "t.a"),
			log:       broke(enginelog.ResultAfterApply, "t.a", ""),
			objection: "t.a would be created again",
		},
		"approved bookkeeping": {
			approved: changes{"t.a no-op {} {} import=1", "t.twin no-op {} {} from=t.old", "t.other forget {}"},
			next:     changes{"t.a no-op {} {} import=1", "t.twin no-op {} {} from=t.old", "t.other forget {}"},
		},
		"another import": {
			approved:  one("t.a no-op {} {} import=1"),
			next:      one("t.a no-op {} {} import=2"),
			objection: "t.a would be imported",
		},
		"a move": {
			approved:  one("t.a no-op {} {}"),
			next:      one("t.a no-op {} {} from=t.old"),
			objection: "t.a would be moved",
		},
		"a forget": {
			approved:  one("t.a delete {}"),
			next:      one("t.a forget {}"),
			objection: "t.a would be forgotten",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			b := New(planOf(c.approved...), graph, testType)
			record(b, c.log, c.harm)
			v := b.check(planOf(c.next...))
			got := strings.TrimSpace(spelled(v.objections))
			if !strings.HasPrefix(got, c.objection) || len(v.objections) != min(len(c.objection), 1) {
				t.Errorf("want the objection %q, got %q", c.objection, got)
			}
			if stale := v.stale > 0; stale != c.stale {
				t.Errorf("stale is %v", stale)
			}
		})
	}
}

func TestOnlyReplacementsNotBegunAreRequested(t *testing.T) {
	t.Parallel()
	b := New(planOf(
		"t.done delete,create {} {} reason=request", "t.half delete,create {} {} reason=request",
		"t.asked delete,create {} {} reason=request", "t.triggered delete,create {} {} reason=triggers",
		"t.forced delete,create {} {} reason=replace_because_cannot_update",
	), testGraph(t), testType)
	record(b, completed("t.done delete", "t.done create", "t.half delete"), nil)
	if diff := cmp.Diff([]string{"t.asked", "t.triggered"}, b.RequestedReplacements()); diff != "" {
		t.Error(diff)
	}
}

// Whatever part of a plan was done, the rest passes; and it stops passing if a
// done change comes back, an address is added or a known value changes.
func TestTheRestPassesAndNothingMore(t *testing.T) {
	t.Parallel()
	graph := testGraph(t)
	kinds := []string{"create", "update", "delete", "delete,create", "create,delete"}
	rapid.Check(t, func(t *rapid.T) {
		spell := func(i int, kind, id, port string) string {
			before, after := `{"id":"1","set":[]}`, fmt.Sprintf(`{"id":%q,"set":[{"port":%s}]}`, id, port)
			switch kind {
			case "create":
				before = "null"
			case "delete":
				after = "null"
			}
			return fmt.Sprintf("t.r[%d] %s %s %s", i, kind, before, after)
		}
		var approved, rest, steps []string
		beyond := []string{spell(99, rapid.SampledFrom(kinds).Draw(t, "new"), "1", "1")}
		for i, kind := range rapid.SliceOfN(rapid.SampledFrom(kinds), 1, 8).Draw(t, "kinds") {
			approved = append(approved, spell(i, kind, "?", "1"))
			if !rapid.Bool().Draw(t, "done") {
				rest = append(rest, spell(i, kind, rapid.SampledFrom([]string{"1", "?"}).Draw(t, "id"), "1"))
				if kind != "delete" {
					beyond = append(beyond, spell(i, kind, "1", "2"))
				}
				continue
			}
			for action := range strings.SplitSeq(kind, ",") {
				steps = append(steps, fmt.Sprintf("t.r[%d] %s", i, action))
			}
			if kind != "update" {
				beyond = append(beyond, spell(i, rapid.SampledFrom(kinds).Draw(t, "again"), "?", "1"))
			}
		}
		b := New(planOf(approved...), graph, testType)
		record(b, enginelog.Merge(completed(steps...), broke(enginelog.FinalPlan, "t.a", "text")), nil)
		if v := b.check(planOf(rest...)); len(v.objections) > 0 {
			t.Fatalf("the rest is refused:\n%s", spelled(v.objections))
		}
		extra := rapid.SampledFrom(beyond).Draw(t, "extra")
		rest = slices.DeleteFunc(rest, func(c string) bool { return strings.Fields(c)[0] == strings.Fields(extra)[0] })
		if v := b.check(planOf(append(rest, extra)...)); len(v.objections) == 0 {
			t.Fatalf("%s passes", extra)
		}
	})
}
