package foresee

import (
	"fmt"
	"slices"
	"sync"

	"github.com/zclconf/go-cty/cty"

	"github.com/steadyplan/steadyplan/internal/guard/rules"
	"github.com/steadyplan/steadyplan/internal/report"
	"github.com/steadyplan/steadyplan/internal/tf/attrpath"
	"github.com/steadyplan/steadyplan/internal/tf/config"
	"github.com/steadyplan/steadyplan/internal/tf/graph"
	"github.com/steadyplan/steadyplan/internal/tf/graph/replay"
	"github.com/steadyplan/steadyplan/internal/tf/plan"
	"github.com/steadyplan/steadyplan/internal/tf/values"
)

// This file finds the repairs that a saved plan lacks. Nothing in the file tells who made it, so that has to
// show in its values. A missing what-if repair does not, since only the provider could tell.

// Lack is a value that a plan shows as known, and that steadyplan plans as unknown.
type Lack struct {
	Address string
	Path    attrpath.Path
	// LostUnknown marks an unknown argument that is planned as empty. Any other lack is that of a rule.
	LostUnknown bool
	// MayBeWithheld is set if steadyplan could have had a reason to leave the repair out.
	MayBeWithheld bool
}

// Lacks returns those that the plan proves, under the settings and rules in force.
func (in Input) Lacks(ruleset *rules.Config) []Lack {
	if in.Graph == nil {
		return nil
	}
	s := lackSearch{Input: in, written: map[string]written{}, pending: map[string]bool{}}
	var changes []*plan.Change
	var blocks []string
	for _, change := range in.Plan.Changes {
		writes := change.Action.Creates() || change.Action == plan.Update && !change.UpdatesOnlySensitivity()
		if change.IsCurrent() && writes {
			s.written[change.Address.String()] = written{change, sync.OnceValue(change.After.Cty)}
			s.pending[change.Address.Block().String()] = true
			changes, blocks = append(changes, change), append(blocks, change.Address.Block().String())
		}
	}
	var lacks []Lack
	if ruleset.Settings.Restore {
		lacks = s.lostUnknowns(report.Unique(blocks))
	}
	for _, change := range changes {
		for _, rule := range ruleset.For(change.Provider, change.Address.Type) {
			lacks = append(lacks, s.unruled(s.written[change.Address.String()], rule)...)
		}
	}
	return lacks
}

type lackSearch struct {
	Input
	// written holds the creates and updates by address, and pending their blocks.
	written map[string]written
	pending map[string]bool
}

type written struct {
	*plan.Change
	after func() cty.Value
}

func (s lackSearch) lostUnknowns(blocks []string) []Lack {
	var lacks []Lack
	arguments := replay.ArgumentsOf(s.Plan)
	for _, block := range blocks {
		for _, site := range s.Graph.SitesAt(block) {
			looksLost := func(address string, path attrpath.Path) bool {
				w, isWritten := s.written[address]
				return isWritten && !site.Ignores(path[:1]) && !site.Ignores(path) && isPlannedEmpty(w, path)
			}
			for _, argument := range arguments.Unknown(site, looksLost) {
				w := s.written[argument.Address]
				lacks = append(lacks, Lack{
					Address: argument.Address, Path: argument.Path, LostUnknown: true,
					MayBeWithheld: s.mayBeWithheld(w, argument.Path),
				})
			}
		}
	}
	return lacks
}

// isPlannedEmpty is true if some element has an empty value at a path, and none an unknown. Null does not
// count, as that is how a write-only argument is planned.
func isPlannedEmpty(w written, path attrpath.Path) bool {
	planned := valuesAt(w.after(), path)
	isEmpty := func(v cty.Value) bool { return !v.IsNull() && isBlank(v) }
	return !slices.ContainsFunc(planned, holdsUnknown) && slices.ContainsFunc(planned, isEmpty)
}

// mayBeWithheld is false for a new object whose value only outputs read.
func (s lackSearch) mayBeWithheld(w written, path attrpath.Path) bool {
	reached := s.reach(w, path)
	isNoOutput := func(reader graph.Reader) bool { return reader.Kind != config.Output }
	return w.Action != plan.Create || len(reached.Blockers) > 0 || reached.MayFailAt != (config.Pos{}) ||
		slices.ContainsFunc(reached.Readers, isNoOutput)
}

func (s lackSearch) reach(w written, path attrpath.Path) graph.Reach {
	return s.Graph.Reach(graph.Widening{Type: w.Address.Type, Address: w.Address.String(), Path: path})
}

// unruled finds the attributes that a rule surely names, and that are planned as known.
func (s lackSearch) unruled(w written, rule rules.Rule) []Lack {
	resource, found := s.Graph.Resource(w.Address.String())
	if !found {
		return nil
	}
	outline := rules.Outline{Provider: w.Provider, Type: w.Address.Type, Create: w.Action.Creates(), Planned: w.after()}
	if !outline.Create {
		outline.Changed = changedArguments(w, resource)
	}
	if rule.OnUnknownArgument() {
		outline.Unknown = s.unknownArguments(w)
	}
	var lacks []Lack
	for _, outline.Path = range rule.Attributes {
		planned := valuesAt(w.after(), outline.Path)
		isKnown := slices.ContainsFunc(planned, values.Present) && !slices.ContainsFunc(planned, holdsUnknown)
		if isKnown && rule.Covers(outline) == rules.Yes && s.mayStopApply(w, rule, outline.Path) {
			lacks = append(lacks, Lack{
				Address: w.Address.String(), Path: outline.Path, MayBeWithheld: s.mayBeWithheld(w, outline.Path),
			})
		}
	}
	return lacks
}

func (s lackSearch) mayStopApply(w written, rule rules.Rule, path attrpath.Path) bool {
	// Where the value reaches what must stay known, steadyplan's own plan often lacks the repair too.
	reached := s.reach(w, path)
	if slices.ContainsFunc(reached.Blockers, graph.Blocker.MayWithhold) {
		return false
	}
	isPending := func(reader graph.Reader) bool { return reader.Direct && s.pending[reader.Address] }
	return rule.OnUnknownArgument() || slices.ContainsFunc(reached.Readers, isPending)
}

// unknownArguments lists those that are planned as unknown, and read a pending change. Any other may be null in
// the configuration, and computed.
func (s lackSearch) unknownArguments(w written) []attrpath.Path {
	var paths []attrpath.Path
	isPending := func(source graph.Source) bool { return source.Direct && s.pending[source.Address] }
	for _, child := range values.Children(w.after()) {
		name, _ := values.Name(child.Step)
		path := attrpath.Path{attrpath.Attr(name)}
		if holdsUnknown(child.Value) && slices.ContainsFunc(s.Graph.Sources(w.Address.String(), path), isPending) {
			paths = append(paths, path)
		}
	}
	return paths
}

func changedArguments(w written, resource config.Resource) []attrpath.Path {
	before := w.Before.Cty()
	changed := values.Departures(before, w.after(), cty.DynamicPseudoType)
	return slices.DeleteFunc(changed, func(path attrpath.Path) bool {
		staysBlank := isBlank(values.Member(before, path...)) && isBlank(values.Member(w.after(), path...))
		return staysBlank || !resource.Sets(path)
	})
}

// valuesAt returns what a path selects in a value without a schema. It takes every element of each list on the
// way, whatever index the path gives, since a plan file does not tell a list from a set. An unknown ends the way.
func valuesAt(v cty.Value, path attrpath.Path) []cty.Value {
	switch {
	case len(path) == 0 || !v.IsKnown():
		return []cty.Value{v}
	case v.IsNull():
		return nil
	case path[0].Kind == attrpath.KindIndex || path[0].Kind == attrpath.KindAny:
		return valuesAt(v, path[1:])
	case v.Type().IsTupleType():
		var all []cty.Value
		for _, element := range v.AsValueSlice() {
			all = append(all, valuesAt(element, path)...)
		}
		return all
	default:
		return valuesAt(values.Member(v, path[0]), path[1:])
	}
}

func holdsUnknown(v cty.Value) bool { return !v.IsWhollyKnown() }

// isBlank is true of null, and of what the legacy SDK puts in its place.
func isBlank(v cty.Value) bool {
	if !values.Present(v) {
		return v.IsKnown()
	}
	isEmpty := v.CanIterateElements() && v.LengthInt() == 0
	return isEmpty || slices.ContainsFunc([]cty.Value{cty.StringVal(""), cty.Zero, cty.False}, v.RawEquals)
}

// Origin ends a sentence about a plan with what some lacks prove of how it was made.
func Origin(lacks []Lack) string {
	if slices.ContainsFunc(lacks, func(lack Lack) bool { return !lack.MayBeWithheld }) {
		return "was made without steadyplan's repairs"
	}
	return "was made without steadyplan, unless its summary said that this repair was withheld"
}

// Warning tells of some lacks before the plan in a file is applied.
func (in Input) Warning(lacks []Lack, file string) string {
	const most = 5
	var places []string
	for _, lack := range lacks {
		places = append(places, lack.Address+"."+lack.Path.Public().String())
	}
	return fmt.Sprintf("this plan %s: it shows %s as known, so the apply may stop halfway. "+
		"steadyplan cannot repair a plan once it is saved. Make plans with %s",
		Origin(lacks), report.Names(report.Unique(places), most), in.Commands.SavePlan(file).Quoted())
}
