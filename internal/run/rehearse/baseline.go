package rehearse

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"slices"
	"sync"

	"github.com/zclconf/go-cty/cty"

	"github.com/steadyplan/steadyplan/internal/plugin/provider"
	"github.com/steadyplan/steadyplan/internal/plugin/relay"
	"github.com/steadyplan/steadyplan/internal/tf/addr"
	"github.com/steadyplan/steadyplan/internal/tf/plan"
	"github.com/steadyplan/steadyplan/internal/tf/values"
)

// This file tells which of the baseline's calls another run's call corresponds to. No call has an
// address, and its bytes will not do: they differ with each widening upstream, and with plantimestamp.

// baseline is the first side plan. It is safe for concurrent use.
type baseline struct {
	*sideRun
	objects map[object]*alikeCalls
	// kept holds the blocks that have an instance which the baseline leaves in place.
	kept map[string]bool
	// written holds the instances that it creates or updates, by block.
	written map[string][]addr.Resource
}

// object is what a plan call starts from. All creates of a type have the same one.
type object struct {
	resourceType string
	prior        digest
}

func objectOf(request provider.PlanRequest) object {
	return object{request.Type(), sha256.Sum256(request.Prior())}
}

// alikeCalls are the calls that start from one object, one for each question.
type alikeCalls struct {
	calls []*planCall
	// disagree says that twins have had different answers to one question.
	disagree bool

	indexing   sync.Once
	configs    map[*planCall]cty.Value
	byArgument map[argument][]*planCall
}

// argument is a top-level argument with its value.
type argument struct {
	name string
	hash int
}

func newBaseline(first *sideRun) *baseline {
	b := &baseline{
		sideRun: first, objects: map[object]*alikeCalls{}, kept: map[string]bool{},
		written: map[string][]addr.Resource{},
	}
	for _, change := range first.byAddress() {
		block := change.Address.Block().String()
		if change.Action.Creates() || change.Action == plan.Update {
			b.written[block] = append(b.written[block], change.Address)
		}
		if change.Action == plan.NoOp || change.Action == plan.Update {
			b.kept[block] = true
		}
	}
	listed := map[question]*planCall{}
	for _, t := range first.allTurns() {
		start := objectOf(t.call.request)
		if b.objects[start] == nil {
			b.objects[start] = &alikeCalls{}
		}
		alike := b.objects[start]
		if twin := listed[t.call.question]; twin != nil {
			alike.disagree = alike.disagree || !bytes.Equal(twin.response, t.call.response)
			continue
		}
		listed[t.call.question] = t.call
		alike.calls = append(alike.calls, t.call)
	}
	return b
}

// owners narrows the configurations that a plan call may be for to those that had it, or its object.
func (b *baseline) owners(call relay.Call, candidates []*configured) []*configured {
	request := provider.PlanRequest(call.Request)
	alike := b.objects[objectOf(request)]
	candidates = narrow(candidates, func(c *configured) bool { return b.hasAsked(questionOf(c, call)) })
	if alike == nil || request.Prior().Untyped().IsNull() {
		return candidates
	}
	return narrow(candidates, func(c *configured) bool {
		return slices.ContainsFunc(alike.calls, func(earlier *planCall) bool { return earlier.question.to == c })
	})
}

// counterparts returns the baseline's calls that may be about the same instance as another call. There are
// several only where nothing that is known tells them apart.
func (b *baseline) counterparts(call *planCall) []*planCall {
	call.matching.Do(func() {
		alike := b.objects[objectOf(call.request)]
		switch {
		case b.hasAsked(call.question):
			call.counterparts = []*planCall{call}
		case alike == nil:
		case len(alike.calls) == 1:
			call.counterparts = alike.calls
		default:
			call.counterparts = alike.closestTo(call)
		}
	})
	return call.counterparts
}

// earlier returns the one call of the baseline that stands for another, or nil if that is in doubt.
func (b *baseline) earlier(call *planCall) *planCall {
	calls := b.counterparts(call)
	differs := func(twin *planCall) bool { return !bytes.Equal(twin.response, calls[0].response) }
	if len(calls) == 0 || slices.ContainsFunc(calls, differs) || b.objects[objectOf(call.request)].disagree {
		return nil
	}
	return calls[0]
}

// closestTo picks the calls that share the most telling arguments with another.
func (a *alikeCalls) closestTo(call *planCall) []*planCall {
	a.indexing.Do(a.index)
	config := call.request.Config().Untyped().Cty()
	var sharing [][]*planCall
	for _, arg := range knownArguments(config) {
		if calls := a.byArgument[arg]; len(calls) > 0 && len(calls) < len(a.calls) {
			sharing = append(sharing, calls)
		}
	}
	closest := a.calls
	if len(sharing) > 0 {
		closest = slices.MinFunc(sharing, func(x, y []*planCall) int { return cmp.Compare(len(x), len(y)) })
	}
	closest = narrow(closest, func(c *planCall) bool { return values.CouldBecome(config, a.configs[c]) })
	return narrow(closest, func(c *planCall) bool { return c.question.to == call.question.to })
}

func (a *alikeCalls) index() {
	a.configs, a.byArgument = map[*planCall]cty.Value{}, map[argument][]*planCall{}
	for _, call := range a.calls {
		a.configs[call] = call.request.Config().Untyped().Cty()
		for _, arg := range knownArguments(a.configs[call]) {
			a.byArgument[arg] = append(a.byArgument[arg], call)
		}
	}
}

func knownArguments(config cty.Value) []argument {
	var arguments []argument
	for _, child := range values.Children(config) {
		if name, _ := values.Name(child.Step); child.Value.IsWhollyKnown() {
			arguments = append(arguments, argument{name, child.Value.Hash()})
		}
	}
	return arguments
}
