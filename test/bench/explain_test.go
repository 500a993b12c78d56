//go:build linux

package bench

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/steadyplan/steadyplan/internal/diagnose/enginelog"
	"github.com/steadyplan/steadyplan/internal/report"
	"github.com/steadyplan/steadyplan/test/testkit"
)

const explainedConfig = `
resource "shop_key" "source" { count = var.size }
resource "shop_cart" "reader" {
  count = var.size
  token = shop_key.source[count.index].token
}
variable "size" {}`

// The parts of a log that the engine writes for each instance of that configuration.
const (
	explainedPlan = `  # shop_key.source[%[1]d] will be updated in-place
  ~ resource "shop_key" "source" {
      ~ size = 1 -> 2
    }

`
	explainedApply = `shop_key.source[%[1]d]: Modifying... [id=%[1]d]
shop_key.source[%[1]d]: Modifications complete after 0s [id=%[1]d]
`
	explainedError = `╷
│ Error: Provider produced inconsistent final plan
│
│ When expanding the plan for shop_cart.reader[%[1]d] to include new values
│ learned so far during apply, provider "registry.terraform.io/acme/shop"
│ produced an invalid new value for .token: was cty.StringVal("old-%[1]d"),
│ but now cty.StringVal("new-%[1]d").
╵
`
)

// BenchmarkExplain reports the CPU time for a log of 20 MB, which a busy machine upsets less than wall time. A
// growth is the time for each byte over that in a smaller log, so at most 1 is no faster than the log's. It is
// also measured up to 3 MB, since explain keeps every error of such a log, and only the first of a larger one.
func BenchmarkExplain(b *testing.B) {
	for name, parts := range map[string][]string{
		"errors": {explainedError}, "whole-apply": {explainedPlan, explainedApply, explainedError},
	} {
		b.Run(name, func(b *testing.B) {
			w := testkit.NewWorkspace(b, testkit.Files{"main.tf": explainedConfig})
			perMB := func(megabytes float64) float64 {
				return secondsToExplain(b, w, parts, int(megabytes*1e6)) / megabytes
			}
			small, medium, large := perMB(0.75), perMB(3), perMB(20)
			b.ReportMetric(20*large, "cpu-seconds/20MB")
			b.ReportMetric(medium/small, "growth-to-3MB")
			b.ReportMetric(large/medium, "growth-to-20MB")
			b.ReportMetric(0, "ns/op") // it would count the preparation
		})
	}
}

func secondsToExplain(b *testing.B, w *testkit.Workspace, parts []string, size int) float64 {
	instances := size / len(fmt.Sprintf(strings.Join(parts, ""), 10000))
	var log strings.Builder
	for _, part := range parts {
		for i := range instances {
			fmt.Fprintf(&log, part, 10000+i)
		}
	}
	w.Write("apply.log", log.String())
	var seconds []float64
	for range setting(b, "ROUNDS", 3) {
		command := w.Command(testkit.Steadyplan(b), "explain", "-json", "apply.log")
		var r report.Report
		if err := json.Unmarshal([]byte(w.Run(command).OK().Stdout), &r); err != nil {
			b.Fatal(err)
		}
		explained := 0
		for _, finding := range r.Findings {
			explained += finding.Errors
		}
		if explained != min(instances, enginelog.MaxErrors) {
			b.Fatalf("it explained %d of %d errors: %v", explained, instances, r.Warnings)
		}
		seconds = append(seconds, (command.ProcessState.UserTime() + command.ProcessState.SystemTime()).Seconds())
	}
	return slices.Min(seconds) // a busy neighbour on the same core only ever adds
}
