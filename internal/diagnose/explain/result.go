package explain

import (
	"fmt"
	"slices"

	"github.com/steadyplan/steadyplan/internal/diagnose/enginelog"
	"github.com/steadyplan/steadyplan/internal/guard/result"
	"github.com/steadyplan/steadyplan/internal/report"
	"github.com/steadyplan/steadyplan/internal/tf/attrpath"
	"github.com/steadyplan/steadyplan/internal/tf/plan"
)

// This file explains "Provider produced inconsistent result after apply".

// remedies is what can be done about the differences in some refused results.
type remedies struct {
	// empty is for null against empty, rule for a computed value, and tolerate for a configured one.
	empty, rule, tolerate bool
	// none is for a difference that nothing can excuse.
	none bool
}

func (r *run) remediesFor(c *cause) remedies {
	var all remedies
	for _, e := range c.errors {
		differences := r.differencesBehind(e)
		if len(differences) == 0 {
			all.addGuess(e, r.knows(e.Address), r.sets(e.Address, firstStep(e.Path)))
		}
		for _, difference := range differences {
			all.add(difference)
		}
	}
	return all
}

// differencesBehind returns what the guard saw of a refused result. A provider's call has no address,
// so the error tells which resource it was, and its path tells apart two of one type. That path may be
// shorter than the guard's: the engine stops at a set, at a sensitive attribute and where a type is wrong.
func (r *run) differencesBehind(e enginelog.Error) []result.Difference {
	var found []result.Difference
	for _, c := range r.refused[typeOf(e.Address)] {
		aboutAnother := c.Difference.Kind == result.Absent && len(e.Path) > 0
		if e.Path.Overlaps(c.Path) && !aboutAnother {
			found = append(found, *c.Difference)
		}
	}
	return found
}

// resultClass goes by the engine's words only if the guard did not see the result.
func (r *run) resultClass(e enginelog.Error) string {
	absent := e.Reason == enginelog.BecameAbsent && len(e.Path) == 0
	if differences := r.differencesBehind(e); len(differences) > 0 {
		absent = slices.ContainsFunc(differences, func(d result.Difference) bool { return d.Kind == result.Absent })
	}
	if absent {
		return ResultObjectAbsent
	}
	return ResultValueChanged
}

func (m *remedies) add(d result.Difference) {
	switch {
	case d.Excuse != result.NoExcuse:
	case d.Computed:
		m.rule = true
	case d.CanBeTolerated():
		m.tolerate = true
	default:
		m.none = true
	}
}

// addGuess goes by an error's text, and by whether the configuration is known and sets the attribute.
func (m *remedies) addGuess(e enginelog.Error, known, configured bool) {
	switch {
	case e.Shape.NullOrEmpty:
		m.empty = true
	case e.Reason == enginelog.WrongType && configured:
		m.none = true
	case e.Reason == enginelog.WrongType:
		m.rule = true
	case known:
		m.tolerate = m.tolerate || configured
		m.rule = m.rule || !configured
	default:
		m.rule, m.tolerate = true, true
	}
}

// decisivePaths returns where the guard could not accept the result. The engine also lists the
// differences that would have passed, once another has failed it.
func (r *run) decisivePaths(c *cause) []attrpath.Path {
	var paths []attrpath.Path
	for _, e := range c.errors {
		if e.Address != c.culprit {
			continue
		}
		for _, d := range r.differencesBehind(e) {
			if d.Excuse == result.NoExcuse {
				paths = append(paths, d.General)
			}
		}
	}
	if paths == nil {
		return c.paths
	}
	return paths
}

func firstStep(path attrpath.Path) attrpath.Path { return path[:min(len(path), 1)] }

// tainted lists the objects that the evidence shows to have been created, and so tainted.
func (r *run) tainted(c *cause) []string {
	if c.class != ResultValueChanged {
		return nil
	}
	return slices.DeleteFunc(c.affected(), func(address string) bool { return !r.steps.of[address].creates() })
}

// untaintCommands has one command for each object that is tainted, or may be.
func (r *run) untaintCommands(c *cause) []report.Command {
	if c.class != ResultValueChanged {
		return nil
	}
	var commands []report.Command
	for _, address := range c.affected() {
		s := r.steps.of[address]
		if s.creates() || s == (step{}) {
			commands = append(commands, r.Commands.Untaint(address))
		}
	}
	return commands
}

// fate says what became of an object whose result the engine refused.
func (r *run) fate(c *cause) string {
	s, tainted := r.steps.of[c.culprit], r.tainted(c)
	updated := s.started.update || s.planned == plan.Update
	switch {
	case c.class == ResultObjectAbsent && updated:
		return "The engine dropped it from the state. If the object still exists, it is now orphaned."
	case c.class == ResultObjectAbsent:
		return "It is not in the state. If the object exists, it is now orphaned."
	case len(tainted) == 1 && tainted[0] == c.culprit:
		return "The object exists, but is now tainted: the next apply will destroy it and create it again."
	case len(tainted) > 0:
		return fmt.Sprintf("These exist but are now tainted, so the next apply will destroy them: %s.",
			report.Names(tainted, maxNamed))
	case updated:
		return "The update took effect, and the object is not tainted."
	default:
		return "The change took effect. If it was a create, the object exists but is now tainted: " +
			"the next apply will destroy it and create it again."
	}
}

func (r *run) absentAdvice(c *cause) string {
	return sentences(
		r.cannotPrevent(c),
		"Do not simply apply again, which could create a duplicate.",
		"Check whether the object exists, and if it does, run "+
			c.advise(report.Optional, r.Commands.Import(c.culprit))+".",
		reportTo(c),
	)
}

func (r *run) resultAdvice(c *cause) string {
	keep := ""
	untaint := r.untaintCommands(c)
	for _, command := range untaint {
		keep = "To keep the object, run " + c.advise(report.Next, command) + "."
	}
	if len(untaint) > 1 {
		keep = "To keep the objects, run the untaint commands below."
	}
	return sentences(keep, r.resultRemedy(c), reportTo(c))
}

func (r *run) resultRemedy(c *cause) string {
	can := r.remediesFor(c)
	switch {
	case can.none:
		return "No rule and no tolerate block can accept this result."
	case !can.rule && !can.tolerate && r.Guarded:
		return "The setting tolerate_empty accepts a result that differs only as null does from an empty value."
	case !can.rule && !can.tolerate:
		return "steadyplan prevents this: " + c.advise(report.Instead, r.Commands.Apply()) +
			" accepts null for an empty value, and the reverse."
	}

	accepts := "The setting tolerate_computed accepts such a result without a rule."
	if !r.Guarded {
		accepts = "steadyplan accepts such a result, if the provider declares the attribute as computed."
	}
	learn := r.learning(c)
	if !can.tolerate {
		return sentences(accepts,
			learn+" adds a rule that plans the value as known after apply, which prevents this from then on.",
			r.switchOn(report.Rules))
	}
	respell := "write the value as " + c.advise(report.Optional, r.Commands.StateShow(c.culprit)) + " shows it."
	if can.rule {
		return sentences("Where you set the attribute, "+respell,
			learn+" adds a rule for a value that the provider computes, and offers a tolerate block for any other.",
			r.acceptOffer(c))
	}
	return sentences("You did not get what the configuration asks for. If it means the same, "+respell,
		learn+" offers a tolerate block that accepts the difference with a warning.", r.acceptOffer(c))
}

// learning opens a sentence about the learn command, which has nothing to go by after a run without the guard.
func (r *run) learning(c *cause) string {
	if r.Guarded {
		return c.advise(report.Next, r.Commands.Learn())
	}
	return "If it fails under " + c.advise(report.Next, r.Commands.Apply()) + " too, " +
		c.advise(report.Optional, r.Commands.Learn())
}

func (r *run) acceptOffer(c *cause) string {
	return c.advise(report.Optional, r.Commands.Learn("--tolerate")) + " adds that."
}

// readerAdvice is for a reader that broke on an accepted result, at a path that has to stay known
// in the plan because the configuration decides it.
func (r *run) readerAdvice(c *cause) string {
	return sentences(
		"The result was accepted, but the engine does not let this attribute be planned as unknown.",
		r.carryOn(c),
		"To avoid it, write the value as "+c.advise(report.Optional, r.Commands.StateShow(c.culprit))+" shows it.",
		"If the reader's provider is on the legacy SDK, a tolerate block prevents it too: "+
			c.advise(report.Optional, r.Commands.Learn())+" offers one.",
	)
}
