package rules

import (
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/steadyplan/steadyplan/internal/settings"
	"github.com/steadyplan/steadyplan/internal/settings/syntax"
	"github.com/steadyplan/steadyplan/internal/tf/attrpath"
)

var (
	namePattern     = regexp.MustCompile(`^[\pL\pN_][\pL\pN_.-]*$`)
	providerPattern = regexp.MustCompile(`^(?:[\pL\pN.:-]+/)?[\pL\pN_-]+/[\pL\pN_-]+$`)

	entryArguments = []string{"provider", "resource", "attributes", "reason", "enabled"}
	ruleArguments  = slices.Concat(entryArguments,
		[]string{"on", "only_matching", "only_if_read", "or_if_reader_changes"})

	// commonProviders are offered to a user who leaves out the namespace.
	commonProviders = []string{
		"hashicorp/aws", "hashicorp/helm", "hashicorp/kubernetes", "rancher/rancher2", "rancher/rke",
	}
	requiredArguments = []struct{ name, example string }{
		{"provider", `"rancher/rke"`}, {"resource", `"rke_cluster"`}, {"attributes", `["client_cert"]`},
	}
)

func (r *reader) rule(block *hclsyntax.Block) Rule {
	entry, arguments, conditions := r.entry(block, ruleArguments, []string{"when", "unless"})
	rule := Rule{Entry: entry, OnUpdate: true}
	for _, a := range arguments {
		switch a.Name {
		case "on":
			rule.OnCreate, rule.OnUpdate = r.actions(a)
		case "only_matching":
			rule.onlyMatching = r.valuePattern(a)
		case "only_if_read":
			rule.onlyIfRead = r.Bool(a)
		case "or_if_reader_changes":
			rule.orIfReaderChanges = r.Bool(a)
		}
	}
	for _, condition := range conditions {
		r.addCondition(&rule, condition)
	}
	return rule
}

func (r *reader) tolerate(block *hclsyntax.Block) Entry {
	entry, _, _ := r.entry(block, entryArguments, nil)
	return entry
}

// entry reads what every rule and tolerate block has. It also returns the block's contents, which
// may have the given names only.
func (r *reader) entry(
	block *hclsyntax.Block, argumentNames, blockTypes []string,
) (Entry, []*hclsyntax.Attribute, []*hclsyntax.Block) {
	entry := Entry{BlockType: block.Type, Name: r.entryName(block), Origin: syntax.Where(block.TypeRange)}
	errorsBefore := r.Mistakes()
	arguments, blocks := r.Contents(block.Body, argumentNames, blockTypes)
	misspelt := r.Mistakes() > errorsBefore
	for _, a := range arguments {
		r.entryArgument(&entry, a)
	}
	for _, required := range requiredArguments {
		// A misspelt argument is probably the missing one, and has been reported.
		if block.Body.Attributes[required.name] == nil && !misspelt {
			r.Fail(block.TypeRange, "the %s has no %s; add a line such as %[2]s = %s",
				noun(block), required.name, required.example)
		}
	}
	return entry, arguments, blocks
}

func noun(block *hclsyntax.Block) string {
	if block.Type == settings.RuleBlock {
		return "rule"
	}
	return block.Type + " block"
}

// entryName reads the label. A disable list picks entries by it, so no two may share one.
func (r *reader) entryName(block *hclsyntax.Block) string {
	if len(block.Labels) != 1 {
		r.Fail(block.TypeRange, `a %s takes one name; write %s "NAME" {`, noun(block), block.Type)
		return ""
	}
	name := block.Labels[0]
	switch {
	case !namePattern.MatchString(name):
		r.Fail(block.TypeRange, "a %s's name takes letters, digits, dots, dashes and underscores only", noun(block))
	case slices.Contains(settings.SwitchNames(), name):
		r.Fail(block.TypeRange, "%q is the name of a switch; choose another for the %s", name, noun(block))
	case r.origins[name] != "":
		r.Fail(block.TypeRange, "a rule named %q is already at %s; rename one of them", name, r.origins[name])
	default:
		r.origins[name] = syntax.Where(block.TypeRange)
		return name
	}
	return ""
}

func (r *reader) entryArgument(entry *Entry, a *hclsyntax.Attribute) {
	switch a.Name {
	case "provider":
		entry.Provider = r.provider(a)
	case "resource":
		r.RequireItems(a)
		entry.Resources = r.ResourceTypes(a)
	case "attributes":
		entry.Attributes = r.paths(a)
	case "reason":
		w, _ := r.Word(a.Name, a.Expr)
		entry.Reason = syntax.OneLine(w.Text)
	case "enabled":
		if !r.Bool(a) {
			entry.Off = "enabled = false at " + syntax.Where(a.NameRange)
		}
	}
}

func (r *reader) valuePattern(a *hclsyntax.Attribute) *valuePattern {
	w, _ := r.Word(a.Name, a.Expr)
	pattern, err := regexp.Compile(w.Text) // its error quotes the pattern, which may hold a value
	if err != nil {
		r.Fail(a.Expr.Range(), `%s takes a regular expression, such as "^(true|false)$"`, a.Name)
		return nil
	}
	return &valuePattern{pattern}
}

func (r *reader) provider(a *hclsyntax.Attribute) string {
	w, ok := r.Word(a.Name, a.Expr)
	if ok && !providerPattern.MatchString(w.Text) {
		hint := syntax.Suggest(w.Text, commonProviders, `write it as "NAMESPACE/NAME"`)
		r.Fail(w.At, "provider takes the source from required_providers; %s", hint)
	}
	return strings.ToLower(w.Text)
}

func (r *reader) actions(a *hclsyntax.Attribute) (create, update bool) {
	r.RequireItems(a)
	for _, w := range r.Words(a) {
		switch w.Text {
		case "create":
			create = true
		case "update":
			update = true
		default:
			hint := syntax.Suggest(w.Text, []string{"create", "update"}, "a replacement counts as a create")
			r.Fail(w.At, `on takes "create" and "update"; %s`, hint)
		}
	}
	return create, update
}

func (r *reader) paths(a *hclsyntax.Attribute) []attrpath.Path {
	r.RequireItems(a)
	var paths []attrpath.Path
	for _, w := range r.Words(a) {
		paths = append(paths, r.path(w))
	}
	return paths
}

func (r *reader) path(w syntax.Word) attrpath.Path {
	path, err := attrpath.Parse(w.Text) // its error may quote a map key
	if err != nil || len(path) == 0 || path[0].Kind != attrpath.KindAttr {
		r.Fail(w.At, `this is not an attribute path; write one such as "name", "block.name" or "block[0].name"`)
	}
	return path
}

func (r *reader) fileResources(block *hclsyntax.Block) fileResources {
	var list fileResources
	arguments, _ := r.Contents(block.Body, []string{"provider", "resource"}, nil)
	for _, a := range arguments {
		if a.Name == "provider" {
			list.Provider = r.provider(a)
		} else {
			list.Resources = r.ResourceTypes(a)
		}
	}
	return list
}
