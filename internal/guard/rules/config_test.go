package rules_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"github.com/steadyplan/steadyplan/internal/guard/rules"
	"github.com/steadyplan/steadyplan/internal/settings"
	"github.com/steadyplan/steadyplan/internal/tf/schema"
)

const example = `# Café
finish          = true
what_if         = false
what_if_timeout = "3s"
disable         = ["helm"]

rule "mine" {
  provider   = "Acme/acme"
  resource   = ["acme_thing", "acme_other_*"]
  attributes = ["version"]
  reason     = <<-EOT
    Café
    au lait.
  EOT

  when {
    changed = ["name"]
    equals  = { "tags[\"hunter2\"]" = "hunter2" }
  }
}
`

func disabling(names string) func(string) string {
	return func(key string) string { return map[string]string{settings.DisableVariable: names}[key] }
}

func write(t *testing.T, dir, content string) {
	t.Helper()
	if err := os.WriteFile(filepath.Join(dir, settings.FileName), []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
}

func TestLoadTakesTheNearestFile(t *testing.T) {
	top := t.TempDir()
	dir := filepath.Join(top, "a", "b")
	if err := os.MkdirAll(dir, 0o700); err != nil {
		t.Fatal(err)
	}
	config, err := rules.Load(dir, nil)
	defaults := settings.Settings{
		Restore: true, Rules: true, WhatIf: true, Drift: true, BuiltinRules: true,
		TolerateEmpty: true, TolerateComputed: true,
		WhatIfTimeout: 20 * time.Second, WhatIfBudget: 5 * time.Minute,
	}
	if err != nil || config.File != "" || !reflect.DeepEqual(config.Settings, defaults) {
		t.Fatalf("without a file: %+v, %v", config, err)
	}
	write(t, top, "broken")
	write(t, filepath.Dir(dir), example)
	if config, err = rules.Load(dir, nil); err != nil {
		t.Fatal(err)
	}
	want := defaults
	want.Finish, want.WhatIf, want.WhatIfTimeout = true, false, 3*time.Second
	if !reflect.DeepEqual(config.Settings, want) || config.File != filepath.Join(top, "a", settings.FileName) {
		t.Errorf("got %+v from %s", config.Settings, config.File)
	}
	mine := config.All()[0]
	if mine.Origin != filepath.Join("..", settings.FileName)+":7" || mine.Reason != "Café au lait." {
		t.Errorf("got %+v", mine)
	}
	if got, want := mine.When(), "on update, when name changes and tags[...] has the rule's value"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestLoadRefusesWhatIsNoSmallFile(t *testing.T) {
	for want, prepare := range map[string]func(path string) error{
		"not a regular file": func(path string) error { return os.Mkdir(path, 0o700) },
		"if it is a link":    func(path string) error { return os.Symlink("gone", path) },
		"limit of 1 MiB": func(path string) error {
			return os.WriteFile(path, bytes.Repeat([]byte("\n"), settings.MaxFileSize+1), 0o600)
		},
	} {
		dir := t.TempDir()
		if err := prepare(filepath.Join(dir, settings.FileName)); err != nil {
			t.Fatal(err)
		}
		if _, err := rules.Load(dir, nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestEveryWayToSaveTheFileKeepsItsRules(t *testing.T) {
	want, crlf := mustParse(t, example), strings.ReplaceAll(example, "\n", "\r\n")
	utf16 := func(order unicode.Endianness, mark unicode.BOMPolicy) string {
		saved, _ := unicode.UTF16(order, mark).NewEncoder().String(crlf)
		return saved
	}
	for name, saved := range map[string]string{
		"CRLF":                      crlf,
		"UTF-16LE":                  utf16(unicode.LittleEndian, unicode.UseBOM),
		"UTF-16BE":                  utf16(unicode.BigEndian, unicode.UseBOM),
		"a stray byte":              example + "# Caf\xe9\n",
		"a stray byte after a mark": "\ufeff" + example + "# Caf\xe9\n",
	} {
		if got, err := rules.Parse(settings.FileName, []byte(saved), nil); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s reads differently: %v", name, err)
		}
	}
	for _, saved := range []string{utf16(unicode.LittleEndian, unicode.IgnoreBOM), "finish\xa0= true\n"} {
		_, err := rules.Parse(settings.FileName, []byte(saved), nil)
		if err == nil || !strings.Contains(err.Error(), "save it as UTF-8") {
			t.Errorf("%.10q: got %v", saved, err)
		}
	}
}

var mistakes = []struct{ source, want string }{
	{`finnish = true`, `:1: "finnish" is not expected here; did you mean "finish"?`},
	{`finish = "hunter2"`, ":1: finish takes true or false"},
	{`what_if_budget = "hunter2"`, `:1: what_if_budget takes a time above zero with its unit, such as "30s"`},
	{`what_if_timeout = 5`, ":1: what_if_timeout takes a time"},
	{"\ndisable = [\"rancher\"]", `:2: there is no repair, pack or rule named "rancher"; did you mean "rancher2"?`},
	{`disable = ["admin-certificate"]`, `did you mean "rke/admin-certificate"?`},
	{`rules "x" {}`, ":1: rules is an argument"},
	{`ruel "x" {}`, `did you mean "rule"?`},
	{`rule {}`, `:1: a rule takes one name`},
	{`rule "a b" {}`, "a rule's name takes"},
	{`rule "what-if" {}`, "is the name of a switch"},
	{`rule "x" {}`, `:1: the rule has no provider; add a line such as provider = "rancher/rke"`},
	{`rule "x" { provider = "aws" }`, `did you mean "hashicorp/aws"?`},
	{`rule "x" { resource = "rke_cluster.hunter2" }`, "not an address"},
	{`rule "x" { attribute = "a" }`, `did you mean "attributes"?`},
	{`rule "x" {`, ":1: Unclosed configuration block"},
	{ruleText("") + ruleText(""), `:7: a rule named "r" is already at .steadyplan.hcl:1`},
	{ruleText(`attributes = []`), ":4: attributes is empty"},
	{ruleText(`attributes = [version]`), ":4: attributes takes text in double quotes"},
	{ruleText(`attributes = ["tags[hunter2"]`), ":4: this is not an attribute path"},
	{ruleText(`on = ["updates"]`), `:5: on takes "create" and "update"; did you mean "update"?`},
	{ruleText(`when = {}`), ":5: when is a block"},
	{ruleText(`when {}`), ":5: the when block is empty"},
	{ruleText(`when { changes = ["a"] }`), `did you mean "changed"?`},
	{ruleText(`when { equals = "hunter2" }`), ":5: equals takes arguments and their values"},
	{ruleText(`when { equals = { a = ["hunter2"] } }`), "for null, use unset"},
	{ruleText(`when { equals = { a = 1e99999999 } }`), ":5: equals compares with"},
	{ruleText(`when { equals = { a.b = 1 } }`), ":5: a path in equals takes text in double quotes"},
	{ruleText(`when { equals = { a = "x${hunter2}" } }`), ":5: nothing is computed"},
	{ruleText(`when { equals = { a = "\hunter2" } }`), ":5: invalid escape sequence"},
	{ruleText(`unless { unknown = ["name"] }`), ":5: unknown belongs in a when block"},
	{ruleText(`unless { provider_unknown = ["a"] }`), ":5: provider_unknown belongs in a when block"},
	{
		ruleText("when { provider_unknown = [\"a\"] }\nwhen { set = [\"a\"] }"),
		":6: provider_unknown must be in every when block",
	},
	{ruleText(`only_matching = "(hunter2"`), ":5: only_matching takes a regular expression"},
	{`tolerate "x" {}`, `:1: the tolerate block has no provider`},
	{`tolerate "x" { on = ["create"] }`, `:1: "on" is not expected here`},
	{ruleText("") + `tolerate "r" {}`, `:7: a rule named "r" is already at .steadyplan.hcl:1`},
	{`tolerate_empty = "no"`, ":1: tolerate_empty takes true or false"},
	{"a = " + strings.Repeat("[", 1000), ":1: brackets nest deeper than the limit of 32"},
	{"a = " + strings.Repeat("-", 1000), ":1: nothing is computed"},
}

func TestMistakesNameThePlaceAndNoValue(t *testing.T) {
	for _, c := range mistakes {
		_, err := rules.Parse(settings.FileName, []byte(c.source), nil)
		if got := fmt.Sprint(
			err,
		); !strings.HasPrefix(got, settings.FileName+":") || !strings.Contains(got, c.want) ||
			strings.Contains(got, "hunter2") {
			t.Errorf("%.80s\n got %v\nwant %s", c.source, err, c.want)
		}
	}
}

func TestSwitches(t *testing.T) {
	subjects := [][2]string{
		{acme, "acme_thing"},
		{"registry.opentofu.org/rancher/rancher2", "rancher2_bootstrap"},
		{"registry.terraform.io/hashicorp/helm", "helm_release"},
	}
	for _, c := range []struct{ file, env, want string }{
		{"", "", "[1 2 3]"},
		{"", "r", "[0 2 3]"},
		{"", " helm, rancher2/bootstrap-token,", "[1 1 0]"},
		{"", "builtin-rules", "[1 0 0]"},
		{"", "rules", "[0 0 0]"},
		{"", "restore,what-if", "[1 2 3]"},
		{"builtin_rules = false", "", "[1 0 0]"},
		{"rules = false", "", "[0 0 0]"},
		{`disable = ["r", "rancher2"]`, "", "[0 0 3]"},
	} {
		config, err := rules.Parse(settings.FileName, []byte(ruleText("")+c.file), disabling(c.env))
		if err != nil {
			t.Fatal(err)
		}
		var counts []int
		for _, subject := range subjects {
			counts = append(counts, len(config.For(subject[0], subject[1])))
		}
		if got := fmt.Sprint(counts); got != c.want {
			t.Errorf("%+v: got %s", c, got)
		}
		if on := c.env != "restore,what-if"; config.Settings.Restore != on || config.Settings.WhatIf != on {
			t.Errorf("%+v: got %+v", c, config.Settings)
		}
	}
	if got := mustParse(t, ruleText("enabled = false")).For(acme, "acme_thing"); len(got) > 0 {
		t.Errorf("enabled = false left %v", got)
	}
	_, err := rules.Parse(settings.FileName, nil, disabling("what_if"))
	const want = `STEADYPLAN_DISABLE: there is no repair, pack or rule named "what_if"; did you mean "what-if"?`
	if fmt.Sprint(err) != want {
		t.Errorf("got %v", err)
	}
}

func TestMatchesProvider(t *testing.T) {
	for named, want := range map[string]bool{
		"acme/acme": true, acme: true, "registry.opentofu.org/acme/acme": false, "other/acme": false, "cme/acme": false,
	} {
		if rules.MatchesProvider(named, acme) != want {
			t.Errorf("%s: want %v", named, want)
		}
	}
}

func TestCheck(t *testing.T) {
	types := []string{"acme_thing", "acme_other"}
	for _, c := range []struct{ source, want string }{
		{ruleText(`attributes = ["disk.uid", "nodes[0].ip", "tags.a", "free.a"]`), ""},
		{ruleText("attributes = \"nope\"\nenabled = false"), ""},
		{ruleText(`attributes = "versionn"`), `acme_thing has no attribute versionn; did you mean "version"?`},
		{ruleText(`attributes = "disk.siez"`), `acme_thing has no attribute disk[*].siez; did you mean "size"?`},
		{ruleText(`attributes = "limits[0].size"`), "acme_thing has no such element or member in limits;"},
		{ruleText(`attributes = "tags.hunter2.x"`), "acme_thing has no such element or member in tags[...];"},
		{ruleText(`unless { equals = { namee = 1 } }`), `acme_thing has no attribute namee; did you mean "name"?`},
		{ruleText(`when { changed = ["version"] }`), "acme_thing computes version itself"},
		{
			ruleText(`when { provider_unknown = ["tag"] }`),
			`the configuration of acme/acme has no attribute tag; did you mean "tags"?`,
		},
		{
			strings.Replace(ruleText(""), "acme_thing", "acme_things", 1),
			`acme/acme has no resource type acme_things; did you mean "acme_thing"?`,
		},
		{
			strings.Replace(ruleText(""), "acme/acme", "hashicorp/acme", 1),
			`provider hashicorp/acme is not installed here; did you mean "acme/acme"?`,
		},
	} {
		source, want := c.source, c.want
		config := mustParse(t, source)
		problems := config.Check(acme, types, func(string) *schema.Block { return thing })
		problems = append(problems, config.CheckProviderConfig(acme, thing)...)
		problems = append(problems, config.CheckInstalled([]string{acme})...)
		if want == "" && len(problems) == 0 {
			continue
		}
		if want == "" || len(problems) != 1 ||
			!strings.HasPrefix(problems[0].String(), `.steadyplan.hcl:1: rule "r": `+want) {
			t.Errorf("%s got %v\nwant %s", source, problems, want)
		}
	}
}

func TestCheckFetchesFewSchemas(t *testing.T) {
	var types []string
	for i := range 1000 {
		types = append(types, fmt.Sprint("acme_", i))
	}
	everyType := func(body string) string { return strings.Replace(ruleText(body), "acme_thing", "acme_*", 1) }
	for source, want := range map[string]int{
		"": 0,
		everyType(`attributes = ["name", "size"]`): 1,
		everyType(`attributes = "rare"`):           25,
	} {
		lookups := 0
		problems := mustParse(t, source).Check(acme, types, func(string) *schema.Block { lookups++; return thing })
		if lookups != want || len(problems) > 0 {
			t.Errorf("%s: %d lookups, want %d; %v", source, lookups, want, problems)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(example))
	f.Add([]byte("\xff\xfe#\x00\r\x00\n\x00"))
	for _, c := range mistakes {
		f.Add([]byte(c.source))
	}
	change := update(f, thing, `disk=[{}],tags={a="1"},free=[1]`, `name=U,disk=[{size=1}],port=[{}],free={a=1}`, "")
	f.Fuzz(func(t *testing.T, content []byte) {
		config, err := rules.Parse(settings.FileName, content, nil)
		if err != nil {
			if !strings.HasPrefix(err.Error(), settings.FileName) || strings.Contains(err.Error(), "\x1b") {
				t.Fatalf("%q", err)
			}
			return
		}
		for _, r := range config.All() {
			r.Applies(change)
			r.When()
			r.CheckWithin(1, r.Resources, func(string) *schema.Block { return thing })
			for _, target := range r.Targets(change) {
				_, err := target.Path.Apply(change.Planned)
				if err != nil || len(target.Path) == 0 {
					t.Fatalf("target %#v: %v", target.Path, err)
				}
			}
		}
	})
}

func BenchmarkParse(b *testing.B) {
	for b.Loop() {
		mustParse(b, example)
	}
}
