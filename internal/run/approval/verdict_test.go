package approval

import (
	"strings"
	"testing"
	"time"

	"github.com/steadyplan/steadyplan/internal/diagnose/enginelog"
	"github.com/steadyplan/steadyplan/internal/diagnose/explain"
	"github.com/steadyplan/steadyplan/internal/tf/attrpath"
	"github.com/steadyplan/steadyplan/internal/tf/plan"
)

func TestMatches(t *testing.T) {
	t.Parallel()
	type list = []string
	each := list{"t.a create", "t.b update", "t.c delete"}
	for name, c := range map[string]struct {
		planned, printed list
		want             bool
	}{
		"nothing":            {list{"t.a no-op"}, nil, true},
		"each action":        {each, each, true},
		"a replacement":      {list{"t.a create,delete"}, list{"t.a replace"}, true},
		"reads do not count": {list{"data.t.a read"}, list{"data.t.b read"}, true},
		"another action":     {list{"t.a delete,create"}, list{"t.a update"}, false},
		"another instance":   {list{"t.a[0] update"}, list{"t.a[1] update"}, false},
		"an unseen update":   {list{"t.a update"}, nil, false},
		"an unseen delete":   {list{"t.a delete"}, nil, false},
		"an update too many": {list{"t.a no-op"}, list{"t.a update"}, false},
		"a create too many":  {nil, list{"t.a create"}, false},
		"a delete for it":    {list{"t.a update"}, list{"t.a delete"}, false},

		"a deposed object alone":  {list{"t.a no-op", "t.a delete {} null deposed=1"}, list{"t.a delete"}, true},
		"a deposed object before": {list{"t.a update"}, list{"t.a delete", "t.a update"}, true},
		"a deposed object after":  {list{"t.a update"}, list{"t.a update", "t.a delete"}, true},
	} {
		if got := Matches(planOf(c.planned...), completed(c.printed...).Completed); got != c.want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}

func TestCheckRefusesAllButStaleReaders(t *testing.T) {
	t.Parallel()
	const (
		create = `t.a create null {"text":"1"}`
		stale  = `t.cert update {"text":"1"} {"text":"2"}`
		beyond = "the new plan goes beyond the approved one. If that was saved with -target"
		edited = "the configuration was edited after the approved plan was made "
	)
	type changes = []string
	fault := explain.Contradiction{Address: "t.up[0]", Path: attrpath.MustParse("cert")}
	for name, c := range map[string]struct {
		next changes
		// alter edits the approved plan.
		alter                   func(*plan.Plan)
		differences, objections int
		refusal                 string
	}{
		"the same":            {next: changes{create}},
		"less":                {next: changes{"t.a no-op"}, differences: 1},
		"a stale reader":      {next: changes{create, stale}, objections: 1},
		"more":                {next: changes{create, "t.other delete"}, objections: 1, refusal: beyond},
		"a stale one as well": {next: changes{stale, "t.other delete"}, objections: 2, refusal: beyond},
		"a file is newer":     {alter: func(p *plan.Plan) { p.Made = time.Unix(1, 0) }, refusal: edited + "(main.tf)"},
		"a plan without time": {alter: func(p *plan.Plan) { p.Made = time.Time{} }, refusal: edited + "(or may have"},
		"other blocks":        {alter: func(p *plan.Plan) { p.ShownConfig = []byte("{}") }, refusal: edited},
	} {
		reads, approved := testGraph(t), planOf(create, `t.cert no-op {"text":"1"} {"text":"1"}`)
		approved.Made = time.Now()
		if c.alter != nil {
			c.alter(approved)
		}
		b := New(approved, reads, testType)
		record(b, enginelog.Log{}, []explain.Harm{{Contradiction: fault}})
		got := b.Check(planOf(c.next...))
		if len(got.Differences) != c.differences || len(got.Objections) != c.objections ||
			!strings.HasPrefix(got.Refusal, c.refusal) || (got.Refusal == "") != (c.refusal == "") {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}
