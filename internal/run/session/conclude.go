package session

import (
	"fmt"
	"slices"

	"github.com/steadyplan/steadyplan/internal/diagnose/enginelog"
	"github.com/steadyplan/steadyplan/internal/diagnose/explain"
	"github.com/steadyplan/steadyplan/internal/diagnose/learn"
	"github.com/steadyplan/steadyplan/internal/guard"
	"github.com/steadyplan/steadyplan/internal/report"
	"github.com/steadyplan/steadyplan/internal/tf/attrpath"
)

// withoutPanic makes a report. A fault in doing so must not hide how the engine ended.
func withoutPanic(makeReport func() report.Report) (r report.Report) {
	defer func() {
		// The panic's own text may hold a value, so only its type is kept.
		if cause := recover(); cause != nil {
			r = report.Report{Warnings: []string{fmt.Sprintf("steadyplan failed while summing this run up (panic of "+
				"type %T). The engine's output and exit status stand. Please report this to steadyplan", cause)}}
		}
	}()
	return makeReport()
}

func (s *Session) withSetting(facts explain.Facts) explain.Facts {
	facts.Graph, facts.Guarded, facts.Finishing = s.Graph, true, s.Finishing
	facts.Commands = CommandsFor(s.Line, s.Env)
	return facts
}

// diagnosePlan explains the errors of a plan.
func (s *Session) diagnosePlan(log enginelog.Log) report.Report {
	return withoutPanic(func() report.Report {
		return report.Report{Findings: explain.Diagnose(s.withSetting(explain.FactsOf(log))).Findings}
	})
}

// conclude makes a step's report from what the guard saw and what the engine said, and fills in
// outcome.Harmful.
func (s *Session) conclude(step Step, g *guard.Guard, outcome *Outcome) report.Report {
	r := g.Report()
	applies := step.Line.Command == "apply"
	var seen []located
	if applies {
		seen = locate(g.Contradictions(), outcome)
	}
	input := s.withSetting(outcome.Facts())
	withheld := slices.Concat(s.withheld, r.Withheld)
	for _, c := range seen {
		input.Contradictions = append(input.Contradictions, explain.Contradiction{
			Address: c.address, Type: c.Type, Provider: c.Provider, Path: c.Path, Create: c.Create,
			Configured: c.Configured, Ruled: c.Ruled, Withheld: whyWithheld(c, withheld), Difference: c.Difference,
		})
	}
	diagnosis := explain.Diagnose(input)
	r.Findings, outcome.Harmful = diagnosis.Findings, diagnosis.Harmful
	if applies && len(r.Findings) > 0 && !outcome.Status.OK() {
		r.Progress = explain.Progress(input)
	}
	if len(r.Findings) > 0 && slices.ContainsFunc(seen, isUnplaced) {
		if _, err := outcome.state(); err != nil {
			r.Warnings = append(r.Warnings, fmt.Sprintf("the findings may name no instance: %v", err))
		}
	}
	s.noteResults(&r, g.Contradictions())
	if err := s.recordForLearning(seen, diagnosis.Harmful, learn.Refused(g.Contradictions())); err != nil {
		r.Warnings = append(r.Warnings, fmt.Sprintf("\"steadyplan learn\" will not know of this run: %v", err))
	}
	return r
}

// isUnplaced reports whether an address was looked for in vain.
func isUnplaced(c located) bool {
	return c.address == "" && (c.Difference == nil || !c.Difference.Refused)
}

// whyWithheld returns the reason for which the plan left a contradicted attribute known, if it gave one.
func whyWithheld(c located, withheld []report.Withheld) string {
	for _, w := range withheld {
		path, err := attrpath.Parse(w.Path)
		sameInstance := len(w.Addresses) == 0 || slices.Contains(w.Addresses, c.address)
		if err == nil && w.Type == c.Type && sameInstance && path.Overlaps(c.Path) {
			return w.Because
		}
	}
	return ""
}

// recordForLearning leaves an older record alone if there is nothing new: the
// run after a failure is usually the second apply, not "steadyplan learn".
func (s *Session) recordForLearning(seen []located, harmful []explain.Harm, refused []learn.Observation) error {
	s.observations = append(s.observations, refused...)
	for _, harm := range harmful {
		i := slices.IndexFunc(seen, func(c located) bool {
			return c.address == harm.Address && c.Type == harm.Type && slices.Equal(c.Path, harm.Path)
		})
		if i < 0 {
			i = slices.IndexFunc(seen, func(c located) bool {
				return c.Type == harm.Type && slices.Equal(c.Path, harm.Path)
			})
		}
		if i < 0 {
			continue
		}
		observation := learn.Observation{
			Provider: harm.Provider, Type: harm.Type, Address: harm.Address, Path: harm.Path.Public().String(),
			Create: harm.Create, Unset: seen[i].Unset, Readers: harm.Readers,
		}
		for _, path := range seen[i].Changed {
			observation.Changed = append(observation.Changed, path.String())
		}
		s.observations = append(s.observations, observation.Of(harm.Difference))
	}
	if len(harmful)+len(refused) == 0 {
		return nil
	}
	return learn.Save(s.Workdir.DataDir, s.observations)
}
