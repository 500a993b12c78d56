package rules

import (
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/steadyplan/steadyplan/internal/tf/attrpath"
)

// When says in words when the rule applies. It leaves out the values that a
// user's rule compares with.
func (r Rule) When() string {
	text := "on update"
	switch {
	case r.OnCreate && r.OnUpdate:
		text = "on create and update"
	case r.OnCreate:
		text = "on create"
	}
	if len(r.when) > 0 {
		text += ", when " + r.describe(r.when)
		if r.orIfReaderChanges {
			text += "; or a reader has a change"
		}
	}
	if len(r.unless) > 0 {
		text += ", unless " + r.describe(r.unless)
	}
	if r.onlyMatching != nil {
		text += ", only to the values that match its pattern"
	}
	if r.onlyIfRead {
		text += ", only to what something reads"
	}
	return text
}

func (r Rule) describe(conditions []condition) string {
	alternatives := make([]string, len(conditions))
	for i, tests := range conditions {
		parts := make([]string, len(tests))
		for j, t := range tests {
			parts[j] = t.describe(r.IsBuiltin())
		}
		alternatives[i] = strings.Join(parts, " and ")
	}
	return strings.Join(alternatives, "; or ")
}

func (t test) describe(builtin bool) string {
	names := make([]string, len(t.paths))
	for i, path := range t.paths {
		names[i] = Display(path)
	}
	subject := strings.Join(names, " or ")
	switch {
	case t.kind == testChanged:
		return subject + " changes"
	case t.kind == testOnlyChanged:
		return "only " + subject + " changes"
	case t.kind == testProviderUnknown:
		return "the provider's " + subject + " is unknown"
	case t.kind != testEquals:
		return subject + " is " + t.kind
	case !builtin:
		return subject + " has the rule's value"
	case t.value.Type() == cty.String && isZero(t.value):
		return subject + " is empty"
	default:
		return subject + " is " + leafText(t.value)
	}
}

// Display spells a rule's path for output, with [...] in place of a map key.
func Display(path attrpath.Path) string {
	public := path.Public()
	if len(public) < len(path) {
		return public.String() + "[...]"
	}
	return path.String()
}
