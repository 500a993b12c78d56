package run

import (
	"fmt"

	"github.com/steadyplan/steadyplan/internal/report"
	"github.com/steadyplan/steadyplan/internal/run/approval"
	"github.com/steadyplan/steadyplan/internal/run/rehearse"
	"github.com/steadyplan/steadyplan/internal/run/session"
	"github.com/steadyplan/steadyplan/internal/run/supervise"
)

// This file is -stages. It approves one ordinary apply after another, each with the targets that the rest waits
// for, until a plan is empty or has only changes that come back. The engine asks about each as about any other.

// maxStages is far above the three or four that a cluster and what runs on it take.
const maxStages = 20

// stager is the approver for stages.
type stager struct {
	*command
	// offered says that nobody asked for stages. They follow only a run that has left something to do.
	offered bool
	history *approval.History
	stages  report.Stages
	// surveyed is that from which the stage under way was chosen. It has no plan if none could be made.
	surveyed *rehearse.Survey
	// final says that no stage follows the one under way, whatever comes of it.
	final bool
	// succeeded says that an apply without targets of ours has.
	succeeded    bool
	replacements replacements
	// addedMoves holds the targets that the engine has asked for in the stage under way.
	addedMoves []string
	// settling holds the changes that have come back, while a last run writes the outputs.
	settling []approval.Repeat
	// stateVersion is that of the state as the last stage left it, unless stateError has kept it from being read.
	stateVersion string
	stateError   error
}

func newStager(c *command, offered bool) *stager {
	return &stager{
		command: c, offered: offered, history: approval.NewHistory(), surveyed: &rehearse.Survey{},
		replacements: newReplacements(c.Line),
	}
}

func (s *stager) first(typed *step) *step {
	if s.offered {
		return typed
	}
	return s.chooseStage(nil)
}

func (s *stager) next(last *outcome) *step {
	if last.unmet != nil {
		return s.end(last.unmet.Error())
	}
	if len(s.settling) > 0 {
		return s.settleAfterOutputs(last)
	}
	if retry := s.withMoves(last); retry != nil {
		return retry
	}
	if last.status.OK() && last.step.line.Command == "apply" && len(last.log.Started) == 0 {
		// Under -concise the engine prints no steps. A success has made all that was planned.
		last.log.Started = stepsOf(last.log.Planned)
		last.log.Completed = last.log.Started
	}
	if last.step.stage == nil && !s.takeOver(last) {
		return nil
	}
	stage := s.record(last)
	switch {
	case last.step.line.Command == "plan":
		withheld := len(last.report.Withheld)+len(last.report.Shielded) > 0
		s.stages.More = len(stage.Targets) > 0 || withheld && len(stage.Applies) > 0
		return s.end("")
	case isDeclined(last) && s.offered && s.succeeded:
		s.ending.Status, s.stages.More = supervise.Status{}, true
		return s.end("")
	case isDeclined(last) && stage.Number == 1 && len(stage.Targets) == 0:
		return s.end("")
	case isDeclined(last):
		return s.end(fmt.Sprintf("stage %d was not approved", stage.Number))
	case s.Worker.Context().Err() != nil:
		return s.end("the run was interrupted")
	case last.surveyed != nil:
		return s.chooseStage(last.surveyed)
	case !last.status.OK() && (s.final || !mayBeCuredByPlanning(last)):
		return s.fail(stage)
	case s.final, len(last.log.Started) == 0 && len(stage.Targets) == 0:
		return s.end("") // nothing was applied, so nothing can have come back
	}
	s.succeeded = s.succeeded || last.status.OK() && len(stage.Targets) == 0
	s.noteStateVersion()
	return s.chooseStage(nil)
}

// takeOver reports whether the command as it was typed has left something that stages would see to.
func (s *stager) takeOver(typed *outcome) bool {
	if typed.surveyed != nil {
		if len(s.choose(typed.surveyed).Waits) == 0 {
			return false
		}
		say("this cannot be planned in one go. Going on in stages, each with its own plan and question.")
		return true
	}
	if !metFault(typed) || !typed.status.OK() && !mayBeCuredByPlanning(typed) {
		return false
	}
	say("planning what is left. The engine will ask before it applies that.")
	s.surveyed = &rehearse.Survey{Plan: typed.plan}
	return true
}

// record notes what a stage has done, and returns it.
func (s *stager) record(last *outcome) report.Stage {
	stage := report.Stage{Number: 1}
	if last.step.stage != nil {
		stage = *last.step.stage
	}
	if !last.summarized {
		return stage
	}
	s.addedMoves = nil
	stage.Applies = changedAddresses(last.log)
	stage.Applied = last.status.OK() && last.step.line.Command == "apply"
	if !stage.Applied {
		stage.Done = doneAddresses(last.log)
	}
	s.stages.List = append(s.stages.List, stage)
	s.history.Record(s.surveyed.Plan, last.log)
	changed := last.log.Started
	if last.step.line.Command == "plan" {
		changed = last.log.Planned
	}
	s.replacements.record(s.Graph, s.surveyed, addressesIn(changed))
	return stage
}

func isDeclined(o *outcome) bool {
	return o.status.Code == 1 && o.log.Asked && len(o.log.Started)+len(o.log.Errors) == 0
}

// mayBeCuredByPlanning reports whether an apply has got somewhere, and has failed only on an inconsistent plan.
func mayBeCuredByPlanning(o *outcome) bool {
	return metFault(o) && !failedOtherwise(o) && len(o.log.Completed) > 0
}

func (s *stager) fail(stage report.Stage) *step {
	if len(s.addedMoves) > 0 {
		s.warnFirst(fmt.Sprintf("the engine allows no stage that leaves out a pending move (%s), and that cannot be "+
			"planned yet. Apply the move by itself first, or make it with \"state mv\"", report.Names(s.addedMoves, 5)))
	}
	if len(s.stages.List) == 0 || stage.Number == 1 && len(stage.Targets) == 0 {
		return s.end("") // it has been an ordinary run, and the engine has said it all
	}
	return s.end(fmt.Sprintf("stage %d has failed", stage.Number))
}

// end ends the command. stopped is why it does so before all is done, if it does.
func (s *stager) end(stopped string) *step {
	s.stages.Stopped, s.stages.More = stopped, s.stages.More || stopped != ""
	s.ending.Report.Stages = &s.stages
	s.ending.Report.Warnings = append(s.ending.Report.Warnings, s.replacements.warnings(stopped != "")...)
	// A follow-up that nobody asked for does not fail a command by not being made.
	if stopped != "" && s.ending.Status.OK() && (!s.offered || !s.succeeded) {
		s.ending.Status = session.Failure
	}
	return nil
}

// withMoves tries a stage again if the engine wants more targets, for moves that the survey did not come to.
func (s *stager) withMoves(last *outcome) *step {
	stage := last.step.stage
	if stage == nil || len(stage.Targets) == 0 || len(last.log.Errors) != 1 {
		return nil
	}
	targets := report.Unique(stage.Targets, last.log.Errors[0].MissingTargets)
	if len(targets) == len(stage.Targets) {
		return nil
	}
	say("adding those targets to this stage.")
	s.addedMoves = last.log.Errors[0].MissingTargets
	return s.stageStep(targets, stage.Waits)
}
