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
func (x *index) explain(e enginelog.Error) []Wait {
	pos := x.Graph.Normalize(config.Pos{File: e.File, Line: e.Line})
	sites := x.Graph.SitesSpanning(pos)
	if e.Address != "" && !e.Partial {
		sites = x.Graph.SitesAt(e.Address)
	}
	var waits []Wait
	for _, site := range sites {
		wait := Wait{Address: site.Address()}
		if e.Address != "" && !e.Partial {
			wait.Address = e.Address
		}
		if wait.Reason, wait.For = x.cure(e, pos, site); len(wait.For) > 0 {
			waits = append(waits, wait)
		}
	}
	return waits
}

// cure is the list of the errors that a stage can cure. All rest on evidence, and none on a provider's words.
// After a typed command, mayNeedStages in package run decides whether a failure is surveyed at all.
func (x *index) cure(e enginelog.Error, pos config.Pos, site config.Site) (report.WaitReason, []*plan.Change) {
	failures := x.failuresLike(site)
	hasFailed := len(failures) > 0
	hadUnknownSettings := slices.ContainsFunc(failures, func(t rehearse.Trouble) bool { return t.UnknownSettings })
	switch {
	case e.NotKnownYet:
		return report.InstancesUnknown, x.readAt(pos)
	case e.Kind != enginelog.Other || e.RefusedByConfiguration:
		return "", nil
	case site.Kind == config.Provider && hadUnknownSettings:
		return report.SettingsUnknown, x.readAt(site.Pos)
	case site.Kind == config.Provider && hasFailed:
		return report.FileNotWritten, x.filesNamedBy(site)
	case !site.Kind.IsResource() || !hasFailed:
		return "", nil
	}
	if settings := x.settingsOf(site); hadUnknownSettings && len(settings) > 0 {
		return report.SettingsUnknown, settings
	}
	if files := x.filesNamedBy(site); len(files) > 0 {
		return report.FileNotWritten, files
	}
	// An argument that the provider rejects stays wrong, whatever else is applied.
	if slices.ContainsFunc(failures, func(t rehearse.Trouble) bool { return t.AtArgument }) {
		return "", nil
	}
	return report.CannotPlanYet, x.dependenciesOf(site.Address())
}

// failuresLike returns the errors that providers gave for blocks of a site's type. A call has no address.
func (x *index) failuresLike(site config.Site) []rehearse.Trouble {
	return slices.DeleteFunc(x.Troubles.Failures().Of(site.Type), func(t rehearse.Trouble) bool {
		return !isProviderOf(site, t.Provider)
	})
}

func isProviderOf(site config.Site, source string) bool {
	own, other := addr.ProviderOf(site.ProviderSource()), addr.ProviderOf(source)
	return own.In("") == other.In("") || own.In(other.Host) == other
}
