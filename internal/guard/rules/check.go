package rules

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/steadyplan/steadyplan/internal/settings/syntax"
	"github.com/steadyplan/steadyplan/internal/tf/attrpath"
	"github.com/steadyplan/steadyplan/internal/tf/schema"
)

// maxLookups bounds the schemas that are fetched for one pattern such as aws_*.
// A path that the first so many types lack may be in another, so it is let pass.
const maxLookups = 25

// SchemaLookup returns the schema of a resource type, or nil if it cannot be had.
type SchemaLookup func(resourceType string) *schema.Block

// Problem is a rule or tolerate block that names something its provider does not have.
type Problem struct {
	// BlockType is "rule" or "tolerate".
	Origin, BlockType, Name, Message string
}

// String gives the place, the fault and a suggestion.
func (p Problem) String() string {
	return fmt.Sprintf("%s: %s %q: %s", p.Origin, p.BlockType, p.Name, p.Message)
}

func (r Rule) problem(format string, args ...any) Problem {
	return Problem{r.Origin, r.BlockType, r.Name, fmt.Sprintf(format, args...)}
}

// Check reports the user's enabled rules that name a type, attribute or argument
// that an installed provider lacks. It calls lookup only for types that such
// rules name, and once for each.
func (c *Config) Check(providerSource string, resourceTypes []string, lookup SchemaLookup) []Problem {
	blocks := map[string]*schema.Block{}
	cached := func(resourceType string) *schema.Block {
		if _, ok := blocks[resourceType]; !ok {
			blocks[resourceType] = lookup(resourceType)
		}
		return blocks[resourceType]
	}
	var problems []Problem
	for _, rule := range c.userRules() {
		if MatchesProvider(rule.Provider, providerSource) {
			problems = append(problems, rule.check(maxLookups, resourceTypes, cached)...)
		}
	}
	return problems
}

// CheckProviderConfig reports the user's enabled rules whose provider_unknown
// names something that the provider's own configuration lacks.
func (c *Config) CheckProviderConfig(providerSource string, configuration *schema.Block) []Problem {
	var problems []Problem
	for _, rule := range c.userRules() {
		if MatchesProvider(rule.Provider, providerSource) {
			problems = append(problems, rule.checkProviderConfig(configuration)...)
		}
	}
	return problems
}

// CheckInstalled reports the user's enabled rules for none of the given providers.
// A file that several working directories share may well have some.
func (c *Config) CheckInstalled(providerSources []string) []Problem {
	var names []string
	for _, source := range providerSources {
		names = append(names, source[strings.Index(source, "/")+1:])
	}
	var problems []Problem
	for _, rule := range c.userRules() {
		isNamed := func(source string) bool { return MatchesProvider(rule.Provider, source) }
		if slices.ContainsFunc(providerSources, isNamed) {
			continue
		}
		// The namespace may be the mistake, and not the name.
		hint := syntax.Suggest(path.Base(rule.Provider), names, "the rule does nothing in this directory")
		hint = syntax.Suggest(rule.Provider, names, hint)
		problems = append(problems, rule.problem("provider %s is not installed here; %s", rule.Provider, hint))
	}
	return problems
}

// check takes a path to be in order if one of the rule's types has it.
func (r Rule) check(limit int, resourceTypes []string, lookup SchemaLookup) []Problem {
	resourceTypes = slices.Sorted(slices.Values(resourceTypes))
	var problems []Problem
	var types []string
	complete := true
	for _, pattern := range r.Resources {
		isOther := func(resourceType string) bool { return !matchesType(pattern, resourceType) }
		matching := slices.DeleteFunc(slices.Clone(resourceTypes), isOther)
		if len(matching) == 0 {
			problems = append(problems, r.problem("%s has no resource type %s; %s", r.Provider, pattern,
				syntax.Suggest(pattern, resourceTypes, "check the name and the provider's version")))
		}
		complete = complete && len(matching) <= limit
		types = append(types, matching[:min(len(matching), limit)]...)
	}
	check := func(paths []attrpath.Path, argument bool) {
		for _, path := range paths {
			fault := faultInAll(types, lookup, path, argument)
			if fault != "" && complete {
				problems = append(problems, r.problem("%s %s", strings.Join(r.Resources, ", "), fault))
			}
		}
	}
	check(r.Attributes, false)
	for _, t := range r.tests() {
		if t.kind != testProviderUnknown {
			check(t.paths, t.kind != testEquals)
		}
	}
	return problems
}

func (r Rule) checkProviderConfig(configuration *schema.Block) []Problem {
	var problems []Problem
	for _, t := range r.tests() {
		if t.kind != testProviderUnknown || configuration == nil {
			continue
		}
		for _, path := range t.paths {
			if fault := faultIn(configuration, path, true); fault != "" {
				problems = append(problems, r.problem("the configuration of %s %s", r.Provider, fault))
			}
		}
	}
	return problems
}

func (r Rule) tests() []test { return slices.Concat(slices.Concat(r.when, r.unless)...) }

// faultInAll returns the first type's fault, unless some type has the path.
func faultInAll(types []string, lookup SchemaLookup, path attrpath.Path, argument bool) string {
	first := ""
	for _, resourceType := range types {
		block := lookup(resourceType)
		if block == nil {
			return ""
		}
		fault := faultIn(block, path, argument)
		if fault == "" {
			return ""
		}
		if first == "" {
			first = fault
		}
	}
	return first
}

// faultIn says what is wrong with a path, as the rest of a sentence about its resource type. With
// argument, the path has to be one that a configuration can set.
func faultIn(block *schema.Block, path attrpath.Path, argument bool) string {
	resolved := resolve(block, path)
	reached := Display(resolved.exact)
	if resolved.found && argument && resolved.node.readOnly {
		return "computes " + reached + " itself; this test takes arguments that a configuration can give"
	}
	if resolved.found {
		return ""
	}
	// The step that failed is the first name that has not been used up.
	unused := withoutElements(path)[len(withoutElements(resolved.exact)):]
	members := resolved.node.names()
	if len(unused) == 0 || members == nil || slices.Contains(members, unused[0].Name) {
		return "has no such element or member in " + reached + "; shorten the path, or leave its index out"
	}
	missing := resolved.exact.With(attrpath.Attr(unused[0].Name))
	hint := syntax.Suggest(unused[0].Name, members, "check the name and the provider's version")
	return "has no attribute " + Display(missing) + "; " + hint
}
