package enginelog_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/steadyplan/steadyplan/internal/diagnose/enginelog"
)

func TestAPlanIsPrintedAfterTheRefreshAndBeforeTheApply(t *testing.T) {
	t.Parallel()
	names, _ := filepath.Glob("testdata/plans/*.txt")
	if len(names) == 0 {
		t.Fatal("no captures")
	}
	for _, name := range names {
		scanner, failed := enginelog.NewScanner(), strings.Contains(name, "failed")
		for line := range strings.Lines(file(t, "plans/"+filepath.Base(name))) {
			applying := strings.Contains(line, "ing...") || strings.Contains(line, " complete")
			if applying && !scanner.PlanPrinted() {
				t.Errorf("%s: no plan before %q", name, line)
			}
			_, _ = scanner.Write([]byte(line))
			if strings.Contains(line, "Refreshing state") && scanner.PlanPrinted() {
				t.Errorf("%s: a plan before %q", name, line)
			}
		}
		check(t, name, scanner.PlanPrinted(), !failed)
	}
}

func TestPlanHeadings(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]bool{
		`{"@level":"info","type":"change_summary"}`:                  true,
		`{"@level":"info","type":"log","@message":"change_summary"}`: false,
		"Terraform will invoke the following action(s):":             true,
		"    No changes. In a value.":                                false,
		"t.a (local-exec): Changes to Outputs:":                      false,
		"╷\n│ Warning: Odd\n│ \n│ No changes. Says a provider.\n╵":   false,
	} {
		scanner := enginelog.NewScanner()
		_, _ = scanner.Write([]byte(text + "\n"))
		check(t, text, scanner.PlanPrinted(), want)
	}
}

func TestTheLogSoFarIsACopy(t *testing.T) {
	t.Parallel()
	scanner := enginelog.NewScanner()
	_, _ = scanner.Write([]byte("data.t.a: Reading...\n"))
	early := scanner.Log()
	_, _ = scanner.Write([]byte("  # t.b will be created\nt.b: Creating...\n"))
	check(t, "early", early.Started[0].Address, "data.t.a")
	check(t, "late", scanner.Log().Started[0].Address, "t.b")
}
