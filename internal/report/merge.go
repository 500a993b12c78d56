package report

import (
	"cmp"
	"fmt"
	"slices"
)

// Merge makes one report of those of several runs of the engine, and says each thing once. Findings
// keep their order, so the first fault stays first. Run, Progress, Finish and Stages are the last ones given.
func Merge(reports ...Report) Report {
	var all Report
	for _, r := range reports {
		all.Repairs = append(all.Repairs, r.Repairs...)
		all.Withheld = append(all.Withheld, r.Withheld...)
		all.Actions = append(all.Actions, r.Actions...)
		all.Shielded = append(all.Shielded, r.Shielded...)
		all.Readers = append(all.Readers, r.Readers...)
		all.Warnings = append(all.Warnings, r.Warnings...)
		all.Tolerated = append(all.Tolerated, r.Tolerated...)
		all.TaintReplacements = append(all.TaintReplacements, r.TaintReplacements...)
		all.LateReplacements = append(all.LateReplacements, r.LateReplacements...)
		all.Findings = append(all.Findings, r.Findings...)
		all.Run = cmp.Or(r.Run, all.Run)
		all.Progress = cmp.Or(r.Progress, all.Progress)
		all.Finish = cmp.Or(r.Finish, all.Finish)
		all.Stages = cmp.Or(r.Stages, all.Stages)
	}
	all.Repairs = mergeRepairs(all.Repairs)
	all.Withheld = mergeWithheld(all.Withheld)
	all.Actions = Unique(all.Actions)
	all.Shielded = Unique(all.Shielded)
	all.Readers = uniqueBy(all.Readers, func(r Reader) string { return r.Address })
	all.Warnings = Unique(all.Warnings)
	all.TaintReplacements = uniqueBy(all.TaintReplacements, func(t TaintReplacement) string { return t.Address })
	all.LateReplacements = uniqueBy(all.LateReplacements, func(l LateReplacement) string { return l.Address })
	all.Findings = uniqueBy(all.Findings, func(f Finding) string {
		return fmt.Sprint(f.Class, f.Culprit, f.Path, f.Affected)
	})
	return all
}

func mergeRepairs(repairs []Repair) []Repair {
	compare := func(a, b Repair) int {
		return cmp.Or(cmp.Compare(a.Type, b.Type), cmp.Compare(a.Path, b.Path), cmp.Compare(a.Repair, b.Repair),
			cmp.Compare(a.Reason, b.Reason), slices.Compare(a.Hides, b.Hides), a.compare(b.Origin))
	}
	return fold(repairs, compare, func(alike []Repair) Repair {
		merged := alike[0]
		merged.Addresses = gather(alike, func(r Repair) []string { return r.Addresses })
		merged.Replaces = gather(alike, func(r Repair) []string { return r.Replaces })
		return merged
	})
}

func mergeWithheld(withheld []Withheld) []Withheld {
	compare := func(a, b Withheld) int {
		return cmp.Or(cmp.Compare(a.Type, b.Type), cmp.Compare(a.Path, b.Path),
			cmp.Compare(a.Repair, b.Repair), cmp.Compare(a.Because, b.Because), a.compare(b.Origin))
	}
	return fold(withheld, compare, func(alike []Withheld) Withheld {
		merged := alike[0]
		merged.Addresses = gather(alike, func(w Withheld) []string { return w.Addresses })
		return merged
	})
}

func (o Origin) compare(other Origin) int {
	return cmp.Or(slices.Compare(o.Unknown, other.Unknown), slices.Compare(o.WaitsFor, other.WaitsFor))
}

// fold sorts items, and makes one of each run that compares equal.
func fold[T any](items []T, compare func(a, b T) int, merge func(alike []T) T) []T {
	slices.SortStableFunc(items, compare)
	var folded []T
	for len(items) > 0 {
		end := 1
		for end < len(items) && compare(items[0], items[end]) == 0 {
			end++
		}
		folded = append(folded, merge(items[:end]))
		items = items[end:]
	}
	return folded
}

// gather returns the sorted union of one list in each item.
func gather[T any](items []T, list func(T) []string) []string {
	var all []string
	for _, item := range items {
		all = append(all, list(item)...)
	}
	slices.Sort(all)
	return slices.Compact(all)
}

// Unique returns the items of all lists in their order, each once.
func Unique[T comparable](lists ...[]T) []T {
	return uniqueBy(slices.Concat(lists...), func(item T) T { return item })
}

func uniqueBy[T any, K comparable](items []T, key func(T) K) []T {
	var unique []T
	seen := map[K]bool{}
	for _, item := range items {
		if !seen[key(item)] {
			seen[key(item)] = true
			unique = append(unique, item)
		}
	}
	return unique
}
