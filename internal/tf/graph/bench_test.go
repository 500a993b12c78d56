package graph_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/steadyplan/steadyplan/internal/tf/config"
	"github.com/steadyplan/steadyplan/internal/tf/graph"
	"github.com/steadyplan/steadyplan/test/testkit/layout"
)

const resourcesPerModule = 25

// generated chains modules, each in a directory of its own, so that widening
// o.cert reaches every resource.
func generated(modules int) string {
	var root, rest strings.Builder
	root.WriteString(origins)
	input := "o.one"
	for m := range modules {
		fmt.Fprintf(&root, hcl(`module "m%[1]d" {; source = "./m%[1]d"; in = %[2]s; }`), m, input)
		input = fmt.Sprintf("module.m%d.out", m)
		fmt.Fprintf(&rest, hcl(`-- m%d/main.tf --; variable "in" {}; locals { tags = { team = "a" } }`), m)
		value := "var.in.cert"
		for r := range resourcesPerModule {
			fmt.Fprintf(&rest, hcl(`resource "r" "r%[1]d" {; name = "r%[1]d-${var.in.name}"
				tags = merge(local.tags, { n = %[1]d }); spec {; content = %[2]s; }; }`), r, value)
			value = fmt.Sprintf("r.r%d.id", r)
		}
		fmt.Fprintf(&rest, hcl(`output "out" { value = { name = var.in.name, cert = %s } }`), value)
	}
	return root.String() + rest.String()
}

func BenchmarkLoadAndReach(b *testing.B) {
	for _, modules := range []int{200, 2000} {
		resources := modules * resourcesPerModule
		b.Run(fmt.Sprintf("resources=%d", resources), func(b *testing.B) {
			dir := layout.Write(b, generated(modules))
			for b.Loop() {
				g, err := graph.Load(config.Options{Dir: dir})
				if err != nil {
					b.Fatal(err)
				}
				if got := len(g.Reach(widenCert).Readers); got != resources {
					b.Fatalf("got %d readers, want %d", got, resources)
				}
			}
		})
	}
}
