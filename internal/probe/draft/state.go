package draft

import (
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/steadyplan/steadyplan/internal/guard/sample"
	"github.com/steadyplan/steadyplan/internal/probe/ask"
	"github.com/steadyplan/steadyplan/internal/probe/scenario"
	"github.com/steadyplan/steadyplan/internal/tf/plan"
	"github.com/steadyplan/steadyplan/internal/tf/schema"
	"github.com/steadyplan/steadyplan/internal/tf/values"
)

// stateTries bounds the corrections to one made-up state.
const stateTries = 4

// state stands in for the result of an apply, which the probe never makes.
type state struct {
	ask.Input
	ok bool
}

// StateOf makes up the state that applying a configuration might leave: its
// plan, with the unknowns filled in, such that planning again replaces nothing.
// For nil it returns the prior state of a create.
func (b *Builder) StateOf(before scenario.Config) (ask.Input, bool) {
	if before == nil {
		return b.Client.Absent(), true
	}
	config := b.encode(before)
	made, known := b.states[config.Digest]
	if !known {
		made = b.makeState(before, config)
		b.states[config.Digest] = made
	}
	return made.Input, made.ok
}

// StateRefusal is why the last state that was refused could not be made.
func (b *Builder) StateRefusal() string { return b.stateRefusal }

func (b *Builder) makeState(before scenario.Config, config ask.Input) state {
	created := b.Client.Plan(b.Client.Absent(), config)
	if !created.OK() {
		return state{}
	}
	planned, updated := b.withChoices(before, created.Planned), false
	for range stateTries {
		f := filler{Builder: b, legacy: created.Legacy}
		prior := b.Client.Encode(f.object(b.Root.Nested.Block, planned, false))
		again := b.Client.Plan(prior, config)
		switch {
		case !again.OK():
			b.stateRefusal = again.Complaint()
			if !b.correctState(again, f.madeUp) {
				return state{}
			}
		case again.Action.Replaces():
			b.stateRefusal = "the provider replaces it although nothing changed"
			return state{}
		case again.Action == plan.Update && !updated:
			planned, updated = again.Planned, true
		default:
			return state{prior, true}
		}
	}
	return state{}
}

// withChoices fills in the unknown top-level arguments that have an enumeration.
func (b *Builder) withChoices(config scenario.Config, planned cty.Value) cty.Value {
	members := planned.AsValueMap()
	for name, value := range members {
		known := b.guesser.byPattern[name]
		if known != nil && len(known.choices) > 0 && !value.IsKnown() && value.Type() == cty.String {
			members[name] = b.likelyChoice(config, known.choices)
		}
	}
	return cty.ObjectVal(members)
}

// likelyChoice guesses what a provider computes for an enumeration. One that
// has "RED" beside a block red_settings records which block is configured, so
// blue_settings makes it "BLUE", even if configurations may not say so.
func (b *Builder) likelyChoice(config scenario.Config, choices []cty.Value) cty.Value {
	for _, slot := range config.Inside(b.Root) {
		kind, rest, _ := strings.Cut(slot.Name, "_")
		for _, choice := range choices {
			text := choice.AsString()
			namesake := strings.TrimSuffix(strings.ToLower(text)+"_"+rest, "_")
			if slot.IsLeaf() || b.Root.Nested.Block.NestedNamed(namesake) == nil {
				continue
			}
			isKind := func(v cty.Value) bool { return strings.EqualFold(v.AsString(), kind) }
			if listed := slices.IndexFunc(choices, isKind); listed >= 0 {
				return choices[listed]
			}
			if text == strings.ToUpper(text) {
				kind = strings.ToUpper(kind)
			}
			return cty.StringVal(kind)
		}
	}
	return choices[0]
}

// correctState picks other strings for the computed attributes that an error is about.
func (b *Builder) correctState(refusal *ask.Answer, madeUp []string) (corrected bool) {
	for _, refused := range refusal.Errors {
		text, path := refused.Text, scenario.Pattern(refused.Path)
		for _, name := range madeUp {
			current := b.stateValues[name]
			if !strings.HasSuffix("."+path, "."+name) && !quotes(text, current) {
				continue
			}
			hinted := sample.Suggest(text, cty.String)
			if next := slices.IndexFunc(hinted, current.RawEquals) + 1; next < len(hinted) {
				b.stateValues[name], corrected = hinted[next], true
			}
		}
	}
	return corrected
}

// filler turns a planned value into a state.
type filler struct {
	*Builder
	legacy bool
	// madeUp lists the attributes that got a made-up string.
	madeUp []string
}

// object fills one object. The legacy SDK stores zero values for whatever is
// unset inside a block, and many faults need them in the prior state.
func (f *filler) object(block *schema.Block, planned cty.Value, zeroed bool) cty.Value {
	if !values.Present(planned) {
		return cty.NullVal(block.Type())
	}
	members := map[string]cty.Value{}
	for _, name := range block.Names() {
		value, attribute := planned.GetAttr(name), block.Attributes[name]
		nested := block.NestedNamed(name)
		switch {
		case attribute != nil && attribute.WriteOnly:
			members[name] = cty.NullVal(attribute.ValueType())
		case nested != nil:
			members[name] = f.objects(nested, value, attribute == nil)
		case zeroed && (value.IsNull() || !value.IsKnown() && attribute.Optional):
			members[name] = Zero(value.Type())
		default:
			members[name] = f.value(name, value)
		}
	}
	return cty.ObjectVal(members)
}

func (f *filler) objects(nested *schema.Nested, planned cty.Value, isBlock bool) cty.Value {
	switch {
	case !values.Present(planned) && isBlock:
		return nested.Empty()
	case !values.Present(planned):
		return cty.NullVal(planned.Type())
	case nested.IsObject():
		return f.object(nested.Block, planned, false)
	}
	return mapChildren(planned, func(v cty.Value) cty.Value { return f.object(nested.Block, v, f.legacy) })
}

func (f *filler) value(name string, planned cty.Value) cty.Value {
	switch {
	case planned.IsKnown():
		return mapChildren(planned, func(v cty.Value) cty.Value { return f.value(name, v) })
	case planned.Type() != cty.String:
		return Zero(planned.Type())
	}
	if _, ok := f.stateValues[name]; !ok {
		f.stateValues[name] = append(named(name), cty.StringVal(f.guesser.word("state of "+name)))[0]
	}
	if !slices.Contains(f.madeUp, name) {
		f.madeUp = append(f.madeUp, name)
	}
	return f.stateValues[name]
}

func mapChildren(container cty.Value, change func(cty.Value) cty.Value) cty.Value {
	children := values.Children(container)
	if len(children) == 0 {
		return container
	}
	for i := range children {
		children[i].Value = change(children[i].Value)
	}
	if rebuilt, ok := values.Rebuild(container, children); ok {
		return rebuilt
	}
	return cty.UnknownAsNull(container)
}

// Zero returns what SDKv2 reads in place of a missing value: "", 0, false or an
// empty collection. For another type it returns null.
func Zero(ty cty.Type) cty.Value {
	switch {
	case ty == cty.String:
		return cty.StringVal("")
	case ty == cty.Number:
		return cty.Zero
	case ty == cty.Bool:
		return cty.False
	case ty.IsListType():
		return cty.ListValEmpty(ty.ElementType())
	case ty.IsSetType():
		return cty.SetValEmpty(ty.ElementType())
	case ty.IsMapType():
		return cty.MapValEmpty(ty.ElementType())
	default:
		return cty.NullVal(ty)
	}
}
