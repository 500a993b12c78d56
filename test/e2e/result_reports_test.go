package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/zclconf/go-cty/cty"

	"github.com/steadyplan/steadyplan/internal/tf/schema"
	"github.com/steadyplan/steadyplan/test/testkit"
	"github.com/steadyplan/steadyplan/test/testkit/hclvalue"
	"github.com/steadyplan/steadyplan/test/testkit/script"
)

// remedy is the least that it takes to have a result accepted.
type remedy int

const (
	noSetUp remedy = iota
	// learnedRule is needed only where tolerate_computed is off.
	learnedRule
	tolerateBlock
	noRemedy
)

// wrongResult is the kind of fault in one public report, rebuilt in the scripted provider. The
// names and values are our own.
type wrongResult struct {
	name, source string
	// config is the resource's body. plan is the provider's plan, if that is more than config.
	config, plan, result string
	remedy               remedy
}

var wrongResults = []wrongResult{
	{"null_text", "honeycombio/terraform-provider-honeycombio#747", ``, ``, `text=""`, noSetUp},
	{"empty_text", "CrowdStrike/terraform-provider-crowdstrike#398", `text=""`, ``, ``, noSetUp},
	{"empty_set", "hashicorp/terraform-provider-aws#47206", `set=[]`, ``, ``, noSetUp},
	{"empty_list", "NaverCloudPlatform/terraform-provider-ncloud#557", `list=[]`, ``, ``, noSetUp},
	{"several_empties", "yandex-cloud/terraform-provider-yandex#456", "set=[]\nmap={}", ``, `text=""`, noSetUp},
	{"null_in_list", "ClickHouse/terraform-provider-clickhouse#28",
		`items=[{name="a"}]`, ``, `items=[{name="a", note=""}]`, noSetUp},
	{"empty_in_block", "hashicorp/terraform-provider-aws#41821",
		`block { tags={} }`, `block=[{tags={}}]`, `block=[{}]`, noSetUp},

	{"timestamp", "DataDog/terraform-provider-datadog#3829", ``, `stamp="1"`, `stamp="2"`, learnedRule},
	{"metadata", "hashicorp/terraform-provider-helm#1664",
		``, `status={name="a", id="1"}`, `status={name="a", id="2"}`, learnedRule},
	{"dropped_false", "hashicorp/terraform-provider-kubernetes#2167",
		``, `object={file={on=false}}`, `object={file={on=null}}`, learnedRule},
	{"annotation", "hashicorp/terraform-provider-kubernetes#1591",
		``, `object={notes=tomap({"a.b/c"="1"})}`, `object={notes=tomap({"a.b/c"="2"})}`, learnedRule},
	{"dropped_member", "hashicorp/terraform-provider-kubernetes#1726",
		``, `object={spec={a="1", b="2"}}`, `object={spec={a="1"}}`, learnedRule},
	{"list_for_tuple", "hashicorp/terraform-provider-kubernetes-alpha#153",
		``, `object={names=tolist(["a"])}`, `object={names=["a"]}`, learnedRule},
	{"computed_in_set", "", `members=[{name="a"}, {name="b"}]`,
		`members=[{name="a", id="1"}, {name="b", id="2"}]`, `members=[{name="a", id="3"}, {name="b", id="2"}]`,
		learnedRule},
	{"computed_in_map", "", `keyed={k={name="a"}}`,
		`keyed={k={name="a", id="1"}}`, `keyed={k={name="a", id="2"}}`, learnedRule},

	{"quoted", "BunnyWay/terraform-provider-bunnynet#11", `text="1:1"`, ``, `text="\"1:1\""`, tolerateBlock},
	{"sorted", "SchwarzIT/terraform-provider-stackit#154", `list=["b", "a"]`, ``, `list=["a", "b"]`, tolerateBlock},
	{"flipped", "instana/terraform-provider-instana#84", `flag=true`, ``, `flag=false`, tolerateBlock},
	{"masked", "ilijamt/terraform-provider-awx#172", `secret="a"`, ``, `secret="*"`, tolerateBlock},
	{"filled_list", "gravitational/teleport#42447", ``, ``, `list=[""]`, tolerateBlock},
	{"dropped_block", "hashicorp/terraform-provider-aws#41278", `block {}`, `block=[{}]`, ``, tolerateBlock},

	{"absent", "hashicorp/terraform-provider-aws#12829", ``, ``, "", noRemedy},
	{"still_unknown", "dbt-labs/terraform-provider-dbtcloud#581", `text="a"`, `text="a", stamp=U`,
		`text="A", stamp=U`, noRemedy},
	{"configured_type", "", `given=1`, ``, `given="1"`, noRemedy},
}

func resultSchema() *schema.Block {
	optional := func(ty cty.Type) *schema.Attribute { return &schema.Attribute{Type: ty, Optional: true} }
	nested := func(nesting schema.Nesting) *schema.Nested {
		return &schema.Nested{Nesting: nesting, Block: &schema.Block{Attributes: map[string]*schema.Attribute{
			"name": optional(cty.String), "note": optional(cty.String), "tags": optional(cty.Map(cty.String)),
			"id": {Type: cty.String, Computed: true},
		}}}
	}
	return &schema.Block{
		Attributes: map[string]*schema.Attribute{
			"text": optional(cty.String), "flag": optional(cty.Bool), "given": optional(cty.DynamicPseudoType),
			"list": optional(cty.List(cty.String)), "set": optional(cty.Set(cty.String)),
			"map":     optional(cty.Map(cty.String)),
			"secret":  {Type: cty.String, Optional: true, Sensitive: true},
			"stamp":   {Type: cty.String, Computed: true},
			"object":  {Type: cty.DynamicPseudoType, Computed: true},
			"status":  {Nested: nested(schema.Single), Computed: true},
			"items":   {Nested: nested(schema.List), Optional: true},
			"members": {Nested: nested(schema.Set), Optional: true},
			"keyed":   {Nested: nested(schema.Map), Optional: true},
		},
		Blocks: map[string]*schema.Nested{"block": nested(schema.List)},
	}
}

func (c wrongResult) resourceType() string { return "scripted6_" + c.name }
func (c wrongResult) address() string      { return c.resourceType() + ".a" }

func (c wrongResult) resource(t *testing.T) script.Resource {
	r := script.Resource{Block: resultSchema()}
	value := func(source string) cty.Value { return hclvalue.Object(t, r.Block, "block=[],"+source) }
	r.Result = value(c.result)
	if c.name == "absent" {
		r.Result = cty.NullVal(r.Block.Type())
	}
	if c.plan != "" {
		r.Plan = value(c.plan)
	}
	return r
}

// withWrongResults returns a workspace with one resource for each case, and more configuration.
func withWrongResults(t *testing.T, engine testkit.Engine, more string, cases ...wrongResult) *testkit.Workspace {
	t.Helper()
	sources := []string{testkit.Scripted6}
	if strings.Contains(more, `"sdk_`) {
		sources = append(sources, testkit.SDK)
	}
	config, answers := testkit.Require(sources...)+more+"\n", script.Script{}
	for _, c := range cases {
		config += fmt.Sprintf("resource %q \"a\" {\n%s\n}\n", c.resourceType(), c.config)
		answers[c.resourceType()] = c.resource(t)
	}
	w := testkit.NewWorkspaceOn(t, engine, testkit.Files{"main.tf": config})
	w.Script(answers)
	w.Init()
	return w
}

// taints tells of each object in the state whether it is tainted.
func taints(w *testkit.Workspace) map[string]bool {
	all := map[string]bool{}
	for _, resource := range w.ShowState().Values.RootModule.Resources {
		all[resource.Address] = resource.Tainted
	}
	return all
}

// climbRemedies applies every case from scratch, once with each remedy in turn.
func climbRemedies(t *testing.T, w *testkit.Workspace, apply applier) {
	check := func(allowed remedy) {
		w.Write("terraform.tfstate", "")
		applied := apply(w).Exits(1)
		tainted := taints(w)
		for _, c := range wrongResults {
			isTainted, exists := tainted[c.address()]
			if accepted := exists && !isTainted; accepted != (c.remedy <= allowed) {
				t.Fatalf("%s %s with remedy %d: accepted is %v. %v", c.name, c.source, allowed, accepted, applied)
			}
		}
	}
	check(learnedRule) // by default, what is computed needs no rule
	w.Setenv("STEADYPLAN_DISABLE", "tolerate-computed")
	check(noSetUp)
	w.Guarded("learn").OK()
	check(learnedRule)
	w.Guarded("learn", "--tolerate").OK()
	check(tolerateBlock)
}

func TestEachKindOfWrongResultTakesItsRemedyAndNoLess(t *testing.T) {
	t.Parallel()
	testkit.EachEngine(t, func(t *testing.T, engine testkit.Engine) {
		w := withWrongResults(t, engine, "", wrongResults...)
		climbRemedies(t, w, func(w *testkit.Workspace) testkit.Result { return w.Guarded("apply", "-auto-approve") })

		rules := w.Read(".steadyplan.hcl")
		for _, narrowest := range []string{
			`["status.id"]`, `["object.file.on"]`, `["object.notes"]`, `["members[*].id"]`, `["keyed[*].id"]`,
		} {
			if !strings.Contains(rules, "attributes = "+narrowest) {
				t.Errorf("no rule for %s in:\n%s", narrowest, rules)
			}
		}
	})
}

func TestABundleHasTheSameRemedies(t *testing.T) {
	t.Parallel()
	w := withWrongResults(t, testkit.DefaultEngine(t), "", wrongResults...)
	switchToBundle(t, w)
	climbRemedies(t, w, func(w *testkit.Workspace) testkit.Result {
		// In JSON the engine shows every warning, and not just the first of each sort.
		return w.Plain("apply", "-auto-approve", "-json").Says("The object exists, but is now tainted")
	})
}

func TestThePlainEngineRefusesEveryWrongResult(t *testing.T) {
	t.Parallel()
	w := withWrongResults(t, testkit.DefaultEngine(t), "", wrongResults...)
	applied := w.Plain("apply", "-auto-approve").Exits(1)
	for _, c := range wrongResults {
		if c.name != "still_unknown" {
			applied.Says("When applying changes to " + c.address())
		}
	}
}
