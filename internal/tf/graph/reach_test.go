package graph_test

import (
	"fmt"
	"slices"
	"sync"
	"testing"

	"github.com/steadyplan/steadyplan/internal/tf/attrpath"
	"github.com/steadyplan/steadyplan/internal/tf/config"
	"github.com/steadyplan/steadyplan/internal/tf/graph"
)

const origins = `
resource "o" "one" {}
resource "o" "list" { count = 2 }
resource "o" "map" { for_each = var.names }
`

var widenCert = graph.Widening{Type: "o", Path: attrpath.MustParse("cert")}

// Each expression gives a whole resource, of which only cert may be unknown.
func TestAttributesStayApart(t *testing.T) {
	t.Parallel()
	for _, expr := range []string{
		`o.one`, `resource.o.one`, `"${o.one}"`, `o.list[0]`, `o.list.0`, `o.list[var.i]`, `o.map["a"]`, `o.map.a`,
		`o.map.cert`,
		`{ x = o.one }.x`, `{ "x" = o.one }["x"]`, `{ (var.k) = o.one }.x`, `[1, o.one][1]`,
		`(o.list[*])[0]`, `(o.one[*])[0]`, `(o.list.*)[0]`,
		`[for r in o.list : r][0]`, `{ for k, r in o.map : k => r if r.name != "" }["a"]`,
		`{ for r in o.list : r.name => r... }["a"][0]`,
		`[for o in o.list : o][0]`, `var.on ? o.one : null`, `o.one != null ? o.one : null`,
		`one(o.list)`, `element(o.list, 1)`, `lookup(o.map, "a", null)`, `lookup(var.m, "a", o.one)`,
		`merge(o.one, { x = 1 })`, `merge(o.list...)`, `values(o.map)[0]`, `concat(o.list, [o.one])[0]`,
		`flatten([o.list, [[o.one]], values(o.map)])[0]`, `tolist(o.list)[0]`, `tomap(o.map)["a"]`,
		`coalesce(var.x, o.one)`, `coalescelist(o.list, [])[0]`, `nonsensitive(sensitive(o.one))`, `core::one(o.list)`,
		`zipmap(keys(o.map), values(o.map))["a"]`, `slice(o.list, 0, 1)[0]`, `reverse(o.list)[0]`,
		`{ cert = try(o.list[var.i].cert, ""), name = try(o.list[var.i].name, "") }`,
	} {
		t.Run(expr, func(t *testing.T) {
			g := load(t, config.Options{}, origins+hcl(`locals { r = `+expr+` }
				resource "r" "x" { a = local.r.cert }
				provider "reads" { x = local.r.cert }
				provider "spared" { x = local.r.name }`))
			same(t, "blockers", blockers(g.Reach(widenCert)), list("provider provider.reads"))
			if !slices.ContainsFunc(
				g.Sources("r.x", nil),
				func(s graph.Source) bool { return s.Type == "o" && s.Path.Contains(widenCert.Path) },
			) {
				t.Errorf("cert is not among the sources %v", g.Sources("r.x", nil))
			}
		})
	}
}

func TestGates(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		argument, path string
		blocked        bool
	}{
		{`count = length(o.list)`, "cert", false},
		{`count = length(o.list[*].cert)`, "cert", false},
		{`count = length(keys(o.map))`, "cert", false},
		{`count = o.one == null ? 0 : 1`, "cert", false},
		{`count = o.one.cert == null ? 0 : 1`, "cert", true},
		{`count = length(o.one.cert)`, "cert", true},
		{`count = -length(o.one.cert) + 1`, "cert", true},
		{`count = length(toset(o.list[*].cert))`, "cert", true},
		{`count = length(tolist(toset(o.list)))`, "cert", true},
		{`count = length(compact(o.list[*].cert))`, "cert", true},
		{`count = length(flatten(o.list[*].cert))`, "cert", true},
		{`count = length([for r in o.list : r if r.cert != ""])`, "cert", true},
		{`count = length(var.on ? [o.one.cert] : [])`, "cert", false},
		{`count = length(var.on ? [o.one.cert] : var.set)`, "cert", true},
		{`count = length("%{for r in o.list}${r.cert}%{endfor}")`, "cert", true},
		{`count = length(provider::p::f(o.one).name)`, "cert", true},
		{`count = try(o.one, null).size`, "cert", true},
		{`count = can(o.one.size) ? 1 : 0`, "cert", false},
		{`count = can(o.one.cert) ? 1 : 0`, "cert", true},
		{`count = var.sizes[o.one.cert]`, "cert", true},
		{`count = lookup(var.sizes, o.one.cert, 0)`, "cert", true},
		{`count = o.one[var.attribute]`, "cert", true},
		{`count = length(o.one.pools)`, "pools[0].size", false},
		{`count = length(o.one.pools)`, "pools[*].size", true},
		{`count = o.one.pools[1].size`, "pools[0].size", false},
		{`count = o.one.pools["0"].size`, "pools[0].size", true},
		{`count = o.one.pools[1].size`, "pools[*].size", true},
		{`count = o.one.pools[1].other`, "pools[*].size", false},
		{`count = o.one.pools[0].size`, "pools", true},
		{`count = o.one.labels.b`, `labels["a"]`, false},
		{`count = o.one.labels.a`, `labels["a"]`, true},
		{`count = o.one.size`, ``, true},
		{`for_each = o.map`, "cert", false},
		{`for_each = { a = o.one.cert }`, "cert", false},
		{`for_each = { for k, r in o.map : k => r.cert }`, "cert", false},
		{`for_each = { for p in o.one.pools : p.name => p }`, "pools[*].size", false},
		{`for_each = toset(o.list[*].name)`, "cert", false},
		{`for_each = o.one.labels`, `labels["a"]`, false},
		{`for_each = o.one.labels`, `labels[*]`, true},
		{`for_each = toset([o.one.cert])`, "cert", true},
		{`for_each = { (o.one.cert) = 1 }`, "cert", true},
		{`for_each = { "a-${o.one.cert}" = 1 }`, "cert", true},
		{`for_each = { for r in o.list : r.cert => r }`, "cert", true},
		{`for_each = { for k, v in toset([o.one.cert]) : k => 1 }`, "cert", true},
		{`for_each = merge(var.m, o.one.cert)`, "cert", true},
		{`lifecycle { enabled = o.one.cert != "" }`, "cert", true},
		{`lifecycle { enabled = o.one.name != "" }`, "cert", false},
	} {
		t.Run(c.argument+" "+c.path, func(t *testing.T) {
			text := origins + "-- m/main.tf --\n-- more.tf --\n" + fmt.Sprintf(hcl(
				`resource "r" "x" {; %[1]s; }; data "d" "x" {; %[1]s; }; ephemeral "e" "x" {; %[1]s; }
					module "m" {; source = "./m"; %[1]s; }`), c.argument)
			reached := load(
				t,
				config.Options{},
				text,
			).Reach(
				graph.Widening{Type: "o", Path: attrpath.MustParse(c.path)},
			)
			if want := map[bool]int{true: 4}[c.blocked]; len(reached.Blockers) != want {
				t.Errorf("got blockers %v, want %d", reached.Blockers, want)
			}
		})
	}
}

const (
	reader       = `resource "r" "x" {; a = o.one.cert; name = "x"; };`
	dataDecides  = `provider "p" { x = data.d.x.result };`
	moduleOfData = `;-- m/main.tf --; data "d" "x" {}; resource "g" "x" { count = data.d.x.result }`
)

func TestReach(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		name, config      string
		newChange         bool
		readers, blockers string
	}{
		{name: "nothing reads it", config: `resource "r" "x" { a = o.one.name }`},
		{name: "a data source is no origin", config: `data "o" "x" {}; output "o" { value = data.o.x.cert }`},
		{name: "root output", config: `output "o" { value = o.one }`, readers: "output.o value"},
		{
			name:    "nested blocks",
			config:  `resource "r" "x" {; b {}; b {; c { d = o.one.cert }; }; }`,
			readers: "r.x b[1].c[0].d",
		},
		{
			name:    "each.value",
			config:  `resource "r" "x" {; for_each = o.map; a = each.value.cert; b = each.value.name; c = each.key; }`,
			readers: "r.x a",
		},
		{
			name: "dynamic block over a known list",
			config: `resource "r" "x" {
				dynamic "b" {; for_each = o.list; iterator = it
				content {; c = it.value.cert; d = it.value.name; e = it.key; }; }; }`,
			readers: "r.x b[*].c",
		},
		{
			name:    "dynamic block over an unknown",
			config:  `resource "r" "x" {; dynamic "b" {; for_each = o.one.cert; content { c = b.value }; }; }`,
			readers: "r.x b",
		},
		{name: "import id", config: `import {; to = r.x; id = o.one.cert; }`, blockers: "import r.x"},
		{
			name:     "import key",
			config:   `import {; to = module.m.r.x[o.one.cert]; id = "i"; }`,
			blockers: "import module.m.r.x",
		},
		{name: "import into the origin", config: `import {; to = o.one; id = "i"; }`},
		{
			name: "provider's nested block",
			config: `provider "p" {; alias = "b"
				k {; dynamic "e" {; for_each = o.list; content { c = e.value.cert }; }; }; }`,
			blockers: "provider provider.p.b",
		},
		{
			name:   "provider's dynamic block reads another attribute",
			config: `provider "p" {; dynamic "e" {; for_each = o.list; content { c = e.value.name }; }; }`,
		},
		{
			name:     "provider instance key",
			config:   `resource "r" "x" { provider = p.b[o.one.cert] }`,
			blockers: "provider r.x",
		},
		{
			name: "action",
			config: `action "a" "x" { count = o.one.cert }
				resource "r" "x" {; lifecycle {; action_trigger { condition = o.one.cert != "" }; }; }`,
			blockers: "action action.a.x, action r.x",
		},

		{
			name:     "prevent_destroy",
			config:   `resource "r" "x" {; a = o.one.cert; lifecycle { prevent_destroy = true }; }`,
			readers:  "r.x a",
			blockers: "prevent_destroy r.x",
		},
		{
			name:    "prevent_destroy off",
			config:  `resource "r" "x" {; a = o.one.cert; lifecycle { prevent_destroy = false }; }`,
			readers: "r.x a",
		},
		{
			name: "prevent_destroy with the argument ignored",
			config: `resource "r" "x" {; a = o.one.cert
				lifecycle {; prevent_destroy = true; ignore_changes = [a]; }; }`,
			readers: "r.x a",
		},
		{
			name: "prevent_destroy with a part ignored",
			config: `resource "r" "x" {; a = o.one.cert
				lifecycle {; prevent_destroy = true; ignore_changes = [a["k"]]; }; }`,
			readers:  "r.x a",
			blockers: "prevent_destroy r.x",
		},
		{
			name: "ignore_changes does not hold on create",
			config: `resource "r" "x" {; a = o.one.cert; lifecycle { ignore_changes = all }; }
				provider "p" { x = r.x.a }`,
			readers:  "r.x a",
			blockers: "provider provider.p",
		},

		{
			name:     "through a computed attribute",
			config:   reader + `resource "s" "x" { b = r.x.id }; provider "p" { x = s.x.b }`,
			readers:  "r.x a, ~s.x b",
			blockers: "provider provider.p",
		},
		{name: "not through an untouched argument", config: reader + `provider "p" { x = r.x.name }`, readers: "r.x a"},
		{
			name: "through what blocks and objects leave unset",
			config: `variable "v" { default = null }
				resource "r" "x" {; a = o.one.cert; n = var.v; obj = { set = 1 }; b { set = 1 }; }
				provider "block" { x = r.x.b[0].unset }; provider "single" { x = r.x.b.unset }
				provider "object" { x = r.x.obj.unset }; provider "null" { x = r.x.n }
				provider "spared" { x = [r.x.b[0].set, r.x.b[*].set, r.x.obj.set] }`,
			readers: "r.x a", blockers: "provider provider.block, provider provider.null, " +
				"provider provider.object, provider provider.single",
		},
		{
			name:     "through a data source",
			config:   `data "d" "x" { a = o.one.cert }; resource "r" "x" { b = data.d.x.result };` + dataDecides,
			readers:  "data.d.x a, r.x b",
			blockers: "provider provider.p",
		},
		{
			name:     "through an ephemeral",
			config:   `ephemeral "e" "x" { a = o.one.cert }; provider "p" { x = ephemeral.e.x.token }`,
			readers:  "ephemeral.e.x a",
			blockers: "provider provider.p",
		},

		{
			name:     "a reader defers what names it",
			config:   reader + dataDecides + `data "d" "x" { a = r.x.name }`,
			readers:  "r.x a, ~data.d.x depends_on",
			blockers: "provider provider.p",
		},
		{
			name:     "a reader defers what waits for it",
			config:   reader + dataDecides + `data "d" "x" { depends_on = [r.x] }`,
			readers:  "r.x a, ~data.d.x depends_on",
			blockers: "provider provider.p",
		},
		{
			name:    "a reader defers nothing through a local",
			config:  reader + dataDecides + `locals { n = r.x.name }; data "d" "x" { a = local.n }`,
			readers: "r.x a",
		},
		{
			name:     "a reader defers a module",
			config:   reader + `module "m" {; source = "./m"; depends_on = [r.x]; }` + moduleOfData,
			readers:  "r.x a, ~module.m.data.d.x depends_on",
			blockers: "count module.m.g.x",
		},
		{name: "an old change defers nothing new", config: dataDecides + `data "d" "x" { a = o.one.name }`},
		{
			name:      "a new change defers what names it",
			newChange: true,
			config:    dataDecides + `data "d" "x" { a = o.one.name }`,
			readers:   "data.d.x depends_on",
			blockers:  "provider provider.p",
		},
		{
			name:      "a new change defers nothing through a resource",
			newChange: true,
			config:    dataDecides + `resource "r" "x" { a = o.one.name }; data "d" "x" { depends_on = [r.x] }`,
		},
		{
			name: "a condition waits for all dependencies", newChange: true,
			config: dataDecides + `resource "r" "x" { a = o.one.name }
				data "d" "x" {; a = r.x.a; lifecycle {; postcondition { condition = true }; }; }`,
			readers: "data.d.x depends_on", blockers: "provider provider.p",
		},
		{
			name: "a condition waits for its provider's dependencies", newChange: true,
			config: dataDecides + `provider "d" { a = o.one.name }
				data "d" "x" {; lifecycle {; postcondition { condition = true }; }; }`,
			readers: "data.d.x depends_on", blockers: "provider provider.p",
		},
		{
			name:      "depends_on a local",
			newChange: true,
			config:    dataDecides + `locals { n = o.one.name }; data "d" "x" { depends_on = [local.n] }`,
			readers:   "data.d.x depends_on",
			blockers:  "provider provider.p",
		},
		{
			name: "a module waits for all dependencies", newChange: true,
			config: `resource "r" "x" { a = o.one.name }
				module "m" {; source = "./m"; depends_on = [r.x]; }` + moduleOfData,
			readers: "module.m.data.d.x depends_on", blockers: "count module.m.g.x",
		},
		{
			name: "a module waits for a module", newChange: true,
			config: `module "n" { source = "./n" }
				module "m" {; source = "./m"; depends_on = [module.n]; }` + moduleOfData + `;-- n/main.tf --
				resource "o" "inner" {}`,
			readers: "module.m.data.d.x depends_on", blockers: "count module.m.g.x",
		},

		{
			name: "triggered by a reader",
			config: reader + `resource "t" "x" {
				lifecycle {; prevent_destroy = true; replace_triggered_by = [r.x]; }; }`,
			readers: "r.x a, ~t.x replace_triggered_by", blockers: "prevent_destroy t.x",
		},
		{
			name: "triggered by the attribute",
			config: `resource "t" "x" {; lifecycle { replace_triggered_by = [o.list[count.index].cert] }; }
				resource "u" "x" { a = t.x.id }`,
			readers: "t.x replace_triggered_by, ~u.x a",
		},
		{
			name:   "not triggered anew",
			config: `resource "t" "x" {; lifecycle { replace_triggered_by = [o.one, o.list[0], o.one.name] }; }`,
		},
		{
			name:      "triggered by a new change",
			newChange: true,
			config:    `resource "t" "x" {; lifecycle { replace_triggered_by = [o.map[each.key]] }; }`,
			readers:   "t.x replace_triggered_by",
		},

		{
			name: "into and out of a module",
			config: `module "m" {; source = "./m"; for_each = o.map; in = each.value; }
				module "other" {; source = "./m"; in = var.x; }
				provider "reads" { x = module.m["a"].out.cert }
				provider "spared" { x = [module.m["cert"].out.name, module.other.out, length(module.m)] }
				-- m/main.tf --; variable "in" {}; output "out" { value = var.in }
				resource "r" "x" {; a = var.in.cert; b = var.in.name; }`,
			readers: "module.m.r.x a", blockers: "provider provider.reads",
		},
		{
			name: "variable types",
			config: `module "m" {; source = "./m"; set = [o.one.cert]; list = [o.one.cert]; object = o.one; }
				-- m/main.tf --; variable "set" { type = set(string) }; variable "list" { type = list(string) }
				variable "object" { type = object({ name = optional(string, "") }) }
				resource "r" "set" { count = length(var.set) }; resource "r" "list" { count = length(var.list) }
				provider "p" { x = var.object }`,
			blockers: "count module.m.r.set",
		},
		{
			name: "a module that is not installed",
			config: `module "fed" {; source = "a/b/c"; in = o.one; }
				module "spared" {; source = "a/b/c"; in = o.one.name; }`,
			blockers: "unreadable module.fed",
		},
		{
			name:     "a module that does not parse",
			config:   `module "m" { source = "./m" };-- m/main.tf --; resource "`,
			blockers: "unreadable module.m",
		},
		{name: "a module that calls itself", config: `module "m" { source = "./" }`, blockers: "unreadable module.m"},
		{
			name: "a cycle that keeps growing",
			config: `locals {; a = [local.b, local.b, o.one.cert]; b = { x = local.a, y = local.a }; }
				provider "p" { x = local.b }`,
			blockers: "provider provider.p",
		},
		{
			name:    "a cycle of resources",
			config:  `resource "r" "x" { a = [r.y.id, o.one.cert] }; resource "r" "y" { a = r.x.id }`,
			readers: "r.x a, ~r.y a",
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			widening := widenCert
			widening.NewChange = c.newChange
			reached := load(t, config.Options{}, origins+hcl(c.config)).Reach(widening)
			same(t, "readers", readers(reached), list(c.readers))
			same(t, "blockers", blockers(reached), list(c.blockers))
		})
	}
}

func TestOldEnginesTryGivesUpSooner(t *testing.T) {
	t.Parallel()
	text := origins + hcl(`provider "computed" { x = try(o.list[var.i].name, "") }
		provider "literal" { x = try(o.list[0].name, "") }`)
	old := widenCert
	old.OldEngine = true
	same(t, "blockers", blockers(load(t, config.Options{}, text).Reach(old)), list("provider provider.computed"))
}

func TestReachOfOneAddressFromManyGoroutines(t *testing.T) {
	t.Parallel()
	g := load(
		t,
		config.Options{},
		origins+"resource \"r\" \"x\" {\n  count = o.one.cert\n  a = o.map[\"k\"].cert\n}\n",
	)
	var group sync.WaitGroup
	for range 4 {
		group.Go(func() {
			same(
				t,
				"reach",
				g.Reach(graph.Widening{Type: "o", Address: `o.map["k"]`, Path: widenCert.Path}),
				graph.Reach{Readers: []graph.Reader{
					{
						Address:  "r.x",
						Kind:     config.Managed,
						Type:     "r",
						Argument: attrpath.MustParse("a"),
						Direct:   true,
						Pos:      config.Pos{File: "main.tf", Line: 7},
					},
				}},
			)
			same(t, "blockers", fmt.Sprint(g.Reach(widenCert).Blockers), "[the count of r.x (main.tf:6)]")
		})
	}
	group.Wait()
}

func TestAssertionsOnAPlanMustStayKnown(t *testing.T) {
	t.Parallel()
	text := hcl(`resource "o" "one" {}; output "all" { value = o.one }
		-- a.tftest.hcl --; run "direct" {; command = plan; assert { condition = o.one.cert != "" }; }
		run "by_output" {; command = plan; assert { condition = output.all.cert != "" }; }
		run "other" {; command = plan; assert { condition = output.all.name != "" }; }
		run "applied" {; assert { condition = o.one.cert != "" }; }`)
	same(
		t,
		"blockers",
		blockers(load(t, config.Options{Tests: true}, text).Reach(widenCert)),
		list("assert run.by_output, assert run.direct"),
	)
	same(t, "blockers outside tests", len(load(t, config.Options{}, text).Reach(widenCert).Blockers), 0)
}
