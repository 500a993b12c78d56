package report

import (
	"fmt"
	"strings"
)

// The sizes that GitHub takes, in bytes. GitLab and Bitbucket Server take more in a comment.
const (
	MaxCommentSize     = 65000
	MaxStepSummarySize = 1000000
)

// markdownWidth is what a comment shows of a code block without scrolling.
const markdownWidth = 100

const cutOff = "\n... cut off to fit. STEADYPLAN_REPORT=FILE writes everything.\n"

// Markdown returns the text of a report as a section of at most limit bytes, and "" for an empty
// report or a limit that leaves no room. Caption and text stand in a code block that nothing in
// them can end, so no address becomes a link, a mention or HTML.
func (r Report) Markdown(caption string, limit int) string {
	lines := &text{width: markdownWidth}
	lines.summary(r)
	lines.outcome(r)
	if lines.Len() == 0 {
		return ""
	}
	body := Inert(caption) + "\n\n" + lines.String()
	fence := "```"
	for strings.Contains(body, fence) {
		fence += fence
	}
	heading := fmt.Sprintf("\n### steadyplan: %s, %s\n\n",
		Count(len(r.Findings), "finding"), Count(len(r.Repairs), "repair"))
	opening := heading + fence + "text\n"
	closing := fence + "\n"

	room := limit - len(opening) - len(closing)
	if len(body) > room {
		if room < len(cutOff) {
			return ""
		}
		body = strings.ToValidUTF8(body[:room-len(cutOff)], "") + cutOff
	}
	return opening + body + closing
}
