package enginelog

import (
	"bytes"
	"strings"

	"github.com/steadyplan/steadyplan/internal/tf/plan"
)

const taintedPhrase = " is tainted"

// planPhrases follow the address in the header of a planned change.
var planPhrases = []struct {
	phrase string
	action plan.Action
}{
	{" will be created", plan.Create},
	{" will be updated", plan.Update},
	{" will be destroyed", plan.Delete},
	{" must be replaced", plan.DeleteThenCreate},
	{" will be replaced", plan.DeleteThenCreate},
	{taintedPhrase, plan.DeleteThenCreate},
	{" will be read", plan.Read},
	{" will be imported", plan.NoOp},
	{" will no longer be managed", plan.Forget},
	{" will be removed from", plan.Forget},
}

// stepPhrases follow the address in a line of progress.
var stepPhrases = []struct {
	phrase string
	stage  stage
	action plan.Action
}{
	{": Refreshing state...", refreshed, plan.NoOp},
	{": Creating...", started, plan.Create},
	{": Modifying...", started, plan.Update},
	{": Destroying...", started, plan.Delete},
	{": Reading...", started, plan.Read},
	{": Importing...", started, plan.NoOp},
	{": Creation complete", completed, plan.Create},
	{": Modifications complete", completed, plan.Update},
	{": Destruction complete", completed, plan.Delete},
	{": Read complete", completed, plan.Read},
	{": Import complete", completed, plan.NoOp},
}

// cutSubject splits a line after the address that it starts with.
func cutSubject(line []byte) (change Change, rest string, ok bool) {
	const longestPhrase = 80
	text := string(line[:min(len(line), maxAddress+longestPhrase)])
	n := addressLength(text)
	change.Address, rest = text[:n], text[n:]
	if strings.HasPrefix(rest, " (deposed object ") {
		_, rest, change.Deposed = strings.Cut(rest, ")")
	}
	return change, rest, n > 0
}

// readPlanned reads what follows "# " in a plan, and reports whether it was the
// header of a resource.
func readPlanned(line []byte, c *collector) bool {
	change, rest, ok := cutSubject(line)
	for _, p := range planPhrases {
		if ok && strings.HasPrefix(rest, p.phrase) {
			change.Address, change.Action = strings.Clone(change.Address), p.action
			change.Tainted = p.phrase == taintedPhrase
			c.addChange(planned, change)
			return true
		}
	}
	return ok && strings.HasPrefix(rest, " has ") // drift, or a move
}

// readStep reads a line of progress, and reports whether it was one.
func readStep(line []byte, c *collector) bool {
	if !mentionsStep(line) {
		return false
	}
	change, rest, ok := cutSubject(line)
	for _, p := range stepPhrases {
		if ok && strings.HasPrefix(rest, p.phrase) {
			change.Address, change.Action = strings.Clone(change.Address), p.action
			c.addChange(p.stage, change)
			return true
		}
	}
	return false
}

// mentionsStep is the cheap test that most lines fail.
func mentionsStep(line []byte) bool {
	for line = line[:min(len(line), 2*maxAddress)]; ; line = line[1:] {
		colon := bytes.IndexByte(line, ':')
		if colon < 0 {
			return false
		}
		line = line[colon:]
		if len(line) < 3 || line[1] != ' ' || line[2] < 'C' || line[2] > 'R' {
			continue
		}
		for _, p := range stepPhrases {
			if starts(line, p.phrase) {
				return true
			}
		}
	}
}
