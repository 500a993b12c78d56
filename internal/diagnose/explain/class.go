package explain

import (
	"slices"
)

// The classes of finding.
const (
	ResultObjectAbsent   = "result-object-absent"
	LateReplace          = "late-replace"
	ChangedAction        = "changed-action"
	ResultValueChanged   = "result-value-changed"
	UpstreamStale        = "upstream-stale-computed"
	UpstreamOverwritten  = "upstream-overwrote-config"
	UpstreamNormalised   = "upstream-normalised"
	ConfigFileChanged    = "config-file-changed"
	DeferredDataSource   = "deferred-data-source"
	UnknownLost          = "unknown-lost"
	DerivedFromUnknown   = "derived-from-unknown"
	ImpurePlan           = "impure-plan"
	SchemaChanged        = "schema-changes-during-apply"
	DynamicBlock         = "dynamic-block"
	SetElement           = "set-element"
	ZeroVsNull           = "zero-vs-null-noop"
	CoreBug              = "core-bug"
	InconsistentFunction = "inconsistent-function"
	InvalidPlan          = "invalid-plan"
	Unclear              = "unclear"
	StaleReader          = "stale-reader"
)

// owner tells whose fault a class is.
type owner uint8

const (
	blamedProvider owner = iota
	upstreamProvider
	configuration
	engineItself
)

type class struct {
	name  string
	owner owner
	// meaning is a sentence that needs no names.
	meaning string
}

// classes is in order of seriousness: what may lose or destroy an object comes
// first, and what did not even stop the apply last.
var classes = []class{
	{ResultObjectAbsent, blamedProvider,
		"The provider applied the change and then reported that the object does not exist."},
	{LateReplace, blamedProvider,
		"The provider planned an update, and asked for a replacement only once all its inputs were known."},
	{ChangedAction, blamedProvider,
		"The provider chose another action during apply than the plan showed."},
	{ResultValueChanged, blamedProvider,
		"The provider applied the change, but returned another value than it had planned."},
	{UpstreamStale, upstreamProvider,
		"A resource changed an attribute during apply that its plan showed as known, and a resource that " +
			"reads it got the blame."},
	{UpstreamOverwritten, upstreamProvider,
		"A provider replaced a configured value with its own during apply, and a resource that reads it got " +
			"the blame."},
	{UpstreamNormalised, upstreamProvider,
		"A resource returned a value in another spelling than it had planned, such as an empty string for " +
			"null or with elements of its own, and a resource that reads it got the blame."},
	{ConfigFileChanged, configuration,
		"A file that the configuration reads changed between plan and apply."},
	{DeferredDataSource, upstreamProvider,
		"A data source was read only during apply, and parts of its result were planned as null or empty " +
			"instead of unknown."},
	{UnknownLost, blamedProvider,
		"The provider planned an empty value or a placeholder for an argument that was not yet known."},
	{DerivedFromUnknown, blamedProvider,
		"The provider worked out a known value from an input that was not yet known."},
	{ImpurePlan, blamedProvider,
		"The provider's plan depends on something outside the configuration, such as chance, a file or a " +
			"repository, and came out differently the second time."},
	{SchemaChanged, blamedProvider,
		"The provider looks up the type of this attribute, as from a custom resource definition, and that " +
			"changed between plan and apply."},
	{DynamicBlock, blamedProvider,
		"A dynamic block whose for_each was not yet known was planned with the wrong number of blocks."},
	{SetElement, blamedProvider,
		"An element of a set differs between the two plans, often only by null against an empty value."},
	{ZeroVsNull, blamedProvider,
		"An unknown input turned out unchanged, so the second plan fell back on the state, which holds null " +
			"in place of a default."},
	{CoreBug, engineItself,
		"Terraform or OpenTofu itself changed its plan during apply."},
	{InconsistentFunction, configuration,
		"A function gave another result during apply than during plan."},
	{InvalidPlan, blamedProvider,
		"The provider planned a value that contradicts the configuration."},
	{Unclear, blamedProvider,
		"The second plan contradicts the first, and the evidence does not show why."},
	{StaleReader, upstreamProvider,
		"A resource changed an attribute during apply that its plan showed as known, and a resource that " +
			"reads it was left with the old value."},
}

// meaningIf puts the meaning no more firmly than the evidence allows.
func (c class) meaningIf(unsure bool) string {
	if !unsure || c.name == Unclear || c.meaning == "" {
		return c.meaning
	}
	return "The cause is not certain, but this is the likeliest. " + c.meaning
}

func rank(name string) int {
	return slices.IndexFunc(classes, func(c class) bool { return c.name == name })
}

func classOf(name string) class {
	if i := rank(name); i >= 0 {
		return classes[i]
	}
	return class{name: name}
}
