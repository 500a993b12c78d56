package enginelog

import (
	"bytes"
	"fmt"
	"strings"
)

// paste reads output that has been through other hands. It gathers the lines
// from anything that could start an error, and leaves the judging to
// readMessages.
type paste struct {
	collector
	diagnostic diagnostic
	headed     bool   // the diagnostic began with "Error: "
	prefix     prefix // of the diagnostic's first line
	inMessage  bool   // the diagnostic has a message whose end is still to come
	afterBlank bool
	tolerating tolerating
	values     printedValues
	indented   indentedJSON
	depth      int // of quoting
}

// keywords holds words of which the first line of anything of interest has one.
var keywords = []string{
	"Error:", "ERROR:", "When", "produced", "inconsistent", "expanding", "planned a", " line ",
}

// Limits on a diagnostic whose end never comes.
const (
	maxIdleLines    = 80
	maxMessageLines = 50_000
	maxQuoting      = 3
)

func (p *paste) line(line []byte) {
	line = undoDamage(line)
	if p.indented.depth > 0 {
		added := p.indented.add(line)
		if !added || p.indented.depth == 0 {
			p.endIndented()
		}
		if added {
			return
		}
	}
	if p.values.holds(line) || isProvisioned(line) {
		return
	}
	p.read(line)
	if !p.inMessage {
		p.indented.begin(line)
	}
}

// endIndented reads the gathered lines as one message of the engine's, or else one by one.
func (p *paste) endIndented() {
	gathered := p.indented
	p.indented.depth, p.indented.lines = 0, nil
	if len(gathered.lines) > 0 && gathered.depth == 0 && p.json(gathered.object) {
		return
	}
	for _, line := range gathered.lines {
		if !p.values.holds(line) && !isProvisioned(line) {
			p.read(line)
		}
	}
}

// read reads a line that is neither a printed value nor the output of a provisioner.
func (p *paste) read(line []byte) {
	if p.json(line) || p.trace(line) || p.change(line) {
		return
	}
	hasKeyword := hasAny(line, keywords)
	if !hasKeyword && !p.diagnostic.open {
		return
	}
	if hasKeyword && !p.inMessage && p.depth < maxQuoting && isQuoted(line) {
		p.quoted(line)
		return
	}
	p.text(string(line), hasKeyword)
}

// json reads the engine's messages in a line, and reports whether that leaves nothing to read.
func (p *paste) json(line []byte) bool {
	// The engine's first key starts with "@", but another tool may have put the keys in another order.
	opening := `{"@`
	if !has(line, opening) {
		opening = `{"`
	}
	if p.inMessage || !has(line, opening) {
		return false
	}
	if !hasAny(line, jsonOfInterest) {
		// Another program's log may quote the engine.
		return has(line, `"@message"`) && !has(line, "produced")
	}
	for rest := line; has(rest, opening); {
		before, _, _ := bytes.Cut(rest, []byte(opening))
		rest = rest[len(before):]
		m, length := readJSON(rest, &p.collector)
		if length == 0 || !p.jsonMessage(m, rest[:length]) {
			return false
		}
		rest = rest[length:]
	}
	return true
}

// jsonMessage reads the error in a message. It fails on another program's, which may quote the engine.
func (p *paste) jsonMessage(m jsonMessage, text []byte) bool {
	if m.isError() {
		p.addMessage(message{m.error(), digest(m.Diagnostic.Summary + m.Diagnostic.Detail)})
	}
	if m.Type != "" {
		return true
	}
	if e, ok := vertexError(m.Message); ok {
		p.addMessage(message{Error: e})
	}
	return m.Message != "" && (!has(text, "When") || !has(text, "produced"))
}

// trace reports whether a line belongs to TF_LOG and needs no more reading.
func (p *paste) trace(line []byte) bool {
	if p.tolerating.item(line, &p.collector) || p.tolerating.start(line, &p.collector) {
		return true
	}
	if !isTraceLine(line) {
		return false
	}
	if has(line, vertexPhrase) {
		if e, ok := vertexError(string(line)); ok {
			p.addMessage(message{Error: e})
			return true
		}
	}
	// Some tools put a level before each line of the engine's output.
	if p.diagnostic.open && p.prefix.hasLogLevel() {
		_, same := p.prefix.cut(string(line))
		return !same
	}
	return !hasAny(line, []string{"│", "Error: ", "When expanding", "When applying"})
}

// change reads a line of progress or the header of a planned change.
func (p *paste) change(line []byte) bool {
	margin, header, commented := bytes.Cut(line, []byte("# "))
	if commented && !has(margin, "│") && readPlanned(header, &p.collector) {
		p.values.begin(resourceBody, bytes.TrimSuffix(margin, []byte("  ")))
		return true
	}
	if before, ok := bytes.CutSuffix(line, []byte("Changes to Outputs:")); ok {
		p.values.begin(outputChanges, before)
	} else if before, ok := bytes.CutSuffix(line, []byte("Outputs:")); ok {
		p.values.begin(outputs, before)
	}
	return mentionsStep(line) && p.step(line)
}

// step reads a line of progress, from whichever word of it is the address.
func (p *paste) step(line []byte) bool {
	for rest := line; len(line)-len(rest) <= maxPrefix; {
		if readStep(rest, &p.collector) {
			return true
		}
		space := bytes.IndexAny(rest, " \t")
		if space < 0 || has(rest[:space], "│") || has(rest[:space], `"`) {
			return false
		}
		rest = rest[space+1:]
	}
	return false
}

// isProvisioned reports whether a line is the output of a provisioner.
func isProvisioned(line []byte) bool {
	before, _, ok := bytes.Cut(line, []byte("-exec): "))
	return ok && !has(before, "{") && !has(before, `\n`)
}

// quoted reads output that another program logged as one string.
func (p *paste) quoted(line []byte) {
	text := strings.NewReplacer("%0A", "\n", "%0D", "").Replace(string(line))
	if text == string(line) {
		text = unescape(text)
	}
	p.flush()
	p.depth++
	for inner := range strings.Lines(text) {
		p.line(appendPlain(nil, []byte(strings.TrimRight(inner, "\r\n"))))
	}
	p.depth--
	p.flush()
}

func (p *paste) text(line string, hasKeyword bool) {
	if line == "" && strings.Contains(string(p.prefix), "│") {
		return // the gaps of a box have sides, so this is double spacing
	}
	body, ok := "", false
	if p.diagnostic.open {
		body, ok = p.prefix.cut(line)
	}
	if !ok {
		body = line
	}
	body = clean(body)
	afterBlank := p.afterBlank
	p.afterBlank = body == ""
	before, summary, headed := cutHeader(line, body)
	switch {
	case body == "":
		return
	// A wrapped value may put "Error: " at the margin, but not after a gap.
	case headed && (afterBlank || !p.inMessage):
		p.begin(before, summary)
		p.headed = true
	case p.diagnostic.open && p.inMessage && isAside(body):
		return
	case hasKeyword && (!p.diagnostic.open || p.startsAnew(body)):
		p.begin(beforeMessage(line), "")
		if rest, ok := p.prefix.cut(line); ok {
			body = clean(rest)
		}
	case !p.diagnostic.open:
		return
	}
	p.add(body)
}

// startsAnew reports whether a line starts a message that has no header of its
// own, after unrelated text or a message that fills the buffer.
func (p *paste) startsAnew(body string) bool {
	if p.inMessage {
		return len(p.diagnostic.body.head) > clipHead/2 && opensMessage(body)
	}
	return opensMessage(body) && !strings.HasPrefix(body, "When") && p.diagnostic.kind == Other
}

func (p *paste) begin(before, summary string) {
	p.flush()
	p.diagnostic.begin([]byte(summary))
	p.prefix = prefix(before)
}

func (p *paste) add(body string) {
	p.diagnostic.add([]byte(body))
	p.inMessage = p.inMessage || opensMessage(body)
	limit := maxIdleLines
	if p.inMessage {
		limit = maxMessageLines
	}
	ended := strings.HasSuffix(body, "tracker.") || strings.HasSuffix(body, "be reported.") ||
		strings.HasSuffix(body, "inconsistent result.")
	if ended || p.diagnostic.lines >= limit {
		p.flush()
	}
}

func (p *paste) flush() {
	if !p.diagnostic.open {
		return
	}
	kind, headed := p.diagnostic.kind, p.headed
	p.headed, p.inMessage = false, false
	summary, body := p.diagnostic.end()
	found := readMessages(body)
	if len(found) == 0 && headed {
		m := message{Error{Kind: kind}, digest(summary)}
		m.readPlanning(summary, body)
		if kind != Other { // abridged by whoever pasted it
			if path, reason, shape := readFault(squeeze(body)); reason != ReasonUnknown {
				m.Path, m.Reason, m.Shape = path, reason, shape
			}
		}
		found = append(found, m)
	}
	if len(found) == 1 && found[0].Address == "" && headed {
		found[0].readPlace(body)
	}
	if len(found) == 1 && headed {
		_, belowHeader, _ := strings.Cut(body, "\n")
		found[0].readPosition(belowHeader)
	}
	for _, m := range found {
		p.addMessage(m)
	}
}

// addMessage adds an error once: wrappers and trace logs repeat them.
func (p *paste) addMessage(m message) {
	p.addError(m.Error, fmt.Sprint("error ", m.Kind, m.Address, m.Path, m.From, m.To, m.File, m.Line, m.fault))
}

func (p *paste) close() Log {
	p.endIndented()
	p.flush()
	p.log.Errors = dropBareRepeats(p.log.Errors)
	return p.log
}
