package ask

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/steadyplan/steadyplan/internal/plugin/dryrun"
	"github.com/steadyplan/steadyplan/internal/plugin/provider"
	"github.com/steadyplan/steadyplan/internal/probe/driver"
	"github.com/steadyplan/steadyplan/internal/tf/attrpath"
)

// Answer is what came of one call.
type Answer struct {
	// Errors is sorted, since providers report in random order.
	Errors []Error
	// Failure is set if there was no answer to read.
	Failure error
	At      time.Time

	// Plan is set for a plan call that succeeded.
	dryrun.Plan
}

// Error is a provider's refusal. Its text may quote values.
type Error struct {
	Text string
	Path attrpath.Path
}

func newAnswer(objections provider.Diagnostics, failure error) *Answer {
	a := &Answer{Failure: failure, At: time.Now()}
	for _, d := range objections {
		text := strings.TrimSuffix(d.Summary+": "+d.Detail, ": ")
		a.Errors = append(a.Errors, Error{text, attrpath.FromCty(d.Path)})
	}
	slices.SortFunc(a.Errors, func(x, y Error) int {
		if x.Text != y.Text {
			return cmp.Compare(x.Text, y.Text)
		}
		return cmp.Compare(x.Path.String(), y.Path.String())
	})
	return a
}

// OK reports whether the provider answered, and without an error.
func (a *Answer) OK() bool { return a.Failure == nil && len(a.Errors) == 0 }

// Crash returns how the provider died during the call, or nil.
func (a *Answer) Crash() *driver.CrashError {
	var crash *driver.CrashError
	errors.As(a.Failure, &crash)
	return crash
}

// Complaint is the first thing that went wrong. The answer must not be OK.
func (a *Answer) Complaint() string {
	if a.Failure != nil {
		return a.Failure.Error()
	}
	return a.Errors[0].Text
}
