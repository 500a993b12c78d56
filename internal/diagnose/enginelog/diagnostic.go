package enginelog

import (
	"regexp"
	"strconv"
	"strings"
)

// diagnostic gathers the lines of one error.
type diagnostic struct {
	open    bool
	summary string
	kind    Kind // going by the summary
	body    clip
	lines   int
}

const maxSummary = 200

func (d *diagnostic) begin(summary []byte) {
	d.open, d.lines = true, 0
	d.summary = string(summary[:min(len(summary), maxSummary)])
	d.kind = kindOfSummary(d.summary)
}

func (d *diagnostic) add(line []byte) {
	d.body.add(line)
	d.body.add([]byte{'\n'})
	d.lines++
}

func (d *diagnostic) end() (summary, body string) {
	d.open = false
	return d.summary, string(d.body.take())
}

// quotesValues reports whether the open error is of a kind that prints values.
func (d *diagnostic) quotesValues() bool { return d.open && d.kind != Other }

func kindOfSummary(summary string) Kind {
	text := squeeze(summary).tight
	switch {
	case !strings.Contains(text, "produced"):
		return Other
	case strings.Contains(text, "inconsistentfinalplan"):
		return FinalPlan
	case strings.Contains(text, "inconsistentresultafterapply"):
		return ResultAfterApply
	case strings.Contains(text, "providerproducedinvalidplan"):
		return InvalidPlan
	default:
		return Other
	}
}

// exactError reads one diagnostic as the engine wrote it. An error that merely
// quotes one of ours, as a failed provisioner's may, stays Other.
func exactError(summary, body string) Error {
	kind := kindOfSummary(summary)
	expanding := strings.HasPrefix(strings.TrimSpace(body), "When expanding")
	if kind != Other || summary == "Error in function call" || expanding {
		if found := readMessages(body); len(found) > 0 {
			e := found[0].Error
			e.readPosition(body)
			return e
		}
	}
	e := Error{Kind: kind}
	e.readPlanning(summary, body)
	e.readPlace(body)
	e.readPosition(body)
	return e
}

// position matches the lines above a source snippet only at the start of a diagnostic, since
// the values that follow may hold any text.
var position = regexp.MustCompile(`^\s*(?:with\s+\S.*?,\s+)?on\s+(\S.*?)\s+line\s+(\d{1,9})`)

// readPosition takes the file and the line from the start of a diagnostic, if they are there.
func (e *Error) readPosition(body string) {
	match := position.FindStringSubmatch(body[:min(len(body), 2*maxAddress)])
	if match == nil {
		return
	}
	e.File = strings.Clone(match[1])
	e.Line, _ = strconv.Atoi(match[2]) // the pattern admits digits only
}

var (
	withLine    = regexp.MustCompile(`(?:^|\s)with\s+(\S.*?),(?:\s+on\s|\s*$)`)
	onLine      = regexp.MustCompile(`(?:^|\s)on\s+(\S.{0,250}?)\s+line\s+(\d{1,9})(?:,\s+in\s+([^:]{1,250}))?`)
	blockHeader = regexp.MustCompile(`^(resource|data|ephemeral)\s+"([\w-]+)"\s+"([^"\s]+)"`)
)

// readPlace reads the lines above a source snippet, which say where an error is.
func (e *Error) readPlace(body string) {
	body = body[:min(len(body), 2*maxAddress)]
	on := onLine.FindStringSubmatchIndex(body)
	if on == nil {
		body, _, _ = strings.Cut(body, "\n")
	} else {
		e.File = strings.Clone(body[on[2]:on[3]])
		e.Line, _ = strconv.Atoi(body[on[4]:on[5]])
		if on[6] >= 0 {
			e.readBlockHeader(body[on[6]:on[7]])
		}
		body = body[:on[2]]
	}
	with := withLine.FindStringSubmatch(body)
	if with != nil && isAddress(with[1]) {
		e.Address, e.Partial = strings.Clone(with[1]), false
	}
}

// readBlockHeader takes the address from a block's header, such as resource "t" "n".
func (e *Error) readBlockHeader(header string) {
	match := blockHeader.FindStringSubmatch(header)
	if match == nil {
		return
	}
	e.Address, e.Partial = match[2]+"."+match[3], true
	if match[1] != "resource" {
		e.Address = match[1] + "." + e.Address
	}
}
