package graph

import (
	"fmt"

	"github.com/steadyplan/steadyplan/internal/tf/config"
)

// Blocker is a reason to withhold a widening: a place that must stay known, or a resource that must not change.
type Blocker struct {
	// Address is that of the block, without instance keys.
	Address string
	What    config.GateKind
	Pos     config.Pos
}

// MayWithhold is false for what a rehearsal gets round: it gives a provider the settings of the plain plan, and
// keeps a resource from being replaced.
func (b Blocker) MayWithhold() bool {
	return b.What != config.GateProvider && b.What != config.GatePreventDestroy
}

// blockerWords has a place for the address in each.
var blockerWords = map[config.GateKind]string{
	config.GateCount:          "the count of %s",
	config.GateForEach:        "the for_each of %s",
	config.GateEnabled:        "the enabled setting of %s",
	config.GateCondition:      "a condition of %s",
	config.GateAction:         "an action's settings in %s",
	config.GateAssert:         "an assertion on the plan of %s",
	config.GateImport:         "the import block for %s",
	config.GateProvider:       "the configuration of %s",
	config.GatePreventDestroy: "%s, which sets prevent_destroy",
	config.GateUnreadable:     "%s, which could not be read",
}

// String describes the blocker in plain words, such as "the count of terraform_data.x (main.tf:12)".
func (b Blocker) String() string {
	return fmt.Sprintf(blockerWords[b.What]+" (%s)", b.Address, b.Pos)
}
