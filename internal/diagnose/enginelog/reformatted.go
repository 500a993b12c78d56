package enginelog

import (
	"bufio"
	"bytes"
	"encoding/json"
	"io"
	"slices"
	"strings"
)

// This file reads -json output that a tool such as jq has laid out anew.

// maxJSONValue is the size beyond which a value is read as text, which takes no memory.
const maxJSONValue = 4 << 20

// splitArray writes each element as a line, if the text starts with an array of objects on one line:
// such a line may be too long to keep. It returns the rest of the text.
func splitArray(text *bufio.Reader, lines *lineWriter) io.Reader {
	if start, _ := text.Peek(len(`[{`)); string(start) != `[{` {
		return text
	}
	limited := &io.LimitedReader{R: text, N: maxJSONValue}
	decoder := json.NewDecoder(limited)
	_, _ = decoder.Token() // the bracket
	var element json.RawMessage
	for decoder.More() && decoder.Decode(&element) == nil {
		lines.write(append(element, '\n'))
		limited.N = maxJSONValue
	}
	return io.MultiReader(decoder.Buffered(), text)
}

// indentedJSON gathers the lines of an object that has one member a line, behind any prefix.
type indentedJSON struct {
	prefix prefix
	// depth counts the open brackets. It is zero outside an object.
	depth int
	// object is the text so far, and lines the same as it came, from the second line on.
	object []byte
	lines  [][]byte
	size   int
}

// begin starts an object if a line may be its first.
func (j *indentedJSON) begin(line []byte) {
	before, opens := bytes.CutSuffix(line, []byte("{"))
	if opens && len(before) <= maxPrefix {
		*j = indentedJSON{prefix: prefix(bytes.TrimRight(before, " \t")), depth: 1, object: append(j.object[:0], '{')}
	}
}

// add takes the next line, unless it cannot be part of the object.
func (j *indentedJSON) add(line []byte) bool {
	rest, ok := j.prefix.cut(string(line))
	rest = strings.TrimSpace(rest)
	if !ok || j.size > maxJSONValue || rest != "" && !strings.ContainsAny(rest[:1], `"{}[]-0123456789tfn`) {
		return false
	}
	j.object = append(j.object, rest...)
	j.lines = append(j.lines, slices.Clone(line))
	j.size += len(line) + 1
	if strings.HasPrefix(rest, "}") || strings.HasPrefix(rest, "]") {
		j.depth--
	}
	if strings.HasSuffix(rest, "{") || strings.HasSuffix(rest, "[") {
		j.depth++
	}
	return true
}
