package soak

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"
)

// transcript is what the commands of one run said, about all its scenarios.
type transcript struct {
	outcome
	applyBegan bool
}

// message is a line of the engine's -json output.
type message struct {
	Type   string
	Change struct {
		Resource struct{ Addr string }
		Action   string
	}
	Diagnostic struct {
		Severity, Summary, Detail, Address string
		Range                              struct{ Filename string }
		Snippet                            struct{ Context, Code string }
	}
	Text string `json:"@message"`
}

// The engine's summaries of the two errors that steadyplan is for.
const (
	inconsistentPlan   = "Provider produced inconsistent final plan"
	inconsistentResult = "Provider produced inconsistent result after apply"
)

func (s *transcript) read(how way, ended result) {
	s.printed += ended.stdout + ended.stderr
	if how.Human {
		s.readHuman(ended.stdout, ended.stderr)
	} else {
		s.readJSON(ended.stdout)
	}
	s.log += ended.stderr
	s.applyBegan = s.applyBegan || s.failsWith(inconsistentPlan)
	if ended.status != 0 && len(s.errors) == 0 {
		s.errors = append(s.errors, "a failure without a diagnostic: "+ended.stderr)
	}
}

func (s *transcript) readJSON(stdout string) {
	for line := range strings.Lines(stdout) {
		var m message
		if err := json.Unmarshal([]byte(line), &m); err != nil {
			s.errors = append(s.errors, "-json gave a line that is not JSON: "+line)
			continue
		}
		s.note(m)
	}
}

func (s *transcript) note(m message) {
	s.log += m.Text + "\n"
	switch m.Type {
	case "planned_change":
		// A move or an import comes under these names only if nothing else is planned.
		if !slices.Contains([]string{"noop", "move", "import"}, m.Change.Action) {
			s.actions[m.Change.Resource.Addr] = m.Change.Action
		}
	case "apply_start":
		// Terraform also says so of a data source that it reads during the plan.
		s.applyBegan = s.applyBegan || !isData(strings.TrimSuffix(m.Text, ": Refreshing..."))
	case "diagnostic":
		d := m.Diagnostic
		text := strings.Join([]string{d.Summary, d.Address, d.Range.Filename, d.Snippet.Context, d.Detail}, " | ")
		s.log += "  " + text + "\n"
		if d.Severity == "error" {
			s.errors = append(s.errors, oneLine(text))
		}
	}
}

func isData(address string) bool { return strings.Contains("."+address, ".data.") }

// humanActions has -json's name for the action in each heading of a plan for people.
var humanActions = map[string]string{
	"created": "create", "updated": "update", "destroyed": "delete", "replaced": "replace", "read": "read",
}

var (
	humanHeading = regexp.MustCompile(`(?m)^  # (\S+) (?:is tainted, so (?:it )?)?(?:will|must) be (\w+)`)
	humanApply   = regexp.MustCompile(`(?m)^\S+: (Creating|Modifying|Destroying)\.\.\.`)
	humanError   = regexp.MustCompile(`(?m)^Error: `)
)

func (s *transcript) readHuman(stdout, stderr string) {
	s.log += stdout
	for _, heading := range humanHeading.FindAllStringSubmatch(stdout, -1) {
		if action, ok := humanActions[heading[2]]; ok {
			s.actions[heading[1]] = action
		}
	}
	s.applyBegan = s.applyBegan || humanApply.MatchString(stdout)
	for _, text := range humanError.Split(stderr, -1)[1:] {
		s.errors = append(s.errors, oneLine(text))
	}
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }
