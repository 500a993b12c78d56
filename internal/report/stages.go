package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// This file words the stages of a command.

// Stages tells of a command that applies in stages, or plans one.
type Stages struct {
	List []Stage `json:"list"`
	// More says that something is left for another plan and apply.
	More bool `json:"more"`
	// Stopped says why the command has ended before all was done.
	Stopped string `json:"stopped,omitempty"`
	// Recurring says that a change which comes back was among the reasons.
	Recurring bool `json:"recurring,omitempty"`
}

// Stage is one run of the engine. The last has no targets of ours, and nothing that waits.
type Stage struct {
	Number  int      `json:"number"`
	Targets []string `json:"targets,omitempty"`
	// Applies lists what its plan changes, and Applied says that all of that has been done.
	Applies []string `json:"applies"`
	Applied bool     `json:"applied"`
	// Done lists the part that has been, if that is not all.
	Done  []string `json:"done,omitempty"`
	Waits []Wait   `json:"waits,omitempty"`
}

// Wait is some resources that are left to a later stage, until others have been applied.
type Wait struct {
	Addresses []string   `json:"addresses"`
	For       []string   `json:"for"`
	Reason    WaitReason `json:"reason"`
}

// WaitReason is why something has to wait. It is also the class of a finding that says so.
type WaitReason string

// The reasons to wait.
const (
	InstancesUnknown WaitReason = "instances-unknown"
	SettingsUnknown  WaitReason = "provider-config-unknown"
	FileNotWritten   WaitReason = "provider-config-file-missing"
	CannotPlanYet    WaitReason = "cannot-plan-yet"
	MayBeReplaced    WaitReason = "late-replace"
	ValueMayChange   WaitReason = "value-may-change"
)

var waitWords = map[WaitReason]string{
	InstancesUnknown: "its count, for_each or import is not known yet",
	SettingsUnknown:  "its provider's settings are not known yet",
	FileNotWritten:   "its provider's settings name a file that is still to be written",
	CannotPlanYet:    "its provider cannot plan it yet",
	MayBeReplaced:    "a value that is not known yet decides whether it is replaced",
	ValueMayChange:   "it reads a value that may turn out otherwise than planned",
}

func (w Wait) String() string {
	sources := cmp.Or(Names(countFleets(w.For), maxBlocks), "another resource")
	waiting := Names(countFleets(w.Addresses), maxBlocks)
	if len(w.Addresses) > 1 {
		waiting = "Each of " + waiting
	}
	return fmt.Sprintf("%s waits for %s: %s.", waiting, sources, waitWords[w.Reason])
}

// Finding words a wait for a run that has failed for want of stages.
func (w Wait) Finding(commands Commands) Finding {
	command := commands.ApplyInStages().For(Next)
	advice := "Run " + command.Quoted() + ", which applies what is waited for first, and then the rest."
	if w.Reason == CannotPlanYet {
		advice = "If the engine's error is about something that this would provide, run " +
			command.Quoted() + ", which applies it first."
	}
	return Finding{
		Class: string(w.Reason), Culprit: cmp.Or(w.For...), Affected: w.Addresses, Summary: w.String(),
		Unsure: w.Reason == CannotPlanYet, Run: []Command{command},
		Advice: strings.TrimSpace(advice + " " + commands.VarsReminder()),
	}
}

// isOneOfSeveral is false for a command that has taken a single run, of which there is nothing to say.
func (s *Stages) isOneOfSeveral() bool {
	return s != nil && slices.ContainsFunc(s.List, func(stage Stage) bool {
		return stage.Number > 1 || len(stage.Waits) > 0
	})
}

func (t *text) stages(s *Stages) {
	if !s.isOneOfSeveral() {
		return
	}
	for _, stage := range s.List {
		t.gap()
		t.colouredLine(bold, "Stage %d applies %s%s", stage.Number, Count(len(stage.Applies), "change"),
			prefixed(": ", Names(countFleets(stage.Applies), maxBlocks)))
		each(t, stage.Waits, "  And %d more wait. STEADYPLAN_REPORT=FILE writes them all.", func(w Wait) {
			t.line("  %s", w)
		})
		if len(stage.Targets) > 0 {
			t.colouredLine(yellow, "  Later stages have not been planned yet, and may replace things.")
		}
	}
}

func (t *text) stagesOutcome(s *Stages) {
	if s == nil || s.Stopped == "" && !s.isOneOfSeveral() {
		return
	}
	var done []string
	applied := 0
	for _, stage := range s.List {
		if stage.Applied {
			done, applied = append(done, stage.Applies...), applied+1
		}
		done = append(done, stage.Done...)
	}
	switch {
	case s.Stopped != "":
		t.line("steadyplan: stopped after %s: %s.", Count(applied, "whole stage"), s.Stopped)
		t.field("applied", Names(countFleets(Unique(done)), maxBlocks))
		t.field("left", Names(countFleets(s.left()), maxBlocks))
		if s.Recurring {
			t.line("  Mend the change that comes back. The same command then carries on from here.")
		} else {
			t.line("  The same command carries on from here.")
		}
	case !s.More && applied > 1:
		t.line("steadyplan: finished in %s.", Count(applied, "stage"))
	}
}

// left lists what the last stage has not applied, and what waits for it.
func (s *Stages) left() []string {
	if len(s.List) == 0 {
		return nil
	}
	last := s.List[len(s.List)-1]
	var left []string
	if !last.Applied {
		isDone := func(address string) bool { return slices.Contains(last.Done, address) }
		left = slices.DeleteFunc(slices.Clone(last.Applies), isDone)
	}
	for _, wait := range last.Waits {
		left = Unique(left, wait.Addresses)
	}
	return left
}
