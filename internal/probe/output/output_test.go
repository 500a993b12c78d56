package output_test

import (
	"encoding/json"
	"encoding/xml"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/steadyplan/steadyplan/internal/probe"
	"github.com/steadyplan/steadyplan/internal/probe/cause"
	"github.com/steadyplan/steadyplan/internal/probe/output"
	"github.com/steadyplan/steadyplan/internal/probe/search"
	"github.com/steadyplan/steadyplan/internal/probe/verify"
	"github.com/steadyplan/steadyplan/internal/report"
)

// large returns 5,000 findings: 100 in each of 50 causes, and 10 in each of 500
// types. The harms take turns by cause, and the guard repairs the odd causes.
func large() *probe.Result {
	result := &probe.Result{Provider: "acme/cloud", ProviderVersion: "1.2.3"}
	for i := range 500 {
		result.Coverage = append(result.Coverage, probe.Coverage{
			Type: fmt.Sprint("cloud_type", i), Create: true, Arguments: 1000, Tried: 1000 - i,
		})
	}
	for i := range 50 {
		c := probe.Cause{
			ID: fmt.Sprint("cause", i), Title: fmt.Sprint("Title ", i), Harm: cause.Harms[i%len(cause.Harms)],
			Tally: probe.Tally{Findings: 100, New: 100, Verified: 100, Confirmed: 100, Repaired: 100 * (i % 2)},
			Mend:  cause.MendFor(cause.SDKv2, cause.SkippedBlock), BugReport: fmt.Sprintf("causes/cause%d.md", i),
		}
		for j := range 100 {
			f := probe.Finding{Cause: c.ID, Harm: c.Harm, Operation: probe.Create, Detail: "value changed"}
			f.Class, f.Culprit = "invalid-plan", fmt.Sprint("cloud_type", (100*i+j)%500)
			f.Path = fmt.Sprintf("%s[0].argument_%d_%d_", strings.Repeat("long", 20), i, j)
			f.Config = "resource \"" + f.Culprit + "\" \"probe\" {\n  " + strings.Repeat("x", 200) + " = 1\n}\n"
			f.Verified = &verify.Outcome{Confirmed: true, Repaired: i%2 == 1}
			c.Smallest, c.Types = f, append(c.Types, f.Culprit)
			result.Findings = append(result.Findings, f)
		}
		result.Causes = append(result.Causes, c)
	}
	return result
}

const markup = "</script><img src=x onerror=alert(1)>\"\x1b[2J]]>\n```\n# | @all"

// withMarkup returns a result in which all that a provider chooses is markup.
func withMarkup() *probe.Result {
	f := probe.Finding{
		Finding: report.Finding{Class: "invalid-plan", Culprit: markup, Path: markup, Summary: markup},
		Cause:   "one", Dir: markup, Triggers: []string{markup}, Excerpt: probe.Excerpt{Config: "```"},
	}
	gap := search.Gap{Reason: "refused", Said: markup}
	return &probe.Result{
		Provider: markup, Findings: []probe.Finding{f},
		Causes: []probe.Cause{{ID: "one", Title: markup, Tally: probe.Tally{Findings: 1, New: 1}, Smallest: f}},
		Coverage: []probe.Coverage{
			{Type: markup, Create: true}, {Type: "b", Gaps: []string{markup}, Shortfalls: []search.Gap{gap}},
		},
	}
}

func written(t *testing.T, write func(io.Writer, *probe.Result) error, result *probe.Result) string {
	t.Helper()
	var text strings.Builder
	if err := write(&text, result); err != nil {
		t.Fatal(err)
	}
	return text.String()
}

func summary(w io.Writer, result *probe.Result) error { return output.Text(w, result, "out") }

func firstBugReport(w io.Writer, result *probe.Result) error {
	return output.BugReport(w, result, result.Causes[0])
}

func requireAll(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("no %q in:\n%s", part, text)
		}
	}
}

func TestTheSummaryListsTheTenWorstCausesThatAreNew(t *testing.T) {
	result := large()
	result.Causes[0].New = 0
	text := written(t, summary, result)
	requireAll(t, text, " 1. [crash] Title 1\n", "10. [silent loss] Title 10\n", "39 more causes",
		"(confirmed, repaired by the guard)", "(confirmed, not repaired)",
		"5000 faults found, with 50 causes", "375250 of 500000 arguments (75%)")
}

func TestTheReportsTellWhatStagesTakeCareOf(t *testing.T) {
	result := large()
	for i := range 100 {
		result.Findings[i].Verified.Staged = true
		result.Findings[200+i].Class = string(cause.Crash)
	}
	result.Causes[0].Staged, result.Causes[2].Staged = 100, 1
	requireAll(t, written(t, summary, result), "repaired 2500, by stages 100, neither 2400.",
		"Crashes aside, repairs and stages cover 2600 of 4900 (53.0%).",
		"(confirmed, avoided by stages)", "(confirmed, 0 repaired by the guard, 1 avoided by stages)")
	if page := written(t, output.HTML, result); strings.Count(page, `"guard":"staged"`) != 100 {
		t.Error("the page does not mark the 100 findings")
	}
	requireAll(t, written(t, output.JSON, result), `"staged": true`, `"staged": 100`)
}

func TestABugReportStandsByItself(t *testing.T) {
	result := large()
	smallest := &result.Causes[0].Smallest
	smallest.Operation, smallest.Requirements = probe.Update, "terraform {}\n"
	requireAll(t, written(t, firstBugReport, result), "# Title 0\n", "acme/cloud 1.2.3", "then attach it",
		"```hcl\nterraform {}\n\nresource \"cloud_type99\"", probe.ReproduceCommand, "SetNewComputed", "And 80 more.")
	smallest.State = `{"version": 4}`
	requireAll(t, written(t, firstBugReport, result), "```json\n{\"version\": 4}\n```")
}

func TestEachFindingNamesACauseInTheJSON(t *testing.T) {
	var parsed struct {
		Causes []struct {
			ID    string `json:"id"`
			Count int    `json:"count"`
		} `json:"causes"`
		Findings []struct {
			Cause string `json:"cause"`
		} `json:"findings"`
	}
	if err := json.Unmarshal([]byte(written(t, output.JSON, large())), &parsed); err != nil {
		t.Fatal(err)
	}
	if first := parsed.Causes[0]; first.Count != 100 || first.ID != "cause0" || parsed.Findings[0].Cause != first.ID {
		t.Errorf("got %+v", first)
	}
}

func TestJUnitNamesAFindingByClassPathAndDetail(t *testing.T) {
	result := large()
	result.Findings = result.Findings[:1]
	result.Findings[0].Path = "a[0].b"
	requireAll(t, written(t, output.JUnit, result), `tests="500" failures="1"`,
		`classname="cloud_type0" name="invalid-plan at a[0].b: value changed"`,
		`classname="cloud_type1" name="plans are consistent"`)
}

func TestAProvidersTextStaysText(t *testing.T) {
	text := written(t, summary, withMarkup())
	if strings.Contains(text, "\x1b") || !strings.Contains(text, "b: refused") {
		t.Errorf("the summary is:\n%s", text)
	}
	issue := written(t, firstBugReport, withMarkup())
	requireAll(t, issue, `# \</script\>\<img`, `\@all`, "````hcl\n```\n````")
	if strings.Contains(issue, "\n# |") {
		t.Errorf("a name starts a line in:\n%s", issue)
	}
	var parsed struct {
		Cases []struct{} `xml:"testsuite>testcase"`
	}
	junit := written(t, output.JUnit, withMarkup())
	if err := xml.Unmarshal([]byte(junit), &parsed); err != nil || len(parsed.Cases) != 2 {
		t.Errorf("%v in:\n%s", err, junit)
	}
}
