package report

import (
	"cmp"
	"slices"
)

// Commands spells the commands that advice recommends, so that they act on the same directory and
// state as the run did. The zero value is for a POSIX shell and a run without flags.
type Commands struct {
	Shell Shell
	// Global holds the words before the subcommand, such as -chdir=DIR.
	Global []string
	// StateFlags choose the state file, and VarFileFlags the files of variables.
	StateFlags, VarFileFlags []string
	// HadVars says that the run had -var flags. They hold values, and so are never repeated.
	HadVars bool
}

// Command is one command of steadyplan's that some advice names.
type Command struct {
	// Args follow the program's name, and Line is the whole as the user's shell takes it.
	Args []string `json:"args"`
	Line string   `json:"line"`
	Use  Use      `json:"use"`
	// Placeholder is the argument that the user has to fill in, if there is one.
	Placeholder string `json:"placeholder,omitempty"`
}

// Use tells when to run a command.
type Use string

// The uses.
const (
	// Next is for the commands that get past the failure, in their order.
	Next Use = "next"
	// Instead is for one to give another time, before or in place of the command that has failed.
	Instead Use = "instead"
	// Optional is for one that only shows something, or that takes a decision of the user's.
	Optional Use = "optional"
)

// The words that stand for what a command's speller cannot know.
const (
	anyAddress = "ADDRESS"
	anyID      = "ID"
)

// For returns the command with its use.
func (c Command) For(use Use) Command {
	c.Use = use
	return c
}

// Quoted spells the command for a sentence.
func (c Command) Quoted() string { return "`" + c.Line + "`" }

func (c Commands) spell(words ...[]string) Command {
	args := slices.Concat(c.Global, slices.Concat(words...))
	return Command{Args: args, Line: c.Shell.Command("steadyplan", args...)}
}

// about spells a command that names an object, whose address a mangled log may not tell.
func (c Commands) about(address string, words []string, flag string) Command {
	command := c.spell(words, []string{flag + cmp.Or(address, anyAddress)})
	if address == "" {
		command.Placeholder = anyAddress
	}
	return command
}

// Untaint keeps a tainted object.
func (c Commands) Untaint(address string) Command {
	return c.about(address, slices.Concat([]string{"untaint"}, c.StateFlags), "")
}

// StateShow prints an object as the state holds it.
func (c Commands) StateShow(address string) Command {
	return c.about(address, slices.Concat([]string{"state", "show"}, c.StateFlags), "")
}

// Import brings an object into the state. The user has to fill in its ID.
func (c Commands) Import(address string) Command {
	command := c.spell([]string{"import"}, c.StateFlags, c.VarFileFlags, []string{cmp.Or(address, anyAddress), anyID})
	command.Placeholder = anyID
	return command
}

// Replace plans the replacement of an object, and asks for approval.
func (c Commands) Replace(address string) Command {
	return c.about(address, slices.Concat([]string{"apply"}, c.StateFlags, c.VarFileFlags), "-replace=")
}

// Apply plans, asks for approval and applies.
func (c Commands) Apply(flags ...string) Command {
	return c.spell([]string{"apply"}, flags, c.StateFlags, c.VarFileFlags)
}

// ApplyOnly applies some resources ahead of the rest.
func (c Commands) ApplyOnly(addresses []string) Command {
	var targets []string
	for _, address := range addresses {
		targets = append(targets, "-target="+address)
	}
	return c.spell([]string{"apply"}, c.StateFlags, c.VarFileFlags, targets)
}

// ApplyInStages applies everything, in as many stages as that takes.
func (c Commands) ApplyInStages() Command { return c.Apply("-stages") }

// SavePlan makes a plan, and saves it.
func (c Commands) SavePlan(file string) Command {
	return c.spell([]string{"plan"}, c.StateFlags, c.VarFileFlags, []string{"-out=" + file})
}

// Show prints a saved plan.
func (c Commands) Show(file string) Command { return c.spell([]string{"show", file}) }

// ApplySaved applies one.
func (c Commands) ApplySaved(file string) Command {
	return c.spell([]string{"apply"}, c.StateFlags, []string{file})
}

// Learn adds rules from the last failure.
func (c Commands) Learn(flags ...string) Command { return c.spell([]string{"learn"}, flags) }

// VarsReminder returns the sentence that goes with a command that plans, if the run had -var flags.
func (c Commands) VarsReminder() string {
	if !c.HadVars {
		return ""
	}
	return "Add the -var flags that you gave this run."
}
