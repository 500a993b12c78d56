package graph_test

import (
	"encoding/json"
	"fmt"
	"testing"

	"github.com/steadyplan/steadyplan/internal/tf/addr"
	"github.com/steadyplan/steadyplan/internal/tf/attrpath"
	"github.com/steadyplan/steadyplan/internal/tf/config"
	"github.com/steadyplan/steadyplan/internal/tf/graph"
	"github.com/steadyplan/steadyplan/internal/tf/plan"
	"github.com/steadyplan/steadyplan/internal/tf/untyped"
)

func TestMayRead(t *testing.T) {
	t.Parallel()
	const module = `};module "m" {; source = "./m"; count = 2;};-- m/main.tf --
		resource "o" "y" {}; resource "r" "y" {; a = o.y.cert`
	for _, c := range []struct {
		body, reader, source string
		want                 bool
	}{
		{`a = o.list[0].cert`, "r.x", "o.list[0]", true},
		{`a = o.list[0].cert`, "r.x", "o.list[1]", false},
		{`a = o.list[0].cert`, "r.x", "o.list", true},
		{`a = o.list["1"].cert`, "r.x", "o.list[1]", true},
		{`a = o.map.a.cert`, "r.x", `o.map["b"]`, false},
		{`a = o.list[var.i].cert`, "r.x", "o.list[1]", true},
		{`a = o.list[0].cert; b = o.list[1].name`, "r.x", "o.list[1]", true},
		{`a = o.list[0].cert; count = o.list[1].size`, "r.x[0]", "o.list[1]", true},
		{`a = o.list[0].cert; lifecycle { replace_triggered_by = [o.list[1]] }`, "r.x", "o.list[1]", true},
		{`depends_on = [o.list]`, "r.x", "o.list[1]", true},
		{module, "module.m[0].r.y", "module.m[0].o.y", true},
		{module, "module.m[0].r.y", "module.m[1].o.y", false},
	} {
		g := load(t, config.Options{}, origins+hcl(`resource "r" "x" {;`+c.body+`;}`))
		if got := g.MayRead(addr.MustParse(c.reader), addr.MustParse(c.source)); got != c.want {
			t.Errorf("%s: %s may read %s: got %t", c.body, c.reader, c.source, got)
		}
	}
}

// fleet returns a plan with n instances of x.list and four of x.map, and the attribute v of each as candidates. Those
// with an even number are enabled.
func fleet(n int) (*plan.Plan, []graph.Value) {
	baseline := &plan.Plan{Variables: map[string]json.RawMessage{
		"flags": json.RawMessage(`{"a": true, "b": false, "c": false, "d": true}`),
	}}
	var candidates []graph.Value
	add := func(address string, i int) {
		after := fmt.Sprintf(`{"v": "v%d", "n": %[1]d, "enabled": %t}`, i, i%2 == 0)
		change := &plan.Change{Address: addr.MustParse(address), After: untyped.FromJSON([]byte(after), nil)}
		baseline.Changes = append(baseline.Changes, change)
		candidates = append(candidates, graph.Value{Address: change.Address, Path: attrpath.MustParse("v")})
	}
	for i := range n {
		add(fmt.Sprintf("x.list[%d]", i), i)
	}
	for i, key := range "abcd" {
		add(fmt.Sprintf(`x.map["%c"]`, key), i)
	}
	return baseline, candidates
}

const fleetConfig = `variable "flags" { type = map(bool) }; data "d" "x" {}
	resource "x" "list" { count = 4 }; resource "x" "map" { for_each = var.flags };`

// The candidates 0 to 3 are x.list, and 4 to 7 are x.map.
func TestReadAt(t *testing.T) {
	t.Parallel()
	const call = `module "m" {; source = "./m";`
	for _, c := range []struct{ gate, more, want string }{
		{gate: `count = length(x.list[3].v)`, want: "[3]"},
		{gate: `count = length(join("", [for i in range(2) : x.list[i].v]))`, want: "[0 1]"},
		{gate: `count = length(distinct(slice(x.list, 1, 3)[*].v))`, want: "[1 2]"},
		{gate: `count = sum([for k, r in x.map : length(r.v) if var.flags[k]])`, want: "[4 7]"},
		{gate: `count = length(compact([for r in x.list : r.enabled ? r.v : ""]))`, want: "[0 2]"},
		{gate: `count = length([for r in x.list : r if r.v != ""])`, want: "[0 1 2 3]"},
		{gate: `count = length(x.list[*].v) + length(element(tolist(x.list), 5).v)`, want: "[1]"},
		{gate: `count = length(try(x.list[9].v, x.list[1 + 1].v, x.list[0].v))`, want: "[2]"},
		{gate: `count = length(lookup(x.map, lower("B"), x.list[0]).v)`, want: "[5]"},
		{gate: `count = strcontains(nonsensitive(one(slice(x.list, 0, 1)).v), "v") ? 1 : 0`, want: "[0]"},
		{gate: `for_each = toset([for r in x.list : r.v if r.enabled])`, want: "[0 2]"},
		{gate: `for_each = { (x.list[0].v) = x.list[1].v, k = x.list[2].v }`, want: "at most [0]"},
		{gate: `count = length(x.list[var.i].v)`, more: `variable "i" { default = 2 }`, want: "[2]"},
		{gate: `count = length(local.a)`, more: `locals {; a = x.list[local.i].v; i = 1; }`, want: "[1]"},
		{
			gate: `count = 2; lifecycle {; precondition { condition = x.list[count.index + 1].v != "" }; }`,
			want: "[1 2]",
		},
		{
			gate: `count = length(module.m[1].out)`,
			more: call + `count = 2; in = { r = x.list }; i = count.index; }
				-- m/main.tf --; variable "in" { type = object({ r = any, add = optional(number, 2) }) }
				variable "i" {}; output "out" { value = var.in.r[var.i + var.in.add].v }`,
			want: "[3]",
		},

		// What cannot be evaluated falls back on the references.
		{gate: `count = length(x.list[length(x.map.a.v)].v)`, want: "at most [0 1 2 3 4]"},
		{
			gate: `count = length(x.list[var.i].v)`, more: `variable "i" {; default = 2; ephemeral = true; }`,
			want: "at most [0 1 2 3]",
		},
		{gate: `count = length(md5(x.list[1].v))`, want: "at most [1]"},
		{gate: `count = length(x.list[try(elsewhere(), 0)].v) + length(x.map.a.v)`, want: "at most [0 1 2 3 4]"},
		{gate: `count = length(x.map[data.d.x.key].v) + x.list[0].n`, want: "at most [4 5 6 7]"},
		{gate: `count = s.x.size`, more: `resource "s" "x" { a = x.list[2].v }`, want: "at most [2]"},
		{gate: `count = x.list[0].n`, want: "at most []"},
	} {
		t.Run(c.gate, func(t *testing.T) {
			g := load(t, config.Options{}, hcl(`resource "r" "x" {;`+c.gate+`;};`+fleetConfig+c.more))
			baseline, candidates := fleet(4)
			var gates []config.Pos
			for _, gate := range g.SitesAt("r.x")[0].Gates {
				gates = append(gates, config.PosOf(gate.Expr.Range()))
			}
			read, exact := g.ReadAt(gates[len(gates)-1], baseline, candidates)
			got := fmt.Sprint(read)
			if !exact {
				got = "at most " + got
			}
			same(t, "read", got, c.want)
		})
	}
}

func TestReadAtInSomeInstancesOfAModule(t *testing.T) {
	t.Parallel()
	const n = 2000
	g := load(t, config.Options{}, hcl(fleetConfig+`module "m" {; source = "./m"
		for_each = { for i, r in x.list : "k${i}" => r }; on = each.value.enabled; v = each.value.v; }
		-- m/main.tf --;resource "r" "x" { count = var.on ? length(var.v) : 0 }; variable "on" {}; variable "v" {}`))
	baseline, candidates := fleet(n)
	var want []int
	for i := 0; i < n; i += 2 {
		want = append(want, i)
	}
	read, _ := g.ReadAt(config.Pos{File: `m\main.tf`, Line: 1}, baseline, candidates)
	same(t, "read", read, want)
	read, _ = g.ReadAt(config.Pos{File: "m/main.tf", Line: 2}, baseline, candidates)
	same(t, "a line without a gate", len(read), 0)
}

func TestReadAtAmongThousands(t *testing.T) {
	t.Parallel()
	for _, read := range []string{
		`[for i in range(1000) : x.list[i].v]`,
		`slice(x.list, 0, 1000)[*].v`,
		`[for r in x.list : r.v if r.n < 1000]`,
	} {
		t.Run(read, func(t *testing.T) {
			g := load(t, config.Options{}, hcl(`resource "r" "x" { count = length(toset(`+read+`)) };`+fleetConfig))
			baseline, candidates := fleet(2000)
			got, _ := g.ReadAt(config.Pos{File: "main.tf", Line: 1}, baseline, candidates)
			if len(got) != 1000 || got[999] != 999 {
				t.Errorf("got %d candidates, want the first 1000", len(got))
			}
		})
	}
}
