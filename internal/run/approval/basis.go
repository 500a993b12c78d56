package approval

import (
	"bytes"
	"cmp"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/steadyplan/steadyplan/internal/report"
	"github.com/steadyplan/steadyplan/internal/tf/config"
	"github.com/steadyplan/steadyplan/internal/tf/plan"
)

// This file checks that a new plan has the same basis as the approved one: the same configuration, and
// the same state.

// changedBasis says how that differs, if it does.
func (b *Bounds) changedBasis(next *plan.Plan) string {
	if b.plan.File == nil || next.File == nil {
		return editedReason(editedSince(b.plan, next, b.faults.graph.Config))
	}
	before, errBefore := b.plan.File.Snapshot()
	after, errAfter := next.File.Snapshot()
	if err := cmp.Or(errBefore, errAfter); err != nil {
		return "steadyplan could not read what the plans were made from: " + err.Error()
	}
	if edited := editedBetween(before, after); len(edited) > 0 {
		return editedReason(edited)
	}
	if before.Lineage != "" && after.Lineage != "" && before.Lineage != after.Lineage {
		return "the working directory uses another state than the approved plan"
	}
	return ""
}

func editedReason(edited []string) string {
	if len(edited) == 0 {
		return ""
	}
	return "the configuration was edited after the approved plan was made (" + report.Names(edited, 5) + ")"
}

// editedBetween names the configuration files that a later plan has changed, added or lost.
func editedBetween(before, after *plan.Snapshot) []string {
	var edited []string
	names := report.Unique(slices.Sorted(maps.Keys(before.Config)), slices.Sorted(maps.Keys(after.Config)))
	for _, name := range names {
		if before.Config[name] == after.Config[name] {
			continue
		}
		module, file := path.Split(name)
		if module != "/" {
			file += " of module " + strings.TrimSuffix(module, "/")
		}
		edited = append(edited, file)
	}
	return edited
}

// editedSince stands in for editedBetween where encryption hides the snapshots. The JSON form of a
// configuration leaves out locals and much of each expression, so any file that was written after the
// plan counts as edited.
func editedSince(approved, next *plan.Plan, loaded *config.Config) []string {
	if approved.Made.IsZero() {
		return []string{"or may have been: the plan does not tell when that was"}
	}
	made := approved.Made.Add(time.Second) // the plan's time is cut to the second
	var edited []string
	for _, file := range loaded.Files() {
		info, err := os.Stat(loaded.AbsoluteName(file))
		if err != nil || info.ModTime().After(made) {
			edited = append(edited, file)
		}
	}
	if edited == nil && !bytes.Equal(approved.ShownConfig, next.ShownConfig) {
		return []string{"its blocks differ"}
	}
	return edited
}
