// Package document looks into a text that holds JSON or YAML, as many arguments do.
package document

import "go.yaml.in/yaml/v3"

// maxSize keeps the work on one text small.
const maxSize = 1 << 20

// Tree is a document, as the YAML decoder gives it.
type Tree = any

// Parse reads a mapping or a list. JSON is YAML too.
func Parse(text string) (tree Tree, ok bool) {
	if len(text) > maxSize || yaml.Unmarshal([]byte(text), &tree) != nil {
		return nil, false
	}
	switch tree.(type) {
	case map[string]Tree, []Tree:
		return tree, true
	}
	return nil, false
}

// WithScalars returns a copy of a document in which each text, number and flag has gone through change.
func WithScalars(tree Tree, change func(Tree) Tree) Tree {
	switch tree := tree.(type) {
	case map[string]Tree:
		changed := map[string]Tree{}
		for key, value := range tree {
			changed[key] = WithScalars(value, change)
		}
		return changed
	case []Tree:
		changed := make([]Tree, len(tree))
		for i, value := range tree {
			changed[i] = WithScalars(value, change)
		}
		return changed
	}
	return change(tree)
}

// Texts returns a text and, if it is a document, the texts that are its values.
func Texts(text string) []string {
	all := []string{text}
	tree, _ := Parse(text) // nil has no texts
	WithScalars(tree, func(scalar Tree) Tree {
		if inner, isText := scalar.(string); isText {
			all = append(all, inner)
		}
		return scalar
	})
	return all
}
