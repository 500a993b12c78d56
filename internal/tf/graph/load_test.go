package graph_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/steadyplan/steadyplan/internal/tf/config"
	"github.com/steadyplan/steadyplan/internal/tf/graph"
	"github.com/steadyplan/steadyplan/test/testkit/layout"
)

const jsonConfig = `{
  "//": "${not an expression",
  "variable": {"v": {"type": "list(string)", "description": "${"}},
  "locals": {"all": {"r": "${o.one}"}},
  "provider": {"p": [{"x": "${local.all.r.name}"}, {"alias": "b", "k": {"x": "a-${local.all.r.cert}"}}]},
  "data": {"d": {"x": {"depends_on": ["r.x"]}}},
  "resource": [{"r": {
    "x": {
      "b": {"c": "${o.one.cert}", "d": "${o.one.name}"},
      "outer": [{"dynamic": {"e": {"for_each": "${o.list}", "iterator": "it",
        "content": {"f": "${it.value.cert}", "g": "${it.value.name}"}}}}],
      "text": "o.one.cert $${o.one.cert}",
      "provisioner": [{"local-exec": {"command": "${o.one.cert}"}}]
    },
    "y": {"lifecycle": {"prevent_destroy": true, "replace_triggered_by": ["r.x"]}},
    "z": {"count": "${data.d.x.n}"}
  }}]
}
`

func TestJSON(t *testing.T) {
	t.Parallel()
	g := load(t, config.Options{}, origins+"-- x.tf.json --\n"+jsonConfig)
	reached := g.Reach(widenCert)
	same(
		t,
		"readers",
		readers(reached),
		list("r.x b, r.x outer[0].e[*].f, ~data.d.x depends_on, ~r.y replace_triggered_by"),
	)
	same(t, "blockers", blockers(reached), list("count r.z, prevent_destroy r.y, provider provider.p.b"))
	same(t, "sources", sources(g, "r.x", "b[0].d"), list("o.one name"))
	same(t, "dynamic sources", sources(g, "r.x", "outer[0].e[1].g"), list("o.list name"))
	same(t, "block at a line", g.ResourceAt("x.tf.json", 11)[0].Pos, config.Pos{File: "x.tf.json", Line: 8})
}

func TestByteOrderMarkAndCRLF(t *testing.T) {
	t.Parallel()
	native := origins + "output \"o\" {\n value = <<-EOT\n ${o.one.cert}\n EOT\n}\n"
	windows := func(text string) string { return strings.ReplaceAll(text, "\n", "\r\n") }
	plain := load(t, config.Options{}, native+"-- x.tf.json --\n"+jsonConfig)
	// The engine takes the mark in its native syntax only.
	marked := load(t, config.Options{}, "\ufeff"+windows(native)+"-- x.tf.json --\n"+windows(jsonConfig))
	same(t, "reach", marked.Reach(widenCert), plain.Reach(widenCert))
}

func TestOverrides(t *testing.T) {
	t.Parallel()
	reached := load(t, config.Options{}, origins+hcl(`locals {; a = o.one.cert; b = 1; }
		provider "p" { x = local.a }; provider "p" {; alias = "b"; x = 1; }
		resource "r" "x" {; kept = o.one.cert; gone = o.one.cert; b { c = o.one.cert }
		lifecycle { prevent_destroy = true }; }
		-- a_override.tf --; locals {; a = 1; b = o.one.cert; }
		resource "r" "x" {; gone = 1; dynamic "b" {; for_each = []; content {}; }
		lifecycle { create_before_destroy = true }; }
		-- override.tf.json --;{"provider": {"p": {"alias": "b", "x": "${local.b}"}}}`)).Reach(widenCert)
	same(t, "readers", readers(reached), list("r.x kept"))
	same(t, "blockers", blockers(reached), list("prevent_destroy r.x, provider provider.p.b"))
}

func TestReachIntoInstalledModules(t *testing.T) {
	t.Parallel()
	text := origins + hcl(`module "far" {; source = "a/b/c"; count = 1; in = o.one; }
		-- .terraform/modules/modules.json --
		{"Modules": [{"Key": "far", "Dir": "far"}, {"Key": "test.a.setup", "Dir": "setup"}]}
		-- far/main.tf --; variable "in" {}; resource "r" "x" { a = var.in.cert }
		-- setup/main.tf --; resource "o" "t" {}; resource "r" "y" { a = o.t.cert }`)
	same(t, "readers", readers(load(t, config.Options{}, text).Reach(widenCert)), list("module.far.r.x a"))
	withTests := load(t, config.Options{Tests: true}, text)
	same(t, "readers with tests", readers(withTests.Reach(widenCert)), list("module.far.r.x a, r.y a"))
}

func FuzzLoad(f *testing.F) {
	f.Add(hcl(reader+dataDecides+`data "d" "x" { depends_on = [r.x] }; import {; to = r.x[o.one.cert]; id = 1; }
		module "m" { source = "./" }`), "main.tf")
	f.Add(hcl(`resource "r" "x" {; for_each = o.map
		dynamic "b" {; for_each = flatten([for k, v in each.value : v[*].a])
		content { c = file(lookup(b.value, "k", null)) }; }; }`), "a_override.tf")
	f.Add(jsonConfig, "main.tf.json")
	dir := layout.Write(f, "-- origins.tf --\n"+origins+hcl(reader))
	f.Fuzz(func(t *testing.T, text, name string) {
		if name != "a_override.tf" && name != "main.tf.json" {
			name = "main.tf"
		}
		path := filepath.Join(dir, name)
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		defer os.Remove(path)
		g, err := graph.Load(config.Options{Dir: dir})
		if err != nil {
			if !strings.HasPrefix(err.Error(), name+":") {
				t.Fatalf("the error names no file: %v", err)
			}
			return
		}
		g.Providers()
		g.Sources("r.x", nil)
		for _, reader := range g.Reach(graph.Widening{Type: "o", Path: widenCert.Path, NewChange: true}).Readers {
			g.Sources(reader.Address, reader.Argument)
		}
	})
}
