package run

import (
	"fmt"
	"slices"

	"github.com/steadyplan/steadyplan/internal/report"
	"github.com/steadyplan/steadyplan/internal/run/rehearse"
	"github.com/steadyplan/steadyplan/internal/run/stage"
	"github.com/steadyplan/steadyplan/internal/tf/addr"
	"github.com/steadyplan/steadyplan/internal/tf/engine"
	"github.com/steadyplan/steadyplan/internal/tf/graph"
	"github.com/steadyplan/steadyplan/internal/tf/plan"
)

// This file carries replacements from stage to stage, so that each is made once. A -replace would be made
// in every stage, and a trigger that has been applied fires no more.

type replacements struct {
	// requested holds the user's own, and due all that are still to be made.
	requested, due []string
	hidden         []stage.Hidden
}

func newReplacements(line engine.CommandLine) replacements {
	var requested []string
	for _, text := range line.Values("replace") {
		address, _ := addr.Parse(text) // the engine refuses the first stage if this fails
		requested = append(requested, address.String())
	}
	return replacements{requested: requested, due: slices.Clone(requested)}
}

// record takes in the addresses that a stage has changed.
func (r *replacements) record(references *graph.Graph, survey *rehearse.Survey, changed map[string]bool) {
	if survey.Plan != nil {
		isLeft := func(c *plan.Change) bool { return !changed[c.Address.String()] }
		made := slices.DeleteFunc(slices.Clone(survey.Plan.Changes), isLeft)
		for _, follower := range stage.Followers(references, survey.Plan, made) {
			r.due = append(r.due, follower.Address.String())
		}
		if survey.Failed {
			r.hidden = append(r.hidden, stage.HiddenFollowers(references, survey.Plan, made)...)
		}
	}
	r.due = slices.DeleteFunc(report.Unique(r.due), func(address string) bool { return changed[address] })
}

// reveal reports whether a survey shows triggered instances that no earlier one came to.
func (r *replacements) reveal(survey *rehearse.Survey) bool {
	var found []string
	found, r.hidden = stage.Reveal(r.hidden, survey.Plan)
	if !survey.Failed {
		// What a whole plan lacks has no instance.
		r.hidden = slices.DeleteFunc(r.hidden, func(h stage.Hidden) bool { return !h.Unsure })
	}
	r.due = report.Unique(r.due, found)
	return len(found) > 0
}

// warnings tells what the next command would get wrong. stopped says that it is likely to be the same one.
func (r *replacements) warnings(stopped bool) []string {
	lost := slices.DeleteFunc(slices.Clone(r.due), func(a string) bool { return slices.Contains(r.requested, a) })
	for _, h := range r.hidden {
		lost = append(lost, h.Address.String())
	}
	var warnings []string
	if len(lost) > 0 {
		warnings = append(warnings, fmt.Sprintf("the replace_triggered_by of %s fires in a stage that does not "+
			"replace it, and will not fire again. Give the next command a -replace for each instance that it means",
			report.Names(report.Unique(lost), 5)))
	}
	made := slices.DeleteFunc(slices.Clone(r.requested), func(a string) bool { return slices.Contains(r.due, a) })
	if stopped && len(made) > 0 {
		warnings = append(warnings, fmt.Sprintf("a stage has seen to the -replace of %s. Leave that out of the "+
			"next command, which would replace it again", report.Names(made, 5)))
	}
	return warnings
}
