// Package recurring says why a change comes back after it has been applied, as far as the evidence goes.
//
// A command that applies in stages calls it on its last plan. It looks at values, and returns only
// addresses and paths.
package recurring

import (
	"fmt"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/steadyplan/steadyplan/internal/report"
	"github.com/steadyplan/steadyplan/internal/tf/attrpath"
	"github.com/steadyplan/steadyplan/internal/tf/graph"
	"github.com/steadyplan/steadyplan/internal/tf/plan"
	"github.com/steadyplan/steadyplan/internal/tf/values"
)

// Class is that of its findings.
const Class = "recurring-change"

// Change is one that has come back.
type Change struct {
	Now *plan.Change
	// Earlier is the one that was applied, or nil.
	Earlier *plan.Change
	// UndoneBy lists what has been applied since the object was last seen without a change.
	UndoneBy []string
	// Type is that of the resource's objects, or cty.DynamicPseudoType.
	Type cty.Type
}

// Findings has one finding for each block and cause.
func Findings(changes []Change, references *graph.Graph) []report.Finding {
	var findings []report.Finding
	index := map[string]int{}
	for _, change := range changes {
		paths := change.paths(references)
		why := change.cause(paths, references)
		address := change.Now.Address.String()
		key := fmt.Sprint(change.Now.Address.Block(), change.Now.Action, spell(paths), why)
		if i, listed := index[key]; listed {
			findings[i].Affected = append(findings[i].Affected, address)
			continue
		}
		index[key] = len(findings)
		findings = append(findings, change.finding(paths, why))
	}
	return findings
}

// paths lists what the plan changes, without what the provider only computes anew because of that.
func (c Change) paths(references *graph.Graph) []attrpath.Path {
	if c.Now.Before.IsNull() || c.Now.After.IsNull() {
		return nil
	}
	resource, _ := references.Resource(c.Now.Address.String())
	after := c.Now.After.Cty()
	all := values.Departures(c.Now.Before.Cty(), after, c.Type)
	return slices.DeleteFunc(all, func(path attrpath.Path) bool {
		planned := values.Member(after, path...)
		leftToProvider := !planned.IsKnown() || planned.IsNull() && c.Now.Action.Replaces()
		return len(path) == 0 || leftToProvider && !resource.Sets(path.Public())
	})
}

// cause is why a change comes back, and what to do about it.
type cause struct{ because, remedy string }

func (c Change) cause(paths []attrpath.Path, references *graph.Graph) cause {
	var sources []graph.Source
	for _, path := range paths {
		if c.asksForAnother(path) {
			sources = append(sources, references.Sources(c.Now.Address.String(), path)...)
		}
	}
	if source, found := first(sources, graph.FromImpure); found {
		return cause{
			fmt.Sprintf("The configuration calls %s() at %s, which gives another value each time.",
				source.Name, source.Pos),
			"Use a value that stays, such as that of a resource which stores it.",
		}
	}
	if source, found := first(sources, graph.FromData); found && c.Earlier != nil {
		return cause{
			fmt.Sprintf("It reads %s, which has given another value since the apply.", source.Address),
			"Read the value from a resource, which keeps it, or from a part of the data source that stays.",
		}
	}
	guessed := c.sourcesOfUnknowns(paths, references)
	switch {
	case len(sources) > 0:
		return cause{"What it is made from has changed again since the apply.", "Look at what the plan shows for it."}
	case len(c.UndoneBy) > 0:
		return cause{
			"It held until " + report.Names(c.UndoneBy, 5) + " was applied, so the two may undo each other.",
			"Have only one of them manage that setting.",
		}
	case len(guessed) > 0:
		return cause{
			"It reads " + report.Names(guessed, 5) + ". Either that has another value since the apply, or the " +
				"provider reads back another value than it was given.",
			"See whether the plan's new value is the same each time. If so, configure the one that the server " +
				"stores. If not, read one that stays.",
		}
	case len(paths) > 0 && c.Earlier != nil:
		return cause{
			"The configuration asks for the same as before, and the provider reads back another value.",
			"Configure the value that the server stores, which the plan shows as the old one.",
		}
	}
	return cause{"The evidence does not tell why.", "Look at what the plan shows for it."}
}

// sourcesOfUnknowns lists what the paths read that the earlier plan left unknown. It does not show what was applied.
func (c Change) sourcesOfUnknowns(paths []attrpath.Path, references *graph.Graph) []string {
	var addresses []string
	for _, path := range paths {
		if c.Earlier == nil || values.Member(c.Earlier.After.Cty(), path...).IsWhollyKnown() {
			continue
		}
		for _, source := range references.Sources(c.Now.Address.String(), path) {
			if source.Direct && source.Address != "" {
				addresses = append(addresses, source.Address)
			}
		}
	}
	return report.Unique(addresses)
}

// asksForAnother reports whether the plan has another value at a path than the one that was applied, or may have.
func (c Change) asksForAnother(path attrpath.Path) bool {
	now := values.Member(c.Now.After.Cty(), path...)
	if c.Earlier == nil || !now.IsWhollyKnown() {
		return true
	}
	return !values.CouldBecome(values.Member(c.Earlier.After.Cty(), path...), now)
}

func first(sources []graph.Source, kind graph.SourceKind) (graph.Source, bool) {
	i := slices.IndexFunc(sources, func(s graph.Source) bool { return s.Kind == kind && s.Direct })
	if i < 0 {
		return graph.Source{}, false
	}
	return sources[i], true
}

func (c Change) finding(paths []attrpath.Path, why cause) report.Finding {
	address, spelled := c.Now.Address.String(), spell(paths)
	what := "has been applied, and the next plan would " + c.Now.Action.String() + " it"
	if len(spelled) > 0 {
		what += " for " + report.Names(spelled, 5)
	}
	f := report.Finding{
		Class: Class, Culprit: address, Affected: []string{address}, Provider: c.Now.Provider,
		Summary: address + " " + what + ". " + why.because, Advice: why.remedy,
	}
	if len(spelled) > 0 {
		f.Path = spelled[0]
		f.Advice += " As a last resort, add `ignore_changes = [" + strings.Join(ignorable(paths), ", ") + "]` to its " +
			"lifecycle block. The engine then applies no later change to that, your own included."
	}
	return f
}

func spell(paths []attrpath.Path) []string {
	var spelled []string
	for _, path := range paths {
		spelled = append(spelled, path.Public().String())
	}
	return report.Unique(spelled)
}

// ignorable cuts each path where ignore_changes could not follow it without a key, which is the user's data.
func ignorable(paths []attrpath.Path) []string {
	var cut []attrpath.Path
	for _, path := range paths {
		path = path.Public()
		if i := slices.IndexFunc(path, func(s attrpath.Step) bool { return s.Kind == attrpath.KindAny }); i >= 0 {
			path = path[:i]
		}
		cut = append(cut, path)
	}
	return spell(cut)
}
