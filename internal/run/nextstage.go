package run

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/steadyplan/steadyplan/internal/diagnose/explain"
	"github.com/steadyplan/steadyplan/internal/diagnose/recurring"
	"github.com/steadyplan/steadyplan/internal/report"
	"github.com/steadyplan/steadyplan/internal/run/approval"
	"github.com/steadyplan/steadyplan/internal/run/rehearse"
	"github.com/steadyplan/steadyplan/internal/run/stage"
	"github.com/steadyplan/steadyplan/internal/run/supervise"
	"github.com/steadyplan/steadyplan/internal/tf/engine"
	"github.com/steadyplan/steadyplan/internal/tf/plan"
)

// This file picks the next stage, or finds that there is none.

// chooseStage makes a survey of what is left, unless it is given one.
func (s *stager) chooseStage(survey *rehearse.Survey) *step {
	isFirst := len(s.stages.List) == 0
	if !s.IsSameWorkspace() {
		return s.end("another workspace has been selected meanwhile")
	}
	if survey == nil {
		var err error
		survey, err = s.survey(s.wholeLine())
		switch {
		case s.Worker.Context().Err() != nil:
			s.ending.Status = s.Worker.Interrupted()
			return s.end("the run was interrupted")
		case err != nil && isFirst:
			s.warnFirst("this run has only one stage, because steadyplan cannot plan ahead: " + err.Error())
			s.final = true
			return s.stageStep(nil, nil)
		case err != nil:
			return s.end("steadyplan cannot plan the rest: " + err.Error())
		}
	}
	if s.replacements.reveal(survey) {
		return s.chooseStage(nil) // they change what follows from them
	}
	s.surveyed = survey
	choice := s.choose(survey)
	if survey.Failed && len(choice.Waits) == 0 {
		// The engine shows its errors best. Its plan fails as a whole, so nothing is applied.
		s.adviseDependsOn(survey, choice.Unexplained)
		s.final = true
		return s.stageStep(nil, nil)
	}

	repeats, remaining := s.history.Divide(survey.Plan)
	// A targeted apply does not write every output.
	outputsAreLeft := survey.Plan.ChangesOutputs && !s.succeeded
	if !isFirst && !survey.Failed && len(remaining) == 0 {
		if !outputsAreLeft {
			return s.settle(repeats, "")
		}
		if len(repeats) > 0 {
			return s.outputsStep(repeats)
		}
	}
	if len(s.stages.List) == maxStages {
		return s.end(fmt.Sprintf("that is the most that one command applies (%d)", maxStages))
	}
	targets := choice.Targets
	if len(repeats) > 0 {
		if len(targets) == 0 {
			targets = remaining
		}
		if targets = stage.Without(s.Graph, targets, addressesOf(repeats)); len(targets) == 0 {
			s.stages.Recurring = !slices.ContainsFunc(repeats, hasFailed)
			return s.settle(repeats, "what is left depends on a change that this command has made already")
		}
	}
	if len(targets) == 0 {
		return s.stageStep(nil, nil)
	}
	return s.stageStep(s.spellTargets(targets, choice.Waits), stage.Describe(choice.Waits))
}

// outputsStep writes the outputs, without the changes that have come back and that an ordinary apply would repeat.
func (s *stager) outputsStep(repeats []approval.Repeat) *step {
	say("writing the outputs that no stage has covered, with -refresh-only.")
	s.settling = repeats
	line := s.wholeLine().Without("replace", "refresh", "minimal-refresh").With("refresh-only", "true")
	return &step{line: line, env: s.Env, route: unrepaired}
}

// settleAfterOutputs ends the command after outputsStep.
func (s *stager) settleAfterOutputs(last *outcome) *step {
	if !last.status.OK() {
		return s.settle(s.settling, "the outputs have not been written")
	}
	return s.settle(s.settling, "")
}

func (s *stager) spellTargets(targets []*plan.Change, waits []stage.Wait) []string {
	all := s.surveyed.Plan
	if s.Line.Command == "plan" {
		// The next stage is another command, which will not know what this one has triggered.
		followers := stage.Followers(s.Graph, all, stage.WithDependencies(s.Graph, targets, all))
		targets = report.Unique(targets, stage.Without(s.Graph, followers, stage.Waiting(waits)))
	}
	if len(s.Line.Only(engine.TargetFlags...).Flags) == 0 {
		return stage.Addresses(targets, all, true)
	}
	// A whole block, named or brought in, could have an instance that the user's own targets leave out.
	return stage.Addresses(stage.WithDependencies(s.Graph, targets, all), all, false)
}

func addressesOf(repeats []approval.Repeat) []string {
	addresses := make([]string, len(repeats))
	for i, repeat := range repeats {
		addresses[i] = repeat.Address.String()
	}
	return addresses
}

func hasFailed(repeat approval.Repeat) bool { return repeat.Failed || repeat.Reason == plan.Tainted }

// settle ends the command at a plan that it may not apply, and names the changes that have come back.
func (s *stager) settle(repeats []approval.Repeat, stopped string) *step {
	var changes []recurring.Change
	for _, repeat := range repeats {
		if hasFailed(repeat) {
			stopped = fmt.Sprintf("the next would %s %s, whose last change has failed", repeat.Action, repeat.Address)
			continue
		}
		changes = append(changes, recurring.Change{
			Now: repeat.Change, Earlier: repeat.Earlier, UndoneBy: repeat.UndoneBy,
			Type: s.ResourceType(repeat.Provider, repeat.Address.Type),
		})
	}
	r := &s.ending.Report
	if stopped == "" {
		// These told of what a later stage has done.
		s.ending.Status, r.Progress = supervise.Status{}, nil
		isStale := func(f report.Finding) bool { return f.Class == explain.StaleReader }
		r.Findings = slices.DeleteFunc(r.Findings, isStale)
	}
	r.Findings = append(recurring.Findings(changes, s.Graph), r.Findings...)
	return s.end(stopped)
}

// wholeLine is the user's command as it must be by now.
func (s *stager) wholeLine() engine.CommandLine {
	if len(s.stages.List) == 0 {
		return s.Line
	}
	// The backup is to stay that of the state before the whole command.
	line := s.Line.Afterwards().Without("backup").With("backup", "-")
	return line.Without("replace").With("replace", s.replacements.due...)
}

// stageStep returns the run of a stage. Its targets lie within the user's own, and take their place.
func (s *stager) stageStep(targets []string, waits []report.Wait) *step {
	next := &step{
		line: s.wholeLine(), env: s.Env, route: rehearsed, forbids: s.history.Forbidden,
		stage: &report.Stage{Number: len(s.stages.List) + 1, Targets: targets, Waits: waits},
	}
	if len(targets) > 0 {
		next.line = next.line.Without(engine.TargetFlags...).With("target", targets...)
	}
	// Someone who is asked sees in the plan what another run has done.
	if next.stage.Number > 1 && s.Line.Bool("auto-approve") {
		next.precondition = s.checkState
	}
	return next
}

var errStateChanged = errors.New("another run has changed the state since the last stage")

func (s *stager) checkState() error {
	now, err := s.ReadStateVersion()
	if err = cmp.Or(s.stateError, err); err != nil {
		return fmt.Errorf("steadyplan cannot tell whether another run has changed the state: %w", err)
	}
	if now != s.stateVersion {
		return errStateChanged
	}
	return nil
}

// noteStateVersion spares the reading where nobody will compare it.
func (s *stager) noteStateVersion() {
	if s.Line.Bool("auto-approve") {
		s.stateVersion, s.stateError = s.ReadStateVersion()
	}
}
