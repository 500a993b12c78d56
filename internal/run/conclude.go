package run

import (
	"fmt"
	"slices"

	"github.com/steadyplan/steadyplan/internal/diagnose/conclude"
	"github.com/steadyplan/steadyplan/internal/diagnose/explain"
	"github.com/steadyplan/steadyplan/internal/diagnose/learn"
	"github.com/steadyplan/steadyplan/internal/guard"
	"github.com/steadyplan/steadyplan/internal/report"
)

// conclude hands what is known of a step to the diagnosis, and keeps the records that later commands need.
func (c *command) conclude(o *outcome, g *guard.Guard, reads *dataReads) report.Report {
	line := o.step.line
	o.applied, o.facts = g.Applied(), explain.FactsOf(o.log)
	if o.step.saved != nil {
		o.facts.SetPlan(o.step.saved)
	}
	o.facts.Graph, o.facts.Guarded, o.facts.Finishing, o.facts.Commands = c.Graph, true, c.Finish, c.commands
	isOn := func(repair string) bool { return slices.Contains(c.Rules.Settings.Repairs(), repair) }
	o.facts.Off = slices.DeleteFunc([]string{report.Restore, report.WhatIf, report.Rules}, isOn)
	o.facts.Lacks = o.step.lacks
	if line.SavedPlan() == c.Line.SavedPlan() { // the plans of -finish are our own
		o.facts.SavedPlan = line.SavedPlan()
	}
	if o.step.stage != nil {
		o.facts.OutOfDate = func(string) bool { return false } // the next stage sees to that
	} else if o.status.OK() && o.step.route != cautious {
		o.facts.OutOfDate = c.outOfDate(o, reads)
	}
	guarded := g.Report()
	conclusion := conclude.From(conclude.Run{
		Facts: o.facts, Applies: line.Command == "apply", Failed: !o.status.OK(),
		ShowsNoRefresh: o.step.saved == nil && (line.IsOff("refresh") || line.Bool("concise")),
		Contradictions: g.Contradictions(), State: o.state, Plan: o.plan,
		Withheld: slices.Concat(c.ending.Report.Withheld, o.report.Withheld, guarded.Withheld),
	})
	o.harmful = conclusion.Harmful

	r := report.Merge(guarded, conclusion.Report)
	var tainted []string
	for _, finding := range r.Findings {
		tainted = append(tainted, finding.Tainted...)
	}
	if len(tainted) > 0 {
		if err := c.taintRecord().Add(tainted); err != nil {
			r.Warnings = append(r.Warnings, err.Error())
		}
	}
	// An older record stays if there is nothing new: the run after a failure is usually the second apply.
	if len(conclusion.Observations) > 0 {
		c.observations = append(c.observations, conclusion.Observations...)
		if err := learn.Save(c.Workdir.DataDir, c.observations); err != nil {
			r.Warnings = append(r.Warnings, fmt.Sprintf("\"steadyplan learn\" will not know of this run: %v", err))
		}
	}
	return r
}
