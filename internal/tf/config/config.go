// Package config loads a Terraform or OpenTofu configuration: which files the engine reads, what they declare, and
// which modules call which. It is the only loader in the tree.
//
// The reference graph is built on it, and a run asks it about providers and variables. It parses and never evaluates,
// so it may not need the engine, a provider's schema or state. Its errors never quote a file.
package config

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"sync"

	"github.com/hashicorp/hcl/v2"

	"github.com/steadyplan/steadyplan/internal/tf/addr"
	"github.com/steadyplan/steadyplan/internal/tf/attrpath"
	"github.com/steadyplan/steadyplan/internal/tf/config/syntax"
)

// Config is a loaded configuration. It is safe for concurrent use, and nothing that it returns may be edited.
type Config struct {
	files *fileReader
	// roots starts with the root module. The rest are run by tests.
	roots     []*Module
	testFiles []testFile

	byType map[string][]Site
	// byAddress has several sites for an address only if there are several roots.
	byAddress  map[string][]Site
	unreadable []*Module

	// These are computed when first asked for.
	byFile    func() map[string][]Site
	providers func() []ProviderUse
}

// Pos is a place in the configuration. File is relative to Options.Dir and written with forward slashes.
type Pos struct {
	File string
	Line int
}

// PosOf returns the start of a range.
func PosOf(r hcl.Range) Pos { return Pos{File: r.Filename, Line: r.Start.Line} }

// Within reports whether a range spans the line.
func (p Pos) Within(r hcl.Range) bool {
	return p.File == r.Filename && r.Start.Line <= p.Line && p.Line <= r.End.Line
}

// String returns "file:line".
func (p Pos) String() string { return fmt.Sprintf("%s:%d", p.File, p.Line) }

// Resource is a resource, data or ephemeral block under one module path.
type Resource struct {
	// Address has no instance keys.
	Address, Type string
	Kind          Kind
	// Provider is the source as written, or the implied hashicorp/NAME.
	Provider string
	Pos      Pos
	// HasProvisioner says that the block has a provisioner, of any type and for any event.
	HasProvisioner bool

	declaration *Declaration
}

func resourceOf(s Site) Resource {
	return Resource{
		Address:        s.Address(),
		Type:           s.Type,
		Kind:           s.Kind,
		Provider:       s.ProviderSource(),
		Pos:            s.Pos,
		HasProvisioner: len(s.provisioners) > 0,
		declaration:    s.Declaration,
	}
}

// Sets reports whether the configuration can give the argument a value other than null. The zero Resource sets nothing.
func (r Resource) Sets(argument attrpath.Path) bool {
	return r.declaration != nil && syntax.Sets(r.declaration.Body, argument)
}

// Sites yields every declaration under every root. Use it with range.
func (c *Config) Sites(yield func(Site) bool) {
	for _, root := range c.roots {
		for s := range root.Sites {
			if !yield(s) {
				return
			}
		}
	}
}

// index fills in all that is derived from the roots.
func (c *Config) index() {
	c.byType = map[string][]Site{}
	c.byAddress = map[string][]Site{}
	for s := range c.Sites {
		switch {
		case s.Kind.IsResource():
			address := s.Address()
			c.byType[s.Type] = append(c.byType[s.Type], s)
			c.byAddress[address] = append(c.byAddress[address], s)
		case s.Kind == ModuleCall:
			child := s.Called()
			if child.Err != nil && !errors.Is(child.Err, fs.ErrNotExist) {
				c.unreadable = append(c.unreadable, child)
			}
		}
	}
	c.providers = sync.OnceValue(c.tallyProviders)
	c.byFile = sync.OnceValue(c.indexByFile)
}

func (c *Config) indexByFile() map[string][]Site {
	byFile := map[string][]Site{}
	for s := range c.Sites {
		for _, r := range s.ranges {
			if earlier := byFile[r.Filename]; len(earlier) == 0 || earlier[len(earlier)-1] != s {
				byFile[r.Filename] = append(earlier, s)
			}
		}
	}
	return byFile
}

// Resource finds a block by its address, which may carry instance keys.
func (c *Config) Resource(address string) (Resource, bool) {
	sites := c.SitesAt(address)
	if len(sites) == 0 {
		return Resource{}, false
	}
	return resourceOf(sites[0]), true
}

// ResourceAt lists the block that spans a line, once for each call of its module. The file may be named as an
// engine on any system prints it.
func (c *Config) ResourceAt(file string, line int) []Resource {
	var resources []Resource
	for _, s := range c.SitesSpanning(c.Normalize(Pos{file, line})) {
		if s.Kind.IsResource() {
			resources = append(resources, resourceOf(s))
		}
	}
	return resources
}

// Normalize respells a place that an engine on any system has printed.
func (c *Config) Normalize(pos Pos) Pos {
	pos.File = c.files.relative(strings.ReplaceAll(pos.File, `\`, "/"))
	return pos
}

// SitesSpanning lists the declarations that span a line, once for each call of their module.
func (c *Config) SitesSpanning(pos Pos) []Site {
	var sites []Site
	for _, s := range c.byFile()[pos.File] {
		if slices.ContainsFunc(s.ranges, pos.Within) {
			sites = append(sites, s)
		}
	}
	return sites
}

// SitesAt finds the resource, data or ephemeral block with an address, which may carry instance keys. There are
// several only if tests run several modules that have such a block.
func (c *Config) SitesAt(address string) []Site { return c.byAddress[addr.StripKeys(address)] }

// SitesOfType lists the resource, data and ephemeral blocks of a type.
func (c *Config) SitesOfType(resourceType string) []Site { return c.byType[resourceType] }

// Unreadable lists the modules that are on disk but could not be read, so that nothing is known of what is in them.
func (c *Config) Unreadable() []*Module { return c.unreadable }

// Files lists the files that the engine would read now, in every module, spelled as Pos spells them.
func (c *Config) Files() []string {
	var files []string
	listed := map[string]bool{"": true} // that is the directory of a module that is not installed
	for module := range c.roots[0].Subtree {
		if !listed[module.Dir] {
			listed[module.Dir] = true
			names, _ := c.files.list(module.Dir, moduleSuffixes) // Err tells of a directory that is missing
			files = append(files, names...)
		}
	}
	return files
}

// HasLocalExec reports whether an apply may run a local-exec provisioner.
func (c *Config) HasLocalExec() bool {
	// The word also covers the provisioners of removed blocks, which declare nothing.
	return c.Mentions("local-exec") || len(c.unreadable) > 0
}

// RelativeName spells a file's name as Pos does.
func (c *Config) RelativeName(name string) string { return c.files.relative(name) }

// AbsoluteName is the reverse of RelativeName, with the system's separators.
func (c *Config) AbsoluteName(name string) string { return c.files.absolute(name) }
