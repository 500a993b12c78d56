package explain

import (
	"cmp"
	"slices"

	"github.com/steadyplan/steadyplan/internal/diagnose/enginelog"
	"github.com/steadyplan/steadyplan/internal/report"
	"github.com/steadyplan/steadyplan/internal/tf/config"
	"github.com/steadyplan/steadyplan/internal/tf/graph"
)

// UnknownInstances explains a log's errors about a count, for_each or import that is not known yet. A guarded
// run has a plan to go by, and knows more.
func UnknownInstances(facts Facts) []report.Finding {
	var findings []report.Finding
	seen := map[config.Pos]bool{}
	isRefused := slices.ContainsFunc(facts.Errors, func(e enginelog.Error) bool { return e.RefusedByConfiguration })
	for _, e := range facts.Errors {
		pos := config.Pos{File: e.File, Line: e.Line}
		if !e.NotKnownYet || seen[pos] {
			continue
		}
		seen[pos] = true
		wait := report.Wait{
			Reason: report.InstancesUnknown, Addresses: []string{cmp.Or(e.Address, pos.String())},
			For: resourcesAt(facts.Graph, pos),
		}
		finding := wait.Finding(facts.Commands)
		if isRefused {
			finding.Advice = "See to the error with which the configuration refuses this plan first: no stage is " +
				"applied past it. " + finding.Advice
			finding.Run[0].Use = report.Optional
		}
		if e.File != "" {
			finding.Location = pos.String()
		}
		findings = append(findings, finding)
	}
	return findings
}

func resourcesAt(references *graph.Graph, pos config.Pos) []string {
	if references == nil {
		return nil
	}
	var addresses []string
	for _, source := range references.SourcesAt(pos) {
		if source.Direct && source.Kind == graph.FromResource {
			addresses = append(addresses, source.Address)
		}
	}
	return unique(addresses)
}
