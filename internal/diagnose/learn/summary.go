package learn

import (
	"fmt"
	"slices"
	"strings"

	"github.com/steadyplan/steadyplan/internal/guard/rules"
	"github.com/steadyplan/steadyplan/internal/report"
	"github.com/steadyplan/steadyplan/internal/settings"
	"github.com/steadyplan/steadyplan/internal/tf/addr"
	"github.com/steadyplan/steadyplan/internal/tf/config"
	"github.com/steadyplan/steadyplan/internal/tf/graph"
)

const maxBlockers = 5

// A summary is what one run of learn has to tell.
type summary struct {
	config   *rules.Config
	commands report.Commands
	// graph is nil if the configuration was not read, and graphErr says why.
	graph    *graph.Graph
	graphErr error

	file           string
	added, offered []draft
	notes          []string
}

func (s *summary) reach(l lesson) graph.Reach {
	if s.graph == nil || s.graphErr != nil {
		return graph.Reach{}
	}
	return s.graph.Reach(graph.Widening{Type: l.Type, Path: l.Path})
}

func (s *summary) note(format string, args ...any) {
	s.notes = append(s.notes, fmt.Sprintf(format, args...))
}

func (s *summary) noteCovered(l lesson, entry rules.Entry) {
	caveat := ""
	blockers := s.reach(l).Blockers
	if len(blockers) > 0 && !l.observed.Configured {
		caveat = " It is " + withheld(blockers)
	} else if entry.Off != "" {
		caveat = " That rule is switched off: " + entry.Off + "."
	}
	s.note("%s.%s is already covered by %s %q (%s).%s",
		l.Type, l.Path, entry.BlockType, entry.Name, entry.Origin, caveat)
}

func withheld(blockers []graph.Blocker) string {
	var places []string
	for _, blocker := range blockers {
		places = append(places, blocker.String())
	}
	return "withheld, because an unknown value would reach " + report.Names(places, maxBlockers) +
		". Use steadyplan apply -finish."
}

func (s *summary) text() string {
	if len(s.added) > 0 && s.graphErr != nil {
		s.note("Only the last apply's readers are shown, as the configuration cannot be read: %v", s.graphErr)
	}
	if len(s.added) > 0 && !s.config.Settings.Rules {
		s.note("The rules repair is switched off, so no rule applies until it is on again.")
	}
	lines := slices.Concat(s.addedLines(), s.offeredLines())
	if len(s.notes) > 0 {
		lines = slices.Concat(lines, []string{""}, distinct(s.notes))
	}
	for i, line := range lines {
		lines[i] = report.Inert(line)
	}
	return strings.Join(lines, "\n") + "\n"
}

func (s *summary) addedLines() []string {
	if len(s.added) == 0 {
		return []string{"No rule added."}
	}
	lines := []string{fmt.Sprintf("Added %s to %s:", countDrafts(s.added), s.file)}
	for _, d := range s.added {
		lines = append(lines, "")
		lines = append(lines, strings.Split(d.hcl(), "\n")...)
		if d.tolerate {
			lines = append(lines, "Each apply that needs this block will warn of it.")
			continue
		}
		for _, attribute := range d.attributes {
			isOther := func(l lesson) bool { return l.Path.String() != attribute }
			lines = append(lines, s.effect(slices.DeleteFunc(slices.Clone(d.lessons), isOther))...)
		}
	}
	return lines
}

func countDrafts(drafts []draft) string {
	tolerates := 0
	for _, d := range drafts {
		if d.tolerate {
			tolerates++
		}
	}
	var counts []string
	if len(drafts) > tolerates {
		counts = append(counts, report.Count(len(drafts)-tolerates, "rule"))
	}
	if tolerates > 0 {
		counts = append(counts, report.Count(tolerates, "tolerate block"))
	}
	return strings.Join(counts, " and ")
}

func (s *summary) offeredLines() []string {
	if len(s.offered) == 0 {
		return nil
	}
	return slices.Concat(
		[]string{
			"",
			"The provider returned another value than the configuration asks for. No rule can mend that.",
			"Compare the two. If they mean the same, write the value as the provider returns it.",
			"To accept any value there, with a warning each time, add this to " + settings.FileName + ":",
			"",
		},
		strings.Split(spell(s.offered), "\n"),
		[]string{"`" + s.commands.Learn("--tolerate") + "` adds it for you."},
	)
}

// effect tells what widening the attribute that the lessons share will do.
func (s *summary) effect(lessons []lesson) []string {
	first := lessons[0]
	attribute := first.Type + "." + first.Path.String()
	var lines []string
	if first.observed.Strict {
		lines = append(lines, "Whatever the apply returns for "+attribute+" will be accepted.")
	}
	reached := s.reach(first)
	if len(reached.Blockers) > 0 {
		return append(lines, "For "+attribute+" the rule will be "+withheld(reached.Blockers))
	}
	readers := s.readerLines(lessons, reached)
	if len(readers) == 0 {
		return append(lines, "Nothing is known to read "+attribute+" now.")
	}
	lines = append(lines, "Whenever the rule applies, "+attribute+" is planned as unknown, and:")
	return append(lines, readers...)
}

func (s *summary) readerLines(lessons []lesson, reached graph.Reach) []string {
	var lines []string
	for _, reader := range reached.Readers {
		lines = append(lines, fmt.Sprintf("  %s %s (%s)", reader.Address, fate(reader), reader.Pos))
	}
	if s.graphErr != nil {
		var observed []string
		for _, l := range lessons {
			observed = append(observed, l.observed.Readers...)
		}
		for _, address := range distinct(observed) {
			lines = append(lines, "  "+addr.StripKeys(address)+" is changed or replaced")
		}
	}
	return slices.Compact(lines)
}

func fate(reader graph.Reader) string {
	argument := reader.Argument.Public().String()
	switch {
	case reader.Kind == config.Output:
		return "is known after apply"
	case reader.Kind != config.Managed:
		return "is read during apply"
	case argument == "replace_triggered_by":
		return "is replaced"
	case argument == "":
		return "is changed or replaced"
	default:
		return "is changed, or replaced if a new " + argument + " forces that"
	}
}
