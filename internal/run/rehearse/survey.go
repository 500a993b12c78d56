package rehearse

import (
	"cmp"
	"errors"
	"slices"

	"github.com/steadyplan/steadyplan/internal/diagnose/enginelog"
	"github.com/steadyplan/steadyplan/internal/plugin/provider"
	"github.com/steadyplan/steadyplan/internal/plugin/relay"
	"github.com/steadyplan/steadyplan/internal/tf/addr"
	"github.com/steadyplan/steadyplan/internal/tf/attrpath"
	"github.com/steadyplan/steadyplan/internal/tf/plan"
	"github.com/steadyplan/steadyplan/internal/tf/values"
)

// This file tells what a plan would run into, for a caller that may put some of it off to a later stage.

// Survey is what the side plans have shown.
type Survey struct {
	// Plan is all that could be planned. It is never nil. Errors says why that is not everything.
	Plan   *plan.Plan
	Failed bool
	Errors []enginelog.Error

	Troubles Troubles
	// Settings holds the texts in each provider's settings, by its source address. They are secrets.
	Settings map[string][]string
	// Doubts lists where the plan may not hold.
	Doubts []Doubt
}

// Trouble is a provider's bad answer.
type Trouble struct {
	Provider string
	// Outcome has no Type if the provider failed to configure.
	provider.Outcome
	// UnknownSettings says that the provider had been configured with a value that is not known yet.
	UnknownSettings bool
}

// Troubles holds each kind of bad answer once.
type Troubles []Trouble

// Failures returns those that are errors.
func (all Troubles) Failures() Troubles { return keep(all, func(t Trouble) bool { return t.Failed }) }

// Of returns those about a type of resource or data source. The empty type stands for the provider's settings.
func (all Troubles) Of(resourceType string) Troubles {
	return keep(all, func(t Trouble) bool { return t.Type == resourceType })
}

// GoneUnsurely returns the objects that a provider could not find while its settings were unknown.
func (all Troubles) GoneUnsurely() Troubles {
	return keep(all, func(t Trouble) bool { return t.Gone && t.UnknownSettings })
}

// Doubt is a place where a plan may not hold, and no repair has helped.
type Doubt struct {
	Kind    DoubtKind
	Address addr.Resource
	// Path is empty if it is not known which argument is at fault.
	Path attrpath.Path
}

// DoubtKind is why a plan may not hold.
type DoubtKind uint8

// The kinds of doubt.
const (
	// MayBeReplaced is an update that may turn into a replacement, once Path is known.
	MayBeReplaced DoubtKind = iota
	// LeansOnUnknown is a plan that has taken a guess at an argument which is not known yet.
	LeansOnUnknown
	// WillChange is an attribute that the apply changes, and that the plan shows as known.
	WillChange
	// CountsOnOldValue is a shielded reader with a change.
	CountsOnOldValue
)

// Survey makes the side plans, unless that has been done. Its error says why there can be none.
func (r *Rehearsal) Survey() (*Survey, error) {
	r.Plan()
	if r.failure != nil && !errors.Is(r.failure, errBaselineFailed) {
		return nil, r.failure
	}
	survey := &Survey{
		Plan: cmp.Or(r.best.Plan, r.best.Partial, &plan.Plan{}), Failed: r.best.Plan == nil, Errors: r.best.Errors,
		Troubles: r.Troubles(), Settings: r.memory.settings(),
	}
	for _, t := range r.best.allTurns() {
		if t.answer.Noteworthy() || t.isShielded() || len(t.answer.Untried) > 0 {
			for _, change := range findIn(survey.Plan, t.answer) {
				survey.Doubts = append(survey.Doubts, t.doubtsAbout(change)...)
			}
		}
	}
	return survey, nil
}

func (t *turn) doubtsAbout(change *plan.Change) []Doubt {
	var doubts []Doubt
	if t.isShielded() && change.Action == plan.Update && !change.UpdatesOnlySensitivity() {
		doubts = append(doubts, Doubt{Kind: CountsOnOldValue, Address: change.Address})
	}
	for _, argument := range t.answer.MayReplace {
		path, _ := attrpath.Parse(argument) // the steps before a fault still enclose the argument
		if change.Action == plan.Update {
			doubts = append(doubts, Doubt{MayBeReplaced, change.Address, path})
		}
	}
	if change.Action == plan.Update && len(t.answer.MayReplace) == 0 {
		for _, path := range t.answer.Untried {
			doubts = append(doubts, Doubt{LeansOnUnknown, change.Address, path})
		}
	}
	for _, e := range t.answer.Withheld {
		if e.DependsOnUnknown {
			doubts = append(doubts, Doubt{Kind: LeansOnUnknown, Address: change.Address})
		} else if change.Action != plan.NoOp {
			doubts = append(doubts, Doubt{WillChange, change.Address, e.Widening.Path})
		}
	}
	return doubts
}

// Troubles lists the providers' bad answers so far, each kind once.
func (r *Rehearsal) Troubles() Troubles {
	r.memory.mu.Lock()
	defer r.memory.mu.Unlock()
	return slices.Clone(r.memory.troubles)
}

// noteTrouble looks at an answer that a provider has just given.
func (m *memory) noteTrouble(to *configured, call relay.Call, response []byte) {
	outcome, known := provider.OutcomeOf(call.Method, call.Request, response)
	settings, conn := to.request, to.conn
	if call.Method == provider.Configure {
		outcome.Failed, known = provider.ConfigureResponse(response).Diagnostics().HasError(), true
		settings, conn = call.Request, call.Conn
	}
	if !known || conn == nil || !outcome.Failed && !outcome.Gone {
		return
	}
	trouble := Trouble{conn.Relay().Source(), outcome, hasUnknowns(settings)}
	m.mu.Lock()
	defer m.mu.Unlock()
	if !slices.Contains(m.troubles, trouble) {
		m.troubles = append(m.troubles, trouble)
	}
}

func (m *memory) settings() map[string][]string {
	m.mu.Lock()
	defer m.mu.Unlock()
	texts := map[string][]string{}
	for source, configurations := range m.providers {
		for _, c := range configurations {
			texts[source] = append(texts[source], values.Texts(c.request.Config().Untyped().Cty())...)
		}
	}
	return texts
}
