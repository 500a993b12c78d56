package explain

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/steadyplan/steadyplan/internal/diagnose/enginelog"
	"github.com/steadyplan/steadyplan/internal/report"
)

// words holds the names that sentences about a cause are made from.
type words struct {
	culprit, attributes, affected string
	// blamed is the first attribute that the engine blamed. If several of one resource have failed, it is that
	// resource, and where lists them.
	blamed, where string
}

func (c *cause) words() words {
	w := words{
		culprit:    cmp.Or(c.culprit, "A resource that the text does not name"),
		attributes: cmp.Or(report.Names(c.publicPaths(), maxAttributes), "an attribute"),
		affected:   cmp.Or(report.Names(c.affected(), maxNamed), "a resource that the text does not name"),
	}
	if len(c.errors) > 0 {
		w.blamed, w.where = c.blamed()
	}
	return w
}

func (c *cause) blamed() (blamed, where string) {
	first := c.errors[0]
	var paths []string
	for _, e := range c.errors {
		if e.Address == first.Address && e.Kind == first.Kind {
			paths = append(paths, e.Path.Public().String())
		}
	}
	if paths = unique(paths); len(paths) > 1 {
		return cmp.Or(first.Address, "A resource"), " in " + report.Names(paths, maxAttributes)
	}
	return cmp.Or(strings.TrimPrefix(dotted(first.Address, first.Path), "."), "A resource"), ""
}

// reasons lists the ways in which a cause's attributes failed.
func (c *cause) reasons() string {
	var all []string
	for _, e := range c.errors {
		if e.Kind == c.errors[0].Kind {
			all = append(all, reason(e))
		}
	}
	all = unique(all)
	return strings.Join(all[:min(len(all), maxNamed)], "; ")
}

func (r *run) summary(c *cause) string {
	w, meaning := c.words(), classOf(c.class).meaningIf(c.isUnsure())
	switch {
	case c.class == StaleReader:
		return staleSummary(c, w)
	case c.class == ResultObjectAbsent:
		return sentences(w.culprit+" vanished from its provider's answer after the change was applied.", r.fate(c))
	case c.class == ResultValueChanged:
		what := " came back from the apply with another value for " + w.attributes + " than its provider had planned."
		return sentences(w.culprit+what, r.fate(c))
	case c.class == LateReplace:
		return r.lateReplaceSummary(c, w.culprit)
	case c.class == ConfigFileChanged && !c.isBlamed():
		return sentences(fileSummary(c, w), c.others(), c.innocence())
	case c.class == DeferredDataSource && c.culprit != "":
		return sentences(dataSourceSummary(c, w), c.innocence())
	case classOf(c.class).owner == upstreamProvider && c.culprit != "":
		return sentences(upstreamSummary(c, w), c.others(), c.innocence())
	case c.errors[0].Kind == enginelog.FinalPlan && c.errors[0].Reason != enginelog.ReasonUnknown:
		return fmt.Sprintf("%s differs between plan and apply%s (%s). %s", w.blamed, w.where, c.reasons(), meaning)
	default:
		return fmt.Sprintf("%s%s: %s. %s", w.blamed, w.where, c.reasons(), meaning)
	}
}

func (c *cause) hedge(verb string) string {
	if c.likely {
		return "probably " + verb
	}
	return verb
}

func staleSummary(c *cause, w words) string {
	what := w.culprit + " changed " + w.attributes + " during apply"
	if !c.allRuled() { // a rule may have planned it as unknown
		what += ", though its plan showed it as known"
	}
	return what + ". It is read by " + w.affected + ", which had no planned change and so kept the old value."
}

func dataSourceSummary(c *cause, w words) string {
	part := cmp.Or(report.Names(c.publicPaths(), maxNamed), "part of it")
	took := "took"
	if c.isUnsure() {
		took = "may have taken"
	}
	return fmt.Sprintf("%s was %s only during apply, so the plan %s %s to be empty instead of unknown. "+
		"It is read by %s.", w.culprit, c.hedge("read"), took, part, w.affected)
}

func fileSummary(c *cause, w words) string {
	file := "The file " + c.culprit
	if c.culprit == c.location {
		file = "The file that is read at " + c.location
	}
	return fmt.Sprintf("%s %s between plan and apply. It is read by %s.", file, c.hedge("changed"), w.affected)
}

func upstreamSummary(c *cause, w words) string {
	what := c.hedge("changed") + " %s during apply, though its plan showed it as known"
	switch c.class {
	case UpstreamOverwritten:
		what = c.hedge("replaced") + " the configured value of %s with its own during apply"
	case UpstreamNormalised:
		what = c.hedge("returned") + " %s in another form than it had planned, such as an empty value for null"
		if len(c.contradictions) > 0 && c.contradictions[0].Extended {
			what = "added elements of its own to %s during apply, though its plan showed them all"
		}
	}
	return fmt.Sprintf("%s "+what+". It is read by %s.", w.culprit, w.attributes, w.affected)
}

func (c *cause) others() string {
	otherSuspects := report.Names(unique(c.otherSuspects), maxNamed)
	switch {
	case otherSuspects == "":
		return ""
	case c.likely:
		return "It could also have been " + otherSuspects + "."
	default:
		return "So is " + otherSuspects + ", which changed too."
	}
}

// innocence clears the provider that the engine blamed.
func (c *cause) innocence() string {
	e := c.errors[0]
	if e.Kind != enginelog.FinalPlan {
		return ""
	}
	blamed := "The provider that the error blames"
	if e.Provider != "" {
		blamed = "The " + providerName(e.Provider) + " provider, which the error blames,"
	}
	if c.provider != "" && providerName(c.provider) == providerName(e.Provider) {
		blamed = "The resource that the error blames"
	}
	if c.isUnsure() {
		return blamed + " is then innocent."
	}
	return blamed + " is innocent."
}
