package guard

import (
	"slices"
	"sync"

	"github.com/zclconf/go-cty/cty"

	"github.com/steadyplan/steadyplan/internal/report"
	"github.com/steadyplan/steadyplan/internal/tf/attrpath"
	"github.com/steadyplan/steadyplan/internal/tf/plan"
	"github.com/steadyplan/steadyplan/internal/tf/values"
)

// keepUnknowns leaves unknown in a final plan the computed attributes
// that the approved plan left unknown. A provider that is checked strictly
// would otherwise be held to a value that the first plan already gave up on.
func (a *approved) keepUnknowns(p *planning) []edit {
	var edits []edit
	for _, path := range a.unknownPaths(p.Type) {
		planned, ok := values.At(p.Planned, path)
		if !ok || !planned.IsKnown() || !p.leftToProvider(path) {
			continue
		}
		if a.leftUnknown(p.Type, p.Prior, p.Planned, path) {
			edits = append(edits, edit{
				Path: path, Value: cty.UnknownVal(planned.Type()), Reason: report.ApprovedUnknown, Invisible: true,
			})
		}
	}
	return edits
}

func (p *planning) leftToProvider(path cty.Path) bool {
	attribute := p.Block.AttributeAt(attrpath.FromCty(path))
	config, ok := values.At(p.Config, path)
	return !p.Action.Replaces() && attribute != nil && attribute.Computed && (!ok || config.IsNull())
}

// approved is the plan that an apply follows. A call carries no address, so a final plan is
// matched to every change that it could belong to. The zero value is empty, and it is safe for
// concurrent use.
type approved struct {
	mu        sync.Mutex
	types     map[string]*approvedType
	unchanged map[storedObject]bool
	// unchangedBlocks holds the blocks that have an instance whose values all stay.
	unchangedBlocks map[string]bool
}

// approvedType holds the changes to resources of one type.
type approvedType struct {
	// undecoded waits for the first question: most types get none.
	undecoded []*plan.Change
	plans     []approvedPlan
	unknown   []cty.Path
	knowing   map[string][]approvedPlan // by path
}

// approvedPlan has tuples and objects for collections, since a plan file holds no schema.
type approvedPlan struct {
	prior, planned cty.Value
	// texts holds the planned top-level strings, which tell most plans apart at once.
	texts map[string]string
}

func newApproved(changes []*plan.Change) *approved {
	a := &approved{
		types: map[string]*approvedType{}, unchanged: unchangedObjects(changes), unchangedBlocks: map[string]bool{},
	}
	for _, change := range changes {
		if change.IsCurrent() && (change.Action == plan.NoOp || change.UpdatesOnlySensitivity()) {
			a.unchangedBlocks[change.Address.Block().String()] = true
		}
		planned := change.Action.Creates() || change.Action == plan.Update
		if !planned || !change.IsCurrent() {
			continue
		}
		resourceType := change.Address.Type
		if a.types[resourceType] == nil {
			a.types[resourceType] = &approvedType{knowing: map[string][]approvedPlan{}}
		}
		a.types[resourceType].undecoded = append(a.types[resourceType].undecoded, change)
	}
	return a
}

// of returns the decoded changes of one type.
func (a *approved) of(resourceType string) approvedType {
	a.mu.Lock()
	defer a.mu.Unlock()
	t := a.types[resourceType]
	if t == nil {
		return approvedType{}
	}
	for _, change := range t.undecoded {
		// The final plan of a replacement is that of a create.
		prior := cty.NullVal(cty.DynamicPseudoType)
		if change.Action == plan.Update {
			prior = change.Before.Cty()
		}
		planned := change.After.Cty()
		t.plans = append(t.plans, approvedPlan{prior, planned, topLevelTexts(planned)})
		t.noteUnknowns(planned, nil)
	}
	t.undecoded = nil
	return *t
}

func (t *approvedType) noteUnknowns(v cty.Value, path cty.Path) {
	if !v.IsKnown() && !slices.ContainsFunc(t.unknown, path.Equals) {
		t.unknown = append(t.unknown, path)
	}
	if v.IsKnown() && !v.IsWhollyKnown() && !v.Type().IsSetType() {
		for _, child := range values.Children(v) {
			t.noteUnknowns(child.Value, values.Extend(path, child.Step))
		}
	}
}

// unknownPaths lists the paths that any plan of the type left unknown.
func (a *approved) unknownPaths(resourceType string) []cty.Path { return a.of(resourceType).unknown }

// leftUnknown reports whether path was unknown in the first plan, whichever of
// them led to this final one.
func (a *approved) leftUnknown(resourceType string, prior, final cty.Value, path cty.Path) bool {
	t := a.of(resourceType)
	if !slices.ContainsFunc(t.unknown, func(unknown cty.Path) bool { return values.Within(path, unknown) }) {
		return false
	}
	texts := topLevelTexts(final)
	// Matching too many plans only widens less.
	matches := func(first approvedPlan) bool {
		return textsAgree(first.texts, texts) &&
			values.CouldBecome(first.prior, prior) && values.CouldBecome(first.planned, final)
	}
	return !slices.ContainsFunc(a.knowing(t, path), matches) && slices.ContainsFunc(t.plans, matches)
}

// knowing returns the plans in which path is not unknown. Most often there are none.
func (a *approved) knowing(t approvedType, path cty.Path) []approvedPlan {
	a.mu.Lock()
	defer a.mu.Unlock()
	key := attrpath.FromCty(path).String()
	plans, seen := t.knowing[key]
	if !seen {
		plans = slices.DeleteFunc(slices.Clone(t.plans), func(first approvedPlan) bool {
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
