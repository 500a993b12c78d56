package enginelog

import (
	"bytes"
	"encoding/json"
	"errors"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/steadyplan/steadyplan/internal/tf/plan"
)

// jsonMessage is a line of -json output, or of a trace under TF_LOG=JSON.
type jsonMessage struct {
	Type       string     `json:"type"`
	Message    string     `json:"@message"`
	Change     jsonChange `json:"change"`
	Hook       jsonChange `json:"hook"`
	Diagnostic struct {
		Severity string `json:"severity"`
		Summary  string `json:"summary"`
		Detail   string `json:"detail"`
		Address  string `json:"address"`
		Range    struct {
			Filename string `json:"filename"`
			Start    struct {
				Line int `json:"line"`
			} `json:"start"`
		} `json:"range"`
		Snippet struct {
			Context string `json:"context"`
		} `json:"snippet"`
	} `json:"diagnostic"`
}

type jsonChange struct {
	Resource struct {
		Addr string `json:"addr"`
	} `json:"resource"`
	Action string `json:"action"`
	Reason string `json:"reason"`
}

var jsonActions = map[string]plan.Action{
	"create": plan.Create, "update": plan.Update, "delete": plan.Delete, "replace": plan.DeleteThenCreate,
	"read": plan.Read, "import": plan.NoOp, "remove": plan.Forget, "forget": plan.Forget,
}

// jsonOfInterest spares the other lines from being decoded.
var jsonOfInterest = []string{
	`"planned_change"`, `"apply_start"`, `"apply_complete"`, `"refresh_start"`, `"diagnostic"`,
	`"change_summary"`, toleratingPhrase, vertexPhrase,
}

// readJSON collects the changes and tolerated faults in the message that a text starts with, and leaves
// errors to the caller. It returns the message's length, which is zero if the text is not JSON.
func readJSON(text []byte, c *collector) (message jsonMessage, length int) {
	// A field of another type, as in a provider's log line, is simply left empty.
	var mismatch *json.UnmarshalTypeError
	decoder := json.NewDecoder(bytes.NewReader(text))
	if err := decoder.Decode(&message); err != nil && !errors.As(err, &mismatch) {
		return message, 0
	}
	switch message.Type {
	case "planned_change":
		message.Change.addTo(c, planned)
	case "apply_start":
		message.Hook.addTo(c, started)
	case "apply_complete":
		message.Hook.addTo(c, completed)
	case "refresh_start":
		message.Hook.addTo(c, refreshed)
	case "":
		new(tolerating).start([]byte(message.Message), c)
	}
	return message, int(decoder.InputOffset())
}

func hasAny(line []byte, texts []string) bool {
	for _, text := range texts {
		if has(line, text) {
			return true
		}
	}
	return false
}

func (j jsonChange) addTo(c *collector, at stage) {
	action, ok := jsonActions[j.Action]
	if (ok || at == refreshed) && isAddress(j.Resource.Addr) {
		c.addChange(at, Change{Address: j.Resource.Addr, Action: action, Tainted: j.Reason == "tainted"})
	}
}

func (m jsonMessage) isError() bool {
	return m.Type == "diagnostic" && m.Diagnostic.Severity == "error"
}

func (m jsonMessage) error() Error {
	d := m.Diagnostic
	e := exactError(d.Summary, d.Detail)
	if len(d.Range.Filename) <= maxAddress {
		e.File, e.Line = d.Range.Filename, d.Range.Start.Line
	}
	switch {
	case e.Address != "":
	case isAddress(d.Address):
		e.Address = d.Address
	case len(d.Snippet.Context) <= maxAddress:
		e.readBlockHeader(d.Snippet.Context)
	}
	return e
}

// brokenJSONError reads what it can of an error whose middle is missing.
func brokenJSONError(line []byte) Error {
	_, summary, _ := bytes.Cut(line, []byte(`"@message":"Error: `))
	summary, _, _ = bytes.Cut(summary, []byte{'"'})
	_, detail, _ := bytes.Cut(line, []byte(`"detail":"`))
	return exactError(string(summary), unescape(string(detail)))
}

// unescape removes one level of JSON, Go or Python quoting from a text that may
// be cut off or only partly quoted.
func unescape(text string) string {
	var b strings.Builder
	for {
		at := strings.IndexByte(text, '\\')
		if at < 0 {
			return b.String() + text
		}
		b.WriteString(text[:at])
		r, multibyte, rest, err := strconv.UnquoteChar(text[at:], '"')
		switch {
		case err != nil:
			rest = text[at+1:]
		case multibyte || r < utf8.RuneSelf:
			b.WriteRune(r)
		default:
			b.WriteByte(byte(r))
		}
		text = rest
	}
}
