// Package run carries out one guarded command, and does the printing.
//
// The command that the user typed is one run of the engine, with those arguments. The engine takes the
// lock, asks its question and applies its own plan. Whether another run follows is up to an approver:
// ordinarily none does. With -finish one may that stays within the approved plan (finish.go), and with
// stages one that the engine asks about as it did about the first (stages.go).
//
// Package cli calls it. It leaves providers to package session, and plans to the guard.
package run

import (
	"fmt"
	"os"
	"runtime"

	"golang.org/x/term"

	"github.com/steadyplan/steadyplan/internal/diagnose/learn"
	"github.com/steadyplan/steadyplan/internal/report"
	"github.com/steadyplan/steadyplan/internal/run/session"
	"github.com/steadyplan/steadyplan/internal/run/supervise"
	"github.com/steadyplan/steadyplan/internal/tf/engine"
)

// Options are steadyplan's own flags.
type Options struct {
	Finish bool
	Stages Staging
}

// Staging says when to apply in stages.
type Staging uint8

// The choices.
const (
	// StagesAtTerminal goes on in stages only after an interactive apply that has left something to do.
	StagesAtTerminal Staging = iota
	StagesOn
	StagesOff
)

// Ending is how a command ended.
type Ending struct {
	Status supervise.Status
	// Report covers every run of the engine. Its changes to a plan have been shown; the rest has not.
	Report report.Report
	// Warned holds the warnings that were shown before the engine ran.
	Warned []string
	// Coverage tells whether the command was guarded.
	Coverage report.Coverage
}

// command is one guarded command.
type command struct {
	*session.Session
	Options
	ending Ending
	// commands spells those that advice recommends.
	commands report.Commands
	// observations are what "steadyplan learn" can make rules of.
	observations []learn.Observation
}

// approver says what may follow a run of the engine.
type approver interface {
	// first returns the run to begin with, given the command as it was typed.
	first(typed *step) *step
	// next returns the run that is to follow, or nil. It may amend the command's ending.
	next(last *outcome) *step
}

// onlyAsTyped approves nothing but the command itself.
type onlyAsTyped struct{ *command }

func (onlyAsTyped) first(typed *step) *step { return typed }

func (a onlyAsTyped) next(last *outcome) *step {
	a.adviseStages(last)
	return nil
}

func (c *command) chooseApprover(typed *step) approver {
	isInteractive := typed.line.Command == "apply" && !typed.line.Bool("auto-approve") && c.isAtTerminal()
	switch {
	case typed.route == rehearsed && c.Stages == StagesOn:
		c.Finish = false
		return newStager(c, false)
	case c.Finish:
		return &finisher{onlyAsTyped: onlyAsTyped{c}}
	case typed.route == rehearsed && c.Stages == StagesAtTerminal && isInteractive:
		return newStager(c, true)
	}
	return onlyAsTyped{c}
}

// isAtTerminal reports whether there is someone whom the engine could ask one more question.
func (c *command) isAtTerminal() bool {
	return c.Line.MayAsk(c.Env) && term.IsTerminal(int(os.Stdin.Fd())) && term.IsTerminal(int(os.Stdout.Fd()))
}

// Command runs the session's command line.
func Command(s *session.Session, options Options) (Ending, error) {
	c := &command{Session: s, Options: options, ending: Ending{Status: session.Failure}}
	c.warnFirst(s.Warnings...)
	typed, err := c.typedStep()
	if err != nil {
		c.ending.Coverage.Verdict = report.NothingToCheck
		return c.ending, err
	}
	err = c.runFrom(typed)
	c.ending.Coverage = c.coverage(typed)
	return c.ending, err
}

// runFrom runs the command as it was typed, and whatever may follow.
func (c *command) runFrom(typed *step) error {
	approver := c.chooseApprover(typed)
	for next := approver.first(typed); next != nil; {
		last, err := c.run(next)
		c.ending.Status = last.status
		c.ending.Report = report.Merge(c.ending.Report, last.report)
		if err != nil {
			return err
		}
		next = approver.next(last)
	}
	return nil
}

// warnFirst gives warnings at once, because the user should have them before the engine runs.
func (c *command) warnFirst(warnings ...string) {
	c.ending.Warned = append(c.ending.Warned, warnings...)
	_ = report.Report{Warnings: warnings}.WriteOutcome(os.Stderr) // there is nowhere else to say it
}

// say writes to standard error, so that standard output stays the engine's.
func say(text string) { fmt.Fprintln(os.Stderr, "\nsteadyplan: "+report.Inert(text)) }

// withoutPanic makes a report. A fault in doing so must not hide how the engine ended, or stop it.
func withoutPanic(makeReport func() report.Report) (r report.Report) {
	defer func() {
		// The panic's own text may hold a value, so only its type is kept.
		if cause := recover(); cause != nil {
			r = report.Report{Warnings: []string{fmt.Sprintf("steadyplan failed while summing this run up (panic of "+
				"type %T). The engine's output and exit status stand. Please report this to steadyplan", cause)}}
		}
	}()
	return makeReport()
}

// CommandsFor returns the speller of the commands that follow on from a command line.
func CommandsFor(line engine.CommandLine, env engine.Env) report.Commands {
	commands := report.Commands{Shell: report.UserShell(runtime.GOOS, env.Get), Global: line.Global}
	for _, flag := range line.Flags {
		switch flag.Name {
		case "var":
			commands.HadVars = true
		case "var-file":
			commands.VarFileFlags = append(commands.VarFileFlags, flag.Words...)
		}
	}
	if state, _ := line.Afterwards().Value("state"); state != "" {
		commands.StateFlags = []string{"-state=" + state}
	}
	return commands
}
