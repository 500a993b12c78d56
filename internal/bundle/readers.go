package bundle

import (
	"fmt"
	"slices"
	"strings"

	"github.com/steadyplan/steadyplan/internal/guard/rules"
	"github.com/steadyplan/steadyplan/internal/report"
	"github.com/steadyplan/steadyplan/internal/settings"
	"github.com/steadyplan/steadyplan/internal/tf/config"
	"github.com/steadyplan/steadyplan/internal/tf/graph"
)

const fileReadersAdvice = `
These files are written from values of a bundled provider:

%s
A bundle cannot rehearse a plan, so it leaves out any repair of a value that they read,
and the apply may fail as it does without steadyplan. To have those repairs, and let
them replace the files, put this in %s:

%s`

// adviseOnFileReaders says which files keep the bundle from repairing what they read, and gives the
// setting that allows it. It returns "" if there are none.
func (b Bundle) adviseOnFileReaders() string {
	o := b.options
	inForce, err := rules.Load(o.Workdir.Dir, o.Env.Get)
	if err != nil {
		return "\nCorrect the settings before the next plan: " + report.InertLines(err.Error()) + "\n"
	}
	references, err := graph.Load(config.Options{Dir: o.Workdir.Dir, DataDir: o.Workdir.DataDir, Tofu: o.Engine.Tofu})
	if err != nil {
		return "" // a directory may hold only a lock file, and a bundle warns of broken files when it plans
	}

	var addresses []string
	types := slices.Clone(inForce.Settings.ReplaceReaders)
	for _, reader := range b.readers(references) {
		if inForce.IsFile(reader.Provider, reader.Type) && !inForce.MayReplaceReader(reader.Type) {
			addresses = append(addresses, reader.Address)
			types = append(types, reader.Type)
		}
	}
	if len(addresses) == 0 {
		return ""
	}
	const mostNamed = 5
	names := report.Names(sortedOnce(addresses), mostNamed)
	setting := `replace_readers = ["` + strings.Join(sortedOnce(types), `", "`) + `"]`
	return fmt.Sprintf(fileReadersAdvice, indented(names), settings.FileName, indented(setting))
}

// readers lists the managed resources that read a resource of a bundled provider.
func (b Bundle) readers(references *graph.Graph) []config.Resource {
	var readers []config.Resource
	for _, resourceType := range b.bundledTypes(references) {
		for _, reader := range references.Reach(graph.Widening{Type: resourceType}).Readers {
			if resource, found := references.Resource(reader.Address); found && resource.Kind == config.Managed {
				readers = append(readers, resource)
			}
		}
	}
	return readers
}

// bundledTypes lists the configuration's resource types that belong to a bundled provider.
func (b Bundle) bundledTypes(references *graph.Graph) []string {
	var types []string
	for site := range references.Sites {
		if site.Kind != config.Managed {
			continue
		}
		provides := func(p Package) bool { return rules.MatchesProvider(site.ProviderSource(), p.Source) }
		if slices.ContainsFunc(b.Packages, provides) {
			types = append(types, site.Type)
		}
	}
	return sortedOnce(types)
}

func sortedOnce(names []string) []string { return slices.Compact(slices.Sorted(slices.Values(names))) }
