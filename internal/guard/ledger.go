package guard

import (
	"slices"
	"sync"

	"github.com/steadyplan/steadyplan/internal/plugin/provider"
	"github.com/steadyplan/steadyplan/internal/report"
	"github.com/steadyplan/steadyplan/internal/tf/untyped"
)

// ledger records what the guard did and saw.
type ledger struct {
	mu             sync.Mutex
	answers        []Answer
	warnings       []string
	applied        []Applied
	contradictions []Contradiction
}

// Applied is one change that a provider was asked to make. It holds secrets.
type Applied struct {
	Type string
	// Prior is null for a create, and Result after a delete.
	Prior, Result untyped.Value
	// Failed says that the provider reported an error, or did not answer.
	Failed bool
}

func (l *ledger) noteAnswer(answer Answer) {
	if !answer.Noteworthy() {
		return
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.answers = append(l.answers, answer)
}

func (l *ledger) noteApplied(request provider.ApplyRequest, response provider.ApplyResponse, err error) {
	applied := Applied{
		Type: request.Type(),
		// A copy, so that the rest of the request is not kept with it.
		Prior:  slices.Clone(request.Prior()).Untyped(),
		Result: response.NewState().Untyped(),
		Failed: err != nil || response.Diagnostics().HasError(),
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.applied = append(l.applied, applied)
}

func (l *ledger) warn(text string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if !slices.Contains(l.warnings, text) {
		l.warnings = append(l.warnings, text)
	}
}

func (l *ledger) observe(seen []Contradiction) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.contradictions = append(l.contradictions, seen...)
}

// Report returns the guard's warnings and what Hook has widened and withheld.
func (g *Guard) Report() report.Report {
	if g.budget.Spent() {
		g.ledger.warn(budgetSpent)
	}
	g.ledger.mu.Lock()
	defer g.ledger.mu.Unlock()
	warnings := report.Report{Warnings: slices.Sorted(slices.Values(g.ledger.warnings))}
	return report.Merge(Summarize(g.ledger.answers), warnings)
}

// Applied returns the changes that the providers were asked to make.
func (g *Guard) Applied() []Applied {
	g.ledger.mu.Lock()
	defer g.ledger.mu.Unlock()
	return slices.Clone(g.ledger.applied)
}

// Contradictions returns what the applies changed against their plans.
func (g *Guard) Contradictions() []Contradiction {
	g.ledger.mu.Lock()
	defer g.ledger.mu.Unlock()
	return slices.Clone(g.ledger.contradictions)
}
