package report

import "slices"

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

func (c Commands) spell(words ...[]string) string {
	return c.Shell.Command("steadyplan", slices.Concat(c.Global, slices.Concat(words...))...)
}

// Untaint keeps a tainted object.
func (c Commands) Untaint(address string) string {
	return c.spell([]string{"untaint"}, c.StateFlags, []string{address})
}

// StateShow prints an object as the state holds it.
func (c Commands) StateShow(address string) string {
	return c.spell([]string{"state", "show"}, c.StateFlags, []string{address})
}

// Import brings an object into the state. The user has to fill in its ID.
func (c Commands) Import(address string) string {
	return c.spell([]string{"import"}, c.StateFlags, c.VarFileFlags, []string{address, "ID"})
}

// Replace plans the replacement of an object, and asks for approval.
func (c Commands) Replace(address string) string {
	return c.spell([]string{"apply"}, c.StateFlags, c.VarFileFlags, []string{"-replace=" + address})
}

// ApplyOnly applies some resources ahead of the rest.
func (c Commands) ApplyOnly(addresses []string) string {
	var targets []string
	for _, address := range addresses {
		targets = append(targets, "-target="+address)
	}
	return c.spell([]string{"apply"}, c.StateFlags, c.VarFileFlags, targets)
}

// ApplyInStages applies everything, in as many stages as that takes.
func (c Commands) ApplyInStages() string {
	return c.spell([]string{"apply", "-stages"}, c.StateFlags, c.VarFileFlags)
}

// Show prints a saved plan.
func (c Commands) Show(file string) string { return c.spell([]string{"show", file}) }

// ApplySaved applies one.
func (c Commands) ApplySaved(file string) string {
	return c.spell([]string{"apply"}, c.StateFlags, []string{file})
}

// Learn adds rules from the last failure.
func (c Commands) Learn(flags ...string) string { return c.spell([]string{"learn"}, flags) }

// VarsReminder returns the sentence that goes with a command that plans, if the run had -var flags.
func (c Commands) VarsReminder() string {
	if !c.HadVars {
		return ""
	}
	return "Add the -var flags that you gave this run."
}
