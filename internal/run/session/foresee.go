package session

import (
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/steadyplan/steadyplan/internal/diagnose/enginelog"
	"github.com/steadyplan/steadyplan/internal/diagnose/foresee"
	"github.com/steadyplan/steadyplan/internal/guard"
	"github.com/steadyplan/steadyplan/internal/report"
	"github.com/steadyplan/steadyplan/internal/tf/addr"
)

// foresee reports the replacements that a reviewer would not expect of a plan: those of tainted
// objects, and those that may only show during apply.
func (p *planning) foresee(kept *planRound, answers []guard.Answer) report.Report {
	deciding := map[string][]string{}
	for _, answer := range answers {
		if len(answer.MayReplace) == 0 {
			continue
		}
		for _, address := range answer.Addresses {
			deciding[address] = answer.MayReplace
		}
	}
	record := p.taintRecord()
	byResult := record.Addresses()
	replaces := slices.ContainsFunc(kept.log.Planned, func(c enginelog.Change) bool {
		return c.Action.Replaces()
	})
	if len(deciding)+len(byResult) == 0 && !replaces {
		return report.Report{} // most plans, which then need not be read
	}
	made, err := kept.Plan()
	if err != nil {
		return report.Report{Warnings: []string{fmt.Sprintf("this plan was not checked for tainted objects: %v", err)}}
	}
	in := foresee.Input{Plan: made, Graph: p.Graph, Commands: CommandsFor(p.Line, p.Env)}
	r := report.Report{
		TaintReplacements: in.TaintReplacements(byResult, p.requestedReplacements()),
		LateReplacements:  in.LateReplacements(deciding),
	}
	if err := record.DropUntainted(made); err != nil {
		r.Warnings = append(r.Warnings, err.Error())
	}
	return r
}

// requestedReplacements returns the addresses in the -replace flags.
func (p *planning) requestedReplacements() []string {
	var addresses []string
	for _, text := range p.line.Values("replace") {
		address, _ := addr.Parse(text) // the engine has accepted it
		addresses = append(addresses, address.String())
	}
	return addresses
}

// refusal returns an error if the user's settings forbid a plan, which then leaves no file to apply.
func (p *planning) refusal(foreseen report.Report, answers []guard.Answer) error {
	// A replacement whose address could not be found stops the apply all the same.
	unplaced := slices.ContainsFunc(answers, guard.Answer.MayReplaceUnplaced)
	if !p.Rules.Settings.RefuseLateReplacements || (len(foreseen.LateReplacements) == 0 && !unplaced) {
		return nil
	}
	if p.userFile != "" {
		if err := os.Remove(p.Workdir.Resolve(p.userFile)); err != nil {
			return fmt.Errorf("%s. Do not apply %s, which could not be removed: %w",
				report.RefusedPlan, p.userFile, err)
		}
	}
	return errors.New(report.RefusedPlan + ". Nothing was applied, and no plan was saved")
}
