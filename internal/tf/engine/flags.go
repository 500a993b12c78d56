package engine

import (
	"fmt"
	"slices"
	"strconv"
)

// This file sorts the flags of plan and apply by what they are about.

var (
	// VariableFlags give variables their values.
	VariableFlags = []string{"var", "var-file"}
	// TargetFlags choose the resources that a plan covers.
	TargetFlags = []string{"target", "target-file", "exclude", "exclude-file"}
	// PlanningFlags decide, with the variables and the state, what is planned. A saved plan has no use for them.
	PlanningFlags = append(
		[]string{"replace", "refresh", "minimal-refresh", "destroy", "refresh-only", "invoke"}, TargetFlags...)
	// ApplyingFlags are those that plan does not take.
	ApplyingFlags = []string{"auto-approve", "backup", "state-out", "suppress-forget-errors"}

	// outputFlags change only what is shown, saved or asked.
	outputFlags = []string{
		"compact-warnings", "concise", "consolidate-errors", "consolidate-warnings", "deprecation",
		"detailed-exitcode", "input", "json", "json-into", "no-color", "out", "show-sensitive",
	}
	lockFlags = []string{"lock", "lock-timeout"}
	// repeatedFlags make another plan the same plan.
	repeatedFlags = slices.Concat(VariableFlags, PlanningFlags, []string{"state", "parallelism"})
)

// SamePlan returns a plan command that plans what the line does, and has no other effect. It fails on a
// flag that is not known to bear repeating.
func (l CommandLine) SamePlan() (CommandLine, error) {
	others := l.Without(slices.Concat(repeatedFlags, ApplyingFlags, outputFlags, lockFlags)...).Flags
	if len(others) > 0 {
		return l, fmt.Errorf("-%s may not bear repeating", others[0].Name)
	}
	return l.Only(repeatedFlags...).As("plan"), nil
}

// Afterwards returns the line as it must be once it has changed the state.
func (l CommandLine) Afterwards() CommandLine {
	if out, _ := l.Value("state-out"); out != "" {
		return l.Without("state", "state-out").With("state", out)
	}
	return l
}

// PlansNoChange reports whether the command plans no create or update.
func (l CommandLine) PlansNoChange() bool {
	return l.Command == "destroy" || l.Bool("destroy") || l.Bool("refresh-only") || len(l.Values("invoke")) > 0
}

// IsOff reports whether a flag is given and false.
func (l CommandLine) IsOff(name string) bool {
	_, given := l.Value(name)
	return given && !l.Bool(name)
}

// MayAsk reports whether the engine would ask for what it lacks.
func (l CommandLine) MayAsk(env Env) bool {
	on, err := strconv.ParseBool(env.Get("TF_INPUT"))
	return (on || err != nil) && !l.IsOff("input") && !l.Bool("json")
}
