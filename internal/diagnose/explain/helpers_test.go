package explain_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/steadyplan/steadyplan/internal/diagnose/enginelog"
	"github.com/steadyplan/steadyplan/internal/diagnose/explain"
	"github.com/steadyplan/steadyplan/internal/report"
	"github.com/steadyplan/steadyplan/internal/tf/attrpath"
	"github.com/steadyplan/steadyplan/internal/tf/config"
	"github.com/steadyplan/steadyplan/internal/tf/graph"
)

const (
	changed   = `was cty.StringVal("secret-1"), but now cty.StringVal("secret-2")`
	fromEmpty = `was cty.StringVal(""), but now cty.StringVal("secret-2")`
	sensitive = "inconsistent values for sensitive attribute"
)

func expanding(address, what string) string {
	return "\nError: Provider produced inconsistent final plan\n\nWhen expanding the plan for " + address +
		` to include new values learned so far during apply, ` +
		`provider "registry.terraform.io/acme/reader" ` + what + ".\n"
}

func failure(address, path, reason string) string {
	return expanding(address, "produced an invalid new value for ."+path+": "+reason)
}

func refused(address, fault string) string {
	return "\nError: Provider produced inconsistent result after apply\n\nWhen applying changes to " + address +
		`, provider "provider[\"registry.terraform.io/acme/shop\"]" produced an unexpected new value: ` + fault + ".\n"
}

func tolerated(address string, items ...string) string {
	return `2024-01-02T03:04:05.678Z [WARN]  Provider "registry.terraform.io/acme/shop" ` +
		`produced an unexpected new value for ` + address +
		", but we are tolerating it because it is using the legacy plugin SDK.\n      - ." + strings.Join(
		items,
		"\n      - .",
	) + "\n"
}

func willUpdate(addresses ...string) (text string) {
	for _, address := range addresses {
		text += "  # " + address + " will be updated in-place\n"
	}
	return text
}

func updated(addresses ...string) string {
	text := willUpdate(addresses...)
	for _, address := range addresses {
		text += address + ": Modifying... [id=1]\n" + address + ": Modifications complete after 0s [id=1]\n"
	}
	return text
}

func existing(addresses ...string) string {
	return strings.Join(addresses, ": Refreshing state... [id=1]\n") + ": Refreshing state... [id=1]\n"
}

func factsOf(t testing.TB, text string) explain.Facts {
	t.Helper()
	log, err := enginelog.Read(strings.NewReader(text))
	if err != nil {
		t.Fatal(err)
	}
	return explain.FactsOf(log)
}

func shop(t testing.TB) *graph.Graph {
	t.Helper()
	loaded, err := graph.Load(config.Options{Dir: "testdata/shop"})
	if err != nil {
		t.Fatal(err)
	}
	return loaded
}

func seen(address, path string) explain.Contradiction {
	return explain.Contradiction{
		Address:  address,
		Type:     "shop_key",
		Provider: "registry.terraform.io/acme/shop",
		Path:     attrpath.MustParse(path),
	}
}

// brief spells findings as "class culprit.path > affected".
func brief(findings []report.Finding) []string {
	var lines []string
	for _, f := range findings {
		lines = append(
			lines,
			fmt.Sprintf(
				"%s %s > %s",
				f.Class,
				strings.TrimSuffix(f.Culprit+"."+f.Path, "."),
				strings.Join(f.Affected, " "),
			),
		)
	}
	return lines
}

type scenario struct {
	log  string
	seen []explain.Contradiction
	want []string
	says []string
}

func runAll(t *testing.T, base explain.Facts, scenarios map[string]scenario) {
	t.Helper()
	for name, s := range scenarios {
		t.Run(name, func(t *testing.T) {
			in := factsOf(t, s.log)
			in.Graph, in.Guarded, in.Commands, in.OutOfDate = base.Graph, base.Guarded, base.Commands, base.OutOfDate
			in.Contradictions = s.seen
			r := report.Report{Findings: explain.Diagnose(in).Findings}
			if diff := cmp.Diff(s.want, brief(r.Findings)); diff != "" {
				t.Errorf("(-want +got)\n%s", diff)
			}
			var b strings.Builder
			_ = r.WriteText(&b)
			t.Log(b.String())
			for _, want := range s.says {
				if !strings.Contains(b.String(), want) {
					t.Errorf("does not say %q", want)
				}
			}
			_, _ = r.WriteJSON(&b), explain.WriteMarkdown(&b, r.Findings)
			if strings.Contains(b.String(), "secret") {
				t.Errorf("holds a value:\n%s", b.String())
			}
		})
	}
}
