package plan

import (
	"slices"
	"sync"

	"github.com/zclconf/go-cty/cty"

	"github.com/steadyplan/steadyplan/internal/tf/attrpath"
	"github.com/steadyplan/steadyplan/internal/tf/values"
)

// This file tells what a plan left unknown of an object whose final plan is at hand. The values of the two
// differ, so a final plan is matched to every change that it could belong to.

// writes holds the creates and updates of one type, decoded.
type writes struct {
	plans   []write
	unknown []cty.Path

	mu      sync.Mutex
	knowing map[string][]write // by path
}

// write has tuples and objects for collections, since a plan file holds no schema.
type write struct {
	prior, planned cty.Value
	// texts holds the planned top-level strings, which tell most plans apart at once.
	texts map[string]string
}

// writesOf decodes on first use: most types are never asked for.
func (p *Plan) writesOf(resourceType string) *writes {
	f := p.lockFinder()
	defer f.mu.Unlock()
	if t := f.writes[resourceType]; t != nil {
		return t
	}
	t := &writes{knowing: map[string][]write{}}
	for _, change := range f.byType[resourceType] {
		if !change.Action.Creates() && change.Action != Update {
			continue
		}
		// The final plan of a replacement is that of a create.
		prior := cty.NullVal(cty.DynamicPseudoType)
		if change.Action == Update {
			prior = change.Before.Cty()
		}
		planned := change.After.Cty()
		t.plans = append(t.plans, write{prior, planned, topLevelTexts(planned)})
		for _, path := range values.Unknowns(planned) {
			if !slices.ContainsFunc(t.unknown, path.Equals) {
				t.unknown = append(t.unknown, path)
			}
		}
	}
	f.writes[resourceType] = t
	return t
}

// UnknownPaths lists the paths that any create or update of the type left unknown.
func (p *Plan) UnknownPaths(resourceType string) []cty.Path { return p.writesOf(resourceType).unknown }

// LeftUnknown reports whether a path is unknown in every change that a final plan may belong to. It is
// false if there is none.
func (p *Plan) LeftUnknown(resourceType string, prior, final cty.Value, path cty.Path) bool {
	t := p.writesOf(resourceType)
	if !slices.ContainsFunc(t.unknown, func(unknown cty.Path) bool { return values.Within(path, unknown) }) {
		return false
	}
	texts := topLevelTexts(final)
	// Matching too many plans only widens less.
	matches := func(first write) bool {
		return textsAgree(first.texts, texts) &&
			values.CouldBecome(first.prior, prior) && values.CouldBecome(first.planned, final)
	}
	return !slices.ContainsFunc(t.knowingPath(path), matches) && slices.ContainsFunc(t.plans, matches)
}

// knowingPath returns the plans in which path is not unknown. Most often there are none.
func (t *writes) knowingPath(path cty.Path) []write {
	t.mu.Lock()
	defer t.mu.Unlock()
	key := attrpath.FromCty(path).String()
	plans, seen := t.knowing[key]
	if !seen {
		plans = slices.DeleteFunc(slices.Clone(t.plans), func(first write) bool {
			v, ok := values.At(first.planned, path)
			return ok && !v.IsKnown()
		})
		t.knowing[key] = plans
	}
	return plans
}

func topLevelTexts(v cty.Value) map[string]string {
	texts := map[string]string{}
	for _, child := range values.Children(v) {
		name, named := values.Name(child.Step)
		if named && values.Present(child.Value) && child.Value.Type() == cty.String {
			texts[name] = child.Value.AsString()
		}
	}
	return texts
}

func textsAgree(a, b map[string]string) bool {
	for name, text := range a {
		if other, ok := b[name]; ok && other != text {
			return false
		}
	}
	return true
}
