package soak

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/steadyplan/steadyplan/test/soak/scenario"
)

// This file has the judge's rules for apply -stages. In a comparison, plain is the reference.

// The kinds of harm that only stages can do.
const (
	createsMore    harmKind = "creates-more"    // it creates an object more often
	leavesChange   harmKind = "leaves-change"   // the next plan has a change that the reference's has not
	appliesRefused harmKind = "applies-refused" // it applies something though the plan has a flaw
)

// judgeStaged wants one command to end where the reference does, at no greater cost.
func judgeStaged(s scenario.Scenario, reference, staged ending) []harm {
	c := &comparison{scenario: s, plain: reference.partOf(s.Seed), guarded: staged.partOf(s.Seed)}
	c.checkLives()
	if len(c.guarded.errors) > 0 {
		c.found(fails, "%s", c.guarded.errors[0])
	}
	for _, address := range keysOf(ownedBy(s.Seed, staged.left)) {
		if action := staged.left[address]; action != reference.left[address] {
			c.found(leavesChange, "%s: %s", address, action)
		}
	}
	want, got := c.plain.state.objects(), c.guarded.state.objects()
	for _, address := range keysOf(want, got) {
		if want[address] != got[address] {
			c.found(otherState, "%s\n  by hand:   %s\n  in stages: %s", address, want[address], got[address])
		}
	}
	c.checkUndo()
	c.checkSecrets()
	return c.harms
}

// checkLives wants no object created or destroyed more often. Provisioners tell of the types without a journal.
func (c *comparison) checkLives() {
	for call, kind := range map[string]harmKind{"delete": destroysMore, "create": createsMore} {
		reference, staged := c.plain.callsByObject(call), c.guarded.callsByObject(call)
		for _, name := range keysOf(staged) {
			if staged[name] > reference[name] {
				c.found(kind, "%s: %d times by hand, %d in stages", name, reference[name], staged[name])
			}
		}
	}
	c.checkProvisioners()
}

var objectName = regexp.MustCompile(`s\d+_b\d+(-\w+)?`)

func (o *outcome) callsByObject(kind string) map[string]int {
	counts := map[string]int{}
	for _, call := range o.calls {
		if call.Call == kind {
			counts[objectName.FindString(call.Values["prior"]+call.Values["planned"])]++
		}
	}
	return counts
}

// showsFlaw tells whether a run has failed with the flaw's own error.
func showsFlaw(flaw *scenario.Flaw, o *outcome) bool {
	return slices.ContainsFunc(o.errors, func(text string) bool {
		return strings.Contains(text, flaw.Message) && strings.Contains(text, flaw.Block.String())
	})
}

// judgeShownFlaw wants nothing applied, where the plain plan shows the flaw.
func judgeShownFlaw(before state, staged *outcome) []harm {
	c := &comparison{}
	writes := staged.count("create") + staged.count("update") + staged.count("delete") + len(staged.provisioned)
	if writes > 0 || !maps.Equal(before.objects(), staged.state.objects()) {
		c.found(appliesRefused, "%d writes, or another state", writes)
	}
	return c.harms
}

// judgeHiddenFlaw has what holds even for a flaw behind something that waits, which no first plan can show. The
// stages before it may be applied. The command must end on the flaw's error, and leave that block alone.
func judgeHiddenFlaw(flaw *scenario.Flaw, reference, staged *outcome) []harm {
	c := &comparison{plain: reference, guarded: staged}
	if !showsFlaw(flaw, staged) {
		c.found(acceptsRefused, "no error has %q: %q", flaw.Message, staged.errors)
	}
	for _, call := range staged.calls {
		// The plain engine too destroys what it replaces before it checks a precondition that was unknown.
		if (call.Call == "create" || call.Call == "update") && callOwner(call) == flaw.Block {
			c.found(appliesRefused, "%s", describeCall(call))
		}
	}
	if flaw.Blocks[flaw.Block.ID-1].PreventDestroy && staged.callsByObject("delete")[flaw.Block.String()] > 0 {
		c.found(appliesRefused, "%s is destroyed", flaw.Block)
	}
	c.checkLives()
	return c.harms
}
