package explain_test

import (
	"testing"

	"github.com/steadyplan/steadyplan/internal/diagnose/explain"
	"github.com/steadyplan/steadyplan/internal/guard/result"
	"github.com/steadyplan/steadyplan/internal/report"
)

const creating = "shop_key.main: Creating...\n"

func TestAdviceOnAPastedResult(t *testing.T) {
	t.Parallel()
	blames := func(path string) []string {
		return []string{"result-value-changed shop_key.main." + path + " > shop_key.main"}
	}
	commands := report.Commands{Global: []string{"-chdir=a b"}, StateFlags: []string{"-state=s"}}
	runAll(t, explain.Facts{Graph: shop(t), Commands: commands}, map[string]scenario{
		"empty": {
			log:  creating + refused("shop_key.main", `.note: was null, but now cty.StringVal("")`),
			want: blames("note"),
			says: []string{"steadyplan prevents this", "`steadyplan '-chdir=a b' untaint -state=s shop_key.main`"},
		},
		"false is not empty": {
			log:  refused("shop_key.main", ".serial: was cty.False, but now null"),
			want: blames("serial"),
			says: []string{"If it was a create", "adds a rule that plans the value as known after apply"},
		},
		"configured": {
			log:  refused("reader_file.cert", ".content: "+changed),
			want: []string{"result-value-changed reader_file.cert.content > reader_file.cert"},
			says: []string{"offers a tolerate block that accepts", "state show -state=s reader_file.cert"},
		},
		"every instance has its command": {
			log: "t.a[0]: Creating...\nt.a[1]: Creating...\n" +
				refused("t.a[0]", ".x: "+changed) + refused("t.a[1]", ".x: "+changed),
			want: []string{"result-value-changed t.a[0].x > t.a[0] t.a[1]"},
			says: []string{
				"will destroy them: t.a[0], t.a[1]",
				"untaint -state=s 't.a[0]'\n",
				"untaint -state=s 't.a[1]'\n",
			},
		},
		"late replacement": {
			log: willUpdate("reader_file.both") + updated("shop_key.other") +
				expanding("reader_file.both", "changed the planned action from Update to DeleteThenCreate"),
			want: []string{"late-replace reader_file.both > reader_file.both"},
			says: []string{"decided by content", "-replace=reader_file.both`", "-state=s -target=shop_key.other`"},
		},
	})
}

func TestAdviceOnAResultThatTheGuardSaw(t *testing.T) {
	t.Parallel()
	with := func(d result.Difference) []explain.Contradiction {
		c := seen("", "fields[*].value")
		d.Path, d.General, d.Refused = c.Path, c.Path, true
		c.Difference = &d
		return []explain.Contradiction{c}
	}
	absent := []explain.Contradiction{
		{Type: "shop_key", Difference: &result.Difference{Kind: result.Absent, Refused: true}},
	}
	// The engine hides the path inside a sensitive attribute.
	log := creating + refused("shop_key.main", ".fields: "+sensitive)
	want := []string{"result-value-changed shop_key.main.fields[*].value > shop_key.main"}
	runAll(t, explain.Facts{Graph: shop(t), Guarded: true}, map[string]scenario{
		"beside an excused difference": {
			log + refused("shop_key.main", `.a: was null, but now cty.StringVal("")`),
			with(result.Difference{Computed: true}), want, []string{"another value for fields[*].value than"},
		},
		"computed":   {log, with(result.Difference{Computed: true}), want, []string{"`steadyplan learn` adds a rule"}},
		"configured": {log, with(result.Difference{}), want, []string{"You did not get what"}},
		"in words that are not known": {
			creating + refused("shop_key.main", "the answer is off"),
			with(result.Difference{Computed: true}), want, []string{"`steadyplan learn` adds a rule"},
		},
		"absent, in words that are not known": {
			creating + refused("shop_key.main", "nothing came back"),
			absent, []string{"result-object-absent shop_key.main > shop_key.main"}, []string{"orphaned"},
		},
		"beside an absent one of its type": {
			log + refused("shop_key.other", "Root object was present, but now absent"),
			append(with(result.Difference{Computed: true}), absent...),
			append([]string{"result-object-absent shop_key.other > shop_key.other"}, want...),
			[]string{"`steadyplan learn` adds a rule"},
		},
		"wrong type": {log, with(result.Difference{Kind: result.OtherType}), want, []string{"No rule and no tolerate"}},
	})
}
