package stage

import (
	"slices"

	"github.com/steadyplan/steadyplan/internal/diagnose/enginelog"
	"github.com/steadyplan/steadyplan/internal/report"
	"github.com/steadyplan/steadyplan/internal/run/rehearse"
	"github.com/steadyplan/steadyplan/internal/tf/addr"
	"github.com/steadyplan/steadyplan/internal/tf/config"
	"github.com/steadyplan/steadyplan/internal/tf/plan"
)

// explain returns what the place of an error has to wait for, or nothing if no stage would cure it.
func (s *survey) explain(e enginelog.Error) []Wait {
	pos := s.Graph.Normalize(config.Pos{File: e.File, Line: e.Line})
	sites := s.Graph.SitesSpanning(pos)
	if e.Address != "" && !e.Partial {
		sites = s.Graph.SitesAt(e.Address)
	}
	var waits []Wait
	for _, site := range sites {
		wait := Wait{Address: site.Address()}
		if e.Address != "" && !e.Partial {
			wait.Address = e.Address
		}
		if wait.Reason, wait.For = s.cure(e, pos, site); len(wait.For) > 0 {
			waits = append(waits, wait)
		}
	}
	return waits
}

// cure is the list of the errors that a stage can cure. All rest on evidence, and none on a provider's words.
func (s *survey) cure(e enginelog.Error, pos config.Pos, site config.Site) (report.WaitReason, []*plan.Change) {
	failed := func(unknownSettings bool) bool {
		return slices.ContainsFunc(s.Troubles, func(t rehearse.Trouble) bool {
			return t.Failed && t.Type == site.Type && isProviderOf(site, t.Provider) &&
				(t.UnknownSettings || !unknownSettings)
		})
	}
	switch {
	case e.NotKnownYet:
		return report.InstancesUnknown, s.readAt(pos)
	case e.Kind != enginelog.Other || e.RefusedByConfiguration:
		return "", nil
	case site.Kind == config.Provider && failed(true):
		return report.SettingsUnknown, s.readAt(site.Pos)
	case site.Kind == config.Provider && failed(false):
		return report.FileNotWritten, s.filesNamedBy(site)
	case !site.Kind.IsResource() || !failed(false):
		return "", nil
	}
	if settings := s.settingsOf(site); failed(true) && len(settings) > 0 {
		return report.SettingsUnknown, settings
	}
	if files := s.filesNamedBy(site); len(files) > 0 {
		return report.FileNotWritten, files
	}
	// An argument that the provider rejects stays wrong, whatever else is applied.
	isAtArgument := func(t rehearse.Trouble) bool { return t.AtArgument && t.Type == site.Type }
	if slices.ContainsFunc(s.Troubles, isAtArgument) {
		return "", nil
	}
	return report.CannotPlanYet, s.dependenciesOf(site.Address())
}

func isProviderOf(site config.Site, source string) bool {
	own, other := addr.ProviderOf(site.ProviderSource()), addr.ProviderOf(source)
	return own.In("") == other.In("") || own.In(other.Host) == other
}
