package rehearse_test

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/ext/tryfunc"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"

	"github.com/steadyplan/steadyplan/internal/diagnose/enginelog"
	"github.com/steadyplan/steadyplan/internal/plugin/provider"
	"github.com/steadyplan/steadyplan/internal/plugin/relay"
	"github.com/steadyplan/steadyplan/internal/run/rehearse"
	"github.com/steadyplan/steadyplan/internal/tf/addr"
	"github.com/steadyplan/steadyplan/internal/tf/contract"
	"github.com/steadyplan/steadyplan/internal/tf/plan"
	"github.com/steadyplan/steadyplan/test/testkit/planner"
)

// This file is a small engine, which plans a main.tf against the provider x.
//
// The state is what the same file gave when var.v was "old" and var.n was 0. They are now "new" and 1, so
// name = var.v is an update, and count = var.n a create. uuid() was "old" and is now unknown, and var.secret
// is sensitive. opaque(n) is n, by a function that steadyplan does not know. A terraform_data has the arguments
// of x_box, but is planned without a provider.

// order is that in which a run visits the blocks that do not depend on each other.
type order string

const (
	forwards  order = "forwards"
	backwards order = "backwards"
	atOnce    order = "at once"
)

// walk is one run of the engine. Without a hook it makes the state.
type walk struct {
	*world
	ctx       context.Context
	hook      relay.Hook
	order     order
	variables members
	// clock is what plantimestamp gives.
	clock string

	// visits evaluates each block once, and reports whether that went well.
	visits map[string]func() bool

	mu     sync.Mutex
	values map[string]cty.Value
	conns  map[string]*relay.Conn
	plan   plan.Plan
	errors []enginelog.Error
	// closers end the ephemeral resources and the connections, last first.
	closers []func()
}

// nameOf returns what a reference to a block begins with. A provider's is x.ALIAS, or x.default.
func nameOf(b *hclsyntax.Block) string {
	switch {
	case b.Type == "resource":
		return strings.Join(b.Labels, ".")
	case b.Type != "provider":
		return b.Type + "." + strings.Join(b.Labels, ".")
	case b.Body.Attributes["alias"] == nil:
		return "x.default"
	}
	alias, _ := b.Body.Attributes["alias"].Expr.Value(nil)
	return "x." + alias.AsString()
}

// mentions lists the first two and the first three names of each reference in a body.
func mentions(body *hclsyntax.Body) (names []string) {
	for _, attribute := range body.Attributes {
		for _, reference := range attribute.Expr.Variables() {
			name := reference.RootName()
			for _, step := range reference[1:] {
				if attr, ok := step.(hcl.TraverseAttr); ok {
					name += "." + attr.Name
					names = append(names, name)
				}
			}
		}
	}
	for _, nested := range body.Blocks {
		names = append(names, mentions(nested.Body)...)
	}
	return names
}

func providerOf(b *hclsyntax.Block) string {
	if chosen := b.Body.Attributes["provider"]; chosen != nil {
		return "x." + chosen.Expr.Variables()[0][1].(hcl.TraverseAttr).Name
	}
	return "x.default"
}

// nested returns the body of a block inside others, or nil.
func nested(body *hclsyntax.Body, types ...string) *hclsyntax.Body {
	for _, inner := range body.Blocks {
		if inner.Type == types[0] && len(types) == 1 {
			return inner.Body
		} else if inner.Type == types[0] {
			return nested(inner.Body, types[1:]...)
		}
	}
	return nil
}

func hasLifecycle(b *hclsyntax.Block, setting string) bool {
	lifecycle := nested(b.Body, "lifecycle")
	return lifecycle != nil && lifecycle.Attributes[setting] != nil
}

func (w *walk) run() rehearse.SidePlan {
	w.visits, w.values, w.conns = map[string]func() bool{}, map[string]cty.Value{}, map[string]*relay.Conn{}
	var visits []func() bool
	for _, b := range w.blocks {
		w.visits[nameOf(b)] = sync.OnceValue(func() bool { return w.visit(b) })
		visits = append(visits, w.visits[nameOf(b)])
	}
	if w.order == backwards {
		slices.Reverse(visits)
	}
	var group sync.WaitGroup
	for _, visit := range visits {
		group.Go(func() { visit() })
		if w.order != atOnce {
			group.Wait()
		}
	}
	group.Wait()
	for _, closer := range slices.Backward(w.closers) {
		closer()
	}
	if len(w.errors) > 0 {
		return rehearse.SidePlan{Errors: w.errors}
	}
	slices.SortFunc(w.plan.Changes, func(a, b *plan.Change) int {
		return strings.Compare(a.Address.String(), b.Address.String())
	})
	return rehearse.SidePlan{Plan: &w.plan}
}

func (w *walk) locked(f func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	f()
}

func (w *walk) fail(e enginelog.Error) bool {
	if w.vagueErrors {
		e = enginelog.Error{Kind: e.Kind}
	}
	w.locked(func() { w.errors = append(w.errors, e) })
	return false
}

func (w *walk) failAt(expr hcl.Expression) bool {
	return w.fail(enginelog.Error{File: "main.tf", Line: expr.Range().Start.Line})
}

// visit leaves out a block that depends on one that has failed.
func (w *walk) visit(b *hclsyntax.Block) bool {
	needs := mentions(b.Body)
	if b.Type != "provider" {
		needs = append(needs, providerOf(b))
	}
	slices.Sort(needs)
	for _, name := range needs {
		if visit := w.visits[name]; visit != nil && !visit() {
			return false
		}
	}
	scope, counted := w.scope(), b.Body.Attributes["count"]
	if counted == nil {
		value, ok := w.instance(b, nameOf(b), scope)
		w.locked(func() { w.values[nameOf(b)] = value })
		return ok
	}
	count := evaluate(counted.Expr, scope)
	if !count.IsKnown() {
		return w.failAt(counted.Expr)
	}
	length, _ := count.AsBigFloat().Int64()
	instances, allWell := make([]cty.Value, length), true
	for i := range length {
		if w.order == backwards {
			i = length - 1 - i
		}
		scope.Variables["count"] = cty.ObjectVal(members{"index": cty.NumberIntVal(i)})
		value, ok := w.instance(b, fmt.Sprintf("%s[%d]", nameOf(b), i), scope)
		instances[i], allWell = value, allWell && ok
	}
	if allWell {
		w.locked(func() { w.values[nameOf(b)] = cty.TupleVal(instances) })
	}
	return allWell
}

func (w *walk) scope() *hcl.EvalContext {
	known := members{}
	w.locked(func() { maps.Copy(known, w.values) })
	maps.DeleteFunc(known, func(_ string, v cty.Value) bool { return v.Type() == cty.NilType })
	variables := group(known)
	variables["var"] = cty.ObjectVal(w.variables)
	uuid := unknown
	if w.hook == nil {
		uuid = text("old")
	}
	return &hcl.EvalContext{Variables: variables, Functions: map[string]function.Function{
		"join": stdlib.JoinFunc, "slice": stdlib.SliceFunc, "try": tryfunc.TryFunc, "opaque": stdlib.AbsoluteFunc,
		"uuid": constant(uuid), "plantimestamp": constant(text(w.clock)),
	}}
}

// group makes objects of the values whose names begin with the same word.
func group(flat members) members {
	grouped, inner := members{}, map[string]members{}
	for name, v := range flat {
		first, rest, hasRest := strings.Cut(name, ".")
		if !hasRest {
			grouped[name] = v
			continue
		}
		if inner[first] == nil {
			inner[first] = members{}
		}
		inner[first][rest] = v
	}
	for name, values := range inner {
		grouped[name] = cty.ObjectVal(group(values))
	}
	return grouped
}

func constant(v cty.Value) function.Function {
	return function.New(&function.Spec{
		Type: function.StaticReturnType(cty.String),
		Impl: func([]cty.Value, cty.Type) (cty.Value, error) { return v, nil },
	})
}

func evaluate(expr hcl.Expression, scope *hcl.EvalContext) cty.Value {
	v, diagnostics := expr.Value(scope)
	if diagnostics.HasErrors() {
		panic(diagnostics)
	}
	return v
}

// instance returns the value that references to an instance get.
func (w *walk) instance(b *hclsyntax.Block, address string, scope *hcl.EvalContext) (cty.Value, bool) {
	set, change := members{}, &plan.Change{}
	for _, name := range arguments {
		if attribute := b.Body.Attributes[name]; attribute != nil {
			v, marks := evaluate(attribute.Expr, scope).Unmark()
			set[name] = v
			if len(marks) > 0 {
				change.Sensitive = append(change.Sensitive, cty.GetAttrPath(name))
			}
		}
	}
	config := planner.With(block.Empty(), set)
	if w.hook == nil {
		return w.store(b, address, config), true
	}
	if check := nested(b.Body, "lifecycle", "precondition"); check != nil {
		if condition := check.Attributes["condition"].Expr; evaluate(condition, scope).RawEquals(cty.False) {
			return cty.NilVal, w.failAt(condition)
		}
	}
	switch b.Type {
	case "provider":
		return config, w.configure(address, config)
	case "ephemeral":
		return w.open(b, config)
	case "data":
		return w.readData(b, config)
	case "resource":
		change.Address = addr.MustParse(address)
		return w.planResource(b, change, config)
	}
	return config, true
}

// store makes an object as an earlier apply has left it. Those named "twin" are alike in every value. The out of
// an object gives its secret away.
func (w *walk) store(b *hclsyntax.Block, address string, config cty.Value) cty.Value {
	if b.Type == "provider" {
		return config
	}
	id := address
	if spell(config, "name") == "twin" {
		id = "twin"
	}
	out := "out of " + id
	if spell(config, "key") == secret || spell(config, "pin") == secret {
		out += " " + secret
	}
	home := w.values[providerOf(b)].GetAttr("name")
	w.state[address] = planner.With(config, members{"id": text(id), "out": text(out), "home": home})
	return w.state[address]
}

// call makes a call to a provider. It is an error of the run if that fails.
func (w *walk) call(to string, method provider.Method, request []byte) (message, bool) {
	var conn *relay.Conn
	w.locked(func() { conn = w.conns[to] })
	response, err := w.hook(w.ctx, relay.Call{Conn: conn, Method: method, Request: request}, conn.Forward)
	return response, err == nil || w.fail(enginelog.Error{})
}

func about(b *hclsyntax.Block, v cty.Value) message {
	return field(1, []byte(b.Labels[0])).Plus(2, encode(v))
}

func (w *walk) configure(name string, settings cty.Value) bool {
	conn, disconnect := w.connect()
	w.locked(func() { w.conns[name], w.closers = conn, append(w.closers, disconnect) })
	w.call(name, provider.ValidateProvider, field(1, encode(settings)))
	_, ok := w.call(name, provider.Configure, provider.NewConfigureRequest("1.15.0", encode(settings)))
	return ok
}

// open opens an ephemeral resource, and renews it once.
func (w *walk) open(b *hclsyntax.Block, config cty.Value) (cty.Value, bool) {
	opened, ok := w.call(providerOf(b), provider.OpenEphemeral, about(b, config))
	lease, _ := provider.LeaseOf(about(b, config), opened)
	renewed, _ := w.call(providerOf(b), provider.RenewEphemeral, lease)
	closer := func() { w.call(providerOf(b), provider.CloseEphemeral, lease.Renewed(renewed)) }
	w.locked(func() { w.closers = append(w.closers, closer) })
	return decode(opened.Bytes(3)), ok
}

func (w *walk) readData(b *hclsyntax.Block, config cty.Value) (cty.Value, bool) {
	if config.IsWhollyKnown() {
		response, ok := w.call(providerOf(b), provider.ReadData, about(b, config))
		return decode(response.Bytes(1)), ok
	}
	later := planner.With(config, members{"out": unknown})
	change := &plan.Change{Address: addr.MustParse(nameOf(b)), Action: plan.Read, After: encode(later).Untyped()}
	w.locked(func() { w.plan.Changes = append(w.plan.Changes, change) })
	return later, true
}

func (w *walk) planResource(b *hclsyntax.Block, change *plan.Change, config cty.Value) (cty.Value, bool) {
	address := change.Address.String()
	prior, ok := w.refresh(b, address)
	if !ok {
		return cty.NilVal, false
	}
	if !isBuiltIn(b) {
		w.call(providerOf(b), provider.ValidateResource, about(b, config))
	}
	planned, action, ok := w.propose(b, address, prior, config)
	if ok && (action.Replaces() || address == w.replace) {
		if hasLifecycle(b, "prevent_destroy") {
			return cty.NilVal, w.fail(enginelog.Error{File: "main.tf", Line: b.Range().Start.Line})
		}
		planned, _, ok = w.propose(b, address, nothing, config)
		action = plan.DeleteThenCreate
		if hasLifecycle(b, "create_before_destroy") {
			action = plan.CreateThenDelete
		}
	}
	if !ok {
		return cty.NilVal, false
	}
	change.Action, change.Before, change.After = action, encode(prior).Untyped(), encode(planned).Untyped()
	w.locked(func() {
		w.plan.Changes = append(w.plan.Changes, change)
		if action == plan.Update && nested(b.Body, "lifecycle", "action_trigger") != nil {
			w.plan.Invocations = append(w.plan.Invocations, "action.x_bell.ring")
		}
	})
	return planned, true
}

func isBuiltIn(b *hclsyntax.Block) bool { return b.Labels[0] == "terraform_data" }

func (w *walk) refresh(b *hclsyntax.Block, address string) (cty.Value, bool) {
	stored, exists := w.state[address]
	if !exists {
		return nothing, true
	}
	if isBuiltIn(b) {
		return stored, true
	}
	response, ok := w.call(providerOf(b), provider.Read, about(b, stored))
	return decode(response.Bytes(1)), ok
}

// propose makes one plan call, and checks the answer.
func (w *walk) propose(b *hclsyntax.Block, address string, prior, config cty.Value) (cty.Value, plan.Action, bool) {
	proposed := contract.ProposedNew(block, prior, config)
	request := provider.NewPlanRequest(b.Labels[0], encode(prior), encode(proposed), encode(config))
	response := planChange(block.Empty(), request)
	if !isBuiltIn(b) {
		answer, ok := w.call(providerOf(b), provider.Plan, request)
		if !ok {
			return cty.NilVal, plan.NoOp, false
		}
		response = provider.PlanResponse(answer)
	}
	if response.Diagnostics().HasError() {
		return cty.NilVal, plan.NoOp, w.fail(enginelog.Error{Address: address})
	}
	planned := decode(response.Planned())
	if !response.Legacy() && len(contract.PlanValid(contract.Terraform, block, prior, config, planned)) > 0 {
		return cty.NilVal, plan.NoOp, w.fail(enginelog.Error{Kind: enginelog.InvalidPlan, Address: address})
	}
	return planned, contract.ChooseAction(block, prior, planned, response.RequiresReplace()), true
}
