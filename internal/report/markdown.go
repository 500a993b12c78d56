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

// Markdown returns the text of a report as a section of at most limit bytes, and "" for a limit that leaves
// no room, or if there is nothing to say. Whatever comes from outside stands in a code block or span that
// nothing in it can end, so no address becomes a link, a mention or HTML.
func (r Report) Markdown(run Run, limit int) string {
	lines := &text{width: markdownWidth}
	lines.summary(r)
	lines.outcome(r)
	heading := fmt.Sprintf("\n### steadyplan: %s\n\n%s, %s.%s\n", run.title(),
		Count(len(r.Findings), "finding"), Count(len(r.Repairs), "repair"), run.evidence())
	if lines.Len() == 0 {
		// Silence would pass for a guarded run.
		if (run.Verdict == NotGuarded || run.Verdict == PartlyGuarded) && len(heading) <= limit {
			return heading
		}
		return ""
	}
	body := lines.String()
	fence := fenceFor(body, "```")
	opening := heading + "\n" + fence + "text\n"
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

func (r Run) title() string {
	title := r.Command + " in " + codeSpan(r.Directory)
	if r.Workspace != "" {
		title += ", workspace " + codeSpan(r.Workspace)
	}
	return title + prefixed(": ", verdictWords[r.Verdict])
}

// evidence returns the sentences that bear out the verdict, each after a space.
func (c Coverage) evidence() string {
	var checked, unguarded []string
	for _, p := range c.Providers {
		checked = append(checked, codeSpan(p.Source+prefixed(" ", p.Version)))
	}
	for _, source := range c.Unguarded {
		unguarded = append(unguarded, codeSpan(source))
	}
	var sentences string
	if len(checked) > 0 {
		sentences += fmt.Sprintf(" Checked %s of %s.", Count(c.PlansChecked, "plan"), Names(checked, maxItems))
	}
	if len(unguarded) > 0 {
		sentences += fmt.Sprintf(" Not guarded: %s.", Names(unguarded, maxItems))
	}
	return sentences
}

func codeSpan(s string) string {
	s = Inert(s)
	fence := fenceFor(s, "`")
	if len(fence) > 1 {
		s = " " + s + " " // a backtick at either end would lengthen the fence
	}
	return fence + s + fence
}

// fenceFor doubles a fence until the text does not hold it.
func fenceFor(text, fence string) string {
	for strings.Contains(text, fence) {
		fence += fence
	}
	return fence
}
