package report

import (
	"fmt"
	"io"
	"os"
	"regexp"
	"strings"
	"unicode/utf8"

	"golang.org/x/term"
)

// This file lays text out: it cleans, wraps and colours lines.

// maxLineSize cuts off a line that outside text has made endless.
const maxLineSize = 2000

// colour is an escape sequence, as the engines use it in a plan.
type colour string

const (
	noColour colour = ""
	bold     colour = "\x1b[1m"
	red      colour = "\x1b[31m" // a destruction
	yellow   colour = "\x1b[33m" // an update, or a warning
	cyan     colour = "\x1b[36m" // a read
	reset    colour = "\x1b[0m"
)

type text struct {
	strings.Builder
	// width is the most columns of a line, or 0 for no wrapping.
	width    int
	coloured bool
}

// textFor wraps only for a terminal. In a log, a message stays on one line, where it can be searched for.
func textFor(w io.Writer) *text {
	t := &text{}
	if file, ok := w.(*os.File); ok {
		if columns, _, err := term.GetSize(int(file.Fd())); err == nil {
			t.width = max(columns-1, 0) // some terminals break a line that fills the last column
		}
	}
	return t
}

func (t *text) writeTo(w io.Writer) error {
	if t.Len() == 0 {
		return nil
	}
	_, err := io.WriteString(w, t.String())
	return err
}

func (t *text) line(format string, args ...any) { t.colouredLine(noColour, format, args...) }

// colouredLine indents what it has to wrap a little further than the line's start.
func (t *text) colouredLine(c colour, format string, args ...any) {
	line := fmt.Sprintf(format, args...)
	words := strings.TrimLeft(line, " ")
	indent := line[:len(line)-len(words)]
	t.paragraph(c, indent, indent+"  ", words)
}

func (t *text) field(label, value string) { t.labelled(fieldLabel(label), value) }

func fieldLabel(label string) string { return fmt.Sprintf("  %-12s ", label+":") }

// labelled keeps a value in the column after its label, and writes nothing for an empty one.
func (t *text) labelled(label, value string) {
	if value != "" {
		t.paragraph(noColour, label, strings.Repeat(" ", len(label)), value)
	}
}

// command writes what the user may paste, and so neither wraps nor cuts it.
func (t *text) command(indent, command string) { t.put(noColour, indent+command) }

func (t *text) commandField(label, command string) {
	if command != "" {
		t.command(fieldLabel(label), command)
	}
}

// instanceKey matches ["a key"] in an address.
const instanceKey = `\["(?:[^"\\]|\\.)*"\]`

// unbreakable matches a word with the spaces before it. An address is one word, and so is a command in a
// sentence, which stands in backticks, or in quotes if it is one of ours.
var unbreakable = regexp.MustCompile(
	" *(?:`(?:" + instanceKey + "|[^`])*`|" + instanceKey + `|"steadyplan [^"]*"|[^ ])+`)

// paragraph writes words after first, and those that do not fit on further lines after indent.
func (t *text) paragraph(c colour, first, indent, words string) {
	if len(words) > maxLineSize {
		words = strings.ToValidUTF8(words[:maxLineSize], "") + "..."
	}
	line := first
	for i, word := range unbreakable.FindAllString(Inert(words), -1) {
		if i > 0 && t.width > 0 && utf8.RuneCountInString(line+word) > t.width {
			t.put(c, line)
			line, word = indent, strings.TrimLeft(word, " ")
		}
		line += word
	}
	t.put(c, line)
}

// put is the only way into a text, so nothing reaches the terminal unclean. A colour ends with its
// line, since tools put prefixes of their own before each.
func (t *text) put(c colour, line string) {
	line = Inert(line)
	if t.coloured && c != noColour {
		line = string(c) + line + string(reset)
	}
	t.WriteString(line + "\n")
}

// gap sets a section apart from the one before, if there is one.
func (t *text) gap() {
	if t.Len() > 0 {
		t.line("")
	}
}
