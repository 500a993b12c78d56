//go:build linux

package bench

import (
	"fmt"
	"os/exec"
	"slices"
	"testing"
	"time"

	"github.com/steadyplan/steadyplan/test/testkit"
)

const (
	waitersPerSource = 20
	// For each error the engine takes time in proportion to the file, so one huge file would measure only that.
	waitersPerFile = 200
)

// BenchmarkStages compares "apply -stages" with the same work by hand: a targeted
// apply, a full one, and the plan which shows that nothing is left.
func BenchmarkStages(b *testing.B) {
	s := subject{config: "stages", size: 200 * setting(b, "SCALE", 1), prepare: withWaiters}
	cache := s.warmCache(b, "-stages")
	var byHand, staged durations
	for range setting(b, "ROUNDS", 3) {
		site := s.newSite(b, "apply", cache)
		targeted := []string{"apply", "-auto-approve"}
		for _, source := range site.sources() {
			targeted = append(targeted, "-target="+source)
		}
		byHand.add(site, site.Command(site.Engine.Path, targeted...), site.plain(),
			site.Command(site.Engine.Path, "plan", "-detailed-exitcode"))

		site = s.newSite(b, "apply", cache)
		staged.add(site, site.Command(testkit.Steadyplan(b), "apply", "-stages", "-auto-approve"))
		site.wantTwoStages()
	}
	b.ReportMetric(median(byHand.wall), "by-hand-seconds")
	b.ReportMetric(median(staged.wall)/median(byHand.wall), "stages/by-hand")
	b.ReportMetric(median(staged.processor)/median(byHand.processor), "cpu-stages/by-hand")
	b.ReportMetric(0, "ns/op") // it would count the preparation
}

// withWaiters writes blocks whose for_each is unknown until one of several independent sources exists.
func withWaiters(s *site) {
	const (
		source = `resource "random_id" "source%d" { byte_length = 4 }` + "\n"
		waiter = `resource "null_resource" "waiter%d" { for_each = toset([%s.hex]) }` + "\n"
	)
	files, sources := testkit.Files{}, s.sources()
	for i := range sources {
		files["sources.tf"] += fmt.Sprintf(source, i)
	}
	for i := range s.size {
		files[fmt.Sprintf("waiters%d.tf", i/waitersPerFile)] += fmt.Sprintf(waiter, i, sources[i%len(sources)])
	}
	for name, text := range files {
		s.Write(name, text)
	}
	s.Init()
}

func (s *site) sources() []string {
	addresses := make([]string, max(1, s.size/waitersPerSource))
	for i := range addresses {
		addresses[i] = fmt.Sprint("random_id.source", i)
	}
	return addresses
}

// wantTwoStages fails unless all the sources have shared one stage, and all that waited the next.
func (s *site) wantTwoStages() {
	s.b.Helper()
	stages := s.Report().Stages
	if stages == nil || stages.More || len(stages.List) != 2 {
		s.b.Fatalf("want two stages and nothing left, got %+v", stages)
	}
	first, second := stages.List[0].Applies, stages.List[1].Applies
	if !slices.Equal(slices.Sorted(slices.Values(first)), slices.Sorted(slices.Values(s.sources()))) {
		s.b.Fatalf("want every source and nothing else in the first stage, got %q", first)
	}
	if len(second) != s.size {
		s.b.Fatalf("want %d changes in the second stage, got %d", s.size, len(second))
	}
}

// durations holds the seconds that each round took. The processor's include those of child processes.
type durations struct{ wall, processor []float64 }

func (d *durations) add(s *site, commands ...*exec.Cmd) {
	s.b.Helper()
	var processor time.Duration
	start := time.Now()
	for _, command := range commands {
		s.run(command)
		processor += command.ProcessState.UserTime() + command.ProcessState.SystemTime()
	}
	d.wall = append(d.wall, time.Since(start).Seconds())
	d.processor = append(d.processor, processor.Seconds())
}
