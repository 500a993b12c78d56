package trial_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/zclconf/go-cty/cty"
	"go.yaml.in/yaml/v3"

	"github.com/steadyplan/steadyplan/test/testkit/planner"
)

// chartValues is what a provider might look for in a document.
type chartValues struct {
	Image    struct{ Tag string }
	Replicas int
	Debug    bool
}

// readingValues returns a provider that refuses any input but such a document.
func readingValues(refuses func(chartValues) bool) *planner.Fake {
	fake := faithful()
	fake.Refuses = func(config cty.Value) string {
		var read chartValues
		if err := yaml.Unmarshal([]byte(knownInput(config)), &read); err != nil || refuses != nil && refuses(read) {
			return "input is not valid YAML"
		}
		return ""
	}
	return fake
}

func TestSamplesChangeTheValuesInADocument(t *testing.T) {
	const prior = "image:\n  tag: \"old\"\nreplicas: 2\ndebug: false\napp.example.com/owner: us\n"
	const priorJSON = `{"image":{"tag":"old"},"replicas":2,"debug":false}`
	for name, c := range map[string]struct {
		prior   string
		input   cty.Value
		refuses func(chartValues) bool
		// want is the number of replicas and the flag in the first sample that has a new tag.
		want string
	}{
		"YAML":                  {prior: prior, input: unknown, want: "3 true"},
		"JSON":                  {prior: priorJSON, input: unknown, want: "3 true"},
		"the flag is refused":   {prior, unknown, func(read chartValues) bool { return read.Debug }, "2 false"},
		"a known start":         {prior: prior, input: starting("image:\n  tag: \""), want: "2 false"},
		"a known start of JSON": {prior: priorJSON, input: starting(`{"image":{"tag":"`), want: "2 false"},
		"a new one":             {input: starting("replicas: 5\nimage:\n  tag: "), want: "5 false"},
		"a new one, in a quote": {input: starting("replicas: 5\nimage:\n  tag: \""), want: "5 false"},
		"a new one, in braces":  {input: starting("replicas: 5\nimage: {tag: "), want: "5 false"},
	} {
		t.Run(name, func(t *testing.T) {
			fake := readingValues(c.refuses)
			plan := fake.Update(thing(members{"input": text(c.prior)}), thing(members{"input": c.input}))
			plan.Trials(fake.Asker()).Basic(t.Context())
			var got []string
			for _, sample := range fake.Planned {
				var read chartValues
				_ = yaml.Unmarshal([]byte(knownInput(sample)), &read) // the provider has accepted it
				if strings.HasSuffix(read.Image.Tag, ".invalid") {
					got = append(got, fmt.Sprint(read.Replicas, read.Debug))
				}
			}
			if len(got) == 0 || got[0] != c.want {
				t.Errorf("the samples with a new tag have %q, want %q first", got, c.want)
			}
			isYAML := func(sample cty.Value) bool { return !strings.HasPrefix(knownInput(sample), "{") }
			if c.prior == priorJSON && slices.ContainsFunc(fake.Planned, isYAML) {
				t.Errorf("a sample is no JSON: %#v", fake.Planned)
			}
		})
	}
}

func FuzzSamplesOfDocuments(f *testing.F) {
	f.Add("a:\n  b: [1, \"x\"]\n", "a:\n  b: [")
	f.Add(`{"a":{"b":1.5,"c":null}}`, "")
	f.Add("&a [*a]", "")
	f.Fuzz(func(t *testing.T, prior, start string) {
		fake, input := faithful(), starting(strings.ToValidUTF8(start, ""))
		before := thing(members{"input": text(strings.ToValidUTF8(prior, ""))})
		fake.Update(before, thing(members{"input": input})).Trials(fake.Asker()).Basic(t.Context())
		for _, sample := range fake.Planned {
			if !strings.HasPrefix(knownInput(sample), input.Range().StringPrefix()) {
				t.Errorf("%q lacks the known start", knownInput(sample))
			}
		}
	})
}
