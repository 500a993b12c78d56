package rules_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/zclconf/go-cty/cty"

	"github.com/steadyplan/steadyplan/internal/guard/rules"
	"github.com/steadyplan/steadyplan/internal/settings"
	"github.com/steadyplan/steadyplan/internal/tf/attrpath"
	"github.com/steadyplan/steadyplan/internal/tf/schema"
	"github.com/steadyplan/steadyplan/test/testkit/hclvalue"
)

const acme = "registry.terraform.io/acme/acme"

type (
	attributes = map[string]*schema.Attribute
	blocks     = map[string]*schema.Nested
)

func optional(ty cty.Type) *schema.Attribute { return &schema.Attribute{Type: ty, Optional: true} }
func computed(ty cty.Type) *schema.Attribute { return &schema.Attribute{Type: ty, Computed: true} }

func nested(nesting schema.Nesting, a attributes) *schema.Nested {
	return &schema.Nested{Nesting: nesting, Block: &schema.Block{Attributes: a}}
}

func member() attributes {
	return attributes{"name": optional(cty.String), "size": optional(cty.Number), "uid": computed(cty.String)}
}

var thing = &schema.Block{
	Attributes: attributes{
		"name":    optional(cty.String),
		"size":    optional(cty.Number),
		"on":      optional(cty.Bool),
		"tags":    optional(cty.Map(cty.String)),
		"free":    optional(cty.DynamicPseudoType),
		"zone":    {Type: cty.String, Optional: true, Computed: true},
		"version": computed(cty.String),
		"nodes":   computed(cty.List(cty.Object(map[string]cty.Type{"ip": cty.String}))),
		"limits":  {Optional: true, Nested: nested(schema.Single, member())},
	},
	Blocks: blocks{"disk": nested(schema.List, member()), "port": nested(schema.Set, member())},
}

// update builds a change whose plan is its configuration, unless planned is given.
func update(t testing.TB, block *schema.Block, prior, config, planned string) rules.Change {
	t.Helper()
	if planned == "" {
		planned = config
	}
	return rules.Change{
		Schema:  block,
		Prior:   hclvalue.Object(t, block, prior),
		Config:  hclvalue.Object(t, block, config),
		Planned: hclvalue.Object(t, block, planned),
	}
}

func ruleText(body string) string {
	if !strings.Contains(body, "attributes") {
		body = "attributes = [\"version\"]\n" + body
	}
	return fmt.Sprintf("rule \"r\" {\nprovider = \"acme/acme\"\nresource = \"acme_thing\"\n%s\n}\n", body)
}

type failer interface{ Fatal(...any) }

func mustParse(t failer, source string) *rules.Config {
	config, err := rules.Parse(settings.FileName, []byte(source), nil)
	if err != nil {
		t.Fatal(err)
	}
	return config
}

func rule(t failer, body string) rules.Rule { return mustParse(t, ruleText(body)).All()[0] }

func spell(targets []rules.Target) string {
	var names []string
	for _, target := range targets {
		names = append(names, attrpath.FromCty(target.Path).String())
	}
	return strings.Join(names, " ")
}
