package enginelog_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	. "github.com/steadyplan/steadyplan/internal/diagnose/enginelog" //nolint:revive // the tables are mostly its constants
	"github.com/steadyplan/steadyplan/internal/tf/attrpath"
)

const (
	provider = "registry.terraform.io/acme/shop"
	closing  = "\n\nThis is a bug in the provider, which should be reported in the provider's own issue tracker."
)

// sample is a diagnostic, and what should be read from it.
type sample struct {
	summary, detail string
	want            Error
}

func expanding(address string) string {
	return "When expanding the plan for " + address + " to include new values learned so far during apply, "
}

func finalPlan(address, path, text string, reason Reason, shape Shape) sample {
	return sample{
		"Provider produced inconsistent final plan",
		fmt.Sprintf(
			"%sprovider %q produced an invalid new value for %s: %s.%s",
			expanding(address),
			provider,
			path,
			text,
			closing,
		),
		Error{
			Kind:     FinalPlan,
			Address:  address,
			Provider: provider,
			Path:     attrpath.MustParse(path),
			Reason:   reason,
			Shape:    shape,
		},
	}
}

func because(text string, reason Reason, shape Shape) sample {
	return finalPlan("shop_cart.main", ".items[0].size", text, reason, shape)
}

func result(name, fault, path string, reason Reason, wantProvider string) sample {
	return sample{
		"Provider produced inconsistent result after apply",
		fmt.Sprintf(
			"When applying changes to shop_cart.main[0], provider %q produced an unexpected new value%s.%s",
			name,
			fault,
			closing,
		),
		Error{
			Kind:     ResultAfterApply,
			Address:  "shop_cart.main[0]",
			Provider: wantProvider,
			Path:     attrpath.MustParse(path),
			Reason:   reason,
		},
	}
}

func named(name, want string) sample {
	s := because("inconsistent values for sensitive attribute", Sensitive, Shape{})
	s.detail, s.want.Provider = strings.Replace(s.detail, provider, name, 1), want
	return s
}

const wrappedProvider = `provider["` + provider + `"]`

var samples = map[string]sample{
	"strings": because(
		`was cty.StringVal("small cart"), but now cty.StringVal("big")`,
		ValueChanged,
		Shape{},
	),
	"from empty": because(
		`was cty.StringVal(""), but now cty.StringVal("big")`,
		ValueChanged,
		Shape{WasZero: true},
	),
	"respelled": because(
		`was cty.StringVal("https://a.example"), but now cty.StringVal("https://a.example/")`,
		ValueChanged,
		Shape{Respelled: true},
	),
	"numbers": because(
		`was cty.NumberIntVal(1.79818822e+09), but now cty.NumberIntVal(2)`,
		ValueChanged,
		Shape{},
	),
	"placeholder": because(
		`was cty.StringVal("<computed>"), but now cty.StringVal("a")`,
		ValueChanged,
		Shape{Placeholder: true},
	),
	"pre-release": because(
		`was cty.Value{ty: cty.String, v: "a"}, but now cty.Value{ty: cty.String, v: "b"}`,
		ValueChanged,
		Shape{},
	),
	"reason in a value": because(
		`was cty.StringVal("a, but now null. Error: block count changed"), but now cty.StringVal("b")`,
		ValueChanged,
		Shape{},
	),
	"error in a value": because(
		`was cty.StringVal("x"), but now cty.StringVal("`+expanding(
			"fake_thing.x",
		)+`provider \"p\" produced an invalid new value for .x: y")`,
		ValueChanged,
		Shape{},
	),
	"null to list": because(
		`was null, but now cty.ListVal([]cty.Value{cty.StringVal("a")})`,
		NullToValue,
		Shape{},
	),
	"null to empty": because(
		`was null, but now cty.StringVal("")`,
		NullToValue,
		Shape{NowZero: true, NullOrEmpty: true},
	),
	"false to null": because(`was cty.False, but now null`, ValueToNull, Shape{WasZero: true}),
	"empty map to null": because(
		`was cty.MapValEmpty(cty.String), but now null`,
		ValueToNull,
		Shape{WasZero: true, NullOrEmpty: true},
	),
	"unknown": because(`was known, but now unknown`, KnownToUnknown, Shape{}),
	"planned element": because(
		`planned set element cty.ObjectVal(map[string]cty.Value{"a":cty.UnknownVal(cty.String)}) does not correlate with any element in actual`,
		SetElement,
		Shape{AllUnknown: true},
	),
	"actual element": because(
		`actual set element cty.StringVal("a") does not correlate with any element in plan`,
		SetElement,
		Shape{},
	),
	"new key":       because(`new element "a key" has appeared`, ElementAppeared, Shape{}),
	"new index":     because(`new element 2 has appeared`, ElementAppeared, Shape{}),
	"new block key": because(`new block key "k" has appeared`, ElementAppeared, Shape{}),
	"vanished":      because(`element "a .b" has vanished`, ElementVanished, Shape{}),
	"block key":     because(`block key "k" has vanished`, ElementVanished, Shape{}),
	"block count":   because(`block count changed from 1 to 0`, BlockCount, Shape{WasCount: 1}),
	"block set": because(
		`block set length changed from 1 to 5`,
		BlockSetLength,
		Shape{WasCount: 1},
	),
	"length": because(`length changed from 2 to 3`, LengthChanged, Shape{WasCount: 2}),
	"type":   because(`wrong final value type: incorrect object attributes`, WrongType, Shape{}),
	"refinement": because(
		`final value cty.StringVal("a") does not conform to planning placeholder cty.UnknownVal(cty.String)`,
		BrokenRefinement,
		Shape{},
	),
	"keys": finalPlan(
		`module.a["x. y, to include new"].module.b[0].shop_cart.é-1["say \"hi\" ]"]`,
		`.tags["a b: c.d"]`,
		`was known, but now unknown`,
		KnownToUnknown,
		Shape{},
	),
	"early 0.12": named("helm", "helm"),
	"later 0.12": named("registry.terraform.io/-/helm", "helm"),
	"tofu":       named("registry.opentofu.org/hashicorp/helm", "registry.opentofu.org/hashicorp/helm"),
	"built in":   named("terraform.io/builtin/terraform", "terraform.io/builtin/terraform"),
	"result": result(
		wrappedProvider,
		": .note: was absent, but now present",
		"note",
		BecamePresent,
		provider,
	),
	"result in module": result(
		"module.x."+wrappedProvider+".west",
		": .note: inconsistent values for sensitive attribute",
		"note",
		Sensitive,
		provider,
	),
	"root object": result(
		wrappedProvider,
		": Root object was present, but now absent",
		"",
		BecameAbsent,
		provider,
	),
	"root resource": result(
		wrappedProvider,
		": Root resource was present, but now absent",
		"",
		BecameAbsent,
		provider,
	),
	"result in 0.12": result("shop", " for .note: was known, but now unknown", "note", KnownToUnknown, "shop"),
	"root in 0.12":   result("shop", " for was present, but now absent", "", BecameAbsent, "shop"),
	"action": {
		"Provider produced inconsistent final plan",
		expanding(
			"shop_cart.main",
		) + `provider "` + provider + `" changed the planned action from Update to DeleteThenCreate.` + closing,
		Error{
			Kind:     ChangedAction,
			Address:  "shop_cart.main",
			Provider: provider,
			From:     "Update",
			To:       "DeleteThenCreate",
		},
	},
	"action by the engine": {
		"OpenTofu produced inconsistent final plan",
		expanding(
			"shop_cart.main",
		) + "the planned action changed from CreateThenDelete to DeleteThenCreate.\n\nThis is a bug in OpenTofu and should be reported.",
		Error{
			Kind:    ChangedAction,
			Address: "shop_cart.main",
			From:    "CreateThenDelete",
			To:      "DeleteThenCreate",
			Engine:  true,
		},
	},
	"value by the engine": {
		"Some other summary",
		expanding(
			"shop_cart.main",
		) + "Terraform produced an invalid new value for .note: was known, but now unknown.\n\nThis is a bug in Terraform, which should be reported.",
		Error{
			Kind:    FinalPlan,
			Address: "shop_cart.main",
			Path:    attrpath.MustParse("note"),
			Reason:  KnownToUnknown,
			Engine:  true,
		},
	},
	"invalid plan": {
		"Provider produced invalid plan",
		`Provider "` + provider + `" planned an invalid value for module.m.shop_cart.main["a"].items[0].size: planned value cty.StringVal("") for a non-computed attribute.` + closing,
		Error{
			Kind:     InvalidPlan,
			Address:  `module.m.shop_cart.main["a"]`,
			Provider: provider,
			Path:     attrpath.MustParse("items[0].size"),
			Reason:   NullToValue,
		},
	},
}

func read(t testing.TB, text string) Log {
	t.Helper()
	log, err := Read(strings.NewReader(text))
	if err != nil {
		t.Fatal(err)
	}
	return log
}

func scan(text string) Log {
	s := NewScanner()
	_, _ = s.Write([]byte(text))
	return s.Close()
}

// ignoreDigest is needed because digests differ from process to process.
var ignoreDigest = cmp.FilterPath(func(p cmp.Path) bool { return p.Last().String() == ".Change" }, cmp.Ignore())

func checkErrors(t *testing.T, log Log, text string, want ...Error) {
	t.Helper()
	if diff := cmp.Diff(want, log.Errors, ignoreDigest); diff != "" {
		t.Errorf("(-want +got)\n%s\nin:\n%.1500s", diff, text)
	}
}

func TestDamagedMessages(t *testing.T) {
	t.Parallel()
	const start = "When expanding the plan for shop_cart.main to include new values learned so far during apply, provider "
	note := attrpath.MustParse("note")
	changed := Error{Kind: FinalPlan, Address: "shop_cart.main", Provider: provider, Path: note, Reason: ValueChanged}
	function := Error{
		Kind:     InconsistentFunction,
		Address:  "shop_cart.main",
		Partial:  true,
		File:     "mod/main.tf",
		Line:     7,
		Function: "templatefile",
	}
	inModule := function
	inModule.Address, inModule.Partial = `module.m["a b"].shop_cart.main[0]`, false
	const snippet = "  on mod/main.tf line 7, in resource \"shop_cart\" \"main\":\n   7:   note = templatefile(\"a\", {})\n    ├────\n    │ while calling templatefile(path, vars)\n\n" +
		"Call to function \"templatefile\" failed: function returned an\ninconsistent result.\n"
	for name, c := range map[string]struct {
		text string
		want []Error
	}{
		"cut in a value":     {start + `"` + provider + `" produced an invalid new value for .note: was cty.StringVal("abc`, []Error{changed}},
		"retyped values":     {start + `"` + provider + `" produced an invalid new value for.note: was <old>, but now <new>`, []Error{changed}},
		"masked values":      {start + `"` + provider + `" produced an invalid new value for .note: was cty.StringVal("***"), but now cty.StringVal("***").`, []Error{changed}},
		"link":               {start + `"[` + provider + `](http://` + provider + `)" produced an invalid new value for note: was cty.True, but now cty.NumberIntVal(1)`, []Error{changed}},
		"editor":             {strings.ReplaceAll(start, "_", `\_`) + `“` + provider + `” produced an invalid new value for .note: was cty.StringVal(“a”), but now cty.StringVal(“b”)`, []Error{changed}},
		"cut after address":  {"When expanding the plan for shop_cart.main to incl", []Error{{Kind: FinalPlan, Address: "shop_cart.main"}}},
		"redacted address":   {"When expanding the plan for XXX to include new values", []Error{{Kind: FinalPlan, Address: "XXX"}}},
		"summary alone":      {"Error: Provider produced an inconsistent final plan", []Error{{Kind: FinalPlan}}},
		"title":              {"produced an invalid new value for │ .note: was known, but now │ unknown", []Error{{Kind: FinalPlan, Path: note, Reason: KnownToUnknown}}},
		"title above":        {"# Provider produced inconsistent final plan\nHi,\n```\nError: Provider produced inconsistent final plan\n" + start + `"` + provider + `" produced an invalid new value for .note: was a, but now b`, []Error{changed}},
		"function":           {"Error: Error in function call\n\n" + snippet, []Error{function}},
		"function, headless": {snippet, []Error{function}},
		"function, with":     {"Error: Error in function call\n\n  with " + inModule.Address + ",\n" + snippet, []Error{inModule}},
		"prose":              {"When applying changes to main.tf, be careful.\nWe produced an unexpected new value for customers.", nil},
		"another error":      {"Error: no room\n\n  with shop_cart.main,\n  on main.tf line 3, in resource \"shop_cart\" \"main\":\n", []Error{{Address: "shop_cart.main", File: "main.tf", Line: 3}}},
		"refresh":            {`2024-01-02T03:04:05.678Z [WARN]  Provider "p" produced an unexpected new value for shop_cart.main during refresh.` + "\n      - .note: was null, but now cty.True", nil},
		"remark after address": {
			`When applying the changes to shop_cart.main (main), provider "shop" produced an unexpected new value: .note: was cty.True, but now cty.NumberIntVal(2)`,
			[]Error{{Kind: ResultAfterApply, Address: "shop_cart.main", Provider: "shop", Path: note, Reason: ValueChanged}},
		},
		"interleaved": {
			"╷\n╷\n│ Error: Provider produced inconsistent final plan\n│ Warning: Deprecated attribute\n│ \n│ When expanding the plan for\n│   with shop_shelf.top,\n│   on main.tf line 3, in resource \"shop_shelf\" \"top\":\n│ Use size instead of width\n" +
				"│ shop_cart.main to include new values learned so far during apply, provider\n│ as it will be removed.\n│ \"" + provider + "\" produced an invalid new value for\n│ See the guide.\n│ .note: was cty.True, but now cty.NumberIntVal(2).\n",
			[]Error{changed},
		},
		"interleaved in the verb": {
			"│ Error: Provider produced inconsistent result after apply\n│\n│ Some changes in the\n╵\n│ When applying changes to shop_cart.main, provider\n│ \"shop\" produced an unexpected\n" +
				"│ configuration may have been ignored.\n│ new value: .note: was cty.True, but now\n│ Run a plan.\n│ cty.NumberIntVal(2).\n",
			[]Error{{Kind: ResultAfterApply, Address: "shop_cart.main", Provider: "shop", Path: note, Reason: ValueChanged}},
		},
		"abridged": {
			"Error: Provider produced inconsistent final plan\n...\n.note: element \"a\" has vanished",
			[]Error{{Kind: FinalPlan, Path: note, Reason: ElementVanished}},
		},
		"blog": {
			"***Error: Provider produced inconsistent final plan***\n\n*When expanding the plan for shop\\_cart.main\\[1\\] to include new values*",
			[]Error{{Kind: FinalPlan, Address: "shop_cart.main[1]"}},
		},
		"elided key": {"When expanding the plan for shop_cart.main[...] to include new values", []Error{{Kind: FinalPlan, Address: "shop_cart.main"}}},
		"cut, and another follows": {
			start + `"` + provider + `" produced an invalid new value for .note: was cty.StringVal("ab...` + "\n" + samples["action"].detail,
			[]Error{changed, samples["action"].want},
		},
	} {
		t.Run(name, func(t *testing.T) { checkErrors(t, read(t, c.text), c.text, c.want...) })
	}
}

func TestChangeDigestFollowsAValueIntoItsReader(t *testing.T) {
	t.Parallel()
	digest := func(text string) uint64 {
		return read(t, because(text, 0, Shape{}).detail).Errors[0].Shape.Change
	}
	source := digest(`was cty.NumberIntVal(41), but now cty.NumberIntVal(42)`)
	if reader := digest(
		`was cty.StringVal("rev 41!"), but now cty.StringVal("rev 42!")`,
	); source == 0 ||
		reader != source {
		t.Errorf("digests %d and %d should be equal", source, reader)
	}
	if digest(`was cty.NumberIntVal(41), but now cty.NumberIntVal(43)`) == source {
		t.Error("another change has the same digest")
	}
}
