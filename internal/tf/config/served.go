package config

import (
	"cmp"
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/steadyplan/steadyplan/internal/tf/attrpath"
	"github.com/steadyplan/steadyplan/internal/tf/config/syntax"
)

// ProviderBlock returns the provider block that configures a resource, if there is one.
func (s Site) ProviderBlock() (Site, bool) {
	name := cmp.Or(s.providerConfig, s.providerName)
	for module := s.In; ; module = module.Call.In {
		i := slices.IndexFunc(module.Declarations, func(d *Declaration) bool {
			return d.Kind == Provider && d.Symbol == providerPrefix+name
		})
		// In a module, a block without arguments only stands for the one that is passed in.
		if i >= 0 && (module.IsRoot() || module.Call.passedProviders[name] == "") {
			return module.Site(module.Declarations[i]), true
		}
		if module.IsRoot() {
			return Site{}, false
		}
		name = cmp.Or(module.Call.passedProviders[name], module.Call.In.localNameOf(module.providerSource(name), name))
	}
}

// localNameOf returns the name by which a module knows a provider, or else the fallback.
func (c *Contents) localNameOf(source, fallback string) string {
	if c.providerSource(fallback) == source {
		return fallback
	}
	for _, name := range c.providerNames() {
		if c.providerSource(name) == source {
			return name
		}
	}
	return fallback
}

// providerConfigOf spells a reference to a provider block as NAME or NAME.ALIAS, without any instance key.
func providerConfigOf(expr syntax.Expression) string {
	if key, isKey := expr.(*hclsyntax.ObjectConsKeyExpr); isKey {
		expr = key.Wrapped
	}
	isKey := func(step attrpath.Step) bool { return step.Kind != attrpath.KindAttr }
	return slices.DeleteFunc(syntax.Reference(expr), isKey).String()
}
