package enginelog

import (
	"regexp"
	"strings"

	"github.com/steadyplan/steadyplan/internal/tf/attrpath"
)

// message is an error found in a text.
type message struct {
	Error
	fault uint64 // tells it from others at the same path
}

// readMessages finds the errors of our kinds in a text without line prefixes.
func readMessages(text string) []message {
	var found []message
	for _, part := range split(squeeze(text)) {
		if m, ok := readMessage(part); ok {
			found = append(found, m)
		}
	}
	return found
}

var (
	actions      = regexp.MustCompile(`^` + actionNames + `to` + actionNames)
	functionName = regexp.MustCompile(`[Ff]unction\s+"([\w:]{1,200})"\s+failed`)
)

const actionNames = `(createthendelete|deletethencreate|forgetthencreate|createthenforget|` +
	`create|update|delete|noop|read|forget)`

var actionSpelling = strings.NewReplacer(
	"create", "Create", "update", "Update", "delete", "Delete", "noop", "NoOp", "read", "Read",
	"forget", "Forget", "then", "Then",
)

func readMessage(s squeezed) (message, bool) {
	var m message
	subject, rest, verb := s.cut(verbs...)
	rest, _, _ = rest.cut("thisisabugin")
	m.fault = digest(rest.tight)
	sure := m.readSubject(subject)
	if verb < 0 {
		// The text is cut off, or another message's line has got into the verb.
		_, rest, _ = subject.cut("value:", "valuefor", "provider")
		m.Path, m.Reason, m.Shape = readFault(rest)
		return m, sure
	}
	m.Kind = verbKinds[verb]
	switch m.Kind {
	case FinalPlan, ResultAfterApply:
		if strings.HasPrefix(rest.tight, "for") || strings.HasPrefix(rest.tight, ":") {
			_, rest, _ = rest.cut("for", ":")
		}
		m.Path, m.Reason, m.Shape = readFault(rest)
		// The words alone could be prose, or a trace line about a refresh.
		return m, sure || (m.Reason != ReasonUnknown && !strings.Contains(rest.tight, "duringrefresh"))
	case ChangedAction:
		if match := actions.FindStringSubmatch(rest.tight); match != nil {
			m.From, m.To = actionSpelling.Replace(match[1]), actionSpelling.Replace(match[2])
		}
		m.Engine = strings.HasPrefix(verbs[verb], "the")
	case InvalidPlan:
		m.readInvalid(rest)
	case InconsistentFunction:
		m.Error = Error{Kind: InconsistentFunction}
		m.readPlace(subject.String())
		if all := functionName.FindAllStringSubmatch(subject.String(), -1); all != nil {
			m.Function = strings.Clone(all[len(all)-1][1])
		}
	}
	return m, true
}

// readSubject reads the address and the provider. It reports whether they leave
// no doubt that the text is an error.
func (m *message) readSubject(s squeezed) bool {
	_, rest, opener := s.cut(openers...)
	if opener < 0 {
		m.Provider = findProvider(s.tight[max(0, len(s.tight)-maxProvider):])
		return false
	}
	m.Kind = ResultAfterApply
	if opener == 0 {
		m.Kind = FinalPlan
	}
	// The words may occur in an instance key too, so look past the address.
	loose := rest.String()
	past := len(squeeze(loose[:addressLength(loose)]).tight)
	if key := strings.LastIndex(rest.tight[:past], `"]`); key >= 0 {
		past = key
	} else {
		past = 0
	}
	before, after, end := rest.slice(past, len(rest.tight)).cut("toincludenew", `,provider`, `provider"`)
	m.Address = findAddress(rest.slice(0, past+len(before.tight)).String())
	if end < 0 && !isAddress(m.Address) {
		m.Address = ""
	}
	m.Provider = findProvider(`"` + after.tight[:min(len(after.tight), maxProvider)])
	m.Engine = strings.HasSuffix(after.tight, "apply,terraformproducedan") ||
		strings.HasSuffix(after.tight, "apply,opentofuproducedan")
	return m.Address != "" && (end == 0 || m.Provider != "" || (opener == 0 && isAddress(m.Address)))
}

// readInvalid reads "ADDRESS.PATH: REASON". The reason tells how the configured value became the planned one.
func (m *message) readInvalid(s squeezed) {
	text := s.String()
	text = unwrap(text[:min(len(text), maxAddress+maxPath)])
	n := addressLength(text)
	m.Address = strings.Clone(text[:n])
	if n > 0 && strings.HasPrefix(text[n:], ".") {
		m.Path = readPath(text[n:])
	}
	m.Shape.Placeholder = strings.Contains(s.tight, "configvaluecty.unknownval")
	switch {
	case strings.Contains(s.tight, "foranon-computedattribute"):
		m.Reason = NullToValue
	case strings.Contains(s.tight, ":plannedvaluecty.nullval("):
		m.Reason = ValueToNull
	}
}

// maxPath is the length beyond which text is not taken for a path.
const maxPath = 2048

// readPath reads the path that text starts with, as far as it is one.
func readPath(text string) attrpath.Path {
	path, _ := attrpath.Parse(text) // fails where the path ends
	for i := range path {
		path[i].Name = strings.Clone(path[i].Name) // the text goes on to hold values
	}
	return path
}
