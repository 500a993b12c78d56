package config

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/steadyplan/steadyplan/internal/tf/addr"
	"github.com/steadyplan/steadyplan/internal/tf/config/syntax"
)

// builtinProvider serves terraform_data from inside the engine.
const builtinProvider = "terraform.io/builtin/terraform"

// requirement is an entry of required_providers.
type requirement struct{ source, constraint string }

// providerBlock is a provider block.
type providerBlock struct {
	name, alias, constraint string
	// repeated says that it has for_each, which OpenTofu allows.
	repeated bool
}

// providerNameOf is the local name that a resource's provider argument or else its type gives.
func providerNameOf(resourceType string, provider syntax.Expression) string {
	implied, _, _ := strings.Cut(resourceType, "_")
	return cmp.Or(syntax.RootName(provider), implied)
}

// providerSource resolves a local name.
func (c *Contents) providerSource(name string) string {
	source := c.required[name].source
	if source == "" && name == "terraform" {
		return builtinProvider
	}
	// Which registry a source without a host means is up to the engine.
	return addr.ProviderOf(cmp.Or(source, name)).In("").String()
}

func (c *Contents) addRequirements(terraform *hclsyntax.Block) {
	for _, block := range syntax.Blocks(terraform.Body, "required_providers") {
		for name, entry := range block.Body.Attributes {
			c.required[name] = readRequirement(entry.Expr)
		}
	}
}

// readRequirement takes the object of today and the bare version constraint of old.
func readRequirement(expr syntax.Expression) requirement {
	var r requirement
	r.constraint, _ = syntax.LiteralString(expr)
	if object, ok := syntax.Unwrap(expr).(*hclsyntax.ObjectConsExpr); ok {
		for _, item := range object.Items {
			switch syntax.KeyStep(item.KeyExpr).Name {
			case "source":
				r.source, _ = syntax.LiteralString(item.ValueExpr)
			case "version":
				r.constraint, _ = syntax.LiteralString(item.ValueExpr)
			}
		}
	}
	return r
}

func readProviderBlock(block *hclsyntax.Block) providerBlock {
	declared := providerBlock{name: block.Labels[0], repeated: syntax.Argument(block.Body, "for_each") != nil}
	declared.alias, _ = syntax.LiteralString(syntax.Argument(block.Body, "alias"))
	declared.constraint, _ = syntax.LiteralString(syntax.Argument(block.Body, "version"))
	return declared
}

func (c *Contents) addProvider(block *hclsyntax.Block) {
	declared := readProviderBlock(block)
	c.providerBlocks = append(c.providerBlocks, declared)

	d := newDeclaration(Provider, providerPrefix, block)
	d.providerName = declared.name
	if declared.alias != "" {
		d.Symbol += "." + declared.alias
	}
	d.Body = block.Body
	c.add(d)
}

// providerNames lists the local name of every provider that the module uses.
func (c *Contents) providerNames() []string {
	names := map[string]bool{}
	for name := range c.required {
		names[name] = true
	}
	for _, d := range c.Declarations {
		if d.providerName != "" {
			names[d.providerName] = true
		}
	}
	return slices.Sorted(maps.Keys(names))
}
