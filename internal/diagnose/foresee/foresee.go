// Package foresee finds in a plan what the user should know before approving it, and that no
// widening can prevent: an object that is replaced only because it is tainted, an update that
// may turn into a replacement, and a saved plan that was made without the repairs.
//
// A guarded run calls it once its plan is made. It never changes a plan or a state. It looks at a
// plan's values, and returns only addresses, names and commands.
package foresee

import (
	"github.com/steadyplan/steadyplan/internal/report"
	"github.com/steadyplan/steadyplan/internal/tf/graph"
	"github.com/steadyplan/steadyplan/internal/tf/plan"
)

// Input is a plan, and what is needed to advise on it.
type Input struct {
	Plan *plan.Plan
	// Graph is nil if the configuration could not be read.
	Graph    *graph.Graph
	Commands report.Commands
}
