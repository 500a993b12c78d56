package stage

import (
	"slices"
	"strings"

	"github.com/steadyplan/steadyplan/internal/tf/addr"
	"github.com/steadyplan/steadyplan/internal/tf/attrpath"
	"github.com/steadyplan/steadyplan/internal/tf/config"
	"github.com/steadyplan/steadyplan/internal/tf/graph"
	"github.com/steadyplan/steadyplan/internal/tf/plan"
	"github.com/steadyplan/steadyplan/internal/tf/values"
)

// An entry of replace_triggered_by fires only in the plan that changes what it names. This file finds the
// replacements that a stage would lose that way.

// Followers returns the triggered replacements in a plan that depend on some of its changes.
func Followers(references *graph.Graph, all *plan.Plan, changes []*plan.Change) []*plan.Change {
	blocks := map[string]bool{}
	for _, c := range changes {
		blocks[c.Address.Block().String()] = true
	}
	var followers []*plan.Change
	for _, c := range all.Changes {
		if c.Reason == plan.ByTriggers && dependsOnAny(references, c, blocks) {
			followers = append(followers, c)
		}
	}
	return followers
}

// Hidden is a triggered resource that a failed plan has not come to.
type Hidden struct {
	// Address has no key if every instance is triggered.
	Address addr.Resource
	// Unsure says that only the engine could tell which instances are.
	Unsure bool
}

// HiddenFollowers returns what some changes of a failed plan trigger in the blocks that it lacks.
func HiddenFollowers(references *graph.Graph, partial *plan.Plan, changes []*plan.Change) []Hidden {
	planned := map[string]bool{}
	for _, c := range partial.Changes {
		planned[withoutKey(c.Address)] = true
	}
	byBlock := map[string][]*plan.Change{}
	for _, c := range changes {
		if block := c.Address.Block().String(); c.Action == plan.Update || c.Action.Replaces() {
			byBlock[block] = append(byBlock[block], c)
		}
	}
	var hidden []Hidden
	for site := range references.Sites {
		for _, trigger := range site.Triggers() {
			for _, source := range byBlock[strings.TrimSuffix(site.Address(), site.Symbol)+trigger.Symbol] {
				if h, fired := fire(site, trigger, source); fired && !planned[withoutKey(h.Address)] {
					hidden = append(hidden, h)
				}
			}
		}
	}
	return hidden
}

func fire(site config.Site, trigger config.Trigger, source *plan.Change) (Hidden, bool) {
	h := Hidden{Address: addr.Resource{Module: source.Address.Module, Type: site.Type, Name: site.Name}}
	path := trigger.Path
	if source.Address.Key != addr.NoKey && len(path) > 0 {
		switch key := path[:1]; {
		case trigger.OwnKey:
			h.Address.Key = source.Address.Key
		case key[0].Kind == attrpath.KindAny:
			h.Unsure = true
		case !addr.Key(key.String()).Selects(source.Address.Key):
			return h, false
		}
		path = path[1:]
	}
	if i := slices.IndexFunc(path, func(step attrpath.Step) bool { return step.Kind == attrpath.KindAny }); i >= 0 {
		path, h.Unsure = path[:i], true
	}
	before, after := values.Member(source.Before.Cty(), path...), values.Member(source.After.Cty(), path...)
	return h, len(path) == 0 || !before.RawEquals(after)
}

// Reveal looks for hidden followers in a later plan. It returns the instances to replace, and those that
// it still has not come to, or that are unsure.
func Reveal(hidden []Hidden, later *plan.Plan) (replace []string, left []Hidden) {
	byBlock := map[string][]*plan.Change{}
	for _, c := range later.Changes {
		byBlock[withoutKey(c.Address)] = append(byBlock[withoutKey(c.Address)], c)
	}
	for _, h := range hidden {
		instances := byBlock[withoutKey(h.Address)]
		if len(instances) == 0 || h.Unsure {
			left = append(left, h)
			continue
		}
		for _, c := range instances {
			stays := c.IsCurrent() && (c.Action == plan.NoOp || c.Action == plan.Update)
			if stays && (h.Address.Key == addr.NoKey || h.Address.Key == c.Address.Key) {
				replace = append(replace, c.Address.String())
			}
		}
	}
	return replace, left
}
