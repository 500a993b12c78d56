package graph_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/steadyplan/steadyplan/internal/tf/attrpath"
	"github.com/steadyplan/steadyplan/internal/tf/config"
	"github.com/steadyplan/steadyplan/internal/tf/graph"
)

func sources(g *graph.Graph, address, argument string) []string {
	return spell(g.Sources(address, attrpath.MustParse(argument)))
}

func spell(sources []graph.Source) []string {
	var out []string
	for _, s := range sources {
		text := fmt.Sprintf("%s%s %s", s.Address, s.Key, s.Path)
		if s.Kind == graph.FromFile || s.Kind == graph.FromImpure {
			text = fmt.Sprintf("%s(%s)", s.Name, s.File)
		}
		out = append(out, tilde(s.Direct)+strings.TrimSpace(text))
	}
	return out
}

func TestSources(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ name, body, more, argument, want string }{
		{name: "one argument", body: `a = o.one.cert; b = o.one.name`, argument: "a", want: "o.one cert"},
		{
			name: "all arguments",
			body: `a = o.one.cert; b { c = o.one.name }; count = o.one.size`,
			want: "o.one cert, o.one name",
		},
		{name: "an unset argument", body: `a = o.one.cert`, argument: "b"},
		{
			name: "instance keys",
			body: `a = [o.list[1].a, o.map["k"].b[0].c, o.map[var.k].d, o.list[*].e]`,
			want: `o.list[1] a, o.map["k"] b[0].c, o.map d, o.list e`,
		},
		{
			name:     "map key",
			body:     `a = merge(var.m, { k = o.one.cert, l = o.one.name })`,
			argument: `a["k"]`,
			want:     "o.one cert",
		},
		{name: "below a copied value", body: `a = o.one.labels`, argument: `a["k"]`, want: `o.one labels["k"]`},
		{
			name:     "block index",
			body:     `b { c = o.one.first }; b { c = o.one.second }`,
			argument: "b[1].c",
			want:     "o.one second",
		},
		{
			name:     "set block",
			body:     `b { c = o.one.first }; b { c = o.one.second }`,
			argument: "b[*].c",
			want:     "o.one first, o.one second",
		},
		{
			name:     "single block",
			body:     `b {; c = o.one.first; d = o.one.second; }`,
			argument: "b.d",
			want:     "o.one second",
		},
		{
			name: "dynamic block", argument: "b[3].c", want: "o.one pools[*].size, o.one pools",
			body: `dynamic "b" {; for_each = o.one.pools; content {; c = b.value.size; d = b.value.name; }; }`,
		},
		{name: "each.value", body: `for_each = o.map; a = "${each.key}${each.value.cert}"`, want: "o.map cert"},
		{name: "for expression", body: `a = [for r in o.list : r.cert if r.on]`, want: "o.list cert, o.list on"},
		{name: "a whole resource", body: `a = jsonencode(o.one)`, want: "o.one"},
		{
			name: "locals and modules", body: `a = local.m[0].out.cert`, want: "o.one cert",
			more: `locals { m = module.m }; module "m" {; source = "./m"; count = 1; in = { r = o.one, s = o.map }; }
				-- m/main.tf --; variable "in" {}; output "out" { value = var.in.r }
				output "other" { value = timestamp() }`,
		},
		{
			name: "onward, nearest first",
			body: `a = [s.x.set, data.d.x.result]`,
			want: "s.x set, data.d.x result, o.one name, ~o.one cert",
			more: `resource "s" "x" {; set = o.one.cert; other = o.one.other; }; data "d" "x" { a = o.one.name }`,
		},
		{
			name: "a computed attribute comes from any argument",
			body: `a = s.x.id`,
			more: `resource "s" "x" { a = uuid() }`,
			want: "s.x id, ~uuid()",
		},
		{
			name: "static file names",
			body: `a = [file("${path.module}/a.txt"), templatefile(local.t, { x = timestamp() })]`,
			more: `locals { t = "./t/b.txt" }`,
			want: "file(a.txt), templatefile(t/b.txt), timestamp()",
		},
		{
			name: "a file that a resource names",
			body: `a = file(s.x.filename)`,
			more: `resource "s" "x" { filename = abspath("${path.root}/key.pem") }`,
			want: "file(key.pem), s.x filename",
		},
		{
			name: "a root variable is not static",
			body: `a = file("${var.dir}/a")`,
			more: `variable "dir" { default = "d" }`,
			want: "file()",
		},
		{
			name: "a file in a module", body: `a = module.m.out`, want: "filemd5(m/given.txt)",
			more: `module "m" {; source = "./m"; name = "given"; };-- m/main.tf --; variable "name" {}
				output "out" { value = filemd5("${path.module}/${var.name}.txt") }`,
		},
		{
			name: "a cycle",
			body: `a = local.a`,
			more: `locals { a = var.on ? local.a.x : var.off ? local.a.y : file(local.a) }`,
			want: "file()",
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			g := load(t, config.Options{}, origins+hcl(`resource "r" "x" {;`+c.body+`;};`+c.more))
			same(t, "sources", sources(g, `r.x["k]"]`, c.argument), list(c.want))
		})
	}
}

func TestSourceFields(t *testing.T) {
	t.Parallel()
	g := load(t, config.Options{}, hcl(`data "d" "x" {}; resource "r" "x" {; a = data.d.x["result"]; }`))
	same(t, "sources", g.Sources("r.x", nil), []graph.Source{
		{
			Kind:    graph.FromData,
			Address: "data.d.x",
			Type:    "d",
			Path:    attrpath.MustParse("result"),
			Direct:  true,
			Pos:     config.Pos{File: "main.tf", Line: 3},
		},
	})
}

func TestSourcesAt(t *testing.T) {
	t.Parallel()
	g := load(t, config.Options{}, hcl(`provider "p" {; a = o.one.a; b {; c = o.one.c; }; }
		module "m" {; source = "./m"; set = [o.list[1].d]; for_each = { (o.one.key) = o.one.value }; }
		locals { l = o.one.l }
		resource "o" "own" {; lifecycle {; postcondition { condition = self.ok }; }; }
		-- origins.tf --`)+origins+hcl(`-- override.tf --;provider "p" { d = o.one.d }
		-- m/main.tf --;resource "r" "x" { for_each = var.set }; variable "set" { type = set(string) }`))
	for pos, want := range map[config.Pos]string{
		{File: "main.tf", Line: 1}:     "o.one d, o.one a, o.one c",
		{File: "main.tf", Line: 4}:     "o.one c",
		{File: "main.tf", Line: 9}:     "o.list[1] d",
		{File: "main.tf", Line: 10}:    "o.one key",
		{File: "main.tf", Line: 12}:    "o.one l",
		{File: "main.tf", Line: 15}:    "o.own ok",
		{File: "main.tf", Line: 99}:    "",
		{File: "override.tf", Line: 1}: "o.one d",
		{File: "m/main.tf", Line: 1}:   "o.list[1] d",
	} {
		same(t, pos.String(), spell(g.SourcesAt(pos)), list(want))
	}
}
