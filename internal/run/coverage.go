package run

import "github.com/steadyplan/steadyplan/internal/report"

// This file tells whether a command was guarded. It goes by the calls that were seen, not by what was set up.

// coverage is for a command that has ended.
func (c *command) coverage(typed *step) report.Coverage {
	if len(c.Rules.Settings.Repairs()) == 0 {
		return report.Coverage{Verdict: report.NotGuarded}
	}
	// A saved plan brings its own configuration.
	var ofSavedPlan []string
	if typed.saved != nil {
		for _, change := range typed.saved.Changes {
			ofSavedPlan = append(ofSavedPlan, change.Provider)
		}
	}
	coverage := report.Coverage{Unguarded: c.NotRelayed(ofSavedPlan)}
	for _, p := range c.Relayed() {
		if plans := int(p.Plans.Load()); plans > 0 {
			checked := report.CheckedProvider{Source: p.Source, Version: p.Version, PlansChecked: plans}
			coverage.Providers = append(coverage.Providers, checked)
			coverage.PlansChecked += plans
		}
	}
	missedSome := len(coverage.Unguarded) > 0
	// Either way, plans may have been made of which nothing is known here.
	mayHaveMissedAll := c.remoteBackend() != "" || c.Graph == nil && !c.Guards()
	switch {
	case coverage.PlansChecked > 0 && missedSome:
		coverage.Verdict = report.PartlyGuarded
	case coverage.PlansChecked > 0:
		coverage.Verdict = report.Guarded
	case missedSome || mayHaveMissedAll:
		coverage.Verdict = report.NotGuarded
	default:
		coverage.Verdict = report.NothingToCheck
	}
	return coverage
}
