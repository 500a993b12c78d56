package output

import (
	_ "embed" // the page's parts
	"html/template"
	"io"
	"strings"

	"github.com/steadyplan/steadyplan/internal/probe"
	"github.com/steadyplan/steadyplan/internal/probe/cause"
)

var (
	//go:embed page.html
	pageLayout string
	//go:embed page.css
	pageStyle string
	//go:embed page.js
	pageScript string
)

// page is what the layout shows. The causes are markup. Findings and coverage
// run to thousands of rows, so they are data, which the script shows on demand.
type page struct {
	*probe.Result
	Headline string
	Overview []string
	Totals   probe.Totals
	Harms    []cause.Harm
	Style    template.CSS
	Script   template.JS
	Data     pageData
}

type pageData struct {
	Findings []pageFinding    `json:"findings"`
	Coverage []probe.Coverage `json:"coverage"`
}

type pageFinding struct {
	Cause    string     `json:"cause"`
	Harm     cause.Harm `json:"harm"`
	Type     string     `json:"type"`
	Path     string     `json:"path"`
	Summary  string     `json:"summary"`
	Triggers []string   `json:"triggers,omitempty"`
	Also     []string   `json:"also,omitempty"`
	// Guard is a value of the page's filter, or empty if the finding was not verified.
	Guard  string `json:"guard,omitempty"`
	Note   string `json:"note,omitempty"`
	Known  bool   `json:"known,omitempty"`
	Dir    string `json:"dir"`
	Config string `json:"config"`
}

// HTML writes one page that needs no other file, and opens on the causes.
func HTML(w io.Writer, result *probe.Result) error {
	p := page{
		Result: result, Headline: headline(result), Overview: overview(result), Totals: result.Totals(),
		Harms: cause.Harms, Style: template.CSS(pageStyle), Script: template.JS(pageScript),
		Data: pageData{Findings: []pageFinding{}, Coverage: append([]probe.Coverage{}, result.Coverage...)},
	}
	for _, f := range result.Findings {
		p.Data.Findings = append(p.Data.Findings, newPageFinding(f))
	}
	functions := template.FuncMap{"verdict": verdict, "extent": extent, "withCode": withCode}
	layout, err := template.New("page").Funcs(functions).Parse(pageLayout)
	if err != nil {
		return err
	}
	return layout.Execute(w, p)
}

func newPageFinding(f probe.Finding) pageFinding {
	shown := pageFinding{
		Cause: f.Cause, Harm: f.Harm, Type: f.Culprit, Path: f.Path, Summary: f.Summary,
		Triggers: f.Triggers, Also: f.Also, Known: f.InBaseline, Dir: f.Dir, Config: f.Config,
	}
	switch {
	case f.Verified == nil:
		return shown
	case f.Verified.Repaired:
		shown.Guard = "repaired"
	case f.Verified.Staged:
		shown.Guard = "staged"
	case f.Verified.Confirmed:
		shown.Guard = "unrepaired"
	default:
		shown.Guard = "unconfirmed"
	}
	shown.Note = f.Verified.Note
	return shown
}

// withCode escapes a mend's text, and turns its `spans` into code.
func withCode(text string) template.HTML {
	parts := strings.Split(template.HTMLEscapeString(text), "`")
	for i := 1; i < len(parts); i += 2 {
		parts[i] = "<code>" + parts[i] + "</code>"
	}
	return template.HTML(strings.Join(parts, ""))
}
