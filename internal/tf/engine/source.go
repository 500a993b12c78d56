package engine

import "github.com/steadyplan/steadyplan/internal/tf/addr"

// Registry is the host that the engine assumes in a source address without one.
func (e Engine) Registry() string {
	if e.Tofu {
		return addr.TofuRegistry
	}
	return addr.TerraformRegistry
}

// FullSource completes a source address as the engine does.
func (e Engine) FullSource(source string) string {
	return addr.ProviderOf(source).In(e.Registry()).String()
}
