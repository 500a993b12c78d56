package rules_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/zclconf/go-cty/cty"
	"pgregory.net/rapid"

	"github.com/steadyplan/steadyplan/internal/guard/rules"
	"github.com/steadyplan/steadyplan/internal/tf/attrpath"
)

func TestConditions(t *testing.T) {
	const no, maybe, yes = rules.No, rules.Maybe, rules.Yes
	for _, c := range []struct {
		name, test, prior, config, planned string
		want                               rules.Verdict
	}{
		{"changed", `changed = ["name"]`, `name="a"`, `name="b"`, "", yes},
		{"another changed", `changed = ["name"]`, `name="a",size=1`, `name="a",size=2`, "", no},
		{"one of several", `changed = ["name","size"]`, `size=1`, `size=2`, "", yes},
		{"removed", `changed = ["name"]`, `name="a"`, ``, "", yes},
		{"legacy zeroes", `changed = ["name","size","on","tags","disk"]`,
			`name="",size=0,on=false,tags={},disk=[]`, ``, "", no},
		{"legacy zeroes in a set", `changed = ["port"]`,
			`port=[{name="a",size=0,uid="1"},{name="b"}]`, `port=[{name="a"},{name="b"}]`, "", no},
		{"suppressed difference", `changed = ["name"]`, `name="a"`, `name="A"`, `name="a"`, no},
		{"unknown that the plan lost", `changed = ["name"]`, `name="a"`, `name=U`, `name="a"`, maybe},
		{"unknown planned as empty", `changed = ["disk"]`, `disk=[{name="a"}]`, `disk=U`, `disk=[]`, maybe},
		{"unknown lost in a set", `changed = ["port"]`,
			`port=[{name="a"}]`, `port=[{name=U}]`, `port=[{name="a"}]`, maybe},
		{"unknown beside it in a set", `changed = ["port.name"]`,
			`port=[{name="a"}]`, `port=[{name="a",size=U}]`, "", no},
		{"unknown parent", `changed = ["limits.size"]`, ``, `limits=U`, "", maybe},
		{"unset argument made unknown", `changed = ["zone"]`, `zone="a"`, `name="b"`, `name="b",zone=U`, no},
		{"the same while inputs are unknown", `changed = ["zone"]`, `zone="a"`, `name=U`, `name=U,zone=U`, maybe},
		{"computed member", `changed = ["disk"]`, `disk=[{uid="1"}]`, `disk=[{}]`, `disk=[{uid=U}]`, no},
		{"empty block added", `changed = ["disk"]`, `disk=[]`, `disk=[{}]`, "", yes},
		{"block added without the argument", `changed = ["disk.size"]`, `disk=[]`, `disk=[{name="a"}]`, "", no},
		{"block added with it", `changed = ["disk.size"]`, `disk=[]`, `disk=[{size=1}]`, "", yes},
		{"reordered", `changed = ["disk"]`, `disk=[{size=1},{size=2}]`, `disk=[{size=2},{size=1}]`, "", yes},
		{"another index", `changed = ["disk[0].size"]`, `disk=[{size=1},{size=2}]`, `disk=[{size=1},{size=3}]`, "", no},
		{"set element replaced", `changed = ["port.size"]`, `port=[{size=1}]`, `port=[{size=2}]`, "", yes},
		{"map key", `changed = ["tags.a"]`, `tags={a="1",b="1"}`, `tags={a="2",b="1"}`, "", yes},
		{"another map key", `changed = ["tags[\"a\"]"]`, `tags={a="1"}`, `tags={a="1",b="1"}`, "", no},
		{"dynamic", `changed = ["free.a.b"]`, `free={a=[{b=1}]}`, `free={a=[{b=2}]}`, "", yes},
		{"dynamic sibling", `changed = ["free.a"]`, `free={a=1,b=1}`, `free={a=1,b=U}`, "", no},
		{"missing argument", `changed = ["nope"]`, `name="a"`, `name=U`, "", no},
		{"only these changed", `only_changed = ["name","size"]`, `size=1,on=true`, `size=2,on=true`, "", yes},
		{"another changed too", `only_changed = ["size"]`, `size=1`, `size=2,on=true`, "", no},
		{"none of them changed", `only_changed = ["size"]`, `size=1`, `size=1`, "", no},
		{"another may change", `only_changed = ["size"]`, `size=1,name="a"`, `size=2,name=U`, "", maybe},
		{"only inside it", `only_changed = ["disk"]`, `disk=[{size=1}]`, `disk=[{size=2}]`, "", yes},
		{"beside it in a block", `only_changed = ["disk.size"]`, `disk=[{}]`, `disk=[{size=2,name="a"}]`, "", no},
		{"perhaps only in a set", `only_changed = ["port.size"]`, `port=[{size=1}]`, `port=[{size=2}]`, "", maybe},
		{"equal", `equals = { on = true, "disk.size" = 2 }`, ``, `on=true,disk=[{size=1},{size=2}]`, "", yes},
		{"one of two unequal", `equals = { on = true, name = "a" }`, ``, `on=true,name="b"`, "", no},
		{"equal default", `equals = { size = -3 }`, ``, ``, `size=-3`, yes},
		{"null equals false", `equals = { on = false }`, ``, ``, "", yes},
		{"may be equal", `equals = { on = true }`, ``, `on=U`, `on=false`, maybe},
		{"missing equals nothing", `equals = { nope = false }`, ``, ``, "", no},
		{"block present", `set = ["disk"]`, ``, `disk=[{}]`, "", yes},
		{"block absent", `set = ["disk"]`, `disk=[{}]`, `disk=[]`, "", no},
		{"block unknown", `set = ["disk"]`, ``, `disk=U`, `disk=[]`, maybe},
		{"unset though computed", `unset = ["zone"]`, `zone="a"`, ``, `zone="a"`, yes},
		{"empty string is set", `unset = ["name"]`, ``, `name=""`, "", no},
		{"may be unset", `unset = ["name"]`, ``, `name=U`, "", maybe},
	} {
		t.Run(c.name, func(t *testing.T) {
			change := update(t, thing, c.prior, c.config, c.planned)
			if got := rule(t, "when {\n"+c.test+"\n}").Applies(change); got != (c.want != no) {
				t.Errorf("with when, Applies = %v", got)
			}
			if got := rule(t, "unless {\n"+c.test+"\n}").Applies(change); got != (c.want != yes) {
				t.Errorf("with unless, Applies = %v", got)
			}
		})
	}
}

func TestOnCreateAndUpdate(t *testing.T) {
	updating := update(t, thing, `name="a"`, `name="b"`, "")
	creating, destroying := updating, updating
	creating.Prior, destroying.Planned = cty.NullVal(thing.Type()), cty.NullVal(thing.Type())
	for body, want := range map[string][3]bool{
		``:                          {false, true, false},
		`on = "create"`:             {true, false, false},
		`on = ["create", "update"]`: {true, true, false},
	} {
		r := rule(t, body)
		if got := [3]bool{r.Applies(creating), r.Applies(updating), r.Applies(destroying)}; got != want {
			t.Errorf("%q: create, update, destroy = %v, want %v", body, got, want)
		}
	}
}

func TestTargets(t *testing.T) {
	for _, c := range []struct{ attributes, planned, want string }{
		{`"version", "nope", "disk.nope"`, `disk=[{}]`, "version"},
		{`"version"`, `version=U`, ""},
		{`"disk.uid"`, `disk=[{},{uid=U},{}]`, "disk[0].uid disk[2].uid"},
		{`"disk[*].uid", "disk[1].uid"`, `disk=[{},{}]`, "disk[0].uid disk[1].uid"},
		{`"disk.1.uid"`, `disk=[{},{}]`, "disk[1].uid"},
		{`"disk[3].uid"`, `disk=[{}]`, "disk"},
		{`"disk.uid"`, `disk=U`, ""},
		{`"nodes.ip"`, `nodes=[]`, "nodes"},
		{`"nodes.ip"`, ``, "nodes"},
		{`"nodes.ip", "nodes"`, `nodes=[{}]`, "nodes"},
		{`"port.uid", "port[0].name"`, `port=[{}]`, "port port"},
		{`"port.uid", "port"`, `port=[{}]`, "port"},
		{`"limits.uid"`, `limits={}`, "limits.uid"},
		{`"tags.a"`, `tags={a="1",b="2"}`, `tags["a"]`},
		{`"tags.a"`, `tags={b="2"}`, "tags"},
		{`"free.a.b"`, `free={a=[{b=1}]}`, "free.a[0].b"},
		{`"free.a.b"`, `free={other=1}`, ""},
		{`"free.a.b"`, `free={a=tomap({c=1})}`, "free.a"},
	} {
		change := update(t, thing, ``, c.planned, "")
		targets := rule(t, "attributes = ["+c.attributes+"]").Targets(change)
		if got := spell(targets); got != c.want {
			t.Errorf("%s in {%s}: got %q, want %q", c.attributes, c.planned, got, c.want)
		}
		for _, target := range targets {
			if _, err := target.Path.Apply(change.Planned); err != nil {
				t.Errorf("%s: %v", c.attributes, err)
			}
		}
	}
}

func TestRuleForUnsetAttributeSparesElementsThatSetIt(t *testing.T) {
	r := rule(t, "attributes = [\"disk[*].name\"]\nwhen { unset = [\"disk[*].name\"] }")
	if got := spell(r.Targets(update(t, thing, ``, `disk=[{name="a"},{}]`, ""))); got != "disk[1].name" {
		t.Errorf("got %q", got)
	}
}

func TestChangedArguments(t *testing.T) {
	change := update(t, thing,
		`name="", size=1, version="1", tags={secret="1"}, free={secret=1}, disk=[{size=1,uid="1"}], port=[{name="a"}]`,
		`size=2, tags={secret="2"}, free={secret=2}, disk=[{size=2}], port=[{name="b"}], limits={}`, "")
	if got, want := fmt.Sprint(
		rules.ChangedArguments(change),
	), "[disk[0].size free limits port size tags]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

// drawThing returns a known value, and the same with some parts unknown.
func drawThing(t *rapid.T) (known, partial string) {
	hide := func(known, partial string) (string, string) {
		if rapid.IntRange(0, 5).Draw(t, "hide") == 0 {
			return known, "U"
		}
		return known, partial
	}
	leaf := func(choices ...string) (string, string) {
		v := rapid.SampledFrom(choices).Draw(t, "leaf")
		return hide(v, v)
	}
	object := func() (string, string) {
		name, partialName := leaf("null", `""`, `"a"`, `"b"`)
		size, partialSize := leaf("null", "0", "1")
		return "{name=" + name + ",size=" + size + "}", "{name=" + partialName + ",size=" + partialSize + "}"
	}
	list := func() (string, string) {
		var known, partial string
		for range rapid.IntRange(0, 2).Draw(t, "length") {
			k, p := object()
			known, partial = known+k+",", partial+p+","
		}
		return hide("["+known+"]", "["+partial+"]")
	}
	add := func(name string) func(k, p string) {
		return func(k, p string) { known, partial = known+name+"="+k+",", partial+name+"="+p+"," }
	}
	add("name")(leaf("null", `""`, `"a"`))
	add("tags")(leaf("null", "{}", `{a="a"}`, `{a="b",b=""}`))
	add("free")(leaf("null", "1", `{a="a"}`))
	add("limits")(hide(object()))
	add("disk")(list())
	add("port")(list())
	return known, partial
}

func drawTest(t *rapid.T) string {
	path := rapid.SampledFrom(strings.Fields("name tags tags.a free free.a limits limits.name "+
		"disk disk.name disk[1].size port port.name")).
		Draw(t, "path")
	return fmt.Sprintf(rapid.SampledFrom([]string{
		`only_changed = [%q]`,
		`changed = [%q]`, `set = [%q]`, `unset = [%q]`, `equals = { %q = "a" }`, `equals = { %q = "" }`,
	}).Draw(t, "test"), path)
}

func TestWhatAppliesToTheFinalPlanAppliedToTheFirst(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		prior, _ := drawThing(rt)
		known, partial := drawThing(rt)
		first, final := update(t, thing, prior, partial, ""), update(t, thing, prior, known, "")
		if rapid.Bool().Draw(rt, "the first plan loses its unknowns") {
			first.Planned = cty.UnknownAsNull(first.Planned)
		}
		for range 20 {
			body := rapid.SampledFrom([]string{"when", "unless"}).Draw(rt, "block") + " {\n" + drawTest(rt) + "\n}"
			if r := rule(rt, body); r.Applies(final) && !r.Applies(first) {
				rt.Fatalf("%s applies to {%s} but not to {%s}, from {%s}", body, known, partial, prior)
			}
		}
	})
}

func TestEachChangedArgumentSatisfiesChanged(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		prior, _ := drawThing(rt)
		_, config := drawThing(rt)
		change := update(t, thing, prior, config, "")
		for _, path := range rules.ChangedArguments(change) {
			if !rule(rt, fmt.Sprintf("when { changed = [%q] }", path.AnyIndex())).Applies(change) {
				rt.Fatalf("%s, from {%s} to {%s}", path, prior, config)
			}
		}
		if got := rules.ChangedArguments(update(t, thing, prior, prior, "")); len(got) > 0 {
			rt.Fatalf("{%s} differs from itself at %v", prior, got)
		}
	})
}

func TestCovers(t *testing.T) {
	outline := rules.Outline{
		Provider: acme, Type: "acme_thing", Path: attrpath.MustParse("disk[*].uid"),
		Changed: []attrpath.Path{attrpath.MustParse("disk[*].size"), attrpath.MustParse("port")},
	}
	for body, want := range map[string]rules.Verdict{
		`attributes = "disk"`:                                                   rules.Yes,
		`attributes = "disk.name"`:                                              rules.No,
		`attributes = "disk[0].uid"`:                                            rules.Maybe,
		"attributes = \"disk.uid\"\non = \"create\"":                            rules.No,
		"attributes = \"disk\"\nwhen { changed = \"disk.size\" }":               rules.Yes,
		"attributes = \"disk\"\nwhen { changed = \"disk[1]\" }":                 rules.Maybe,
		"attributes = \"disk\"\nwhen { changed = \"port.size\" }":               rules.Maybe,
		"attributes = \"disk\"\nwhen { changed = \"name\" }":                    rules.No,
		"attributes = \"disk\"\nunless { only_changed = \"port\" }":             rules.Yes,
		"attributes = \"disk\"\nunless { only_changed = [\"port\", \"disk\"] }": rules.No,
		"attributes = \"disk\"\nunless { set = \"name\" }":                      rules.Maybe,
	} {
		if got := rule(t, body).Covers(outline); got != want {
			t.Errorf("%q: got %v, want %v", body, got, want)
		}
	}
}
