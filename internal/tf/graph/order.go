package graph

import (
	"slices"

	"github.com/steadyplan/steadyplan/internal/tf/addr"
	"github.com/steadyplan/steadyplan/internal/tf/config"
	"github.com/steadyplan/steadyplan/internal/tf/config/syntax"
)

// This file knows the order in which the engine works: what waits for what, whether or not a value passes.

// CreatesBeforeDestroy reports whether a replacement of a resource may create the new object first: by the block's own
// create_before_destroy, or because a block that sets it depends on this one by any route. It errs towards true, also
// for an address that the configuration lacks. The address may carry instance keys.
func (g *Graph) CreatesBeforeDestroy(address string) bool {
	sites := g.SitesAt(address)
	return len(sites) == 0 || slices.ContainsFunc(sites, func(at config.Site) bool { return g.createdFirst()[at] })
}

// findCreatedFirst finds the blocks with create_before_destroy, and all that they depend on.
func (g *Graph) findCreatedFirst() map[config.Site]bool {
	var queue []config.Site
	dependencies := map[config.Site][]config.Site{}
	for at := range g.Sites {
		if at.CreateBeforeDestroy || mayHideResources(at) {
			queue = append(queue, at)
		}
		for _, dependent := range g.dependents(at) {
			dependencies[dependent] = append(dependencies[dependent], at)
		}
	}
	found := map[config.Site]bool{}
	for ; len(queue) > 0; queue = queue[1:] {
		if at := queue[0]; !found[at] {
			found[at] = true
			queue = append(queue, dependencies[at]...)
		}
	}
	return found
}

// dependents lists what waits directly for a declaration. A module call waits for all that is in the module.
func (g *Graph) dependents(at config.Site) []config.Site {
	var waiting []config.Site
	switch at.Kind {
	case config.Provider:
		waiting = servedBy(at)
	case config.Import:
		waiting = slices.Clone(g.SitesAt(at.Address()))
	}
	if !at.In.IsRoot() {
		waiting = append(waiting, at.In.Call)
	}
	for _, d := range at.In.Mentioning(at.Symbol) {
		user := at.In.Site(d)
		if user.Kind == config.ModuleCall {
			waiting = append(waiting, dependentsInside(user, at.Symbol)...)
		}
		waiting = append(waiting, user)
	}
	return waiting
}

// dependentsInside lists what waits, in a module, for a symbol that its call mentions.
func dependentsInside(call config.Site, symbol string) []config.Site {
	mentionedIn := func(expr syntax.Expression) bool { return slices.Contains(syntax.SymbolsIn(expr), symbol) }
	decidesInstances := slices.ContainsFunc(call.Gates, func(gate config.Gate) bool { return mentionedIn(gate.Expr) })
	if decidesInstances || call.DependsOn(symbol) {
		return slices.Collect(call.Called().Sites)
	}
	var variables []config.Site
	for _, input := range syntax.Arguments(call.Body) {
		if variable, declared := call.Called().Variable(input.Name); declared && mentionedIn(input.Expr) {
			variables = append(variables, variable)
		}
	}
	return variables
}

// servedBy lists what a provider block may serve. It does not tell one configuration of a provider from another.
func servedBy(provider config.Site) []config.Site {
	var served []config.Site
	name := providerType(provider)
	for at := range provider.In.Sites {
		if mayHideResources(at) || (at.Kind.IsResource() && providerType(at) == name) {
			served = append(served, at)
		}
	}
	return served
}

// mayHideResources is true of the call of a module that could not be read.
func mayHideResources(at config.Site) bool {
	return at.Kind == config.ModuleCall && at.Called().Err != nil
}

// providerType is the last part of a provider's source, which every spelling of it shares.
func providerType(at config.Site) string { return addr.ProviderOf(at.ProviderSource()).Type }
