package rules

import "slices"

// fileResources lists the resource types of one pack that stand for a file.
type fileResources struct {
	Scope
	pack string
	off  bool
}

// MayReplaceReader reports whether a resource of this type may be replaced for no other reason
// than that it reads a value that steadyplan made unknown. Only the setting replace_readers allows that.
func (c *Config) MayReplaceReader(resourceType string) bool {
	return matchesAnyType(c.Settings.ReplaceReaders, resourceType)
}

// IsFile reports whether a pack says that resources of this type stand for a file. It is for advice
// alone, and allows nothing.
func (c *Config) IsFile(providerSource, resourceType string) bool {
	return slices.ContainsFunc(c.files, func(list fileResources) bool {
		return !list.off && list.matches(providerSource, resourceType)
	})
}
