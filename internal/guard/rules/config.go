package rules

import (
	"slices"

	"github.com/steadyplan/steadyplan/internal/settings"
)

// Config is the settings and rules in force in one working directory.
type Config struct {
	// File is the absolute path of .steadyplan.hcl, or empty if there is none.
	File     string
	Settings settings.Settings

	rules     []Rule
	tolerates []Entry
	files     []fileResources
}

// Load is settings.Load, with the file's blocks read and the built-in packs added.
func Load(dir string, getenv func(string) string) (*Config, error) {
	file, err := settings.Load(dir, getenv)
	if err != nil {
		return nil, err
	}
	return newConfig(file)
}

// Parse is Load for a file's content. Messages call the file name.
func Parse(name string, content []byte, getenv func(string) string) (*Config, error) {
	file, err := settings.Parse(name, content, getenv)
	if err != nil {
		return nil, err
	}
	return newConfig(file)
}

func newConfig(file *settings.File) (*Config, error) {
	parsed, err := newReader().document(file.Blocks)
	if err != nil {
		return nil, err
	}
	builtin, err := builtinPacks()
	if err != nil {
		return nil, err
	}
	config := &Config{
		File:      file.Path,
		Settings:  file.Settings,
		rules:     slices.Concat(parsed.rules, builtin.rules),
		tolerates: parsed.tolerates,
		files:     slices.Clone(builtin.files),
	}
	if err := config.disable(file.Disabled); err != nil {
		return nil, err
	}
	return config, nil
}

// All returns every rule, those switched off too: the user's, then the packs'.
func (c *Config) All() []Rule { return slices.Clone(c.rules) }

// For returns the enabled rules for one resource type of the provider with the
// given full source address.
func (c *Config) For(providerSource, resourceType string) []Rule {
	var found []Rule
	for _, rule := range c.rules {
		if rule.Off == "" && rule.matches(providerSource, resourceType) {
			found = append(found, rule)
		}
	}
	return found
}

// UserProviders lists the providers that the user's enabled rules name, sorted
// and as written. MatchesProvider compares them with source addresses.
func (c *Config) UserProviders() []string {
	var providers []string
	for _, rule := range c.userRules() {
		providers = append(providers, rule.Provider)
	}
	slices.Sort(providers)
	return slices.Compact(providers)
}

// userRules returns the user's enabled rules, and those that their tolerate blocks imply.
func (c *Config) userRules() []Rule {
	var enabled []Rule
	for _, rule := range c.rules {
		if !rule.IsBuiltin() && rule.Off == "" {
			enabled = append(enabled, rule)
		}
	}
	for _, tolerate := range c.tolerates {
		if tolerate.Off == "" {
			enabled = append(enabled, asRule(tolerate))
		}
	}
	return enabled
}
