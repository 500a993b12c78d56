package enginelog

import (
	"regexp"
	"strconv"
	"strings"
)

// This file reads the errors with which the engine itself refuses to plan. No field of theirs tells the cause.

var (
	// needsKnownValue matches the summaries of the errors about a value that has to be known, which it may also be
	// for another reason. notKnownYet matches what their details say if it is not.
	needsKnownValue = regexp.MustCompile(`(?i)^Invalid (count|for_each|enabled|import( \w+)?) argument|^Invalid index`)
	notKnownYet     = regexp.MustCompile(`(?i)until apply|only after apply|during the apply|cannot be determined`)

	refusal = regexp.MustCompile(`(?i)condition failed|^Invalid value for variable|^Instance cannot be destroyed|` +
		`^Resource instance cannot be destroyed`)

	suggestedTarget = regexp.MustCompile(`(?m)^\s+-target=(".*")$`)
)

// readPlanning fills in what an error says about why there is no plan.
func (e *Error) readPlanning(summary, body string) {
	summary = strings.TrimSpace(summary)
	if needsKnownValue.MatchString(summary) {
		e.NotKnownYet = notKnownYet.MatchString(strings.Join(strings.Fields(body), " "))
	}
	e.RefusedByConfiguration = refusal.MatchString(summary)
	if !strings.HasPrefix(summary, "Moved resource instances excluded") {
		return
	}
	for _, match := range suggestedTarget.FindAllStringSubmatch(body, -1) {
		if target, err := strconv.Unquote(match[1]); err == nil {
			e.MissingTargets = append(e.MissingTargets, target)
		}
	}
}
