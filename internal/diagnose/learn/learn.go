// Package learn keeps what an apply showed about attributes that changed against their plan, and
// turns that into rules and tolerate blocks.
//
// A guarded run saves its observations here, and the learn command reads them. This is the only
// package that writes .steadyplan.hcl, and it only appends. It never sees a value.
package learn

import (
	"io"
	"slices"

	"github.com/steadyplan/steadyplan/internal/guard/rules"
	"github.com/steadyplan/steadyplan/internal/report"
	"github.com/steadyplan/steadyplan/internal/tf/config"
	"github.com/steadyplan/steadyplan/internal/tf/graph"
)

// Options says where to learn.
type Options struct {
	// Dir is the working directory, and DataDir the engine's data directory.
	Dir, DataDir string
	// Tofu tells that the engine is OpenTofu, which reads .tofu files too.
	Tofu   bool
	Getenv func(string) string
	// Tolerate adds the tolerate blocks, which are otherwise only offered.
	Tolerate bool
	// Commands spells the command that accepts the offer.
	Commands report.Commands
}

const nothingToLearn = "Nothing to learn: no steadyplan apply here has failed, or left a reader stale, " +
	"on a value that changed against its plan.\n"

// Run adds to the .steadyplan.hcl in force, or to a new one in Dir, the rules that would have
// prevented what the last apply observed, each as general as it can be without adding an action.
// It writes to out what it added and what that will do. A second run adds nothing.
func Run(o Options, out io.Writer) error {
	ruleset, err := rules.Load(o.Dir, o.Getenv)
	if err != nil {
		return err
	}
	observations, err := Load(o.DataDir)
	if err != nil {
		return err
	}
	if len(observations) == 0 {
		_, err := io.WriteString(out, nothingToLearn)
		return err
	}
	s := summary{config: ruleset, commands: o.Commands}
	s.graph, s.graphErr = graph.Load(config.Options{Dir: o.Dir, DataDir: o.DataDir, Tofu: o.Tofu})
	for _, d := range s.draftsFrom(observations) {
		if d.tolerate && !o.Tolerate {
			s.offered = append(s.offered, d)
		} else {
			s.added = append(s.added, d)
		}
	}
	if len(s.added) > 0 {
		s.file, err = appendToFile(ruleset.File, o.Dir, spell(s.added))
		if err != nil {
			return err
		}
	}
	_, err = io.WriteString(out, s.text())
	return err
}

// Suggest returns the text that Run would add for some observations, tolerate blocks included. It is
// for a run whose data directory the user may never see.
func Suggest(config *rules.Config, observations []Observation) string {
	s := summary{config: config}
	return spell(s.draftsFrom(observations))
}

// draftsFrom leaves out what the file covers already, and notes that.
func (s *summary) draftsFrom(observations []Observation) []draft {
	var lessons []lesson
	for _, observation := range observations {
		l, ok := generalise(observation)
		if !ok {
			s.note("No rule can describe what changed in %s. Use steadyplan apply -finish.", observation.Type)
		} else if entry, covered := s.covering(l); covered {
			s.noteCovered(l, entry)
		} else {
			if s.isFree(l) {
				l.Changed = nil
			}
			lessons = append(lessons, l)
		}
	}
	return named(drafts(lessons), s.config)
}

// covering finds an entry that makes a new one pointless. A user's counts even if it is switched
// off, as its twin would undo that choice.
func (s *summary) covering(l lesson) (rules.Entry, bool) {
	if l.observed.Configured {
		tolerates := s.config.Tolerates()
		i := slices.IndexFunc(tolerates, func(t rules.Entry) bool {
			return t.Names(l.Provider, l.Type, l.Path) == rules.Yes
		})
		if i < 0 {
			return rules.Entry{}, false
		}
		return tolerates[i], true
	}
	for _, rule := range s.config.All() {
		if rule.IsBuiltin() && rule.Off != "" {
			continue
		}
		covers := rule.Covers(l.Outline)
		// A rule that only may have applied evidently did not, unless its widening was withheld. Where
		// the engine checks results, even a withheld rule would have had this one accepted.
		withheld := covers == rules.Maybe && !l.observed.Strict && len(s.blockers(l)) > 0
		if covers == rules.Yes || withheld {
			return rule.Entry, true
		}
	}
	return rules.Entry{}, false
}

func named(drafts []draft, config *rules.Config) []draft {
	taken := map[string]bool{}
	for _, rule := range config.All() {
		taken[rule.Name] = true
	}
	for _, tolerate := range config.Tolerates() {
		taken[tolerate.Name] = true
	}
	for i := range drafts {
		drafts[i].name = drafts[i].freeName(taken)
	}
	return drafts
}
