package rules_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/zclconf/go-cty/cty"

	"github.com/steadyplan/steadyplan/internal/guard/repair"
	"github.com/steadyplan/steadyplan/internal/guard/rules"
	"github.com/steadyplan/steadyplan/internal/settings"
	"github.com/steadyplan/steadyplan/internal/tf/attrpath"
	"github.com/steadyplan/steadyplan/internal/tf/plan"
	"github.com/steadyplan/steadyplan/internal/tf/values"
	"github.com/steadyplan/steadyplan/test/testkit/hclvalue"
)

func tolerateText(body string) string { return "tolerate" + strings.TrimPrefix(ruleText(body), "rule") }

func TestProposedEdits(t *testing.T) {
	const twoPorts = `port=[{name="a", uid="1", size=1}, {name="b", uid="2", size=2}]`
	for _, c := range []struct {
		name, file      string
		legacy, read    bool
		config, planned string
		want            string
	}{
		{name: "strict", file: ruleText(""), planned: `version="1"`, want: `version=U`},
		{name: "legacy and unread", file: ruleText(""), legacy: true, planned: `version="1"`, want: `version="1"`},
		{name: "legacy, unread and from an unknown", file: ruleText(`when { unknown = ["disk"] }`), legacy: true,
			config: `disk=[{name=U}]`, planned: `version="1"`, want: `version=U`},
		{name: "another argument is unknown", file: ruleText(`when { unknown = ["disk"] }`),
			config: `name=U`, planned: `version="1"`, want: `version="1"`},
		{name: "legacy set", file: ruleText(`attributes = "port.uid"`), legacy: true, read: true,
			planned: twoPorts, want: `port=U`},
		{name: "strict set", file: ruleText(`attributes = ["port.uid", "port.size"]`),
			config: `port=[{name="a"}, {name="b", size=2}]`, planned: twoPorts,
			want: `port=[{name="a", uid=U, size=U}, {name="b", uid=U, size=2}]`},
		{name: "the type is left open", file: ruleText(`attributes = "free.a"`),
			planned: `free={a=[1], b=1}`, want: `free={a=U, b=1}`},
		{name: "but not in a list", file: ruleText(`attributes = "free[0]"`),
			planned: `free=tolist(["a", "b"])`, want: `free=tolist([tostring(U), "b"])`},
		{name: "only matching", file: ruleText("attributes = \"free\"\nonly_matching = \"^(1|..)$\""),
			planned: `free={a=[1, 2], b=[], c=null}`, want: `free={a=[U, 2], b=U, c=null}`},
		{name: "only if read", file: ruleText("only_if_read = true"), planned: `version="1"`, want: `version="1"`},
		{name: "tolerated and unread", file: tolerateText(""), planned: `version="1"`, want: `version="1"`},
		{name: "tolerated and read", file: tolerateText(""), read: true, planned: `version="1"`, want: `version=U`},
	} {
		change := update(t, thing, ``, c.config, c.planned)
		plan := repair.Plan{
			Provider: acme, Type: "acme_thing", Block: thing, Action: plan.Update, Legacy: c.legacy,
			Prior: change.Prior, Config: change.Config, Planned: change.Planned,
			IsRead: func(cty.Path) bool { return c.read },
		}
		got := change.Planned
		for _, edit := range repair.Run(t.Context(), []repair.Repair{mustParse(t, c.file)}, plan).Edits {
			got, _ = values.Replace(got, edit.Path, edit.Value)
		}
		if !got.RawEquals(hclvalue.Object(t, thing, c.want)) {
			t.Errorf("%s: got %#v", c.name, got)
		}
	}
}

func TestRuledLeadsIntoSets(t *testing.T) {
	change := update(t, thing, ``, `port=[{}]`, "")
	for body, want := range map[string]string{
		`attributes = ["port.uid", "version"]`:          "[port[*].uid version]",
		`attributes = ["port.uid", "port"]`:             "[port]",
		"attributes = \"version\"\nonly_if_read = true": "[]",
		"attributes = \"version\"\non = \"create\"":     "[]",
	} {
		if got := fmt.Sprint(mustParse(t, ruleText(body)).Ruled(acme, "acme_thing", change)); got != want {
			t.Errorf("%q: got %s, want %s", body, got, want)
		}
	}
}

func TestToleratedBy(t *testing.T) {
	file := tolerateText(`attributes = ["disk.name", "port[0].name", "tags.a"]`)
	for path, want := range map[string]string{
		"disk[1].name": "r", `tags["a"]`: "r", "disk": "", "disk[1].size": "", "port[*].name": "", `tags["b"]`: "",
	} {
		if got := mustParse(t, file).ToleratedBy(acme, "acme_thing", attrpath.MustParse(path)); got != want {
			t.Errorf("%s: got %q, want %q", path, got, want)
		}
	}
	name := attrpath.MustParse("disk[0].name")
	if mustParse(t, file).ToleratedBy(acme, "acme_other", name) != "" {
		t.Error("another type is tolerated")
	}
	config, err := rules.Parse(settings.FileName, []byte(file), disabling("r,tolerate-empty"))
	if err != nil || config.ToleratedBy(acme, "acme_thing", name) != "" || config.Settings.TolerateEmpty {
		t.Errorf("after switching off: %+v, %v", config, err)
	}
}
