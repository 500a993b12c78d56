package explain

import (
	"cmp"
	"slices"
)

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
		show := r.Commands.StateShow(cmp.Or(c.culprit, "ADDRESS"))
		return sentences("Configure the value that the provider insists on, which `"+show+"` shows.",
			"Then run `steadyplan apply`.", reportTo(c))
	case ChangedAction:
		return sentences(r.cannotPrevent(),
			"Run `steadyplan apply`, and review the new plan before you approve it.", reportTo(c))
	case CoreBug:
		return sentences(r.cannotPrevent(), "Run `steadyplan apply` and review the new plan.",
			"Upgrade Terraform or OpenTofu, and report the fault there if it stays.")
	case ConfigFileChanged:
		return sentences(r.cannotPrevent(), r.carryOn(),
			"To avoid it, write the file before the plan, or take its content from the resource that writes it.")
	case InconsistentFunction:
		return sentences(r.cannotPrevent(), r.carryOn(),
			"To avoid it, keep the function's result in a resource such as terraform_data.")
	case DeferredDataSource:
		return sentences(r.cannotPrevent(), r.carryOn(),
			"To avoid it, refer to the resource itself, or remove the depends_on or the unknown argument that "+
				"delays the read.", r.howToNameCulprit(c))
	case InvalidPlan:
		return sentences(r.cannotPrevent(),
			"Nothing was applied for this resource, and planning again gives the same error.",
			"Try setting the attribute explicitly, or another version of the provider.", reportTo(c))
	default:
		return r.providerAdvice(c)
	}
}

// preventableAlternative keeps a guess at a class that cannot be prevented from hiding one that can.
func (r *run) preventableAlternative(c *cause) string {
	unpreventable := []string{DeferredDataSource, ConfigFileChanged, ImpurePlan}
	if r.Guarded || !slices.Contains(unpreventable, c.class) {
		return ""
	}
	for _, class := range c.alternatives {
		if class == UnknownLost || class == DerivedFromUnknown || class == DynamicBlock {
			return "If the cause is " + class + " instead, `steadyplan apply` prevents it."
		}
	}
	return ""
}

// cannotPrevent is for a user who has yet to try steadyplan.
func (r *run) cannotPrevent() string {
	if r.Guarded {
		return ""
	}
	return "steadyplan cannot prevent this."
}

// carryOn says how to get the rest of the plan applied.
func (r *run) carryOn() string {
	switch {
	case r.Finishing:
		return "If -finish stops short, run `steadyplan apply` and review the new plan."
	case r.Guarded:
		return "Run `steadyplan apply` again for the rest. " +
			"With `steadyplan apply -finish`, a run carries on by itself within the approved plan."
	default:
		return "`steadyplan apply -finish` carries on after it, within the approved plan."
	}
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
	return "To name the culprit, run `steadyplan explain` in the configuration's directory, " +
		"or give it a log made with TF_LOG=WARN."
}

func (r *run) upstreamAdvice(c *cause) string {
	next := r.carryOn()
	if c.class == StaleReader {
		next = sentences("Run `"+r.Commands.ApplyOnly(nil)+"` again to bring the readers up to date.",
			r.Commands.VarsReminder())
	}
	for _, contradiction := range c.contradictions {
		if contradiction.Difference != nil && !contradiction.Difference.Computed {
			return r.readerAdvice(c, next)
		}
		if contradiction.Withheld != "" {
			return sentences("The attribute could not be planned as unknown: "+contradiction.Withheld+".", next)
		}
	}
	if c.allRuled() && c.class == StaleReader {
		return next // the rule may have worked, with the reader's plan kept so as not to replace it
	}
	if c.allRuled() {
		return sentences("A rule already covers this attribute, but the plan left it known:",
			"the repair was withheld, or the plan was made without steadyplan.", next)
	}
	if r.Guarded {
		return sentences("Run `"+r.Commands.Learn()+"`, which adds a rule that prevents this from now on.", next)
	}
	return sentences("steadyplan prevents this with a rule.",
		"Use `steadyplan apply`; if no built-in rule covers it, it fails once more, "+
			"and `steadyplan learn` then adds one.",
		r.howToNameCulprit(c))
}

// providerAdvice is for the faults of a plan that the guard means to repair.
func (r *run) providerAdvice(c *cause) string {
	pin := ""
	if c.class == ImpurePlan {
		pin = "Pin what the provider looks up, such as a version."
	}
	switch {
	case r.Guarded:
		return sentences(r.carryOn(), pin, reportTo(c))
	case c.class == ImpurePlan:
		return sentences("`steadyplan apply` prevents this where chance is the cause, "+
			"but not where the world changes during apply.", r.carryOn(), pin)
	case c.class == Unclear:
		return "Use `steadyplan apply -finish`. It prevents most faults of this family, names the culprit of the " +
			"others, and carries on within the approved plan."
	case c.class == SetElement || c.class == ZeroVsNull:
		return sentences("`steadyplan apply` prevents this where a value that is not yet known is the cause. Otherwise",
			r.carryOn(), reportTo(c))
	default:
		return sentences("steadyplan prevents this: use `steadyplan apply` in place of terraform or tofu.", reportTo(c))
	}
}
