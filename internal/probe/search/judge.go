package search

import (
	"fmt"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/steadyplan/steadyplan/internal/probe/ask"
	"github.com/steadyplan/steadyplan/internal/probe/cause"
	"github.com/steadyplan/steadyplan/internal/probe/scenario"
	"github.com/steadyplan/steadyplan/internal/tf/attrpath"
	"github.com/steadyplan/steadyplan/internal/tf/contract"
	"github.com/steadyplan/steadyplan/internal/tf/plan"
)

// verdict is what the engine would make of a scenario.
type verdict struct {
	// first is the first plan, nil if there was no state to plan from.
	first  *ask.Answer
	faults []Fault
}

// planner makes a plan; the searcher's own remembers its answers.
type planner func(prior, config ask.Input) *ask.Answer

// judge plans a scenario as the engine would, without validating it first.
func (s *searcher) judge(sc scenario.Scenario, plan planner) verdict {
	prior, ok := s.builder.StateOf(sc.Before)
	if !ok {
		return verdict{}
	}
	hidden, known := s.encode(sc.After, sc.Hidden), s.encode(sc.After, nil)
	v := verdict{first: s.firstPlan(sc, prior, plan)}
	v.faults = s.ownFaults(prior, hidden, v.first)
	// The final plan of a replacement is a create, and creates are tried by themselves.
	if v.first.OK() && len(v.faults) == 0 && !v.first.Action.Replaces() {
		v.faults = s.finalFaults(sc, v.first, plan(prior, known), prior, known)
	}
	v.faults = slices.DeleteFunc(v.faults, s.isUnstable)
	for i, fault := range v.faults {
		own := ownSlot(sc, fault)
		v.faults[i].dynamic = fault.Class == cause.Inconsistent && own != nil && !own.IsLeaf()
		v.faults[i].setting = sc.Setting.Name()
	}
	return v
}

// firstPlan makes the plan that the user approves, in which the hidden parts are unknown.
func (s *searcher) firstPlan(sc scenario.Scenario, prior ask.Input, plan planner) *ask.Answer {
	config := s.encode(sc.After, sc.Hidden)
	for _, half := range s.HalfConfigured {
		if half.Setting == sc.Setting {
			return s.client.PlanOn(half.Provider, prior, config)
		}
	}
	return plan(prior, config)
}

// ifValid returns the faults unless validation would have stopped the engine
// before it met them.
func (s *searcher) ifValid(sc scenario.Scenario, faults []Fault) []Fault {
	for _, hidden := range []scenario.Hidden{nil, sc.Hidden} {
		if checked := s.client.Validate(s.encode(sc.After, hidden)); !checked.OK() {
			return crashFault(checked)
		}
	}
	if sc.Before != nil && !s.client.Validate(s.encode(sc.Before, nil)).OK() {
		return nil
	}
	return faults
}

func crashFault(a *ask.Answer) []Fault {
	if crash := a.Crash(); crash != nil {
		return []Fault{{Class: cause.Crash, Detail: crash.Error()}}
	}
	return nil
}

// ownFaults returns what is wrong with one plan by itself.
func (s *searcher) ownFaults(prior, config ask.Input, a *ask.Answer) []Fault {
	if !a.OK() || a.Legacy {
		return crashFault(a)
	}
	broken := contract.PlanValid(contract.Terraform, s.Schema, prior.Value, config.Value, a.Planned)
	return classed(cause.Invalid, broken)
}

// finalFaults holds the final plan to the first.
func (s *searcher) finalFaults(sc scenario.Scenario, first, final *ask.Answer, prior, known ask.Input) []Fault {
	if first.Action == plan.NoOp {
		// The engine never plans it again, so the change waits for the next run.
		hidden := sc.Hidden.Slots()
		if final.OK() && final.Action != plan.NoOp && len(hidden) > 0 {
			return []Fault{{Class: cause.Dropped, Path: hidden[0].Path(), Replaces: final.Action.Replaces(),
				Detail: fmt.Sprintf("planned %s where %s is due",
					actionNames[first.Action], actionNames[final.Action])}}
		}
		return nil
	}
	faults := s.ownFaults(prior, known, final)
	if len(faults) > 0 || !final.OK() {
		return faults
	}
	if !contract.ActionHolds(first.Action, final.Action) {
		return []Fault{{Class: cause.Action, Path: firstPath(final.Forcing), Replaces: final.Action.Replaces(),
			Detail: fmt.Sprintf("changed the planned action from %s to %s",
				actionNames[first.Action], actionNames[final.Action])}}
	}
	return classed(cause.Inconsistent, contract.Compatible(s.Schema, first.Planned, final.Planned))
}

// firstPath prefers a path that a configuration can set, since SDKv2 adds its id.
func firstPath(paths []cty.Path) attrpath.Path {
	var first attrpath.Path
	for _, forcing := range paths {
		path := attrpath.FromCty(forcing)
		onlyIDSoFar := first == nil || first.String() == "id"
		if onlyIDSoFar || path.String() != "id" && path.String() < first.String() {
			first = path
		}
	}
	return first.Public()
}

func classed(class cause.Class, faults []contract.Fault) []Fault {
	var out []Fault
	for _, fault := range faults {
		out = append(out, Fault{Class: class, Path: attrpath.FromCty(fault.Path).Public(), Detail: string(fault.Kind)})
	}
	return out
}

// actionNames words the actions in a fault's detail.
var actionNames = map[plan.Action]string{
	plan.NoOp: "NoOp", plan.Create: "Create", plan.Update: "Update", plan.Delete: "Delete",
	plan.DeleteThenCreate: "Replace",
}
