package enginelog_test

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"
)

// indent lays out each line of JSON as jq does.
func indent(lines, step string) string {
	var b bytes.Buffer
	for line := range strings.Lines(lines) {
		_ = json.Indent(&b, []byte(line), "", step)
	}
	return b.String()
}

func array(lines string) string {
	return "[" + strings.ReplaceAll(strings.TrimSpace(lines), "\n", ",") + "]\n"
}

// typeFirst gives each message another first key.
func typeFirst(lines string) string {
	var b strings.Builder
	for line := range strings.Lines(lines) {
		var m struct{ Type string }
		_ = json.Unmarshal([]byte(line), &m)
		b.WriteString(`{"type":"` + m.Type + `",` + line[1:])
	}
	return b.String()
}

func TestJSONReadsTheSameInAnyLayout(t *testing.T) {
	t.Parallel()
	const time = "2024-01-02T03:04:05.4993844Z "
	noise := strings.Repeat(`{"@level":"info","@message":"Still here","type":"log"}`+"\n", 10_000)
	layouts := map[string]func(string) string{
		"indented":          func(s string) string { return indent(s, "  ") },
		"tabs and CRLF":     func(s string) string { return strings.ReplaceAll(indent(s, "\t"), "\n", "\r\n") },
		"no indent":         func(s string) string { return indent(s, "") },
		"indented array":    func(s string) string { return indent(array(s), "  ") },
		"array":             array,
		"long array":        func(s string) string { return array(noise + s + noise) },
		"array cut off":     func(s string) string { return strings.TrimSuffix(array(s), "]\n") + `,{"@le` },
		"array in CI":       func(s string) string { return time + array(s) },
		"no line ends":      func(s string) string { return strings.ReplaceAll(s, "\n", "") },
		"other order":       typeFirst,
		"indented, ordered": func(s string) string { return indent(typeFirst(s), "  ") },
		"indented in CI":    func(s string) string { return each("+ apply | jq .\n"+indent(s, "  ")+"exit 1\n", time) },
		"text between":      func(s string) string { return strings.ReplaceAll(indent(s, "  "), "\n}\n", "\n}\nwait\n") },
	}
	for _, name := range append(captures(t), "rke-standin.trace-json.txt") {
		if !strings.Contains(name, "json") {
			continue
		}
		text := file(t, name)
		want := read(t, text)
		if len(want.Errors)+len(want.Tolerated) == 0 {
			t.Fatalf("%s holds nothing", name)
		}
		for layout, change := range layouts {
			check(t, name+", "+layout, read(t, change(text)), want)
		}
	}
}

func TestAnErrorInOtherIndentedJSONIsStillRead(t *testing.T) {
	t.Parallel()
	s := samples["strings"]
	quoted, _ := json.Marshal(s.plain())
	whole := indent(s.json(), "  ")
	for name, text := range map[string]string{
		"another program's": indent(`{"type":"task","stderr":`+string(quoted)+"}\n", "  "),
		"cut off":           whole[:strings.LastIndex(whole, `"type"`)],
		"after a brace":     "{\n" + s.plain(),
	} {
		t.Run(name, func(t *testing.T) { checkErrors(t, read(t, text), text, s.want) })
	}
}
