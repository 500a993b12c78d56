//go:build linux

// Package bench compares steadyplan with the plain engine, for `make bench`. It
// has benchmarks only. All but those of stages and explain report ratios for every subject in
// subjects_test.go. docs/testing.md has the method.
package bench

import (
	"bytes"
	"os/exec"
	"slices"
	"testing"
	"time"

	"github.com/steadyplan/steadyplan/test/testkit"
)

func eachSubject(b *testing.B, measure func(*testing.B, subject)) {
	for _, s := range subjects {
		b.Run(s.name, func(b *testing.B) {
			s.size *= setting(b, "SCALE", 1)
			measure(b, s)
			b.ReportMetric(0, "ns/op") // it would count the preparation
		})
	}
}

// BenchmarkPlan reports ratios of median wall times. Runs alternate, so that a
// drift in the machine's speed hits all three kinds alike.
func BenchmarkPlan(b *testing.B) {
	eachSubject(b, func(b *testing.B, s subject) {
		site := s.newSite(b, "plan", "")
		var plain, cold, warm samples
		for range setting(b, "ROUNDS", s.rounds) {
			site.Setenv("STEADYPLAN_CACHE_DIR", b.TempDir())
			plain.add(site, site.plain())
			cold.add(site, site.guarded())
			warm.add(site, site.guarded())
		}
		reportTimes(b, plain, warm)
		b.ReportMetric(median(cold.seconds)/median(plain.seconds), "cold/plain")
	})
}

// BenchmarkApply does the same with a warm cache. Each run needs a site of its own.
func BenchmarkApply(b *testing.B) {
	eachSubject(b, func(b *testing.B, s subject) {
		cache := s.warmCache(b)
		var plain, warm samples
		for range setting(b, "ROUNDS", 1) {
			site := s.newSite(b, "apply", cache)
			plain.add(site, site.plain())
			site = s.newSite(b, "apply", cache)
			warm.add(site, site.guarded())
		}
		reportTimes(b, plain, warm)
	})
}

// warmCache returns a cache that holds the subject's schemas.
func (s subject) warmCache(b *testing.B, planFlags ...string) string {
	cache := b.TempDir()
	s.size = 1
	s.newSite(b, "plan", cache).Guarded(append([]string{"plan"}, planFlags...)...).OK()
	return cache
}

func (s *site) plain() *exec.Cmd   { return s.measured(s.Engine.Path) }
func (s *site) guarded() *exec.Cmd { return s.measured(testkit.Steadyplan(s.b)) }

func (s *site) measured(program string) *exec.Cmd {
	if s.command == "apply" {
		return s.Command(program, "apply", "-auto-approve")
	}
	return s.Command(program, "plan")
}

// run runs a command, which must succeed. Unlike Workspace.Run, it sets no time limit.
func (s *site) run(command *exec.Cmd) {
	s.b.Helper()
	var output bytes.Buffer
	command.Stdout, command.Stderr = &output, &output
	if err := command.Run(); err != nil {
		s.b.Fatalf("%v; the end of its output:\n%s", err, output.Bytes()[max(0, output.Len()-2000):])
	}
}

func (s *site) requests() int {
	if s.rancher == nil {
		return 0
	}
	return s.rancher.Requests()
}

// samples holds what the runs of one kind took.
type samples struct{ seconds, requests []float64 }

func (m *samples) add(s *site, command *exec.Cmd) {
	s.b.Helper()
	requests, start := s.requests(), time.Now()
	s.run(command)
	m.seconds = append(m.seconds, time.Since(start).Seconds())
	m.requests = append(m.requests, float64(s.requests()-requests))
}

func reportTimes(b *testing.B, plain, warm samples) {
	b.ReportMetric(median(plain.seconds), "plain-seconds")
	b.ReportMetric(median(warm.seconds)/median(plain.seconds), "warm/plain")
	if median(plain.requests)+median(warm.requests) > 0 {
		b.ReportMetric(median(plain.requests), "plain-requests")
		b.ReportMetric(median(warm.requests), "guarded-requests")
	}
}

func median(all []float64) float64 { return slices.Sorted(slices.Values(all))[len(all)/2] }
