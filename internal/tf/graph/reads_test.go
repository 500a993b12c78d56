package graph_test

import (
	"testing"

	"github.com/steadyplan/steadyplan/internal/tf/attrpath"
	"github.com/steadyplan/steadyplan/internal/tf/config"
	"github.com/steadyplan/steadyplan/internal/tf/graph"
)

func TestResourceReadsOfNewKeys(t *testing.T) {
	t.Parallel()
	for expression, notices := range map[string]bool{
		`o.one.labels`:                             true,
		`o.one`:                                    true,
		`local.merged`:                             true,
		`length(o.one.labels)`:                     true,
		`[for key in keys(o.one.labels) : key]`:    true,
		`lookup(o.one.labels, "creator", "")`:      true,
		`o.one.labels[var.key]`:                    true,
		`[o.one.labels.team, keys(o.one.labels)]`:  true,
		`o.one.labels.team`:                        false,
		`[o.one.labels["team"], o.one.name]`:       false,
		`[o.one.labels["team"], other.one.labels]`: false,
		`lookup(o.one.labels, "team", "")`:         false,
		`local.merged.team`:                        false,
		`o.one.name`:                               false,
	} {
		g := load(t, config.Options{}, `
			variable "key" {}
			resource "o" "one" {}
			resource "other" "one" {}
			locals { merged = merge(o.one.labels, { more = 1 }) }
			output "all" { value = o.one.labels }
			resource "r" "reader" { a = `+expression+` }`)
		reads := g.ResourceReads(graph.Widening{Type: "o", Path: attrpath.MustParse("labels")}, []string{"team"})
		same(t, expression, len(reads) > 0, notices)
	}
}
