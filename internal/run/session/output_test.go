package session

import (
	"strings"
	"testing"

	"pgregory.net/rapid"
)

const (
	refresh = "data.t.a: Reading...\nt.a: Refreshing state... [id=1]\n"
	heading = "\nTerraform will perform the following actions:\n\n  # t.a will be updated in-place\n" +
		"      + text = <<-EOT\n            Do you want to perform these actions?\n        EOT\n\n" +
		"\x1b[1mPlan:\x1b[0m 0 to add, 1 to change, 0 to destroy.\n"
	question = "\x1b[0m\x1b[1m\nDo you want to perform these actions?\x1b[0m\n" +
		"  Only 'yes' will do.\n\n  Enter a value: "
	summary = `{"@level":"info","type":"change_summary"}` + "\n"
	started = `{"@level":"info","type":"apply_start","hook":{"resource":{"addr":"t.a"},"action":"update"}}` + "\n"
)

// However the engine's text is cut into pieces, the user gets all of it, with our part at the bar.
func TestOurSummaryComesBetweenThePlanAndWhatFollows(t *testing.T) {
	for name, want := range map[string]string{
		"a question":        refresh + heading + "|" + question,
		"no question":       refresh + heading + "|t.a: Modifying... [id=1]\n",
		"JSON":              strings.ReplaceAll(started, "update", "read") + summary + "|" + started + summary,
		"a variable first":  "var.x\n  Enter a value: \n" + heading + "|" + question,
		"a new question":    heading + "Go on\n|\n  Enter a value: ",
		"a plan that fails": refresh + "\nError: no\n\nDo you want to try again?\n\n",
		"nothing to apply":  refresh + "\nNo changes. All is well.\n\nApply complete!\n\n",
	} {
		t.Run(name, rapid.MakeCheck(func(t *rapid.T) {
			var user strings.Builder
			o := newOutput(&user)
			o.atEndOfPlan = func() { user.WriteString("|") }
			for rest := strings.ReplaceAll(want, "|", ""); rest != ""; {
				size := rapid.IntRange(1, len(rest)).Draw(t, "size")
				if _, err := o.Write([]byte(rest[:size])); err != nil {
					t.Fatal(err)
				}
				rest = rest[size:]
			}
			// The engine waits for an answer, so nothing may be held back.
			if strings.HasSuffix(want, "value: ") && user.String() != want {
				t.Fatalf("at the prompt the user has\n%q, want\n%q", &user, want)
			}
			log := o.close()
			if user.String() != want || log.OffersApply != strings.Contains(want, heading) {
				t.Fatalf("got\n%q, want\n%q\nwith %+v", &user, want, log)
			}
		}))
	}
}
