// Package stage works out what has to wait for what, where no single plan can hold. A stage is an ordinary
// run of the engine whose targets are the things that are waited for.
//
// Each reason to wait is one function: for an error of the plan in errors.go, and for a plan that would
// succeed and then not hold in hazards.go. Package run calls it. It runs nothing, and prints nothing.
package stage

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/steadyplan/steadyplan/internal/diagnose/enginelog"
	"github.com/steadyplan/steadyplan/internal/report"
	"github.com/steadyplan/steadyplan/internal/run/rehearse"
	"github.com/steadyplan/steadyplan/internal/tf/addr"
	"github.com/steadyplan/steadyplan/internal/tf/graph"
	"github.com/steadyplan/steadyplan/internal/tf/plan"
)

// Input is a survey of the whole plan, and what is needed to read it.
type Input struct {
	*rehearse.Survey
	Graph *graph.Graph
	// IsFile reports whether a resource stands for a file, and Resolve makes a file's name absolute.
	IsFile  func(providerSource, resourceType string) bool
	Resolve func(name string) string
}

// Wait is one thing that cannot be planned, or not safely, until others have been applied.
type Wait struct {
	// Address is that of an instance or, where there are none yet, of a block.
	Address string
	Reason  report.WaitReason
	For     []*plan.Change
}

// Choice is what to apply next.
type Choice struct {
	// Waits is empty if the whole plan can be applied.
	Waits []Wait
	// Targets is what is waited for, and need not wait itself.
	Targets []*plan.Change
	// Unexplained holds the errors that no stage would cure. If there is one, nothing may be applied:
	// a -target would slip past it.
	Unexplained []enginelog.Error
}

// Choose picks the next stage.
func Choose(in Input) Choice {
	x := newIndex(in)
	var choice Choice
	for _, e := range in.Errors {
		waits := x.explain(e)
		if len(waits) == 0 {
			choice.Unexplained = append(choice.Unexplained, e)
		}
		choice.Waits = append(choice.Waits, waits...)
	}
	if in.Failed && (len(in.Errors) == 0 || len(choice.Unexplained) > 0) {
		return Choice{Unexplained: choice.Unexplained}
	}
	for _, hazard := range hazards {
		choice.Waits = append(choice.Waits, hazard(x)...)
	}
	choice.Waits = slices.DeleteFunc(choice.Waits, func(w Wait) bool { return len(w.For) == 0 })
	choice.Targets = x.targetsOf(choice.Waits)
	return choice
}

// targetsOf leaves out what waits itself, or would bring in something that does.
func (x *index) targetsOf(waits []Wait) []*plan.Change {
	var wanted []*plan.Change
	for _, wait := range waits {
		wanted = append(wanted, wait.For...)
	}
	wanted = report.Unique(wanted)
	if free := Without(x.Graph, wanted, Waiting(waits)); len(free) > 0 {
		return free
	}
	// The graph may see a circle where there is none. What depends on an error is not in the plan at all.
	return wanted
}

// Waiting lists the addresses that wait.
func Waiting(waits []Wait) []string {
	addresses := make([]string, len(waits))
	for i, wait := range waits {
		addresses[i] = wait.Address
	}
	return addresses
}

// Without returns the changes that can be targeted without bringing in any of some addresses.
func Without(references *graph.Graph, changes []*plan.Change, addresses []string) []*plan.Change {
	instances, blocks := map[string]bool{}, map[string]bool{}
	for _, address := range addresses {
		instances[address], blocks[addr.StripKeys(address)] = true, true
	}
	bringsIn := map[string]bool{}
	return slices.DeleteFunc(slices.Clone(changes), func(c *plan.Change) bool {
		block := c.Address.Block().String()
		if _, asked := bringsIn[block]; !asked {
			bringsIn[block] = dependsOnAny(references, c, blocks)
		}
		return instances[c.Address.String()] || bringsIn[block]
	})
}

func dependsOnAny(references *graph.Graph, c *plan.Change, blocks map[string]bool) bool {
	for dependency := range references.Dependencies(c.Address.Block().String()) {
		if blocks[dependency] {
			return true
		}
	}
	return false
}

// WithDependencies adds to some changes the instances in a plan that they depend on. As targets, these keep
// the engine from bringing in the other instances of their blocks.
func WithDependencies(references *graph.Graph, changes []*plan.Change, all *plan.Plan) []*plan.Change {
	blocks := map[string]bool{}
	for _, c := range changes {
		maps.Copy(blocks, references.Dependencies(c.Address.Block().String()))
	}
	isOther := func(c *plan.Change) bool { return !blocks[c.Address.Block().String()] }
	return report.Unique(changes, slices.DeleteFunc(slices.Clone(all.Changes), isOther))
}

// Addresses spells changes as targets. The engine refuses a targeted plan that leaves out a pending move, so
// both its addresses are added. With whole, a block of which every change is wanted is named once.
func Addresses(changes []*plan.Change, all *plan.Plan, whole bool) []string {
	wanted, lacking := map[*plan.Change]bool{}, map[string]bool{}
	for _, c := range changes {
		wanted[c] = true
	}
	var moves, targets []string
	for _, c := range all.Changes {
		if c.Action != plan.NoOp && !wanted[c] {
			lacking[withoutKey(c.Address)] = true
		}
		if c.MovedFrom != "" {
			moves = append(moves, c.MovedFrom, c.Address.String())
		}
	}
	for _, c := range changes {
		if block := withoutKey(c.Address); whole && !lacking[block] {
			targets = append(targets, block)
		} else {
			targets = append(targets, c.Address.String())
		}
	}
	slices.Sort(targets)
	return report.Unique(targets, moves)
}

// withoutKey keeps the keys of the modules, without which a target matches nothing in them.
func withoutKey(address addr.Resource) string {
	address.Key = addr.NoKey
	return address.String()
}

// Describe gathers the waits that have the same reason and wait for the same, for a report.
func Describe(waits []Wait) []report.Wait {
	var described []report.Wait
	index := map[string]int{}
	for _, wait := range waits {
		var sources []string
		for _, c := range wait.For {
			sources = append(sources, c.Address.String())
		}
		slices.Sort(sources)
		sources = slices.Compact(sources)
		key := fmt.Sprint(wait.Reason, sources)
		if _, listed := index[key]; !listed {
			index[key] = len(described)
			described = append(described, report.Wait{Reason: wait.Reason, For: sources})
		}
		described[index[key]].Addresses = append(described[index[key]].Addresses, wait.Address)
	}
	for i := range described {
		slices.Sort(described[i].Addresses)
		described[i].Addresses = slices.Compact(described[i].Addresses)
	}
	slices.SortFunc(described, func(a, b report.Wait) int { return cmp.Compare(a.Addresses[0], b.Addresses[0]) })
	return described
}
