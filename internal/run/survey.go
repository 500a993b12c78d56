package run

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/steadyplan/steadyplan/internal/diagnose/enginelog"
	"github.com/steadyplan/steadyplan/internal/guard"
	"github.com/steadyplan/steadyplan/internal/report"
	"github.com/steadyplan/steadyplan/internal/run/rehearse"
	"github.com/steadyplan/steadyplan/internal/run/stage"
	"github.com/steadyplan/steadyplan/internal/tf/addr"
	"github.com/steadyplan/steadyplan/internal/tf/config"
	"github.com/steadyplan/steadyplan/internal/tf/engine"
	"github.com/steadyplan/steadyplan/internal/tf/plan"
)

// This file finds out what a plan would have to wait for, and says so where nothing is applied in stages.

// survey plans a command on the side, with no real run.
func (c *command) survey(line engine.CommandLine) (*rehearse.Survey, error) {
	rehearsal := c.newRehearsal(&step{line: line, env: c.Env}, guard.New(c.GuardOptions), false)
	defer c.Rest()
	defer func() { c.warnFirst(rehearsal.End(c.Worker.Context())...) }()
	return rehearsal.Survey()
}

func (c *command) choose(survey *rehearse.Survey) stage.Choice {
	return stage.Choose(stage.Input{Survey: survey, Graph: c.Graph, IsFile: c.Rules.IsFile, Resolve: c.Workdir.Resolve})
}

// surveyFailure surveys a plan that has failed, if stages might cure that. It asks no provider anything again.
func (r *rehearsedRun) surveyFailure() {
	if r.status.Code == 1 && !r.summarized && r.step.stage == nil && r.Stages != StagesOff && r.mayNeedStages() {
		r.surveyed, _ = r.rehearsal.Survey() // without one there is only the engine's own error to show
	}
}

// mayNeedStages reports whether any error of the plan is at something that could be waiting for another.
func (r *rehearsedRun) mayNeedStages() bool {
	troubles := r.rehearsal.Troubles().Failures()
	isAtSettings := func(t rehearse.Trouble) bool { return t.UnknownSettings || t.Type == "" }
	if slices.ContainsFunc(troubles, isAtSettings) {
		return true
	}
	return slices.ContainsFunc(r.log.Errors, func(e enginelog.Error) bool {
		blocks := r.Graph.ResourceAt(e.File, e.Line)
		hasDependencies := slices.ContainsFunc(blocks, func(block config.Resource) bool {
			return len(r.Graph.Dependencies(block.Address)) > 0
		})
		return e.NotKnownYet || len(troubles) > 0 && hasDependencies
	})
}

// adviseStages names the cause of a failed plan that stages would cure, and the command.
func (c *command) adviseStages(last *outcome) {
	if last.surveyed == nil {
		return
	}
	for _, wait := range stage.Describe(c.choose(last.surveyed).Waits) {
		c.ending.Report.Findings = append(c.ending.Report.Findings, wait.Finding(c.commands))
	}
}

// adviseDependsOn explains the data sources that failed, and that say nothing of what they might wait for.
func (c *command) adviseDependsOn(survey *rehearse.Survey, unexplained []enginelog.Error) {
	if !slices.ContainsFunc(survey.Plan.Changes, func(change *plan.Change) bool { return change.Action.Creates() }) {
		return
	}
	for _, e := range unexplained {
		address, err := addr.Parse(e.Address)
		if err != nil || address.Mode != addr.Data || len(survey.Troubles.Failures().Of(address.Type)) == 0 {
			continue
		}
		c.ending.Report.Findings = append(c.ending.Report.Findings, report.Finding{
			Class: "data-read-early", Unsure: true, Culprit: e.Address, Affected: []string{e.Address},
			Summary: e.Address + " was read while planning, and failed. Nothing in the configuration has it wait.",
			Advice: "If it looks up something that this plan creates, add that resource to its depends_on. " +
				"steadyplan does not guess at a dependency.",
		})
	}
}

// goneWarnings tells of the objects that a provider could not find while its settings were unknown.
func (r *rehearsedRun) goneWarnings(log enginelog.Log) []string {
	var warnings []string
	for _, trouble := range r.rehearsal.Troubles().GoneUnsurely() {
		var addresses []string
		for _, change := range log.Planned {
			address, err := addr.Parse(change.Address)
			if err == nil && address.Type == trouble.Type && change.Action == plan.Create &&
				slices.Contains(log.Refreshed, change.Address) {
				addresses = append(addresses, change.Address)
			}
		}
		warnings = append(warnings, fmt.Sprintf("%s was reported gone by a provider whose settings are not known "+
			"yet, and may well exist. Applying this plan would drop it from the state. Do not apply it: run `%s`",
			cmp.Or(report.Names(addresses, 5), "an object of type "+trouble.Type), r.commands.ApplyInStages().Line))
	}
	return warnings
}
