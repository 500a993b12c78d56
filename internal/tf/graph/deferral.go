package graph

import (
	"slices"

	"github.com/steadyplan/steadyplan/internal/tf/addr"
	"github.com/steadyplan/steadyplan/internal/tf/config"
	"github.com/steadyplan/steadyplan/internal/tf/config/syntax"
)

// The engine puts off reading a data source, even one whose arguments are all
// known, while a managed resource has a change and
//
//  1. the data source names that resource, in any argument or in depends_on;
//  2. the data source has a condition and depends on the resource by any route; or
//  3. depends_on of a module around the data source, or an entry in its own
//     depends_on that is no resource, leads to the resource by any route.
//
// Every reader depends on the widened resource. So if that has a change without the
// widening, the last two already hold wherever they can, and are no news.

// markChanged applies the first rule, and has replace_triggered_by evaluated again.
func (s *spread) markChanged(at config.Site) {
	if s.changed[at] {
		return
	}
	s.changed[at] = true
	for _, d := range at.In.Mentioning(at.Symbol) {
		user := at.In.Site(d)
		switch {
		case user.IsDeferrable():
			s.deferRead(user)
		case user.Kind == config.ModuleCall && user.DependsOn(at.Symbol):
			s.deferReadsIn(user.Called())
		case len(user.ReplaceTriggers) > 0:
			s.enqueue(user)
		}
	}
}

// deferRead leaves a data source unread until the apply.
func (s *spread) deferRead(at config.Site) {
	if !s.deferred[at] {
		s.deferred[at] = true
		s.enqueue(at)
	}
}

// deferReadsIn does so for every data source in a module, and in those below it.
func (s *spread) deferReadsIn(top *config.Module) {
	for module := range top.Subtree {
		if module.Err != nil {
			s.blockOnUnreadable(module)
		}
	}
	for at := range top.Sites {
		if at.IsDeferrable() {
			s.deferRead(at)
		}
	}
}

// markDependent applies the last two rules to a declaration, and to all that depends on it.
func (s *spread) markDependent(at config.Site) {
	if s.dependent[at] {
		return
	}
	s.dependent[at] = true
	if at.IsDeferrable() && at.HasConditions {
		s.deferRead(at)
	}
	if at.Kind == config.Provider {
		s.markResourcesOf(at)
	}
	if !at.In.IsRoot() {
		s.markDependent(at.In.Call)
	}
	for _, d := range at.In.Mentioning(at.Symbol) {
		user := at.In.Site(d)
		if user.Kind == config.ModuleCall {
			s.markDependentInside(user, at.Symbol)
		}
		if user.IsDeferrable() && user.DependsOn(at.Symbol) && !at.Kind.IsResource() {
			s.deferRead(user)
		}
		s.markDependent(user)
	}
}

// markDependentInside follows a symbol that a module call mentions into the module.
func (s *spread) markDependentInside(call config.Site, symbol string) {
	child := call.Called()
	mentionedIn := func(expr syntax.Expression) bool { return slices.Contains(syntax.SymbolsIn(expr), symbol) }
	waits := call.DependsOn(symbol)
	if waits {
		s.deferReadsIn(child)
	}
	decidesInstances := slices.ContainsFunc(call.Gates, func(gate config.Gate) bool { return mentionedIn(gate.Expr) })
	if waits || decidesInstances {
		for at := range child.Sites {
			s.markDependent(at)
		}
	}
	for _, input := range syntax.Arguments(call.Body) {
		variable, declared := child.Variable(input.Name)
		if declared && mentionedIn(input.Expr) {
			s.markDependent(variable)
		}
	}
}

// markResourcesOf marks what a provider block may serve. It does not tell one configuration of a provider from another.
func (s *spread) markResourcesOf(provider config.Site) {
	name := providerType(provider)
	for at := range provider.In.Sites {
		if at.Kind.IsResource() && providerType(at) == name {
			s.markDependent(at)
		}
	}
}

// providerType is the last part of a provider's source, which every spelling of it shares.
func providerType(at config.Site) string { return addr.ProviderOf(at.ProviderSource()).Type }
