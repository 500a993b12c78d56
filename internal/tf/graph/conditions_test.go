package graph_test

import (
	"testing"

	"github.com/steadyplan/steadyplan/internal/tf/config"
)

func TestConditionsActionsAndProvisioners(t *testing.T) {
	t.Parallel()
	const (
		reads     = `{ condition = o.one.cert != "" }`
		readsJSON = `{"condition": "${o.one.cert != 1}"}`
	)
	for _, c := range []struct{ name, config, readers, blockers string }{
		{
			name: "preconditions and postconditions",
			config: `resource "r" "x" {; lifecycle {; precondition ` + reads + `; postcondition ` + reads + `; }; }
				data "d" "x" {; lifecycle {; postcondition ` + reads + `; }; }
				ephemeral "e" "x" {; lifecycle {; precondition ` + reads + `; }; }
				output "o" {; value = 1; precondition ` + reads + `; }`,
			blockers: "condition data.d.x, condition ephemeral.e.x, condition output.o, condition r.x, condition r.x",
		},
		{
			name: "only the message reads it",
			config: `resource "r" "x" {; lifecycle {; precondition {
				condition = o.one.name != ""; error_message = o.one.cert; }; }; }`,
		},
		{
			name: "each.value",
			config: `resource "r" "x" {; for_each = o.map
				lifecycle {; precondition { condition = each.value.cert != "" }; }; }`,
			blockers: "condition r.x",
		},
		{
			name: "self in the widened resource",
			config: `resource "o" "reads" {; count = 2; lifecycle {; postcondition { condition = self.cert != "" }; }; }
				resource "o" "spared" {; lifecycle {; postcondition { condition = self.name != "" }; }; }`,
			blockers: "condition o.reads",
		},
		{
			name: "self in a reader",
			config: `resource "r" "x" {; a = o.one.cert; lifecycle {; postcondition { condition = self.id != "" }; }; }
				data "d" "x" {; a = o.one.cert; lifecycle {; postcondition { condition = self.ok }; }; }
				resource "r" "spared" {; a = o.one.cert; b = true
				lifecycle {; postcondition { condition = self.b }; }; }`,
			readers: "data.d.x a, r.spared a, r.x a", blockers: "condition data.d.x, condition r.x",
		},
		{
			name: "validations, and a module's output",
			config: `variable "root" {; validation ` + reads + `; }
				module "m" {; source = "./m"; in = o.one; }
				-- m/main.tf --; variable "in" {; validation { condition = var.in.cert != "" }; }
				variable "other" {; validation { condition = var.other != local.cert }; }
				variable "spared" {; validation { condition = var.in.name != "" }; }
				locals { cert = var.in.cert }
				output "o" {; value = 1; precondition { condition = local.cert != "" }; }`,
			blockers: "condition module.m.output.o, condition module.m.var.in, condition module.m.var.other, " +
				"condition var.root",
		},
		{
			name: "checks",
			config: `check "direct" {; assert ` + reads + `; }
				check "scoped" {; data "d" "x" { a = o.one.cert }; assert { condition = data.d.x.ok }; }
				check "spared" {; data "d" "y" { a = o.one.name }; assert { condition = data.d.y.ok }; }`,
			readers: "data.d.x a", blockers: "condition check.direct, condition check.scoped, condition data.d.x",
		},
		{
			name: "actions",
			config: `action "a" "argument" {; config { a = o.one.cert }; }
				action "a" "keys" { for_each = toset([o.one.cert]) }
				action "a" "value" {; for_each = o.map; config { a = each.value.cert }; }
				action "a" "spared" {; for_each = o.map; config { a = each.value.name }; }
				resource "r" "x" {; lifecycle {; action_trigger { actions = [action.a.spared[o.one.cert]] }; }; }`,
			blockers: "action action.a.argument, action action.a.keys, action action.a.value, action r.x",
		},
		{
			name: "an action reads its caller",
			config: `action "a" "reads" {; config { a = caller.cert }; }
				action "a" "spared" {; config { a = caller.name }; }
				resource "o" "x" {; lifecycle {; action_trigger { actions = [action.a.reads, action.a.spared] }; }; }`,
			blockers: "action action.a.reads",
		},
		{
			name: "provisioners change no plan",
			config: `resource "r" "x" {; provisioner "local-exec" { command = o.one.cert }
				lifecycle { prevent_destroy = true }; }
				resource "o" "own" {; connection { host = self.cert }; }
				provider "p" { x = r.x.id }`,
		},
		{
			name: "JSON",
			config: `-- x.tf.json --;{"variable": {"v": {"validation": [` + readsJSON + `]}},
				"output": {"o": {"value": 1, "precondition": ` + readsJSON + `}},
				"check": {"c": {"assert": ` + readsJSON + `}},
				"action": {"a": {"x": {"config": {"a": "${o.one.cert}"}}, "y": {"config": {"a": "${caller.cert}"}}}},
				"resource": {"o": {"x": {"lifecycle": {"postcondition": {"condition": "${self.cert != 1}"},
				"action_trigger": {"actions": ["action.a.y"], "condition": "${o.one.cert != 1}"}}}}}}`,
			blockers: "action action.a.x, action action.a.y, action o.x, " +
				"condition check.c, condition o.x, condition output.o, condition var.v",
		},
		{
			name: "overrides",
			config: `variable "v" {; validation ` + reads + `; }; output "o" {; value = 1; precondition ` + reads + `; }
				resource "r" "x" {; lifecycle {; precondition ` + reads + `; }; }; action "a" "x" {; config {}; }
				-- override.tf --; variable "v" {; validation { condition = true }; }; output "o" { value = 2 }
				resource "r" "x" {; lifecycle { ignore_changes = all }; }
				action "a" "x" {; config { a = o.one.cert }; }`,
			blockers: "action action.a.x, condition output.o, condition r.x, condition var.v",
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			reached := load(t, config.Options{}, origins+hcl(c.config)).Reach(widenCert)
			same(t, "readers", readers(reached), list(c.readers))
			same(t, "blockers", blockers(reached), list(c.blockers))
		})
	}
}

func TestHasProvisioner(t *testing.T) {
	t.Parallel()
	g := load(t, config.Options{}, hcl(`resource "r" "with" {; provisioner "file" {}; }
		resource "r" "without" {; connection {}; }`))
	for address, want := range map[string]bool{"r.with": true, "r.without": false} {
		resource, _ := g.Resource(address)
		same(t, address, resource.HasProvisioner, want)
	}
}
