//go:build linux

package bench

import (
	"bytes"
	"context"
	"crypto/rand"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"testing"
	"time"
)

// BenchmarkMemoryOfPlan reports the peak memory of all the processes of a plan,
// guarded with a warm cache against plain, and who has used the processor.
// Sampling takes time, so the timed runs go without it.
func BenchmarkMemoryOfPlan(b *testing.B) { benchmarkMemory(b, "plan") }

// BenchmarkMemoryOfApply does the same for an apply.
func BenchmarkMemoryOfApply(b *testing.B) { benchmarkMemory(b, "apply") }

func benchmarkMemory(b *testing.B, command string) {
	eachSubject(b, func(b *testing.B, s subject) {
		cache := s.warmCache(b)
		figures := figures{}
		for range setting(b, "ROUNDS", 1) {
			site := s.newSite(b, command, cache)
			plain, plainTimes := site.peak(site.plain())
			if command == "apply" {
				site = s.newSite(b, command, cache)
			}
			guarded, guardedTimes := site.peak(site.guarded())

			figures.add("plain-MB", plain.proportional/1024)
			figures.add("ours-MB", guarded.ours/1024)
			figures.add("PSS/plain", guarded.proportional/plain.proportional)
			figures.add("RSS/plain", guarded.resident/plain.resident)
			figures.addSplit(plainTimes, guardedTimes)
		}
		for unit, all := range figures {
			b.ReportMetric(median(all), unit)
		}
	})
}

// figures holds what each round has measured, by unit.
type figures map[string][]float64

func (f figures) add(unit string, figure float64) { f[unit] = append(f[unit], figure) }

// memory is in kilobytes. Resident memory counts a page once for each process
// that maps it, proportional memory once in all.
type memory struct {
	resident, proportional float64
	// ours is the part of proportional that steadyplan's own processes hold.
	ours float64
}

// peak runs a command and returns the most that its processes held together.
// They are known by a variable that they inherit, whatever group they are in.
func (s *site) peak(command *exec.Cmd) (memory, processorTimes) {
	s.b.Helper()
	mark := "BENCH_RUN=" + rand.Text()
	command.Env = append(command.Env, mark)

	running, ended := context.WithCancel(s.b.Context())
	defer ended()
	times := processorTimes{}
	result := make(chan memory, 1)
	go func() {
		var most memory
		for running.Err() == nil {
			processes := marked(mark)
			for _, dir := range processes {
				times.read(dir, s.Engine.Path)
			}
			now := memoryOf(processes, times)
			most.resident = max(most.resident, now.resident)
			if now.proportional > most.proportional {
				most.proportional, most.ours = now.proportional, now.ours
			}
			time.Sleep(10 * time.Millisecond)
		}
		result <- most
	}()
	s.run(command)
	ended()
	return <-result, times
}

var rollup = regexp.MustCompile(`Rss: +(\d+) kB\nPss: +(\d+) kB`)

// marked returns the directories in /proc of the processes that have a variable.
func marked(mark string) []string {
	dirs, _ := filepath.Glob("/proc/[0-9]*")
	return slices.DeleteFunc(dirs, func(dir string) bool {
		environment, _ := os.ReadFile(filepath.Join(dir, "environ"))
		return !bytes.Contains(environment, []byte(mark))
	})
}

// memoryOf ignores errors: a process may end while it is being looked at.
func memoryOf(dirs []string, times processorTimes) memory {
	var sum memory
	for _, dir := range dirs {
		text, _ := os.ReadFile(filepath.Join(dir, "smaps_rollup"))
		if match := rollup.FindSubmatch(text); match != nil {
			resident, _ := strconv.ParseFloat(string(match[1]), 64)
			proportional, _ := strconv.ParseFloat(string(match[2]), 64)
			sum.resident += resident
			sum.proportional += proportional
			if times[dir].part == "ours" {
				sum.ours += proportional
			}
		}
	}
	return sum
}
