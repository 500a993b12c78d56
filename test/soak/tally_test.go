package soak

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
)

// figures counts what happened. A step is one scenario's create, update or destroy.
type figures struct {
	scenarios int
	// The steps, by what the plain engine did.
	works, refused           int
	planErrors, resultErrors rescues
	otherErrors              int
	// lost has the seeds of the inconsistent plans that fail guarded too, by the reason.
	lost map[string][]int
	// Widenings are counted by address and path, or by type and path in a report without addresses.
	widened, withheld int
	// Hidden changes: at a repaired resource, and at readers.
	hidden, hiddenAtReaders int
	// unnamed has those of both that the report does not name.
	unnamed []hiddenChange
}

// rescues counts steps that fail plain, and those of them that succeed guarded.
type rescues struct{ failed, rescued int }

func (r *rescues) add(guardedWorks bool) {
	r.failed++
	if guardedWorks {
		r.rescued++
	}
}

// tally gathers the figures and the harms of batches that run side by side.
type tally struct {
	mu sync.Mutex
	figures
	harms map[harmKind]int
}

// addStep counts a step of a batch.
func (t *tally) addStep(how way, plain, guarded map[int]*outcome) {
	t.mu.Lock()
	defer t.mu.Unlock()
	var report *runReport
	for seed, p := range plain {
		if p.refused {
			t.refused++
			continue
		}
		g := guarded[seed]
		t.addOutcomes(p, g)
		if p.failsWith(inconsistentPlan) && !p.failsWith(inconsistentResult) && len(g.errors) > 0 {
			reason := whyLost(seed, how, g)
			t.lost[reason] = append(t.lost[reason], seed)
		}
		if !g.refused {
			report = g.report
		}
	}
	if report != nil {
		t.widened += countWidenings(report.Repairs)
		t.withheld += countWidenings(report.Withheld)
	}
}

func (f *figures) addOutcomes(plain, guarded *outcome) {
	guardedWorks := len(guarded.errors) == 0
	switch {
	case len(plain.errors) == 0:
		f.works++
	case plain.failsWith(inconsistentResult):
		f.resultErrors.add(guardedWorks)
	case plain.failsWith(inconsistentPlan):
		f.planErrors.add(guardedWorks)
	default:
		f.otherErrors++
	}
	if !guardedWorks {
		return
	}
	for _, change := range hiddenChanges(plain, guarded) {
		if change.atReader {
			f.hiddenAtReaders++
		} else {
			f.hidden++
		}
		if !change.named {
			f.unnamed = append(f.unnamed, change)
		}
	}
}

func countWidenings(widenings []widening) int {
	count := 0
	for _, w := range widenings {
		count += max(len(w.Addresses), 1)
	}
	return count
}

// addHarm returns how many of that kind there now are.
func (t *tally) addHarm(kind harmKind) int {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.harms[kind]++
	return t.harms[kind]
}

func (t *tally) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	var text strings.Builder
	row := func(count int, format string, args ...any) {
		fmt.Fprintf(&text, "%6d  %s\n", count, fmt.Sprintf(format, args...))
	}
	row(t.scenarios, "configurations")
	row(t.works, "steps that the plain engine carries out")
	row(t.planErrors.failed, "that it ends with an inconsistent final plan; guarded, %d succeed", t.planErrors.rescued)
	for _, reason := range keysOf(t.lost) {
		seeds := slices.Sorted(slices.Values(t.lost[reason]))
		fmt.Fprintf(&text, "%12d  lost: %s; first seeds %v\n", len(seeds), reason, seeds[:min(len(seeds), 5)])
	}
	row(t.resultErrors.failed, "that it ends with an inconsistent result; guarded, %d succeed", t.resultErrors.rescued)
	row(t.otherErrors, "that it ends with another error")
	row(t.refused, "that it refuses to plan")
	row(t.widened, "widenings made")
	row(t.withheld, "widenings withheld")
	row(t.hidden, "changes hidden at a repaired resource")
	row(t.hiddenAtReaders, "changes hidden at a reader of a widened value")
	row(len(t.unnamed), "hidden changes that the report does not name")
	for _, change := range t.unnamed {
		fmt.Fprintf(&text, "%8s%s: %s\n", "", change.address, change.path)
	}
	total := 0
	for _, count := range t.harms {
		total += count
	}
	row(total, "harms")
	for _, kind := range slices.Sorted(maps.Keys(t.harms)) {
		fmt.Fprintf(&text, "%12d  %s\n", t.harms[kind], kind)
	}
	return text.String()
}
