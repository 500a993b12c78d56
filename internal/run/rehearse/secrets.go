package rehearse

import (
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/steadyplan/steadyplan/internal/guard"
	"github.com/steadyplan/steadyplan/internal/tf/attrpath"
	"github.com/steadyplan/steadyplan/internal/tf/plan"
	"github.com/steadyplan/steadyplan/internal/tf/schema"
	"github.com/steadyplan/steadyplan/internal/tf/values"
)

// This file finds the secrets that a plan would print only because of us. The engine prints the old value
// of whatever changes, unless that is marked as sensitive. A provider's copy of a secret has no such mark.

// printedSecrets compares what two plans print of each object with what is sensitive in that object.
func (r *Rehearsal) printedSecrets(side *sideRun) []harm {
	plain := r.baseline.byAddress()
	blocks := map[string]*schema.Block{}
	for _, t := range side.allTurns() {
		if resourceType := t.call.request.Type(); blocks[resourceType] == nil {
			blocks[resourceType] = t.call.block()
		}
	}
	var harms []harm
	for _, change := range side.Plan.Changes {
		was := plain[change.Address.String()]
		if was == nil || !change.IsCurrent() || change.Action == plan.NoOp || change.Before.IsNull() {
			continue
		}
		if was.Action == change.Action && was.After.Fingerprint() == change.After.Fingerprint() {
			continue
		}
		open, secrets := divide(change, blocks[change.Address.Type])
		printedAnyway := printed(was, open)
		secrets = keep(secrets, func(secret string) bool { return !values.Reveals(printedAnyway, []string{secret}) })
		if values.Reveals(printed(change, open), secrets) {
			harms = append(harms, harmOfChange(guard.PrintsSecret, change.Address))
		}
	}
	return harms
}

// divide sorts the texts of an object into the sensitive ones, and the others by top-level attribute.
// block is nil for the engine's own resource types.
func divide(change *plan.Change, block *schema.Block) (open map[string][]string, secrets []string) {
	open = map[string][]string{}
	_ = cty.Walk(change.Before.Cty(), func(path cty.Path, v cty.Value) (bool, error) {
		isMarked := slices.ContainsFunc(change.Sensitive, func(at cty.Path) bool { return values.Within(path, at) })
		if isMarked || block != nil && isSensitiveBySchema(block, path) {
			secrets = append(secrets, values.Texts(v)...)
			return false, nil
		}
		if len(path) > 0 && v.Type() == cty.String {
			name, _ := values.Name(path[0])
			open[name] = append(open[name], values.Texts(v)...)
		}
		return true, nil
	})
	return open, secrets
}

func isSensitiveBySchema(block *schema.Block, path cty.Path) bool {
	attribute := block.AttributeAt(attrpath.FromCty(path))
	return attribute != nil && attribute.Sensitive
}

// alwaysPrinted are the attributes by which the engine lets a reader know a changed object.
var alwaysPrinted = []string{"id", "name", "tags"}

// printed returns those of an object's open texts that the plan of a change shows.
func printed(change *plan.Change, open map[string][]string) []string {
	if change.Action == plan.NoOp {
		return nil
	}
	before, after := change.Before.Cty(), change.After.Cty()
	var texts []string
	for name, own := range open {
		step := attrpath.Attr(name)
		if slices.Contains(alwaysPrinted, name) || !values.Member(before, step).RawEquals(values.Member(after, step)) {
			texts = append(texts, own...)
		}
	}
	return texts
}
