package trial

import (
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/steadyplan/steadyplan/internal/guard/document"
)

// This file makes samples for a text that holds JSON or YAML. A document with none of the keys that a provider
// looks for changes nothing in its plan, so a sample keeps the keys of the prior one and changes the values.

// documents returns samples for a hole that are valid documents, boldest first.
func documents(h hole, v variant, serial int) []string {
	prefix, prior, text := h.prefix(), h.priorText(), host(v, serial)
	var all []string
	if tree, isDocument := document.Parse(prior); isDocument && prefix == "" {
		all = variations(tree, json.Valid([]byte(prior)), v, serial)
	} else if rest, continues := strings.CutPrefix(prior, prefix); isDocument && continues {
		// The first unknown is where the known start ends.
		all = validDocuments(prefix + text + firstValue.ReplaceAllString(rest, ""))
	}
	if completed, ok := completeJSON(prefix, text); ok {
		return append(all, completed)
	}
	return append(all, completeYAML(prefix, text)...)
}

var firstValue = regexp.MustCompile(`^[^"'\s,\]}]*`)

func validDocuments(texts ...string) []string {
	var valid []string
	for _, text := range texts {
		if _, ok := document.Parse(text); ok {
			valid = append(valid, text)
		}
	}
	return valid
}

// variations changes all values of a document, then only its texts, and then none but adds a key. The high
// samples keep the texts, since a provider may take a new name among them for a new object.
func variations(tree document.Tree, asJSON bool, v variant, serial int) []string {
	otherText := func(scalar document.Tree) document.Tree {
		text, isText := scalar.(string)
		if !isText {
			return scalar
		}
		return append(likePrior(text, v, serial), host(v, serial))[0]
	}
	var trees []document.Tree
	if v == low {
		otherTexts := document.WithScalars(tree, otherText)
		trees = append(trees, document.WithScalars(otherTexts, otherNumberOrFlag), otherTexts)
	} else {
		trees = append(trees, document.WithScalars(tree, otherNumberOrFlag))
	}
	if mapping, isMapping := tree.(map[string]document.Tree); isMapping {
		longer := maps.Clone(mapping)
		longer["sample"] = host(v, serial)
		trees = append(trees, longer)
	}
	encode := yaml.Marshal
	if asJSON {
		encode = json.Marshal
	}
	unchanged, _ := encode(tree) // if this fails, so do the others
	var all []string
	for _, changed := range trees {
		if encoded, err := encode(changed); err == nil && string(encoded) != string(unchanged) {
			all = append(all, string(encoded))
		}
	}
	return all
}

func otherNumberOrFlag(scalar document.Tree) document.Tree {
	switch scalar := scalar.(type) {
	case bool:
		return !scalar
	case int:
		return scalar + 1
	case float64:
		return scalar + 1
	}
	return scalar
}

var (
	yamlKey = regexp.MustCompile(`(?m)^[ -]*"?[\w./-]+"?:\s`)
	// yamlEndings go on in a plain value, in a quoted one, in brackets, or in a key.
	yamlEndings = []string{`%s`, `%s"`, `%s'`, `%s]`, `%s"]`, `%s}`, `%s"}`, `%s: sample`, `%s": sample`}
)

// completeYAML finishes the start of a YAML document, with text somewhere in it.
func completeYAML(prefix, text string) []string {
	if !yamlKey.MatchString(prefix) {
		return nil
	}
	for _, ending := range yamlEndings {
		if valid := validDocuments(prefix + fmt.Sprintf(ending, text) + "\n"); len(valid) > 0 {
			return valid
		}
	}
	return nil
}

// jsonEndings are the ways to go on from each point at which a document can break off.
var jsonEndings = []string{`"sample":"%s"`, `"%s"`, `%s"`, `%s":"sample"`, `:"%s"`, `,"sample":"%s"`, `,"%s"`}

// completeJSON finishes the start of a JSON document, with text somewhere in it.
func completeJSON(prefix, text string) (string, bool) {
	trimmed := strings.TrimSpace(prefix)
	if trimmed == "" || !strings.ContainsAny(trimmed[:1], `{["`) {
		return "", false
	}
	closers := closingBrackets(prefix)
	for _, ending := range jsonEndings {
		completed := prefix + fmt.Sprintf(ending, text) + closers
		if json.Valid([]byte(completed)) {
			return completed, true
		}
	}
	return "", false
}

// closingBrackets returns what closes the objects and arrays that the start of a document leaves open.
func closingBrackets(prefix string) string {
	var closers string
	var inString, escaped bool
	for _, r := range prefix {
		switch {
		case escaped:
			escaped = false
		case inString:
			escaped = r == '\\'
			inString = r != '"'
		case r == '"':
			inString = true
		case r == '{':
			closers = "}" + closers
		case r == '[':
			closers = "]" + closers
		case (r == '}' || r == ']') && closers != "":
			closers = closers[1:]
		}
	}
	return closers
}
