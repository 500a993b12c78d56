package explain

import (
	"cmp"
	"slices"
	"strings"

	"github.com/steadyplan/steadyplan/internal/report"
	"github.com/steadyplan/steadyplan/internal/tf/addr"
	"github.com/steadyplan/steadyplan/internal/tf/graph"
)

// This file explains an update that turned into a replacement.

// lateInputs returns the arguments of a resource that waited for another resource's change, and
// those resources. The error does not say which of them decided.
func (r *run) lateInputs(address string) (arguments, upstream []string) {
	for _, source := range r.directSources(address, nil) {
		if source.Kind != graph.FromResource {
			continue
		}
		instance := r.changedInstance(source, address)
		if instance == "" && len(r.changed) > 0 {
			continue
		}
		upstream = append(upstream, cmp.Or(instance, source.Address+source.Key))
		read := graph.Widening{Type: source.Type, Address: source.Address, Path: source.Path}
		for _, reader := range r.Graph.Reach(read).Readers {
			if reader.Direct && reader.Address == addr.StripKeys(address) {
				arguments = append(arguments, reader.Argument.Public().String())
			}
		}
	}
	slices.Sort(arguments)
	return unique(arguments), unique(upstream)
}

func (r *run) lateReplaceSummary(c *cause, culprit string) string {
	const fate = "The replacement was not approved, and did not happen."
	summary := culprit + " was planned as an update, but its provider asked for a replacement "
	if c.isUnsure() {
		return sentences(summary+"during apply. It is not certain why.", fate)
	}
	summary = sentences(summary+"once all its inputs were known.", fate)
	arguments, _ := r.lateInputs(c.culprit)
	if len(arguments) == 0 || len(arguments) > maxNamed {
		return summary
	}
	return summary + " It was probably decided by " + strings.Join(arguments, " or ") + "."
}

func (r *run) lateReplaceAdvice(c *cause) string {
	warns := ""
	if !r.Guarded {
		warns = "steadyplan cannot prevent this, but usually warns of it before the approval."
	}
	return sentences(
		warns,
		"If the replacement is acceptable, ask for it and approve the new plan: "+
			c.advise(report.Next, r.Commands.Replace(c.culprit))+".",
		r.sourcesFirst(c, report.Instead),
		r.varsReminder(),
	)
}

// sourcesFirst says how to keep the arguments of a cause's culprit from being unknown, if any may have been.
func (r *run) sourcesFirst(c *cause, use report.Use) string {
	_, upstream := r.lateInputs(c.culprit)
	if len(upstream) == 0 {
		return ""
	}
	opening := "Apply"
	if use == report.Instead {
		opening = "Another time, apply"
	}
	return opening + " the source of the unknown value first, so that the plan shows what will happen: " +
		c.advise(use, r.Commands.ApplyOnly(upstream)) + "."
}
