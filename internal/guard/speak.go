package guard

import (
	"fmt"
	"slices"
	"strings"

	"github.com/steadyplan/steadyplan/internal/plugin/provider"
	"github.com/steadyplan/steadyplan/internal/report"
	"github.com/steadyplan/steadyplan/internal/tf/config"
)

// This file words the warnings that go to the engine as the provider's. The
// engine shows each at its resource, whose address we do not know.

const budgetSpent = "what-if planning used up its time, so some plans were not tested; " +
	"raise what_if_budget in .steadyplan.hcl"

func (g *Guard) say(response provider.PlanResponse, summary, detail string) provider.PlanResponse {
	if !g.options.Speak {
		return response
	}
	return response.WithDiagnostic(provider.Diagnostic{Summary: summary, Detail: detail})
}

// tellIfBudgetIsSpent warns once. A plan that went untested may well have no edit to speak of.
func (g *Guard) tellIfBudgetIsSpent(response provider.PlanResponse) provider.PlanResponse {
	if !g.budget.Spent() || g.toldSpent.Swap(true) {
		return response
	}
	return g.say(response, "steadyplan could not test every plan", "Its "+budgetSpent+".")
}

// TellLateReplacement returns the response of an answer whose update may turn into a replacement, with
// a warning of that, or with an error if the user's settings forbid it.
func (g *Guard) TellLateReplacement(answer Answer) provider.PlanResponse {
	refuse := g.options.Rules.Settings.RefuseLateReplacements
	summary, detail := report.LateReplacementDiagnostic(answer.MayReplace, refuse)
	return answer.Response.WithDiagnostic(provider.Diagnostic{Error: refuse, Summary: summary, Detail: detail})
}

// tell returns an answer's response with the warnings that go with it.
func (g *Guard) tell(answer Answer) provider.PlanResponse {
	response := answer.Response
	var widened, held []string
	for _, e := range visible(answer.Made) {
		reason := strings.TrimSuffix(e.Repair.Reason, ".")
		widened = append(widened, fmt.Sprintf("%s is planned as unknown: %s.", e.Repair.Path, reason))
	}
	for _, e := range visible(answer.Withheld) {
		held = append(held, fmt.Sprintf("%s may change during apply, but stays known because %s.",
			e.Repair.Path, e.Obstacle))
	}
	if len(widened) > 0 {
		response = g.say(response, "steadyplan widened this plan", strings.Join(slices.Compact(widened), "\n"))
	}
	if len(held) > 0 {
		advice := "\nIf the apply stops, plan and apply again, or use steadyplan apply -finish."
		response = g.say(response, "steadyplan withheld a repair", strings.Join(slices.Compact(held), "\n")+advice)
	}
	return response
}

func lateReplacementWarning(answer Answer) string {
	return fmt.Sprintf("a planned update of %s becomes a replacement if %s changes, and the apply would stop there",
		answer.Request.Type(), strings.Join(answer.MayReplace, " or "))
}

func (g *Guard) tellContradictions(response provider.ApplyResponse, seen []Contradiction) provider.ApplyResponse {
	if !g.options.Speak {
		return response
	}
	for _, c := range seen {
		var readers []string
		for _, reader := range c.readers {
			if reader.Direct && reader.Kind == config.Managed && !slices.Contains(readers, reader.Address) {
				readers = append(readers, reader.Address)
			}
		}
		if len(readers) == 0 {
			continue
		}
		remedy := "A rule in .steadyplan.hcl can prevent this."
		if c.Ruled {
			remedy = "A rule already covers it, but the plan left it known."
		}
		response = response.WithDiagnostic(provider.Diagnostic{
			Summary: "This resource changed an attribute against its plan",
			Detail: fmt.Sprintf("The apply changed %s, which is read by %s. "+
				"If one of those fails with an inconsistent final plan, its provider is innocent; "+
				"if it had no change planned, it may now be stale. Plan and apply again. %s",
				c.Path.Public(), report.Names(readers, 5), remedy),
		})
	}
	return response
}
