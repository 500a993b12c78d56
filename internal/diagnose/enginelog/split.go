package enginelog

import (
	"slices"
	"strings"

	"github.com/steadyplan/steadyplan/internal/tf/addr"
)

// This file finds where one message ends and the next begins. All its phrases are in tight form.

// openers come before an address.
var openers = []string{"expandingtheplanfor", "whenapplyingchangesto", "whenapplyingthechangesto"}

// verbs come after a provider's name, and verbKinds holds the kind of error that each stands for.
var (
	verbs = []string{
		"invalidnewvalue", "anunexpectednewvalue", "changedtheplannedactionfrom", "theplannedactionchangedfrom",
		"plannedaninvalidvaluefor", "functionreturnedaninconsistentresult",
	}
	verbKinds = []Kind{
		FinalPlan, ResultAfterApply, ChangedAction, ChangedAction,
		InvalidPlan, InconsistentFunction,
	}
)

// literalStart opens a string value, which may hold any text.
const literalStart = `cty.stringval(`

var landmarks = slices.Concat([]string{literalStart}, openers, verbs)

// split cuts a text into parts with one opener and one verb at most. A value
// that quotes a message does not start one.
func split(s squeezed) []squeezed {
	var parts []squeezed
	from, at, lastVerb := 0, 0, 0
	hasOpener, hasVerb := false, false
	finder := landmarkFinder{text: s.tight, next: make([]int, len(landmarks))}
	for {
		landmark, start := finder.first(at)
		at = start + len(landmark)
		switch {
		case landmark == "":
			return append(parts, s.slice(from, len(s.tight)))
		case landmark == literalStart:
			at += literalLength(s.tight[at:])
		case slices.Contains(openers, landmark):
			if hasOpener || hasVerb {
				parts = append(parts, s.slice(from, start))
				from = start
			}
			hasOpener, hasVerb = true, false
		default:
			if hasVerb {
				// The subject of this verb starts after the last message's close.
				last, _, _ := s.slice(lastVerb, start).cut("thisisabug", "error:")
				end := lastVerb + len(last.tight)
				parts = append(parts, s.slice(from, end))
				from, hasOpener = end, false
			}
			hasVerb, lastVerb = true, at
		}
	}
}

// literalLength returns the length of the string that follows literalStart, or zero if it is not whole.
func literalLength(text string) int {
	n := addr.QuotedLength(text)
	if !strings.HasPrefix(text[n:], ")") {
		return 0
	}
	return n
}

// landmarkFinder remembers where each landmark comes next, so that a text is searched in linear time.
type landmarkFinder struct {
	text string
	next []int
}

// first returns the earliest landmark from a position on, and its start. It returns "" for none.
func (f landmarkFinder) first(from int) (landmark string, start int) {
	start = len(f.text)
	for i, phrase := range landmarks {
		if f.next[i] <= from {
			f.next[i] = len(f.text) + 1
			if n := strings.Index(f.text[from:], phrase); n >= 0 {
				f.next[i] = from + n
			}
		}
		if f.next[i] < start {
			landmark, start = phrase, f.next[i]
		}
	}
	return landmark, start
}
