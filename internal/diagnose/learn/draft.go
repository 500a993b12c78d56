package learn

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/steadyplan/steadyplan/internal/tf/addr"
)

// A draft is a rule or a tolerate block that is yet to be written.
type draft struct {
	subject
	name       string
	attributes []string
	// At most one of these is set. With neither, the rule always applies.
	changed, unset []string
	lessons        []lesson
}

// subject is what two lessons have to share to go into one draft.
type subject struct {
	provider, resourceType string
	tolerate               bool
	onCreate, onUpdate     bool
}

// drafts returns one draft for the attributes of a type that share a condition.
func drafts(lessons []lesson) []draft {
	var all []draft
	for _, d := range draftsByAttribute(lessons) {
		i := slices.IndexFunc(all, func(other draft) bool {
			sameCondition := slices.Equal(d.changed, other.changed) && slices.Equal(d.unset, other.unset)
			return d.subject == other.subject && sameCondition
		})
		if i < 0 {
			all = append(all, d)
			continue
		}
		all[i].attributes = append(all[i].attributes, d.attributes...)
		all[i].lessons = append(all[i].lessons, d.lessons...)
	}
	return all
}

// draftsByAttribute returns one draft for each attribute, with a condition that all its lessons meet.
func draftsByAttribute(lessons []lesson) []draft {
	var all []draft
	for _, l := range lessons {
		d := draftFor(l)
		i := slices.IndexFunc(all, func(other draft) bool {
			return d.subject == other.subject && slices.Equal(d.attributes, other.attributes)
		})
		if i < 0 {
			all = append(all, d)
			continue
		}
		all[i].changed = either(all[i].changed, d.changed)
		all[i].unset = either(all[i].unset, d.unset)
		all[i].lessons = append(all[i].lessons, l)
	}
	slices.SortStableFunc(all, func(a, b draft) int {
		return cmp.Or(cmp.Compare(a.resourceType, b.resourceType), cmp.Compare(a.attributes[0], b.attributes[0]))
	})
	return all
}

func draftFor(l lesson) draft {
	d := draft{
		subject:    subject{provider: addr.ProviderOf(l.Provider).Short().String(), resourceType: l.Type},
		attributes: []string{l.Path.String()},
		lessons:    []lesson{l},
	}
	switch {
	case l.observed.Configured:
		d.tolerate = true
	case l.observed.Strict:
		// Each miss costs a failed apply, so the rule has no condition. And what the provider rewrites
		// on create comes back as a change in the next plan, to be rewritten on update.
		d.onCreate, d.onUpdate = l.Create, true
	case l.Create:
		d.onCreate = true
		if l.Unset {
			d.unset = []string{l.Path.String()}
		}
	default:
		d.onUpdate = true
		for _, argument := range l.Changed {
			d.changed = append(d.changed, argument.String())
		}
		d.changed = distinct(d.changed)
	}
	return d
}

// either joins two conditions, of which an empty one always holds.
func either(a, b []string) []string {
	if len(a) == 0 || len(b) == 0 {
		return nil
	}
	return distinct(slices.Concat(a, b))
}

func distinct(names []string) []string { return slices.Compact(slices.Sorted(slices.Values(names))) }

var notInName = regexp.MustCompile(`[^\pL\pN_-]+`)

// freeName returns a name that is not in taken, and adds it.
func (d draft) freeName(taken map[string]bool) string {
	base := notInName.ReplaceAllString(d.resourceType+"."+d.attributes[0], ".")
	name := base
	for n := 2; taken[name]; n++ {
		name = base + "-" + strconv.Itoa(n)
	}
	taken[name] = true
	return name
}

// hcl spells the draft as terraform fmt would.
func (d draft) hcl() string {
	var b strings.Builder
	blockType := "rule"
	if d.tolerate {
		blockType = "tolerate"
	}
	fmt.Fprintf(&b, "%s %q {\n", blockType, d.name)
	fmt.Fprintf(&b, "  provider   = %q\n", d.provider)
	fmt.Fprintf(&b, "  resource   = %q\n", d.resourceType)
	fmt.Fprintf(&b, "  attributes = %s\n", list(d.attributes))
	if d.tolerate {
		return b.String() + "}\n"
	}
	fmt.Fprintf(&b, "  on         = %s\n", list(d.actions()))
	fmt.Fprintf(&b, "  reason     = \"Learned: the provider changed this during %s, against its plan.\"\n",
		d.actions()[0])
	if len(d.changed) > 0 {
		fmt.Fprintf(&b, "\n  when {\n    changed = %s\n  }\n", list(d.changed))
		// One apply cannot show that no other update changes the value.
		b.WriteString("\n  or_if_reader_changes = true\n")
	}
	if len(d.unset) > 0 {
		fmt.Fprintf(&b, "\n  when {\n    unset = %s\n  }\n", list(d.unset))
	}
	return b.String() + "}\n"
}

func (d draft) actions() []string {
	var actions []string
	if d.onCreate {
		actions = append(actions, "create")
	}
	if d.onUpdate {
		actions = append(actions, "update")
	}
	return actions
}

func spell(drafts []draft) string {
	var texts []string
	for _, d := range drafts {
		texts = append(texts, d.hcl())
	}
	return strings.Join(texts, "\n")
}

func list(names []string) string {
	quoted := make([]string, len(names))
	for i, name := range names {
		quoted[i] = strconv.Quote(name)
	}
	return "[" + strings.Join(quoted, ", ") + "]"
}
