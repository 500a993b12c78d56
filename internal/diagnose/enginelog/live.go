package enginelog

import (
	"bytes"
	"regexp"
)

// live reads the engine's own output. The engine indents every value in a plan
// and labels every line of a provisioner, so only its own lines start at the
// margin.
type live struct {
	collector
	diagnostic diagnostic
	tolerating tolerating
	inBox      bool
	afterBlank bool
	inOutput   bool // within a root output's heredoc, which is not indented
	// quoting is set once a failed provisioner's output was printed without a
	// box. Nothing marks its end, and it may be that of another engine.
	quoting     bool
	planPrinted bool
	// stepsOfPlan counts the steps that had started when the plan was printed.
	stepsOfPlan int
}

func (l *live) line(line []byte) {
	afterBlank := l.afterBlank
	l.afterBlank = len(line) == 0
	switch {
	case len(line) == 0:
	case l.inOutput:
		l.inOutput = string(line) != "EOT"
	case l.tolerating.item(line, &l.collector):
	case line[0] == ' ':
		l.indented(line)
	case !l.quoting && l.boxed(line):
	case starts(line, `{"@`) && !l.diagnostic.open:
		l.json(line)
	case isDigit(line[0]) && isTraceLine(line):
		l.tolerating.start(line, &l.collector)
	// A wrapped value may put "Error: " at the margin, but not after a gap.
	case (afterBlank || !l.diagnostic.quotesValues()) && l.header(line):
		l.quoting = l.quoting || ends(line, "provisioner error")
	case !l.quoting && readStep(line, &l.collector):
	case l.diagnostic.open:
		l.diagnostic.add(line)
	case l.planPrinted && question.Match(line):
		l.log.Asked = true
	case changesHeading.Match(line):
		l.log.OffersApply = true
		l.notePlan()
	case otherHeading.Match(line):
		l.notePlan()
	default:
		l.inOutput = ends(line, " = <<EOT") && bytes.Count(line, []byte{' '}) == 2
	}
}

// question matches the line with which the engine asks for approval.
var question = regexp.MustCompile(`^(?:Do you|Would you) .*\?$`)

// These match the headings in a printed plan. Each plan that can be applied has at least one.
var (
	changesHeading = regexp.MustCompile(
		`^(?:(?:Terraform|OpenTofu) will (?:perform|invoke) the following action|Changes to Outputs:$)`)
	otherHeading = regexp.MustCompile(
		`^(?:No changes\. |This is a refresh-only plan|Note: Objects have changed outside of )`)
)

func (l *live) notePlan() {
	l.planPrinted = true
	l.stepsOfPlan = l.steps
}

func (l *live) indented(line []byte) {
	if l.diagnostic.open {
		l.diagnostic.add(line)
		return
	}
	// The engine indents the header of a forgotten resource by one space only.
	if !l.quoting && (starts(line, "  # ") || starts(line, " # ")) {
		readPlanned(bytes.TrimLeft(line, " ")[len("# "):], &l.collector)
	}
}

// boxed reads a line of a diagnostic in colour, and reports whether it was one.
func (l *live) boxed(line []byte) bool {
	body, inside := bytes.CutPrefix(line, []byte("│"))
	body = bytes.TrimPrefix(body, []byte{' '})
	switch {
	case !inside && (string(line) == "╷" || string(line) == "╵"):
		l.flush()
		l.inBox = false
	case !inside:
		return false
	case !l.inBox:
		l.inBox = true
		l.header(body)
	case l.diagnostic.open:
		l.diagnostic.add(body)
	}
	return true
}

// header reads the first line of a diagnostic, and reports whether it was one.
func (l *live) header(line []byte) bool {
	summary, isError := bytes.CutPrefix(line, []byte("Error: "))
	if !isError && !starts(line, "Warning: ") {
		return false
	}
	l.flush()
	if isError {
		l.diagnostic.begin(summary)
	}
	return true
}

func (l *live) json(line []byte) {
	if !hasAny(line, jsonOfInterest) {
		return
	}
	message, length := readJSON(line, &l.collector)
	ok := length > 0
	switch {
	case ok && message.Type == "change_summary":
		l.notePlan()
	case ok && message.isError():
		l.addError(message.error(), "")
	case !ok && starts(line, `{"@level":"error"`):
		// Too long to keep whole. It still was an error.
		l.addError(brokenJSONError(line), "")
	}
}

func (l *live) flush() {
	if l.diagnostic.open {
		summary, body := l.diagnostic.end()
		l.addError(exactError(summary, body), "")
	}
}
