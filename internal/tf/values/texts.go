package values

import (
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"
)

// Texts lists the known strings in a value.
func Texts(v cty.Value) []string {
	if Present(v) && v.Type() == cty.String {
		return []string{v.AsString()}
	}
	var texts []string
	for _, child := range Children(v) {
		texts = append(texts, Texts(child.Value)...)
	}
	return texts
}

// shortestSecret is the length below which a text turns up inside others by chance.
const shortestSecret = 4

// Reveals reports whether any of the texts has one of the secrets inside.
func Reveals(texts, secrets []string) bool {
	for _, secret := range secrets {
		hasIt := func(text string) bool { return strings.Contains(text, secret) }
		if len(secret) >= shortestSecret && slices.ContainsFunc(texts, hasIt) {
			return true
		}
	}
	return false
}
