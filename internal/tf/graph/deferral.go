package graph

import "github.com/steadyplan/steadyplan/internal/tf/config"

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
	if at.IsDeferrable() && at.HasGate(config.GateCondition) {
		s.deferRead(at)
	}
	for _, d := range at.In.Mentioning(at.Symbol) {
		user := at.In.Site(d)
		switch {
		case !user.DependsOn(at.Symbol):
		case user.Kind == config.ModuleCall:
			s.deferReadsIn(user.Called())
		case user.IsDeferrable() && !at.Kind.IsResource():
			s.deferRead(user)
		}
	}
	for _, next := range s.graph.dependents(at) {
		s.markDependent(next)
	}
}
