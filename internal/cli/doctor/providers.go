package doctor

import (
	"maps"
	"slices"

	"github.com/steadyplan/steadyplan/internal/bundle"
	"github.com/steadyplan/steadyplan/internal/guard/rules"
	"github.com/steadyplan/steadyplan/internal/tf/addr"
	"github.com/steadyplan/steadyplan/internal/tf/config"
	"github.com/steadyplan/steadyplan/internal/tf/engine"
	"github.com/steadyplan/steadyplan/internal/tf/graph"
)

// examineProviders makes the checks by which a run chooses the providers to guard.
func (x *examination) examineProviders() {
	loaded, err := graph.Load(config.Options{Dir: x.workdir.Dir, DataDir: x.workdir.DataDir, Tofu: x.engine.Tofu})
	if err != nil {
		x.add(unreadableConfiguration(err))
		return
	}
	installed, err := x.engine.Packages(x.workdir, x.env)
	if err != nil {
		x.add(unreadableInstallation(err))
		return
	}
	// Two spellings of an address are one provider.
	constraints := map[string][]string{}
	for _, use := range loaded.Providers() {
		source := x.engine.FullSource(use.Source)
		if !addr.IsBuiltinProvider(source) {
			constraints[source] = append(constraints[source], use.Constraints...)
		}
	}
	if len(constraints) == 0 {
		x.add(noProviders)
	}
	for _, source := range slices.Sorted(maps.Keys(constraints)) {
		p := Provider{Source: source, Rules: x.rulesFor(source)}
		i := slices.IndexFunc(installed, func(found engine.Package) bool { return found.Source == source })
		if i < 0 {
			p.Obstacle = x.whyNotInstalled(source)
		} else {
			x.examinePackage(&p, installed[i], constraints[source])
		}
		x.Providers = append(x.Providers, p)
	}
}

func (x *examination) whyNotInstalled(source string) *Obstacle {
	reattached, _ := x.engine.ReattachedByUser(x.env) // Packages has read the same variable
	if slices.Contains(reattached, source) {
		return &reattachedByUser
	}
	return &notInstalled
}

func (x *examination) examinePackage(p *Provider, installed engine.Package, constraints []string) {
	p.Version, p.Overridden, p.Bundled = installed.Version, installed.Overridden, bundle.IsBundle(installed.Dir)
	if !p.Bundled && bundle.InLocalMirror(x.workdir, installed.Lock) {
		x.note(unusedBundleNote(p.Source))
	}
	if !installed.Satisfies(constraints) {
		p.Obstacle = &wrongVersion
		return
	}
	if _, err := installed.Verify(); err != nil {
		// The run stops at this, so the other providers are of no use either.
		x.add(failedCheck(err))
	}
}

// rulesFor names the rules in force for a provider.
func (x *examination) rulesFor(source string) []string {
	names := []string{}
	if x.rules == nil {
		return names
	}
	for _, rule := range x.rules.All() {
		if rule.Off == "" && rules.MatchesProvider(rule.Provider, source) {
			names = append(names, rule.Name)
		}
	}
	return names
}
