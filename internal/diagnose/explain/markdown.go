package explain

import (
	"fmt"
	"io"
	"regexp"
	"strings"

	"github.com/steadyplan/steadyplan/internal/report"
	"github.com/steadyplan/steadyplan/internal/tf/addr"
)

// WriteMarkdown writes each finding as a report for the tracker of whoever is at
// fault. As it is meant to be published, it leaves out instance keys too. All
// that came from a log stands in code spans, where Markdown has no effect.
func WriteMarkdown(w io.Writer, findings []report.Finding) error {
	var sections []string
	for _, f := range findings {
		sections = append(sections, markdown(f))
	}
	_, err := io.WriteString(w, strings.Join(sections, "\n---\n\n"))
	return err
}

func markdown(f report.Finding) string {
	class := classOf(f.Class)
	var b strings.Builder
	fmt.Fprintf(&b, "## %s\n\n%s\n\n%s\n\n", title(f), destination(f, class), class.meaningIf(f.Unsure))
	item := func(label string, texts ...string) {
		var spans []string
		for _, text := range unique(texts) {
			spans = append(spans, code(text))
		}
		if spans != nil {
			fmt.Fprintf(&b, "- %s: %s\n", label, report.Names(spans, maxEvidence))
		}
	}
	item("Class", f.Class)
	item("The evidence also allows", f.Alternatives...)
	item("Provider", f.Provider)
	item("Culprit", withoutKeys(f.Culprit)...)
	item("Attribute", f.Paths...)
	item("Read at", f.Location)
	item("Affected", withoutKeys(f.Affected...)...)
	if len(f.Evidence) > 0 {
		fmt.Fprintf(&b, "\nThe engine reported %s. Values and keys are left out.\n\n",
			report.Count(f.Errors, "error"))
	}
	var lines []string
	for _, e := range f.Evidence {
		subject := strings.Trim(addr.StripKeys(e.Address)+"."+e.Path, ".")
		lines = append(lines, fmt.Sprintf("- %s: %s\n", code(subject), e.Reason))
	}
	b.WriteString(strings.Join(unique(lines), ""))
	if fix := fixes[f.Class]; fix != "" {
		fmt.Fprintf(&b, "\nA fix in the provider: %s\n", fix)
	}
	return b.String()
}

func withoutKeys(addresses ...string) []string {
	stripped := make([]string, len(addresses))
	for i, address := range addresses {
		stripped[i] = addr.StripKeys(address)
	}
	return stripped
}

func title(f report.Finding) string {
	what := "Inconsistent final plan"
	switch f.Class {
	case ResultObjectAbsent, ResultValueChanged:
		what = "Inconsistent result after apply"
	case InvalidPlan:
		what = "Invalid plan"
	}
	switch {
	case f.Culprit == "":
		return what
	case classOf(f.Class).owner == configuration:
		return what + ": " + code(addr.StripKeys(f.Culprit))
	default:
		return what + ": " + code(strings.TrimSuffix(typeOf(f.Culprit)+"."+f.Path, "."))
	}
}

// A public registry requires a provider's repository to be named like this.
var publicProvider = regexp.MustCompile(`^(?:registry\.(?:terraform\.io|opentofu\.org)/)?([\w-]+)/([\w-]+)$`)

const withVersions = "with the versions that `terraform version` or `tofu version` prints."

// destination says where to report a finding.
func destination(f report.Finding, class class) string {
	match := publicProvider.FindStringSubmatch(f.Provider)
	switch {
	case class.owner == configuration:
		return "This is not a provider's fault, so there is nothing to report. " +
			"The remedy is in the configuration or the pipeline."
	case class.owner == engineItself || strings.HasPrefix(f.Provider, "terraform.io/builtin/"):
		return "Report this to Terraform or OpenTofu."
	case class.owner == upstreamProvider && f.Culprit == "":
		return "The fault is probably not in the provider that the error names, but in that of something which " +
			"the attribute refers to. Before you report it, run `steadyplan explain` in the " +
			"configuration's directory to find out which."
	case match != nil:
		return fmt.Sprintf("Report this at <https://github.com/%s/terraform-provider-%s/issues>, "+withVersions,
			match[1], match[2])
	default:
		return "Report this to the culprit's provider, " + withVersions
	}
}

const planUnknown = "plan the attribute as unknown whenever the apply can change it " +
	"(`SetNewComputed` in `CustomizeDiff`, or a plan modifier)."

// fixes tells a provider's maintainer what to change, by class.
var fixes = map[string]string{
	UpstreamStale:       planUnknown,
	StaleReader:         planUnknown,
	UpstreamNormalised:  "keep the planned spelling in the result where both mean the same, null included.",
	UpstreamOverwritten: "keep the configured value in the result, or refuse it with an error.",
	ResultValueChanged:  "keep the planned spelling where both mean the same, or else " + planUnknown,
	ResultObjectAbsent:  "retry the read that follows the write, and return an error rather than an empty state.",
	LateReplace:         "ask for the replacement already when the deciding input is unknown.",
	UnknownLost:         "leave an unknown argument unknown in the plan.",
	DynamicBlock:        "leave an unknown collection of blocks unknown in the plan.",
	DerivedFromUnknown:  "plan the attribute as unknown while any input to it is unknown.",
	ImpurePlan:          "plan as unknown whatever is not determined by the configuration and the state.",
	SchemaChanged:       "keep to the type of the first plan, or defer the change until the schema is settled.",
	DeferredDataSource:  "declare the data source's results as computed attributes, and not as blocks.",
}

var backticks = regexp.MustCompile("`+")

// code returns a code span that nothing in the text can end.
func code(text string) string {
	fence, padding := "`", ""
	for _, run := range backticks.FindAllString(text, -1) {
		fence, padding = max(fence, run+"`"), " "
	}
	if text == "" {
		text = "?"
	}
	return fence + padding + report.Inert(text) + padding + fence
}
