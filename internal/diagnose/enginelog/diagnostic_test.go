package enginelog_test

import (
	"strings"
	"testing"

	"github.com/steadyplan/steadyplan/internal/diagnose/enginelog"
)

// readBothWays returns the one error in some output, as read live and as read from a paste.
func readBothWays(t *testing.T, output string) []enginelog.Error {
	t.Helper()
	scanner := enginelog.NewScanner()
	_, _ = scanner.Write([]byte(output))
	live := scanner.Close()
	pasted, err := enginelog.Read(strings.NewReader(output))
	if err != nil || len(live.Errors) != 1 || len(pasted.Errors) != 1 {
		t.Fatalf("live: %+v\npasted: %+v, %v", live.Errors, pasted.Errors, err)
	}
	return []enginelog.Error{live.Errors[0], pasted.Errors[0]}
}

func TestErrorsOfEveryKindHaveTheirPosition(t *testing.T) {
	const snippet = "\n\n  with a_b.c,\n  on net/main.tf line 12, in resource \"a_b\" \"c\":\n  12:   count = x\n\n"
	for summary, detail := range map[string]string{
		"Invalid count argument":         "The count is not known.",
		"Provider produced invalid plan": `Provider "example.com/a/a" planned an invalid value for a_b.c.d: it is wrong.`,
		"Provider produced inconsistent result after apply": `When applying changes to a_b.c, provider "a" produced ` +
			`an unexpected new value: .d: was null, but now cty.StringVal("on other.tf line 3").`,
	} {
		for _, e := range readBothWays(t, "\nError: "+summary+snippet+detail+"\n") {
			if e.File != "net/main.tf" || e.Line != 12 || e.Address != "a_b.c" {
				t.Errorf("%s: %+v", summary, e)
			}
		}
	}
}
