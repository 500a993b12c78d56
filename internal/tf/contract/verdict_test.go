package contract_test

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/zclconf/go-cty/cty"

	"github.com/steadyplan/steadyplan/internal/tf/contract"
	"github.com/steadyplan/steadyplan/internal/tf/plan"
	"github.com/steadyplan/steadyplan/test/testkit"
)

// engineRun is what an engine's -json output says about each resource type.
type engineRun struct {
	errors  map[string][]engineError
	actions map[string]plan.Action
}

type engineError struct{ Severity, Summary, Detail, Address string }

var trialName = regexp.MustCompile(`scripted[56]_t\d+`)

func readRun(t *testing.T, result testkit.Result) engineRun {
	t.Helper()
	if result.Status > 1 || strings.Contains(result.Stderr, "panic") {
		t.Fatalf("the engine crashed:\n%s", result.Stderr)
	}
	run := engineRun{map[string][]engineError{}, map[string]plan.Action{}}
	actions := map[string]plan.Action{
		"create":  plan.Create,
		"update":  plan.Update,
		"replace": plan.DeleteThenCreate,
	}
	for line := range strings.Lines(result.Stdout) {
		var message struct {
			Type       string
			Diagnostic engineError
			Change     struct {
				Resource struct{ Addr string }
				Action   string
			}
		}
		if err := json.Unmarshal([]byte(line), &message); err != nil {
			t.Fatalf("%v in %q", err, line)
		}
		if e := message.Diagnostic; e.Severity == "error" {
			name := trialName.FindString(e.Address + e.Detail)
			if name == "" {
				t.Fatalf("an error that is about no trial: %s", line)
			}
			run.errors[name] = append(run.errors[name], e)
		} else if message.Type == "planned_change" {
			run.actions[trialName.FindString(message.Change.Resource.Addr)] = actions[message.Change.Action]
		}
	}
	return run
}

// verdict lists faults as "PATH: KIND", sorted and without repeats.
type verdict []string

const (
	actionChanged contract.Kind = "changed the planned action"
	masked        contract.Kind = "masked as sensitive"
)

// wordings tells the kind of an engine's message; the first match wins.
var wordings = []struct {
	pattern string
	kind    contract.Kind
}{
	{`changed the planned action`, actionChanged},
	{`inconsistent values for sensitive`, masked},
	{`was absent, but now present`, contract.Appeared},
	{`was present, but now absent`, contract.Disappeared},
	{`wrong final value type`, contract.WrongType},
	{`does not conform to planning placeholder`, contract.BrokenRefinement},
	{`was null, but now`, contract.BecameNonNull},
	{`but now null`, contract.BecameNull},
	{`was known, but now unknown`, contract.BecameUnknown},
	{`was .*, but now`, contract.ValueChanged},
	{`has vanished`, contract.ElementVanished},
	{`has appeared`, contract.ElementAppeared},
	{`planned set element`, contract.PlannedUnmatched},
	{`actual set element`, contract.ActualUnmatched},
	{`block (count|set length) changed`, contract.BlockCountChanged},
	{`length changed`, contract.SetGrew},
	{`planned for absence`, contract.PlannedAbsent},
	{`planned for existence`, contract.PlannedPresent},
	{`write-only`, contract.WriteOnlyPlanned},
	{`for a non-computed attribute`, contract.NotComputed},
	{`does not match config value`, contract.NotConfigured},
	{`planned unknown for configured value`, contract.UnknownConfigured},
	{`for unknown dynamic block`, contract.KnownDynamicBlock},
	{`must not be unknown itself`, contract.UnknownBlock},
	{`must be empty to indicate no blocks`, contract.NullBlocks},
	{`count in plan`, contract.CountDisagrees},
	{`from plan is not present`, contract.KeyOnlyInPlan},
	{`from config is not present`, contract.KeyOnlyInConfig},
}

// The engines print some map keys as they do attribute names, so all are.
var keysAsNames = strings.NewReplacer(`["`, ".", `"]`, "")

var (
	faultPath   = regexp.MustCompile(`(\.[ab]\d(?:\.\w+|\[\d+\]|\["\w+"\])*)(: |\[)`)
	lastElement = regexp.MustCompile(`(\[[^\]]*\]|\.[jkl])$`)
)

// verdict returns the faults among the errors with one of the summaries.
func (r engineRun) verdict(name string, summaries ...string) verdict {
	var v verdict
	for _, e := range r.errors[name] {
		if !slices.Contains(summaries, e.Summary) {
			continue
		}
		path, intoSet := "", false
		if match := faultPath.FindStringSubmatch(e.Detail); match != nil {
			path, intoSet = match[1], match[2] == "["
		}
		kind := kindOf(e.Detail)
		if kind == contract.KeyOnlyInPlan ||
			strings.Contains(e.Detail, "element representing nested block") && !intoSet {
			path = lastElement.ReplaceAllString(path, "") // a Fault names the collection
		}
		v = append(v, verdictLine(keysAsNames.Replace(path), kind))
	}
	slices.Sort(v)
	return slices.Compact(v)
}

var compiledWordings = func() []*regexp.Regexp {
	compiled := make([]*regexp.Regexp, len(wordings))
	for i, wording := range wordings {
		compiled[i] = regexp.MustCompile(wording.pattern)
	}
	return compiled
}()

func kindOf(detail string) contract.Kind {
	for i, pattern := range compiledWordings {
		if pattern.MatchString(detail) {
			return wordings[i].kind
		}
	}
	return contract.Kind(detail)
}

func verdictOf(faults []contract.Fault) verdict {
	var v verdict
	for _, fault := range faults {
		v = append(v, verdictLine(enginePath(fault.Path), fault.Kind))
	}
	slices.Sort(v)
	return slices.Compact(v)
}

func verdictLine(path string, kind contract.Kind) string {
	if kind == contract.WriteOnlyPlanned {
		path = "" // each engine has its own way to name these
	}
	return path + ": " + string(kind)
}

func enginePath(path cty.Path) string {
	var text strings.Builder
	for _, step := range path {
		switch step := step.(type) {
		case cty.GetAttrStep:
			text.WriteString("." + step.Name)
		case cty.IndexStep:
			if step.Key.Type() == cty.String {
				text.WriteString("." + step.Key.AsString())
			} else {
				fmt.Fprintf(&text, "[%s]", step.Key.AsBigFloat().String())
			}
		}
	}
	return text.String()
}

// maskedLike merges the faults that the engine merged, because they lie in an
// attribute that holds something sensitive.
func (v verdict) maskedLike(engine verdict) verdict {
	v = slices.Clone(v)
	for _, theirs := range engine {
		path, ok := strings.CutSuffix(theirs, ": "+string(masked))
		for i, ours := range v {
			if ok && strings.HasPrefix(ours, path) {
				v[i] = theirs
			}
		}
	}
	slices.Sort(v)
	return slices.Compact(v)
}
