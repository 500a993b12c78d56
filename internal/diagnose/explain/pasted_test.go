package explain_test

import (
	"fmt"
	"testing"

	"github.com/steadyplan/steadyplan/internal/diagnose/explain"
)

func TestFromTextAlone(t *testing.T) {
	t.Parallel()
	cascade := ""
	for i := range 30 {
		cascade += failure(`t.a["it's"]`, fmt.Sprint("attribute", i), "was known, but now unknown")
	}
	runAll(t, explain.Facts{}, map[string]scenario{
		"other errors": {log: "Error: no room\n"},
		"changed value": {
			log: failure("t.a", `tags["secret"]`, changed), want: []string{"upstream-stale-computed  > t.a"},
			says: []string{"also allows config-file-changed", "configuration's directory", "steadyplan prevents"},
		},
		"one change, many readers": {
			log: failure(
				"t.a",
				"x",
				changed,
			) + failure(
				"u.b",
				"y",
				`was cty.StringVal("a secret-1"), but now cty.StringVal("a secret-2")`,
			),
			want: []string{"upstream-stale-computed  > t.a u.b"},
		},
		"from empty": {
			log:  failure("t.a", "x[0].y", fromEmpty) + failure("t.a", "x[1].z", changed),
			want: []string{"unknown-lost t.a.x[0].y > t.a"},
		},
		"null to empty": {
			log:  failure("t.a", "x", `was null, but now cty.StringVal("")`),
			want: []string{"upstream-normalised  > t.a"},
		},
		"false to null": {
			log:  failure("t.a", "x", "was cty.False, but now null"),
			want: []string{"zero-vs-null-noop t.a.x > t.a"},
		},
		"set": {
			log: failure(
				"t.a",
				"x",
				`planned set element cty.StringVal("secret") does not correlate with any element in actual`,
			),
			want: []string{"set-element t.a.x > t.a"},
		},
		"one block": {
			log:  failure("t.a", "x", "block count changed from 1 to 5"),
			want: []string{"dynamic-block t.a.x > t.a"},
		},
		"no blocks": {
			log:  failure("t.a", "x", "block count changed from 0 to 1"),
			want: []string{"deferred-data-source  > t.a"},
		},
		"looked up": {log: failure("t.a", "version", changed), want: []string{"impure-plan t.a.version > t.a"}},
		"rendered from an unknown": {
			log: failure(
				"t.a",
				"manifest",
				changed,
			) + failure(
				"t.a",
				"resources",
				`new element "secret" has appeared`,
			),
			want: []string{"derived-from-unknown t.a.resources > t.a"},
		},
		"cut off": {log: "When expanding the plan for t.a to include new values", want: []string{"unclear t.a > t.a"}},
		"merged tags": {
			log: failure(
				"t.a",
				"tags_all",
				`new element "secret" has appeared`,
			) + failure(
				"u.b",
				"tags_all",
				`new element "secret" has appeared`,
			),
			want: []string{"derived-from-unknown t.a.tags_all > t.a u.b"},
		},
		"cascade": {
			log: cascade + expanding(`t.a["it's"]`, "changed the planned action from Update to DeleteThenCreate"),
			want: []string{
				`late-replace t.a["it's"] > t.a["it's"]`,
			},
			says: []string{"31 errors", `apply '-replace=t.a["it'\''s"]'`},
		},
		"swapped order": {
			log:  expanding("t.a", "changed the planned action from CreateThenDelete to DeleteThenCreate"),
			want: []string{"core-bug t.a > t.a"},
		},
		"other action": {
			log:  expanding("t.a", "changed the planned action from NoOp to Create"),
			want: []string{"changed-action t.a > t.a"},
		},
		"invalid plan": {
			log: `Provider "shop" planned an invalid value for t.a.x: ` +
				`planned value cty.StringVal("secret") for a non-computed attribute.`,
			want: []string{"invalid-plan t.a.x > t.a"},
		},
		"most serious first": {
			log: "t.b: Creating...\n" + failure(
				"t.a",
				"x",
				fromEmpty,
			) + refused(
				"t.b",
				".x: "+changed,
			) + refused(
				"t.c",
				"Root object was present, but now absent",
			),
			want: []string{
				"result-object-absent t.c > t.c",
				"result-value-changed t.b.x > t.b",
				"unknown-lost t.a.x > t.a",
			},
			says: []string{"orphaned", "import t.c ID", "is now tainted", "untaint t.b"},
		},
		"result of an update": {
			log:  "t.b: Modifying...\n" + refused("t.b", ".x: "+changed),
			want: []string{"result-value-changed t.b.x > t.b"},
			says: []string{"not tainted"},
		},
		"trace, by values": {
			log: tolerated(
				"shop_key.main",
				"serial: was cty.NumberIntVal(1), but now cty.NumberIntVal(2)",
			) + tolerated(
				"shop_key.other",
				`x: was cty.StringVal("a"), but now cty.StringVal("b")`,
			) + failure(
				"t.a",
				"x",
				changed,
			),
			want: []string{
				"upstream-stale-computed shop_key.main.serial > t.a",
			},
			says: []string{"reader provider, which the error blames, is innocent"},
		},
		"trace, sensitive": {
			log: tolerated(
				"shop_key.main",
				"cert: "+sensitive,
				"token: "+sensitive,
				`note: was null, but now cty.StringVal("")`,
			) + failure(
				"t.cert",
				"x",
				sensitive,
			),
			want: []string{
				"upstream-stale-computed shop_key.main.cert > t.cert",
			},
			says: []string{"probably", "also have been shop_key.main.token."},
		},
	})
}

const callFailed = "\nError: Error in function call\n\n  on %s:\n\n" +
	"Call to function \"file\" failed: function returned an inconsistent result.\n"

func TestWithTheConfiguration(t *testing.T) {
	t.Parallel()
	runAll(t, explain.Facts{Graph: shop(t)}, map[string]scenario{
		"through a local": {
			log: failure(
				"reader_file.cert",
				"content",
				sensitive,
			),
			want: []string{"upstream-stale-computed shop_key.main.cert > reader_file.cert"},
			says: []string{"probably", "main.tf:"},
		},
		"the one that was updated": {
			log: updated(
				"shop_key.other",
			) + failure(
				"reader_file.both",
				"content",
				changed,
			),
			want: []string{"upstream-stale-computed shop_key.other.serial > reader_file.both"},
		},
		"the one in the trace": {
			log: updated(
				"shop_key.main",
				"shop_key.other",
			) + tolerated(
				"shop_key.main",
				"token: "+sensitive,
			) + tolerated(
				"shop_key.other",
				"serial: "+changed,
			) + failure(
				"reader_file.both",
				"content",
				changed,
			),
			want: []string{
				"upstream-stale-computed shop_key.other.serial > reader_file.both",
			},
			says: []string{"other changed serial"},
		},
		"unknown lost": {
			log:  failure("reader_file.cert", "content", fromEmpty),
			want: []string{"unknown-lost reader_file.cert.content > reader_file.cert"},
		},
		"reads nothing": {
			log:  failure("reader_file.cert", "digest", changed),
			want: []string{"derived-from-unknown reader_file.cert.digest > reader_file.cert"},
		},
		"file": {
			log:  failure("reader_file.copy", "content", changed),
			want: []string{"config-file-changed note.txt > reader_file.copy"},
		},
		"file named by a resource": {
			log: failure(
				"reader_file.named",
				"content",
				sensitive,
			),
			want: []string{"config-file-changed main.tf:60 > reader_file.named"},
		},
		"data source": {
			log:  failure("reader_file.late", "content", "block count changed from 0 to 1"),
			want: []string{"deferred-data-source data.shop_stock.all.items > reader_file.late"},
		},
		"another config": {
			log:  failure("t.elsewhere", "x", changed),
			want: []string{"upstream-stale-computed  > t.elsewhere"},
		},
		"function in a module": {
			log: willUpdate(
				`module.site["a"].reader_file.page`,
			) + fmt.Sprintf(
				callFailed,
				`site/main.tf line 8, in resource "reader_file" "page"`,
			),
			want: []string{`config-file-changed site/page.html > module.site["a"].reader_file.page`},
		},
		"function in a local": {
			log: willUpdate(
				"reader_file.copy",
				"reader_file.cert",
			) + fmt.Sprintf(
				callFailed,
				"main.tf line 3, in locals",
			),
			want: []string{"config-file-changed note.txt > reader_file.copy"},
		},
	})
}
