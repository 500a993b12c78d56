package graph

import (
	"maps"

	"github.com/steadyplan/steadyplan/internal/tf/attrpath"
	"github.com/steadyplan/steadyplan/internal/tf/config"
	"github.com/steadyplan/steadyplan/internal/tf/config/syntax"
	"github.com/steadyplan/steadyplan/internal/tf/graph/partial"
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
type maskTables map[*config.Module]map[string]*partial.Mask

// grow joins more into an entry, and reports whether that added anything.
func (t maskTables) grow(module *config.Module, name string, more *partial.Mask) bool {
	old := t[module][name]
	if old.Covers(more) {
		return false
	}
	if t[module] == nil {
		t[module] = map[string]*partial.Mask{}
	}
	t[module][name] = partial.Join(old, more)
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
func (s *spread) makeUnknown(at config.Site, instance *partial.Mask) {
	all := instance
	if at.Count != nil {
		all = partial.CollectionOf(partial.List, instance)
	} else if at.ForEach != nil {
		all = partial.CollectionOf(partial.Object, instance)
	}
	if !s.symbols.grow(at.In, at.Symbol, all) {
		return
	}
	for _, d := range at.In.Mentioning(at.Symbol) {
		s.enqueue(at.In.Site(d))
	}
	if at.Kind.IsResource() {
		s.evaluateSelf(at, instance)
	}
}

// evaluator is for the expressions of one declaration.
func (s *spread) evaluator(at config.Site) partial.Evaluator {
	v := partial.Evaluator{Symbols: s.symbols[at.In], OldEngine: s.oldEngine}
	if at.ForEach != nil {
		v = v.With("each", v.Eval(at.ForEach).Entry())
	}
	return v
}

// evaluateSelf looks at what can read a resource without naming it: its own conditions and provisioners, and the
// actions that it triggers.
func (s *spread) evaluateSelf(at config.Site, instance *partial.Mask) {
	s.evaluateGates(at, s.evaluator(at).With("self", instance))
	for _, symbol := range at.Actions {
		if action, declared := at.In.Lookup(symbol); declared {
			s.blockOnArguments(action, s.evaluator(action).With("caller", instance), config.GateAction)
		}
	}
}

func (s *spread) evaluateGates(at config.Site, v partial.Evaluator) {
	for _, gate := range at.Gates {
		value := v.Eval(gate.Expr)
		if value != nil && (gate.Expr != at.ForEach || value.KeysUnknown()) {
			s.addBlocker(at, gate.Kind, config.PosOf(gate.Expr.Range()))
		}
	}
	for _, expr := range at.Provisioning {
		if v.Eval(expr) != nil {
			s.addReader(at, config.Provisioner, argumentNamed("provisioner", config.PosOf(expr.Range())))
		}
	}
}

func (s *spread) blockOnArguments(at config.Site, v partial.Evaluator, kind config.GateKind) {
	if _, unknowns := replan(at, v); len(unknowns) > 0 {
		s.addBlocker(at, kind, unknowns[0].pos)
	}
}

// evaluate works out what the unknowns so far do to one declaration.
func (s *spread) evaluate(at config.Site) {
	v := s.evaluator(at)
	s.evaluateGates(at, v)
	switch at.Kind {
	case config.Local:
		s.makeUnknown(at, v.Eval(at.Value))
	case config.Output:
		s.evaluateOutput(at, v.Eval(at.Value))
	case config.ModuleCall:
		s.evaluateCall(at, v)
	case config.Managed, config.Data, config.Ephemeral:
		s.evaluateResource(at, v)
	case config.Provider:
		s.blockOnArguments(at, v, config.GateProvider)
	case config.Action:
		s.blockOnArguments(at, v, config.GateAction)
	}
}

func (s *spread) evaluateOutput(at config.Site, value *partial.Mask) {
	switch {
	case value == nil:
	case at.In.IsRoot():
		s.addReader(at, at.Kind, argumentNamed("value", config.PosOf(at.Value.Range())))
		s.makeUnknown(at, value) // tests can read it
	case s.outputs.grow(at.In, at.Name, value):
		s.enqueue(at.In.Call)
	}
}

// evaluateCall passes inputs down into a module, and its outputs back up.
func (s *spread) evaluateCall(at config.Site, v partial.Evaluator) {
	child := at.Called()
	for _, input := range syntax.Arguments(at.Body) {
		value := v.Eval(input.Expr)
		if variable, declared := child.Variable(input.Name); declared {
			s.makeUnknown(variable, value.Convert(variable.Constraint))
		} else if value != nil && child.Err != nil {
			s.blockOnUnreadable(child)
		}
	}
	s.makeUnknown(at, partial.New(partial.Object, maps.Clone(s.outputs[child]), nil))
}

func (s *spread) evaluateResource(at config.Site, v partial.Evaluator) {
	value, unknowns := replan(at, v)
	if len(unknowns) == 0 && s.deferred[at] {
		unknowns = append(unknowns, argumentNamed("depends_on", at.Pos))
	}
	changes := false
	for _, argument := range unknowns {
		s.addReader(at, at.Kind, argument)
		// An ignored argument is still read on create, but then there is a change anyway.
		changes = changes || !at.Ignores(argument.path)
	}
	for _, trigger := range at.ReplaceTriggers {
		if s.fires(at, v, trigger) {
			s.addReader(at, at.Kind, argumentNamed("replace_triggered_by", config.PosOf(trigger.Range())))
			changes = true
		}
	}
	if len(unknowns) == 0 && !changes {
		return
	}
	switch {
	case at.Kind == config.Ephemeral:
		s.makeUnknown(at, partial.Unknown)
	case at.Kind == config.Data:
		s.makeUnknown(at, value)
		if at.InCheck {
			s.addBlocker(at, config.GateCondition, at.Pos) // a read that fails is a check that fails
		}
	case s.direct:
		s.held = append(s.held, at)
	default:
		s.makeUnknown(at, value)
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
func (s *spread) fires(at config.Site, v partial.Evaluator, trigger syntax.Expression) bool {
	symbol, rest := syntax.SplitSymbol(syntax.Reference(trigger))
	if target, declared := at.In.Lookup(symbol); declared && namesWhole(target, rest) {
		return s.changed[target]
	}
	return v.Eval(trigger) != nil
}

// namesWhole reports whether the rest of a reference to a resource is no more than an instance key.
func namesWhole(target config.Site, rest attrpath.Path) bool {
	return len(rest) == 0 || (len(rest) == 1 && target.IsRepeated())
}

func (s *spread) addReader(at config.Site, kind config.Kind, argument unknownArgument) {
	key := readerKey{at.Address(), argument.path.String()}
	if s.readers[key] {
		return
	}
	s.readers[key] = true
	s.result.Readers = append(s.result.Readers, Reader{
		Address:  key.address,
		Kind:     kind,
		Type:     at.Type,
		Argument: argument.path,
		Direct:   s.direct,
		Pos:      argument.pos,
	})
}

func (s *spread) addBlocker(at config.Site, kind config.GateKind, pos config.Pos) {
	blocker := Blocker{Address: at.Address(), What: kind, Pos: pos}
	if !s.blockers[blocker] {
		s.blockers[blocker] = true
		s.result.Blockers = append(s.result.Blockers, blocker)
	}
}

// blockOnUnreadable blames the block that calls the module.
func (s *spread) blockOnUnreadable(module *config.Module) {
	s.addBlocker(module.Call, config.GateUnreadable, module.Call.Pos)
}
