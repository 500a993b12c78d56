package enginelog

import (
	"html"
	"regexp"
	"strings"
)

// prefix is what some tool put before one line, as a pattern for the next: its
// numbers may differ.
type prefix string

// cut removes the prefix from a line. A line that is otherwise blank may have
// lost the spaces at its end.
func (p prefix) cut(line string) (string, bool) {
	const digits = "0123456789"
	pattern := string(p)
	for pattern != "" {
		switch {
		case line == "":
			return "", strings.TrimSpace(pattern) == ""
		case isDigit(pattern[0]) && isDigit(line[0]):
			pattern, line = strings.TrimLeft(pattern, digits), strings.TrimLeft(line, digits)
		case pattern[0] == line[0]:
			pattern, line = pattern[1:], line[1:]
		default:
			return "", false
		}
	}
	return line, true
}

func (p prefix) hasLogLevel() bool { return isTraceLine([]byte(p)) }

// lostEscape is a colour code whose escape character was dropped or spelled out.
var lostEscape = regexp.MustCompile(
	`(?:\^\[|␛|←|\x{FFFD}|\\e|\\033|\\x1[bB]|\\u001[bB]|#033|ESC)?\[\d{1,2}(?:;\d{1,3})*m`,
)

// invisible undoes what web pages and the joining of files leave in a text.
var invisible = strings.NewReplacer("\u00a0", " ", "\ufeff", "")

// undoDamage mends a line's bytes. Most lines have none.
func undoDamage(line []byte) []byte {
	if has(line, "[0m") && !starts(line, "{") {
		line = lostEscape.ReplaceAll(line, nil)
	}
	if has(line, "\u00a0") || has(line, "\ufeff") {
		return []byte(invisible.Replace(string(line)))
	}
	return line
}

// knownPrefix matches one thing that tools put before a line: a time, a level,
// a label in brackets, Terragrunt's stream, or a mark of quoting. Counted
// repetitions would make it several times slower.
var knownPrefix = regexp.MustCompile(`^(?:` + strings.Join([]string{
	`[\s>|?│╷╵┃]+`,
	`[^\t"]+\t[^\t"]+\t`,
	`\[?(?:\d{4}[-/]\d\d[-/]\d\d[T ])?\d\d:\d\d:\d\d(?:[.,]\d+)?(?:Z|[+-]\d\d:?\d\d)?\]?(?: \d\d[OE]\+?)?(?:\s|$)`,
	`(?:STDERR|STDOUT|ERROR|WARN|INFO)(?:\s+|$)`,
	`(?:\S*/)?(?:terraform|tofu)(?:\.exe)? ?:(?:\s|$)`,
	`\[[^\]"]+\](?:\s|$)`,
	`##\[\w+\]|::\w+::`,
	`[\w.-]+\s+\|(?:\s|$)`,
}, "|") + `)`)

func stripPrefixes(line string) string {
	const most = 12
	for range most {
		at := knownPrefix.FindStringIndex(line[:min(len(line), 400)])
		if at == nil {
			break
		}
		line = line[at[1]:]
	}
	return line
}

var (
	link = regexp.MustCompile(`\[([^\[\]]*)\]\(https?://[^)\s]*\)|<https?://[^|>\s]*\|([^>]*)>`)
	// markup undoes editors, Markdown, and the joining of boxed lines.
	markup = strings.NewReplacer(
		"“", `"`, "”", `"`, "’", "'", `\_`, "_", `\[`, "[", `\]`, "]",
		"<br>", "\n", "<br/>", "\n", "<br />", "\n",
		" │ ", "\n", "│", "\n", "╷", "\n", "╵", "\n")
)

// clean returns what the engine wrote on a line.
func clean(line string) string {
	// Whatever stands before the side of the box is a prefix, known or not.
	before, after, boxed := strings.Cut(line, "│")
	if boxed && len(before) < 200 && !hasAny([]byte(before), messageWords) {
		line = strings.TrimLeft(after, " ") // as stripPrefixes would, but much faster
	}
	line = stripPrefixes(line)
	if strings.Contains(line, "://") {
		line = link.ReplaceAllString(line, "$1$2")
	}
	if strings.Contains(line, "&quot;") || strings.Contains(line, "&#") {
		line = html.UnescapeString(line)
	}
	return strings.TrimSpace(markup.Replace(line))
}

// messageWords show that the text before a box character is part of a message
// whose lines were joined.
var messageWords = []string{"Error", "When", "provider", "produced", "value", "apply", "cty.", "plan ", `"`, ": was"}
