package guard

import (
	"github.com/zclconf/go-cty/cty"

	"github.com/steadyplan/steadyplan/internal/tf/attrpath"
	"github.com/steadyplan/steadyplan/internal/tf/schema"
	"github.com/steadyplan/steadyplan/internal/tf/values"
)

// This file tells what an edit can do besides making a value unknown.

// idAttribute is the legacy SDK's name for what identifies an object.
const idAttribute = "id"

// MayChangeOnUpdate reports whether the legacy SDK may return another value at a path than it planned,
// which the engine lets pass and then blames on a reader. It does so with what the provider computes.
func MayChangeOnUpdate(block *schema.Block, path attrpath.Path) bool {
	attribute := block.AttributeAt(path)
	// Its schemas do not tell which blocks are computed.
	return attribute == nil || attribute.Computed && path[0].Name != idAttribute
}

// unsettled lists the attributes that an update which only we bring about may change against its plan.
func (p *planning) unsettled() []attrpath.Path {
	if !p.Legacy || p.Changes() {
		return nil
	}
	var paths []attrpath.Path
	for _, name := range p.Block.Names() {
		if path := (attrpath.Path{attrpath.Attr(name)}); MayChangeOnUpdate(p.Block, path) {
			paths = append(paths, path)
		}
	}
	return paths
}

// showsInput reports whether widening a path has the engine print a computed value with an argument inside.
// If that argument is sensitive, which no call tells, so is the value, though it has no such mark.
func (p *planning) showsInput(path cty.Path) bool {
	attribute := p.Block.AttributeAt(attrpath.FromCty(path))
	configured, _ := values.At(p.Config, path)
	old, exists := values.At(p.Prior, path)
	isComputed := attribute != nil && attribute.Computed && !attribute.Sensitive
	if !exists || !isComputed || configured.Type() != cty.NilType && !configured.IsNull() {
		return false
	}
	var inputs []string
	for _, name := range p.Block.Names() {
		if name != attrpath.FromCty(path)[0].Name && !p.Config.GetAttr(name).IsNull() {
			inputs = append(inputs, values.Texts(p.Prior.GetAttr(name))...)
		}
	}
	return values.Reveals(values.Texts(old), inputs)
}
