package rehearse

import (
	"cmp"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/steadyplan/steadyplan/internal/report"
	"github.com/steadyplan/steadyplan/internal/tf/plan"
	"github.com/steadyplan/steadyplan/internal/tf/values"
)

// This file finds the new values that the plain plan shows of a reader, and the guarded plan does not.

// absent stands for a value or an attribute that is not there.
var absent = cty.NullVal(cty.DynamicPseudoType)

// obscuredReaders leaves out the attributes that repaired lists for each address.
func (r *Rehearsal) obscuredReaders(repaired map[string][]string) []report.Reader {
	if r.best == r.baseline.sideRun {
		return nil
	}
	plain := r.baseline.byAddress()
	var readers []report.Reader
	for address, guarded := range r.best.byAddress() {
		was := plain[address]
		if was == nil || was.Action == plan.NoOp || guarded.Action == plan.Read {
			continue // it has no new value, or its action says it all
		}
		names := keep(obscuredAttributes(was, guarded), func(name string) bool {
			return !slices.Contains(repaired[address], name)
		})
		if len(names) > 0 {
			readers = append(readers, report.Reader{Address: address, Hides: names})
		}
	}
	slices.SortFunc(readers, func(a, b report.Reader) int { return cmp.Compare(a.Address, b.Address) })
	return readers
}

// repairedAttributes lists the top-level attributes in which only a repair can have hidden something.
// The repair itself names that.
func (t *turn) repairedAttributes() []string {
	var names []string
	for _, e := range t.answer.Made {
		if !e.Invisible {
			names = append(names, e.Widening.Path[0].Name)
		}
	}
	if len(names) == 0 || !t.isReader || t.isShielded() {
		return names
	}
	return slices.DeleteFunc(names, t.newlyUnknown())
}

// newlyUnknown returns a test for an argument that holds an unknown which it may not have held in the baseline.
func (t *turn) newlyUnknown() func(argument string) bool {
	config := t.call.request.Config().Untyped().Cty()
	plainConfig := absent
	if t.plain != nil {
		plainConfig = t.plain.request.Config().Untyped().Cty()
	}
	return func(argument string) bool {
		step := cty.GetAttrStep{Name: argument}
		configured := values.GetOr(config, step, absent)
		return !configured.IsWhollyKnown() && !configured.RawEquals(values.GetOr(plainConfig, step, absent))
	}
}

// obscuredAttributes lists the top-level attributes that change in the plain plan, and of which the
// guarded plan knows less.
func obscuredAttributes(plain, guarded *plan.Change) []string {
	if plain.After.Fingerprint() == guarded.After.Fingerprint() {
		return nil
	}
	before, after := plain.Before.Cty(), guarded.After.Cty()
	var names []string
	for _, attribute := range values.Children(plain.After.Cty()) {
		changes := !attribute.Value.RawEquals(values.GetOr(before, attribute.Step, absent))
		shown := values.GetOr(after, attribute.Step, absent)
		if changes && !shown.IsWhollyKnown() && countKnown(shown) < countKnown(attribute.Value) {
			name, _ := values.Name(attribute.Step)
			names = append(names, name)
		}
	}
	return names
}

// countKnown counts the known strings, numbers and booleans in a value.
func countKnown(v cty.Value) int {
	if values.Present(v) && v.Type().IsPrimitiveType() {
		return 1
	}
	count := 0
	for _, child := range values.Children(v) {
		count += countKnown(child.Value)
	}
	return count
}
