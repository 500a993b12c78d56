package report

import "strings"

// This file words what no widening can prevent, and a reviewer should know before approving a plan.

// TaintReplacement is an object that a plan replaces because it is tainted.
type TaintReplacement struct {
	Address string `json:"address"`
	// ByResult says that steadyplan saw "inconsistent result after apply" taint it.
	ByResult bool `json:"by_result"`
	// AlsoChanged lists the arguments that differ from the state, and so may force a replacement too.
	AlsoChanged []string `json:"also_changed,omitempty"`
	// Untaint is the command that keeps the object.
	Untaint string `json:"untaint"`
}

// LateReplacement is a planned update that may turn into a replacement during apply.
type LateReplacement struct {
	Address string `json:"address"`
	// Arguments decide it, and are not known yet. Sources are the resources that they wait for.
	Arguments []string `json:"arguments"`
	Sources   []string `json:"sources,omitempty"`
	// Replace and ApplySources are the two safe commands. The second is empty without Sources.
	Replace      string `json:"replace"`
	ApplySources string `json:"apply_sources,omitempty"`
	// NeedsVars says that the commands lack the run's -var flags.
	NeedsVars bool `json:"needs_vars,omitempty"`
}

// RefusedPlan says why a plan with a late replacement has failed.
const RefusedPlan = "an update may turn into a replacement, " +
	"and refuse_late_replacements in .steadyplan.hcl forbids that"

// LateReplacementDiagnostic words a late replacement for a run that cannot know its address. The
// engine shows it at the resource. Such a run cannot see a -replace flag either.
func LateReplacementDiagnostic(arguments []string, refused bool) (summary, detail string) {
	detail = "steadyplan tried sample values for what is not known yet. If " + strings.Join(arguments, " or ") +
		" changes, the provider will ask to replace this resource. This plan does not show that, so the apply " +
		"will stop here. Apply the source of the unknown value first, with -target. "
	if refused {
		detail += "refuse_late_replacements in .steadyplan.hcl makes this an error."
	} else {
		detail += "Or approve the replacement now: plan again with -replace=ADDR, " +
			"where ADDR is this resource's address."
	}
	return "This update may turn into a replacement", detail
}

func (t *text) foreseen(r Report) {
	if len(r.TaintReplacements)+len(r.LateReplacements) == 0 {
		return
	}
	t.gap()
	t.colouredLine(bold, "Before you approve:")
	const more = "  And %d more. STEADYPLAN_REPORT=FILE writes them all."
	each(t, r.TaintReplacements, more, t.taintReplacement)
	each(t, r.LateReplacements, more, t.lateReplacement)
}

func (t *text) taintReplacement(r TaintReplacement) {
	t.line("")
	if len(r.AlsoChanged) == 0 {
		t.colouredLine(red, "  %s will be destroyed and created again, only because it is tainted.", r.Address)
	} else {
		t.colouredLine(red, "  %s will be destroyed and created again, because it is tainted.", r.Address)
	}
	if r.ByResult {
		t.line(`    It was created in full. "Provider produced inconsistent result after apply" then tainted it.`)
		t.line("    To keep it, do not apply this plan. Run this, and plan again:")
	} else {
		t.line(`    If "Provider produced inconsistent result after apply" tainted it, it was created in full.`)
		t.line("    To keep it in that case, do not apply this plan. Run this, and plan again:")
	}
	t.command("      ", r.Untaint)
	if len(r.AlsoChanged) > 0 {
		t.line("    That plan will show whether the change to %s replaces it anyway.", Names(r.AlsoChanged, maxNames))
	}
}

func (t *text) lateReplacement(l LateReplacement) {
	t.line("")
	t.colouredLine(red, "  %s is planned as an update, but may turn into a replacement.", l.Address)
	t.line("    That depends on %s, which is not known yet. If it changes, the apply stops there.",
		strings.Join(l.Arguments, " or "))
	t.line("    To approve the replacement now:")
	t.command("      ", l.Replace)
	if l.ApplySources != "" {
		t.line("    Or apply the source of the unknown value first, and plan again:")
		t.command("      ", l.ApplySources)
	}
	if l.NeedsVars {
		t.line("    %s", Commands{HadVars: true}.VarsReminder())
	}
}
