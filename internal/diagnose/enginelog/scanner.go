package enginelog

import "bytes"

// Scanner builds a Log from the live output of an engine, human or JSON. It believes only lines that are
// laid out exactly as the engine's own, so that values in a plan and the output of provisioners do not
// pass for them. Use one for each stream: it is not safe for concurrent use.
type Scanner struct {
	lines lineWriter
	live  live
}

// NewScanner returns a Scanner for one stream.
func NewScanner() *Scanner {
	s := &Scanner{}
	s.lines.read = s.live.line
	return s
}

// Write never fails.
func (s *Scanner) Write(p []byte) (int, error) {
	s.lines.write(p)
	return len(p), nil
}

// PlanPrinted reports whether the engine has begun to print a plan that it could go on to apply, which
// it does only when all planning is over. The apply of a saved plan prints none. A plan that
// failed may count too, and under -json it does.
func (s *Scanner) PlanPrinted() bool { return s.live.planPrinted }

// PlanEnded reports whether the engine has gone on from that plan, to its question or to the apply.
func (s *Scanner) PlanEnded() bool {
	return s.live.planPrinted && (s.live.log.Asked || s.live.steps > s.live.stepsOfPlan)
}

// Log returns a copy of what the stream has held so far. It lacks an error whose end is still to come.
func (s *Scanner) Log() Log { return Merge(s.live.log) }

// Close ends the stream and returns what it held.
func (s *Scanner) Close() Log {
	s.lines.flush()
	s.live.flush()
	return s.live.log
}

// lineWriter cuts a stream into lines of bounded length, without their colours.
type lineWriter struct {
	// read may not keep the line that it is given.
	read    func(line []byte)
	partial clip
	plain   []byte // scratch space for a line without its colours
}

func (w *lineWriter) write(p []byte) {
	for rest := p; len(rest) > 0; {
		line, after, whole := bytes.Cut(rest, []byte{'\n'})
		rest = after
		if whole && w.partial.empty() && len(line) <= clipHead {
			w.line(line)
			continue
		}
		w.partial.add(line)
		if whole {
			w.line(w.partial.take())
		}
	}
}

func (w *lineWriter) line(line []byte) {
	if bytes.IndexByte(line, escape) >= 0 {
		w.plain = appendPlain(w.plain[:0], line)
		line = w.plain
	}
	w.read(bytes.TrimRight(line, "\r"))
}

// flush passes on a last line that has no end.
func (w *lineWriter) flush() {
	if !w.partial.empty() {
		w.line(w.partial.take())
	}
}

const escape = 0x1b

// appendPlain appends a line without its ANSI control sequences.
func appendPlain(dst, line []byte) []byte {
	for {
		before, rest, found := bytes.Cut(line, []byte{escape})
		dst = append(dst, before...)
		if !found {
			return dst
		}
		line = rest
		if len(rest) > 0 && rest[0] == '[' {
			end := 1
			for end < len(rest) && (rest[end] < '@' || rest[end] > '~') {
				end++
			}
			line = rest[min(end+1, len(rest)):]
		}
	}
}

func has(line []byte, text string) bool { return bytes.Contains(line, []byte(text)) }

func starts(line []byte, text string) bool { return bytes.HasPrefix(line, []byte(text)) }

func ends(line []byte, text string) bool { return bytes.HasSuffix(line, []byte(text)) }

func isDigit(c byte) bool { return '0' <= c && c <= '9' }
