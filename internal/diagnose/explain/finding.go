package explain

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/steadyplan/steadyplan/internal/diagnose/enginelog"
	"github.com/steadyplan/steadyplan/internal/report"
	"github.com/steadyplan/steadyplan/internal/tf/addr"
	"github.com/steadyplan/steadyplan/internal/tf/attrpath"
)

const (
	maxEvidence = 20
	// maxNamed bounds the addresses in a sentence, and maxAttributes the paths.
	maxNamed      = 3
	maxAttributes = 10
)

// finding puts a cause into words.
func (r *run) finding(c *cause) report.Finding {
	if c.class == ResultValueChanged {
		c.paths = r.decisivePaths(c)
	}
	f := report.Finding{
		Class: c.class, Culprit: c.culprit, Provider: c.provider, Location: c.location,
		Affected: c.affected(), Errors: len(c.errors), Alternatives: unique(c.alternatives),
		Summary: r.summary(c), Advice: r.advice(c), Tainted: r.tainted(c),
		Unsure: c.isUnsure(), Paths: c.publicPaths(),
	}
	f.Path, f.Run = cmp.Or(f.Paths...), c.commands
	if untaint := r.untaintCommands(c); len(untaint) > 1 {
		for _, command := range untaint {
			f.Commands = append(f.Commands, command.Line)
		}
	}
	for _, e := range c.errors {
		evidence := report.Evidence{
			Address: e.Address, Provider: e.Provider, Path: e.Path.Public().String(), Reason: reason(e),
		}
		if len(f.Evidence) < maxEvidence && !slices.Contains(f.Evidence, evidence) {
			f.Evidence = append(f.Evidence, evidence)
		}
	}
	return f
}

func reason(e enginelog.Error) string {
	switch {
	case e.Kind == enginelog.ChangedAction && e.From != "":
		return fmt.Sprintf("the planned action changed from %s to %s", e.From, e.To)
	case e.Kind == enginelog.ChangedAction:
		return "the planned action changed"
	case e.Kind == enginelog.InconsistentFunction:
		return "a function returned an inconsistent result"
	case e.Kind == enginelog.InvalidPlan && e.Shape.Placeholder:
		return "a value was planned for an argument that is not known yet"
	case e.Kind == enginelog.InvalidPlan && e.Reason == enginelog.ValueToNull:
		return "the configured value was discarded"
	case e.Kind == enginelog.InvalidPlan && e.Reason == enginelog.NullToValue:
		return "a value was planned for an argument that is not set"
	case e.Kind == enginelog.InvalidPlan:
		return "the planned value is invalid"
	default:
		return e.Reason.String()
	}
}

func (c *cause) affected() []string {
	addresses := slices.Clone(c.stale)
	for _, e := range c.errors {
		addresses = append(addresses, e.Address)
	}
	return unique(addresses)
}

func (c *cause) publicPaths() []string {
	var paths []string
	for _, path := range c.paths {
		paths = append(paths, path.Public().String())
	}
	return unique(paths)
}

// unique drops repeated and empty strings.
func unique(all []string) []string {
	seen := map[string]bool{"": true}
	var kept []string
	for _, s := range all {
		if !seen[s] {
			seen[s] = true
			kept = append(kept, s)
		}
	}
	return kept
}

func dotted(address string, path attrpath.Path) string {
	if public := path.Public(); len(public) > 0 {
		return address + "." + public.String()
	}
	return address
}

func sentences(all ...string) string { return strings.Join(unique(all), " ") }

func providerName(source string) string { return cmp.Or(addr.ProviderOf(source).Type, source) }
