package learn

import (
	"slices"

	"github.com/steadyplan/steadyplan/internal/tf/config"
	"github.com/steadyplan/steadyplan/internal/tf/graph"
)

// This file tells what a rule will do to the readers of its attribute.

// fate is what becomes of one reader.
type fate uint8

const (
	unknownOutput fate = iota
	// kept is a reader that any new value would replace, and that steadyplan therefore leaves as it is planned.
	kept
	// withholds is one that cannot be kept from being replaced.
	withholds
	readLate
	updated
	replaced
)

var fateWords = map[fate]string{
	unknownOutput: "is known after apply",
	kept:          "is not replaced for that: if the apply leaves it out of date, steadyplan says so",
	withholds:     "is not replaced for that: where it would be, the rule is withheld",
	readLate:      "is read during apply",
	updated:       "is updated, unless that would replace it",
	replaced:      "is updated or replaced, as replace_readers allows",
}

func (f fate) addsAction() bool { return f == readLate || f == updated || f == replaced }

func (s *summary) fate(reader graph.Reader) fate {
	resource, _ := s.graph.Resource(reader.Address)
	argument := reader.Argument.Public().String()
	switch {
	case reader.Kind == config.Output:
		return unknownOutput
	case reader.Kind != config.Managed:
		return readLate
	case s.config.MayReplaceReader(reader.Type):
		return replaced
	case argument == "replace_triggered_by", reader.Type == "terraform_data" && argument == "triggers_replace":
		return withholds
	case s.config.IsFile(resource.Provider, reader.Type):
		return kept
	default:
		return updated
	}
}

func (s *summary) knowsConfiguration() bool { return s.graph != nil && s.graphErr == nil }

func (s *summary) reach(l lesson) graph.Reach {
	if !s.knowsConfiguration() {
		return graph.Reach{}
	}
	return s.graph.Reach(graph.Widening{Type: l.Type, Path: l.Path})
}

// blockers lists the places for whose sake a rule may be withheld.
func (s *summary) blockers(l lesson) []graph.Blocker {
	return slices.DeleteFunc(slices.Clone(s.reach(l).Blockers), func(b graph.Blocker) bool { return !b.MayWithhold() })
}

// isFree reports whether planning a lesson's attribute as unknown adds no action to any plan. The rule then needs
// no condition: one apply cannot show that the arguments which it changed are the only ones that matter.
func (s *summary) isFree(l lesson) bool {
	costs := func(reader graph.Reader) bool { return reader.Direct && s.fate(reader).addsAction() }
	return s.knowsConfiguration() && !slices.ContainsFunc(s.reach(l).Readers, costs)
}
