package graph

import (
	"maps"

	"github.com/steadyplan/steadyplan/internal/tf/attrpath"
	"github.com/steadyplan/steadyplan/internal/tf/config"
	"github.com/steadyplan/steadyplan/internal/tf/config/syntax"
	"github.com/steadyplan/steadyplan/internal/tf/graph/flow"
)

// spread is one query for a widening's reach. It evaluates a declaration again whenever a symbol that it mentions
// gains unknown parts, until nothing does.
type spread struct {
	graph     *Graph
	oldEngine bool
	// symbols holds the unknown parts of each module's symbols, and outputs those of its outputs, by name.
	symbols, outputs maskTables

	// queue holds the declarations to evaluate again. queued is the same as a set.
	queue  []config.Site
	queued map[config.Site]bool
	// While direct is true, nothing flows on from managed readers: they wait in held.
	direct bool
	held   []config.Site

	// changed holds the managed resources that the widening gives a change.
	changed map[config.Site]bool
	// deferred holds the data sources that wait for such a change.
	deferred map[config.Site]bool
	// dependent holds what depends, by any route, on a widened resource that had no change.
	dependent map[config.Site]bool

	result Reach
	// readers and blockers keep the result free of repeats.
	readers  map[readerKey]bool
	blockers map[Blocker]bool
}

type readerKey struct{ address, argument string }

// maskTables holds masks by module and name. What it lacks is known.
type maskTables map[*config.Module]map[string]*flow.Mask

// grow joins more into an entry, and reports whether that added anything.
func (t maskTables) grow(module *config.Module, name string, more *flow.Mask) bool {
	old := t[module][name]
	if old.Covers(more) {
		return false
	}
	if t[module] == nil {
		t[module] = map[string]*flow.Mask{}
	}
	t[module][name] = flow.Join(old, more)
	return true
}

func newSpread(g *Graph, oldEngine bool) *spread {
	return &spread{
		graph:     g,
		oldEngine: oldEngine,
		symbols:   maskTables{},
		outputs:   maskTables{},
		queued:    map[config.Site]bool{},
		direct:    true,
		changed:   map[config.Site]bool{},
		deferred:  map[config.Site]bool{},
		dependent: map[config.Site]bool{},
		readers:   map[readerKey]bool{},
		blockers:  map[Blocker]bool{},
	}
}

// run finds the direct readers first, and then all that lies beyond them.
func (s *spread) run() {
	s.drain()
	s.direct = false
	for _, reader := range s.held {
		s.enqueue(reader)
	}
	s.drain()
}

func (s *spread) enqueue(at config.Site) {
	if !s.queued[at] {
		s.queued[at] = true
		s.queue = append(s.queue, at)
	}
}

func (s *spread) drain() {
	for len(s.queue) > 0 {
		at := s.queue[0]
		s.queue = s.queue[1:]
		delete(s.queued, at)
		s.evaluate(at)
	}
}

// makeUnknown records unknown parts in any one instance of a declaration.
func (s *spread) makeUnknown(at config.Site, instance *flow.Mask) {
	all := instance
	if at.Count != nil {
		all = flow.CollectionOf(flow.List, instance)
	} else if at.ForEach != nil {
		all = flow.CollectionOf(flow.Object, instance)
	}
	if !s.symbols.grow(at.In, at.Symbol, all) {
		return
	}
	for _, d := range at.In.Mentioning(at.Symbol) {
		s.enqueue(at.In.Site(d))
	}
	// Its own conditions read it as self, and the actions that it triggers as caller.
	if len(at.Gates) > 0 {
		s.enqueue(at)
	}
	for _, symbol := range at.Actions {
		if action, declared := at.In.Lookup(symbol); declared {
			s.enqueue(action)
		}
	}
}

// evaluate works out what the unknowns so far do to one declaration.
func (s *spread) evaluate(at config.Site) {
	block := s.graph.flowsOf(at)
	f := &flow.Forward{Symbols: s.symbols[at.In], OldEngine: s.oldEngine}
	for i, gate := range block.Gates {
		if gate.Unknowns(f) != nil {
			s.addBlocker(at, at.Gates[i].Kind, gate.Pos())
		}
	}
	switch at.Kind {
	case config.Local:
		s.makeUnknown(at, s.noteFailure(at.Value, block.Value.Unknowns(f)))
	case config.Output:
		s.evaluateOutput(at, s.noteFailure(at.Value, block.Value.Unknowns(f)))
	case config.ModuleCall:
		s.evaluateCall(at, block, f)
	case config.Managed, config.Data, config.Ephemeral:
		s.evaluateResource(at, block, f)
	case config.Provider:
		s.blockOnFirst(at, config.GateProvider, unknownAmong(block.Arguments, f))
	case config.Action:
		s.blockOnFirst(at, config.GateAction, unknownAmong(block.Arguments, f))
	}
}

// noteFailure fills in MayFailAt, and returns the expression's unknown parts as they are.
func (s *spread) noteFailure(expr syntax.Expression, unknowns *flow.Mask) *flow.Mask {
	if unknowns != nil && expr != nil && s.result.MayFailAt == (config.Pos{}) && syntax.MayFail(expr) {
		s.result.MayFailAt = config.PosOf(expr.Range())
	}
	return unknowns
}

// unknownAmong lists the inputs that are unknown, in whole or in part.
func unknownAmong(inputs []flow.Input, f *flow.Forward) []flow.Input {
	var unknown []flow.Input
	for _, input := range inputs {
		if input.Unknowns(f) != nil {
			unknown = append(unknown, input)
		}
	}
	return unknown
}

func named(argument string) attrpath.Path { return attrpath.Path{attrpath.Attr(argument)} }

func (s *spread) evaluateOutput(at config.Site, value *flow.Mask) {
	switch {
	case value == nil:
	case at.In.IsRoot():
		s.addReader(at, at.Kind, named("value"), config.PosOf(at.Value.Range()))
		s.makeUnknown(at, value) // tests can read it
	case s.outputs.grow(at.In, at.Name, value):
		s.enqueue(at.In.Call)
	}
}

// evaluateCall passes inputs down into a module, and its outputs back up.
func (s *spread) evaluateCall(at config.Site, block *flow.Block, f *flow.Forward) {
	child := at.Called()
	for _, input := range unknownAmong(block.Arguments, f) {
		s.noteFailure(syntax.Argument(at.Body, input.Path[0].Name), input.Unknowns(f))
		if variable, declared := child.Variable(input.Path[0].Name); declared {
			s.makeUnknown(variable, flow.Converted(input, variable.Constraint).Unknowns(f))
		} else if child.Err != nil {
			s.blockOnUnreadable(child)
		}
	}
	s.makeUnknown(at, flow.New(flow.Object, maps.Clone(s.outputs[child]), nil))
}

func (s *spread) evaluateResource(at config.Site, block *flow.Block, f *flow.Forward) {
	unknowns := unknownAmong(block.Arguments, f)
	if len(unknowns) == 0 && s.deferred[at] {
		s.addReader(at, at.Kind, named("depends_on"), at.Pos)
	}
	changes := false
	for _, argument := range unknowns {
		s.addReader(at, at.Kind, argument.Path, argument.Pos())
		// An ignored argument is still read on create, but then there is a change anyway.
		changes = changes || !at.Ignores(argument.Path)
	}
	for i, trigger := range block.Triggers {
		if s.fires(at, at.ReplaceTriggers[i], trigger.Unknowns(f)) {
			s.addReader(at, at.Kind, named("replace_triggered_by"), trigger.Pos())
			changes = true
		}
	}
	if len(unknowns) == 0 && !changes && !s.deferred[at] {
		return
	}
	switch {
	case at.Kind == config.Ephemeral:
		s.makeUnknown(at, flow.Unknown)
	case at.Kind == config.Data:
		s.makeUnknown(at, block.Value.Unknowns(f))
		if at.InCheck {
			s.addBlocker(at, config.GateCondition, at.Pos) // a read that fails is a check that fails
		}
	case s.direct:
		s.held = append(s.held, at)
	default:
		s.makeUnknown(at, block.Value.Unknowns(f))
		if changes {
			s.markChanged(at)
		}
		// Without the schema, any change may be a replacement.
		if changes && at.PreventDestroy {
			s.addBlocker(at, config.GatePreventDestroy, at.Pos)
		}
	}
}

// fires tells whether an entry of replace_triggered_by newly asks for a
// replacement. One that names a whole resource does so on any change to it.
func (s *spread) fires(at config.Site, trigger syntax.Expression, value *flow.Mask) bool {
	symbol, rest := syntax.SplitSymbol(syntax.Reference(trigger))
	if target, declared := at.In.Lookup(symbol); declared && namesWhole(target, rest) {
		return s.changed[target]
	}
	return value != nil
}

// namesWhole reports whether the rest of a reference to a resource is no more than an instance key.
func namesWhole(target config.Site, rest attrpath.Path) bool {
	return len(rest) == 0 || (len(rest) == 1 && target.IsRepeated())
}

func (s *spread) addReader(at config.Site, kind config.Kind, argument attrpath.Path, pos config.Pos) {
	key := readerKey{at.Address(), argument.String()}
	if s.readers[key] {
		return
	}
	s.readers[key] = true
	s.result.Readers = append(s.result.Readers, Reader{
		Address:  key.address,
		Kind:     kind,
		Type:     at.Type,
		Argument: argument,
		Direct:   s.direct,
		Pos:      pos,
	})
}

func (s *spread) addBlocker(at config.Site, kind config.GateKind, pos config.Pos) {
	blocker := Blocker{Address: at.Address(), What: kind, Pos: pos}
	if !s.blockers[blocker] {
		s.blockers[blocker] = true
		s.result.Blockers = append(s.result.Blockers, blocker)
	}
}

func (s *spread) blockOnFirst(at config.Site, kind config.GateKind, unknowns []flow.Input) {
	if len(unknowns) > 0 {
		s.addBlocker(at, kind, unknowns[0].Pos())
	}
}

// blockOnUnreadable blames the block that calls the module.
func (s *spread) blockOnUnreadable(module *config.Module) {
	s.addBlocker(module.Call, config.GateUnreadable, module.Call.Pos)
}
