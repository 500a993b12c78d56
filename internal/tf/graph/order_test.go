package graph_test

import (
	"testing"

	"github.com/steadyplan/steadyplan/internal/tf/config"
)

func TestCreatesBeforeDestroy(t *testing.T) {
	t.Parallel()
	first := func(body string) string {
		return `resource "c" "x" {; ` + body + `; lifecycle { create_before_destroy = true }; };`
	}
	const module = `;-- m/main.tf --; variable "in" {}; variable "other" {};`
	for _, c := range []struct {
		name, config string
		want         bool
	}{
		{"nothing sets it", `resource "r" "x" { a = o.one.id }`, false},
		{"set to false", `resource "r" "x" {; a = o.one.id; lifecycle { create_before_destroy = false }; }`, false},
		{"unrelated", first(`a = o.list[0].id`), false},
		{"its own", `-- override.tf --; resource "o" "one" {; lifecycle { create_before_destroy = true }; }`, true},
		{"not from what it reads", first(``) + `-- override.tf --; resource "o" "one" { a = c.x.id }`, false},
		{"a reference", first(`a = o.one.id`), true},
		{"depends_on", first(`depends_on = [o.one]`), true},
		{"count", first(`count = o.one.size`), true},
		{"a provisioner", first(`provisioner "file" { source = o.one.id }`), true},
		{"a provider", first(``) + `provider "c" { a = o.one.id }`, true},
		{"an import", first(``) + `import {; to = c.x; id = o.one.id; }`, true},
		{
			"a chain",
			first(`a = local.a`) + `locals { a = data.d.x.a }; data "d" "x" { depends_on = [r.x] }
				resource "r" "x" { a = o.one.id }`,
			true,
		},
		{"an input", `module "m" {; source = "./m"; in = o.one.id; }` + module + first(`a = var.in`), true},
		{"another input", `module "m" {; source = "./m"; in = o.one.id; }` + module + first(`a = var.other`), false},
		{"a module's depends_on", `module "m" {; source = "./m"; depends_on = [o.one]; }` + module + first(``), true},
		{
			"an output",
			first(`a = module.m.out`) + `module "m" {; source = "./m"; in = o.one.id; }` + module +
				`output "out" { value = var.in }`,
			true,
		},
		{"a module that is not installed", `module "m" {; source = "a/b/c"; in = o.one.id; }`, true},
		{
			"JSON",
			`-- x.tf.json --;{"resource": {"c": {"x": {"depends_on": ["o.one"],
				"lifecycle": {"create_before_destroy": true}}}}}`,
			true,
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			g := load(t, config.Options{}, origins+hcl(c.config))
			same(t, "o.one", g.CreatesBeforeDestroy("o.one"), c.want)
			same(t, "a block that is not there", g.CreatesBeforeDestroy("o.gone[0]"), true)
		})
	}
}
