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

func (s *summary) note(format string, args ...any) {
	s.notes = append(s.notes, fmt.Sprintf(format, args...))
}

func (s *summary) noteCovered(l lesson, entry rules.Entry) {
	caveat := ""
	if entry.Off != "" {
		caveat = " That rule is switched off: " + entry.Off + "."
	} else if blockers := s.blockers(l); len(blockers) > 0 && !l.observed.Configured {
		caveat = " " + withheld(blockers)
	}
	s.note("%s.%s is already covered by %s %q (%s).%s",
		l.Type, l.Path, entry.BlockType, entry.Name, entry.Origin, caveat)
}

func withheld(blockers []graph.Blocker) string {
	var places []string
	for _, blocker := range blockers {
		places = append(places, blocker.String())
	}
	return "It is withheld from an instance whose unknown value would reach " + report.Names(places, maxBlockers) +
		". The plan says so, and steadyplan apply -stages then applies that instance first."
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
		if len(d.changed) > 0 {
			lines = append(lines, "In other updates it applies only if a reader has a change anyway.")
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
		[]string{s.commands.Learn("--tolerate").Quoted() + " adds it for you."},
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
	readers := s.readerLines(lessons, reached)
	if len(readers) > 0 {
		lines = append(lines, "Whenever the rule applies, "+attribute+" is planned as unknown, and:")
	} else if len(reached.Blockers) == 0 {
		lines = append(lines, "Nothing is known to read "+attribute+" now.")
	}
	lines = append(lines, readers...)
	if blockers := s.blockers(first); len(blockers) > 0 {
		lines = append(lines, withheld(blockers))
	}
	return lines
}

func (s *summary) readerLines(lessons []lesson, reached graph.Reach) []string {
	var lines []string
	for _, reader := range reached.Readers {
		if reader.Direct {
			lines = append(lines, fmt.Sprintf("  %s %s (%s)", reader.Address, fateWords[s.fate(reader)], reader.Pos))
		}
	}
	for _, blocker := range reached.Blockers {
		if blocker.What == config.GateProvider {
			lines = append(lines, fmt.Sprintf("  %s plans with the old value, and applies with the new one (%s)",
				blocker.Address, blocker.Pos))
		}
	}
	if s.graphErr != nil {
		var observed []string
		for _, l := range lessons {
			observed = append(observed, l.observed.Readers...)
		}
		for _, address := range distinct(observed) {
			lines = append(lines, "  "+addr.StripKeys(address)+" "+fateWords[updated])
		}
	}
	return slices.Compact(lines)
}
