package session

import (
	"fmt"
	"slices"

	"github.com/zclconf/go-cty/cty"
	"golang.org/x/sync/errgroup"

	"github.com/steadyplan/steadyplan/internal/guard"
	"github.com/steadyplan/steadyplan/internal/guard/rules"
	"github.com/steadyplan/steadyplan/internal/plugin/provider"
	"github.com/steadyplan/steadyplan/internal/plugin/relay"
	"github.com/steadyplan/steadyplan/internal/settings"
	"github.com/steadyplan/steadyplan/internal/tf/config"
	"github.com/steadyplan/steadyplan/internal/tf/engine"
	"github.com/steadyplan/steadyplan/internal/tf/schema"
)

func (s *Session) startRelays() error {
	var unreadable error
	s.GuardOptions, unreadable = guard.Setup(s.Rules, config.Options{
		Dir: s.Workdir.Dir, DataDir: s.Workdir.DataDir, Tofu: s.Engine.Tofu, Tests: s.Line.Command == "test",
	})
	s.Graph = s.GuardOptions.Graph
	uses := s.providerUses()
	packages := s.choosePackages(uses, unreadable)

	s.relayed = map[string]*Relayed{}
	for _, p := range packages {
		s.relayed[p.Source] = &Relayed{Source: p.Source, Version: p.Version}
	}

	checks := make([]check, len(packages))
	relays := make([]*relay.Relay, len(packages))
	log := provider.EngineLog(s.Env.Get)
	env := s.Env.With(settings.GuardedVariable, "1")
	var starts errgroup.Group
	for i, p := range packages {
		starts.Go(func() (err error) {
			checks[i], err = s.check(p)
			if err != nil {
				return err
			}
			relays[i], err = relay.New(s.Worker.Context(), relay.Options{
				Source: p.Source,
				Command: provider.Command{
					Path: p.Executable, Env: env, Dir: s.Workdir.Dir, SocketDir: s.dir, Log: log,
					Group: s.Worker.ProviderGroup(), Verified: checks[i].pending,
				},
				Cache:          checks[i].cache,
				Configurations: mostConfigurations(uses[p.Source]),
				Hook:           finishingInFlight(s.Worker, afterSignals(s.Worker, s.dispatch)),
			})
			if err != nil {
				return fmt.Errorf("provider %s: %w\nCheck that %s runs on this system, or run init to install it again",
					p.Source, err, p.Executable)
			}
			relays[i].Warm()
			return nil
		})
	}
	err := starts.Wait()
	s.relays = slices.DeleteFunc(relays, func(r *relay.Relay) bool { return r == nil })
	if err == nil {
		s.holdFor(checks)
		s.checkRules()
	}
	return err
}

func (s *Session) warn(text string) { s.Warnings = append(s.Warnings, text) }

// mostConfigurations is zero where there is no telling.
func mostConfigurations(use config.ProviderUse) int {
	if use.Unbounded {
		return 0
	}
	return use.Configurations
}

// choosePackages picks the providers to guard: those that the configuration uses, and whose installed
// version it accepts. It warns of what it leaves unguarded.
func (s *Session) choosePackages(uses map[string]config.ProviderUse, unreadable error) []engine.Package {
	installed, err := s.Engine.Packages(s.Workdir, s.Env)
	if err != nil {
		s.warn(fmt.Sprintf("this run is not guarded: %v", err))
		return nil
	}
	// A saved plan brings its own configuration, and its own lock to compare.
	saved := s.Line.SavedPlan() != ""
	if unreadable != nil && !saved && len(installed) > 0 {
		s.warn(fmt.Sprintf("this run is not guarded, because steadyplan cannot read the configuration: %v",
			unreadable))
		return nil
	}
	var chosen []engine.Package
	for _, p := range installed {
		use, used := uses[p.Source]
		switch {
		case used && !saved && !p.Satisfies(use.Constraints):
			s.warn(fmt.Sprintf("provider %s is not guarded: its version %s does not seem to meet the "+
				"configuration's constraints", p.Source, p.Version))
		case used, saved && !p.Overridden:
			chosen = append(chosen, p)
		}
	}
	return chosen
}

// ResourceType returns the type of a resource's objects, or cty.DynamicPseudoType
// if its provider is not behind a relay.
func (s *Session) ResourceType(source, resourceType string) cty.Type {
	if i := slices.IndexFunc(s.relays, func(r *relay.Relay) bool { return r.Source() == source }); i >= 0 {
		if resource, err := s.relays[i].Schemas().Resource(resourceType); err == nil {
			return resource.Block.Type()
		}
	}
	return cty.DynamicPseudoType
}

// providerUses merges the spellings of each source address.
func (s *Session) providerUses() map[string]config.ProviderUse {
	uses := map[string]config.ProviderUse{}
	if s.Graph == nil {
		return uses
	}
	for _, use := range s.Graph.Providers() {
		source := s.Engine.FullSource(use.Source)
		other := uses[source]
		use.Constraints = slices.Concat(use.Constraints, other.Constraints)
		use.Configurations += other.Configurations
		use.Unbounded = use.Unbounded || other.Unbounded
		uses[source] = use
	}
	return uses
}

// checkRules reports the user's rules that can never apply. One file may serve
// many directories, so a rule for a provider that is not used here is no fault.
func (s *Session) checkRules() {
	for _, r := range s.relays {
		for _, problem := range CheckRules(s.Rules, r) {
			s.warn(problem.String())
		}
	}
}

// CheckRules holds the user's rules against one provider's schemas.
func CheckRules(config *rules.Config, r *relay.Relay) []rules.Problem {
	isThis := func(named string) bool { return rules.MatchesProvider(named, r.Source()) }
	if !slices.ContainsFunc(config.UserProviders(), isThis) {
		return nil
	}
	problems := config.Check(r.Source(), r.Schemas().ResourceTypes(), func(resourceType string) *schema.Block {
		if resource, err := r.Schemas().Resource(resourceType); err == nil {
			return resource.Block
		}
		return nil
	})
	if own, err := r.Schemas().Provider(); err == nil {
		problems = append(problems, config.CheckProviderConfig(r.Source(), own)...)
	}
	return problems
}
