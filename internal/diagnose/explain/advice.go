package explain

import (
	"slices"
	"strings"

	"github.com/steadyplan/steadyplan/internal/diagnose/enginelog"
	"github.com/steadyplan/steadyplan/internal/diagnose/foresee"
	"github.com/steadyplan/steadyplan/internal/report"
)

// advise notes a command for the finding, and spells it for a sentence. Every command in advice goes through
// here, in the order in which it is to be run.
func (c *cause) advise(use report.Use, command report.Command) string {
	if !slices.ContainsFunc(c.commands, func(other report.Command) bool { return other.Line == command.Line }) {
		c.commands = append(c.commands, command.For(use))
	}
	return command.Quoted()
}

// advice says what to do about a cause.
func (r *run) advice(c *cause) string {
	switch c.class {
	case ResultObjectAbsent:
		return r.absentAdvice(c)
	case ResultValueChanged:
		return r.resultAdvice(c)
	case LateReplace:
		return r.lateReplaceAdvice(c)
	case UpstreamStale, UpstreamNormalised, StaleReader:
		return r.upstreamAdvice(c)
	case UpstreamOverwritten:
		return r.overwrittenAdvice(c)
	case ChangedAction:
		return sentences(r.reviewAgain(c), reportTo(c))
	case CoreBug:
		return sentences(r.cannotPrevent(c), r.reviewAgain(c),
			"Upgrade Terraform or OpenTofu, and report the fault there if it stays.")
	case ConfigFileChanged:
		return r.unpreventable(c,
			"write the file before the plan, or take its content from the resource that writes it.")
	case InconsistentFunction:
		return r.unpreventable(c, "keep the function's result in a resource such as terraform_data.")
	case DeferredDataSource:
		avoid := "refer to the resource itself, or remove the depends_on or the unknown argument that delays the read."
		return sentences(r.unpreventable(c, avoid), r.howToNameCulprit(c))
	case SchemaChanged:
		return r.unpreventable(c, "apply what changes the schema before you plan the objects that follow it.")
	case InvalidPlan:
		return r.invalidPlanAdvice(c)
	default:
		return r.providerAdvice(c)
	}
}

// unpreventable is the advice for a cause that lies outside every plan.
func (r *run) unpreventable(c *cause, avoid string) string {
	opening := "To avoid it, "
	if c.isUnsure() {
		opening = "If that is the cause, "
	}
	return sentences(r.cannotPrevent(c), r.carryOn(c), opening+avoid)
}

// cannotPrevent is for a user who has yet to try steadyplan, and whom a mere guess should not put off.
func (r *run) cannotPrevent(c *cause) string {
	if r.Guarded || c.isUnsure() {
		return ""
	}
	return "steadyplan cannot prevent this."
}

// carryOn says how to get the rest of the plan applied.
func (r *run) carryOn(c *cause) string {
	switch {
	case c.class == StaleReader:
		return sentences("Run "+c.advise(report.Next, r.Commands.Apply())+" again to bring the readers up to date.",
			r.varsReminder())
	case r.Finishing:
		return sentences("If -finish stops short, run "+c.advise(report.Next, r.Commands.Apply())+
			" and review the new plan.", r.varsReminder())
	case r.Guarded:
		return sentences("Run "+c.advise(report.Next, r.Commands.Apply())+" again for the rest.", r.varsReminder(),
			"With "+c.advise(report.Instead, r.Commands.Apply("-finish"))+
				", a run carries on by itself within the approved plan.")
	default:
		return c.advise(report.Instead, r.Commands.Apply("-finish")) + " carries on after it, within the approved plan."
	}
}

func (r *run) reviewAgain(c *cause) string {
	apply := c.advise(report.Next, r.Commands.Apply())
	return sentences("Run "+apply+", and review the new plan before you approve it.", r.varsReminder())
}

// varsReminder goes with a command that plans.
func (r *run) varsReminder() string {
	if r.SavedPlan != "" {
		return "Give it the variables that the plan was made with."
	}
	return r.Commands.VarsReminder()
}

// switchOn is for a fault that one of some repairs might have prevented.
func (r *run) switchOn(repairs ...string) string {
	off := slices.DeleteFunc(repairs, func(repair string) bool { return !slices.Contains(r.Off, repair) })
	if len(off) == 0 {
		return ""
	}
	return "Switch on the repairs that are off: " + strings.Join(off, ", ") + "."
}

// planWithUs is for such a fault in a saved plan. No plan file tells who made it, but it may show that it
// lacks a repair.
func (r *run) planWithUs(c *cause) string {
	if r.SavedPlan == "" {
		return ""
	}
	command := c.advise(report.Instead, r.Commands.SavePlan(r.SavedPlan))
	if lacks := r.lacksAt(c); len(lacks) > 0 {
		return "The saved plan " + foresee.Origin(lacks) + ". Make plans with " + command + "."
	}
	return "If the saved plan was made without steadyplan, it had none of the repairs: make plans with " + command + "."
}

func reportTo(c *cause) string {
	if c.provider == "" {
		return "Report it to the provider."
	}
	return "Report it to the " + providerName(c.provider) + " provider."
}

func (r *run) howToNameCulprit(c *cause) string {
	if c.culprit != "" || r.knows(c.errors[0].Address) {
		return ""
	}
	return "To name the culprit, explain this log in the configuration's directory, or make one with TF_LOG=WARN."
}

func (r *run) upstreamAdvice(c *cause) string {
	for _, contradiction := range c.contradictions {
		if contradiction.Difference != nil && !contradiction.Difference.Computed {
			return r.readerAdvice(c)
		}
		if contradiction.Withheld != "" {
			return sentences("The attribute could not be planned as unknown: "+contradiction.Withheld+".", r.carryOn(c))
		}
	}
	switch {
	case c.allRuled() && c.class == StaleReader:
		return r.carryOn(c) // the rule may have worked, with the reader's plan kept so as not to replace it
	case c.allRuled():
		return sentences("A rule already covers this attribute, but the plan left it known.",
			r.planWithUs(c), r.carryOn(c))
	case r.Guarded:
		return sentences(r.switchOn(report.Rules),
			"Run "+c.advise(report.Next, r.Commands.Learn())+", which adds a rule that prevents this from now on.",
			r.carryOn(c))
	}
	opening := "steadyplan prevents this with a rule."
	if c.isUnsure() {
		opening = "If that is the cause, steadyplan prevents it with a rule."
	}
	return sentences(opening,
		"Use "+c.advise(report.Next, r.Commands.Apply())+"; if no built-in rule covers it, it fails once more, and "+
			c.advise(report.Optional, r.Commands.Learn())+" then adds one.",
		r.howToNameCulprit(c))
}

// overwrittenAdvice leaves -finish out: the next plan takes the value back, which was never approved.
func (r *run) overwrittenAdvice(c *cause) string {
	configure := "Configure the value that " + c.advise(report.Optional, r.Commands.StateShow(c.culprit)) +
		" shows, or each plan may want to change it back."
	isChecked := func(seen Contradiction) bool { return seen.Difference != nil }
	learn := ""
	if r.Guarded && !c.allRuled() && !slices.ContainsFunc(c.contradictions, isChecked) {
		learn = "Until then, " + c.advise(report.Next, r.Commands.Learn()) + " keeps its readers from failing."
	}
	return sentences(configure, learn, r.reviewAgain(c), reportTo(c))
}

// providerAdvice is for the faults of a plan that the guard means to repair.
func (r *run) providerAdvice(c *cause) string {
	pin := ""
	if c.class == ImpurePlan {
		pin = "If the provider looks something up, such as a version, pin that."
	}
	switch {
	case r.Guarded:
		return sentences(r.switchOn(report.Restore, report.WhatIf, report.Rules), r.planWithUs(c), r.carryOn(c),
			pin, reportTo(c))
	case c.isUnsure():
		return sentences("Use "+c.advise(report.Instead, r.Commands.Apply("-finish"))+".",
			"It prevents most faults of this family, and carries on after the others, within the approved plan.", pin)
	case c.class == ImpurePlan:
		return sentences("steadyplan prevents this where chance is the cause, but not where the world changes "+
			"during apply.", r.carryOn(c), pin)
	default:
		return sentences(r.prevents(c), reportTo(c))
	}
}

func (r *run) prevents(c *cause) string {
	return "steadyplan prevents this: use " + c.advise(report.Instead, r.Commands.Apply()) +
		" in place of terraform or tofu."
}

// invalidPlanAdvice goes by what the provider made of the configured value.
func (r *run) invalidPlanAdvice(c *cause) string {
	e := c.errors[0]
	remedy := "Change the argument so that it agrees with what the provider has planned."
	switch {
	case e.Shape.Placeholder && r.Guarded:
		return sentences(r.switchOn(report.Restore), r.sourcesFirst(c, report.Next), r.varsReminder(), reportTo(c))
	case e.Shape.Placeholder:
		return sentences(r.prevents(c), reportTo(c))
	case e.Reason == enginelog.ValueToNull:
		remedy = "Remove the argument, or set it to null. If you need it, see whether it goes with another that " +
			"is not set."
	case e.Reason == enginelog.NullToValue:
		remedy = "Set the argument to the value that the provider has planned."
	}
	return sentences(r.cannotPrevent(c),
		"Nothing was applied for this resource, and planning again gives the same error.",
		remedy, "Or try another version of the provider.", reportTo(c))
}
