package enginelog_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"html"
	"io"
	"strconv"
	"strings"
	"testing"
	"testing/iotest"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	. "github.com/steadyplan/steadyplan/internal/diagnose/enginelog" //nolint:revive // the tables are mostly its constants
)

// wrap breaks lines at spaces, as the engine does.
func wrap(text string, width int) string {
	var b strings.Builder
	for line := range strings.Lines(text) {
		column := 0
		for i, word := range strings.Split(line, " ") {
			if i > 0 && column+1+len(word) > width {
				b.WriteByte('\n')
				column = 0
			} else if i > 0 {
				b.WriteByte(' ')
				column++
			}
			b.WriteString(word)
			column += len(word)
		}
	}
	return b.String()
}

func prefixed(text string, prefix func(n int) string) string {
	var b strings.Builder
	for n, line := range strings.Split(strings.TrimSuffix(text, "\n"), "\n") {
		b.WriteString(prefix(n) + line + "\n")
	}
	return b.String()
}

func each(text, prefix string) string { return prefixed(text, func(int) string { return prefix }) }

func (s sample) wrapped(width int) string {
	return "\nError: " + s.summary + "\n\n" + wrap(s.detail, width) + "\n"
}

func (s sample) plain() string { return s.wrapped(78) }

func (s sample) boxed() string { return "╷\n" + each(s.plain()[1:], "│ ") + "╵\n" }

func (s sample) colour() string {
	body := "\x1b[0m\x1b[1m\x1b[31mError: \x1b[0m\x1b[0m\x1b[1m" + s.summary + "\x1b[0m\n\n" + wrap(s.detail, 76)
	return "\x1b[31m╷\x1b[0m\x1b[0m\n" + each(body, "\x1b[31m│\x1b[0m \x1b[0m") + "\x1b[31m╵\x1b[0m\x1b[0m\n"
}

func (s sample) json() string {
	quote := func(text string) []byte {
		quoted, _ := json.Marshal(text)
		return quoted
	}
	return fmt.Sprintf(
		`{"@level":"error","@message":%s,"@module":"tofu.ui","diagnostic":{"severity":"error","summary":%s,"detail":%s},"type":"diagnostic"}`+"\n",
		quote("Error: "+s.summary),
		quote(s.summary),
		quote(s.detail),
	)
}

func encoded(e encoding.Encoding) func(sample) string {
	return func(s sample) string {
		text, _ := e.NewEncoder().String(strings.ReplaceAll(s.colour(), "\n", "\r\n"))
		return text
	}
}

func timed(format string) func(int) string {
	return func(n int) string { return fmt.Sprintf(format, 10+n) }
}

var engineForms = map[string]func(sample) string{
	"plain": sample.plain, "colour": sample.colour, "json": sample.json,
	"terminal": func(s sample) string { return strings.ReplaceAll(s.colour(), "\n", "\r\n") },
}

var pastedForms = map[string]func(sample) string{
	"no summary":    func(s sample) string { return wrap(s.detail, 78) },
	"one line":      func(s sample) string { return strings.ReplaceAll(s.plain(), "\n", " ") },
	"joined box":    func(s sample) string { return strings.ReplaceAll(s.boxed(), "\n", " ") },
	"wrong glyph":   func(s sample) string { return each(s.plain(), "╷ ") },
	"ASCII box":     func(s sample) string { return each(s.plain(), "| ") },
	"indented":      func(s sample) string { return each(s.plain(), "        ") },
	"double spaced": func(s sample) string { return strings.ReplaceAll(s.boxed(), "\n", "\n\n") },
	"CR":            func(s sample) string { return strings.ReplaceAll(s.boxed(), "\n", "\r") },
	"lost escapes":  func(s sample) string { return strings.ReplaceAll(s.colour(), "\x1b", "") },
	"shown escapes": func(s sample) string { return strings.ReplaceAll(s.colour(), "\x1b", "^[") },
	"HTML":          func(s sample) string { return html.EscapeString(s.plain()) },
	"Markdown":      func(s sample) string { return each("**Error: "+s.summary+"**\n\n"+wrap(s.detail, 78), "> ") },
	"CI":            func(s sample) string { return prefixed(s.colour(), timed("2024-01-02T03:04:%d.4993844Z ")) },
	"CI, first bare": func(s sample) string {
		return strings.SplitN(prefixed(s.plain()[1:], timed("2024-01-02T03:04:%d.4993844Z ")), " ", 2)[1]
	},
	"CI JSON": func(s sample) string { return "2024-01-02T03:04:05.4993844Z " + s.json() },
	"job and step": func(s sample) string {
		return prefixed(s.plain(), timed("deploy\tRun apply\t2024-01-02T03:04:%d.49Z "))
	},
	"Jenkins": func(s sample) string { return prefixed(s.plain(), timed("[2024-01-02T03:04:%d.499Z] ")) },
	"Go test": func(s sample) string {
		return prefixed(s.plain(), timed("TestCart 2024-01-02T03:04:%dZ logger.go:66: "))
	},
	"Maven":             func(s sample) string { return each(s.plain(), "[ERROR] ") },
	"line numbers":      func(s sample) string { return prefixed(s.boxed(), timed("9%d")) },
	"compose":           func(s sample) string { return each(s.plain(), "infra-1  | ") },
	"Terragrunt":        func(s sample) string { return prefixed(s.colour(), timed("10:31:%d.675 STDERR [live/app] tofu: ")) },
	"Terragrunt, plain": func(s sample) string { return prefixed(s.plain(), timed("10:31:%d.675 STDERR terraform: ")) },
	"Terragrunt, twice": func(s sample) string {
		return s.colour() + "10:57:57.305 ERROR  error occurred:\n\n* Failed to execute \"tofu apply\" in .\n" + each(
			s.boxed(),
			"  ",
		)
	},
	"progress between": func(s sample) string {
		return strings.ReplaceAll(s.boxed(), "\n", "\nshop_shelf.top: Creation complete after 1s [id=1]\n")
	},
	"Go string":     func(s sample) string { return `level=error msg=` + strconv.Quote(s.colour()) },
	"other JSON":    func(s sample) string { return `{"level":"error","stderr":` + strconv.Quote(s.plain()) + "}" },
	"indented JSON": func(s sample) string { return indent(s.json(), "  ") },
	"masked braces": func(s sample) string { return "***" + s.json()[1:] },
	"workflow":      func(s sample) string { return "::debug::stderr: " + strings.ReplaceAll(s.boxed(), "\n", "%0A") },
	"UTF-8 BOM":     func(s sample) string { return "\ufeff" + s.plain()[1:] },
	"UTF-16LE BOM":  encoded(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)),
	"UTF-16BE BOM":  encoded(unicode.UTF16(unicode.BigEndian, unicode.UseBOM)),
	"code page 437": func(s sample) string {
		side, _ := charmap.CodePage437.NewDecoder().String("│ ")
		return each(s.plain(), side)
	},
}

func TestEveryMessageInEveryForm(t *testing.T) {
	t.Parallel()
	for name, s := range samples {
		for form, render := range engineForms {
			t.Run(name+"/"+form, func(t *testing.T) {
				checkErrors(t, scan(render(s)), render(s), s.want)
				checkErrors(t, read(t, render(s)), render(s), s.want)
			})
		}
		for form, render := range pastedForms {
			t.Run(name+"/"+form, func(t *testing.T) { checkErrors(t, read(t, render(s)), render(s), s.want) })
		}
	}
}

func TestWrappedAnywhere(t *testing.T) {
	t.Parallel()
	for name, s := range samples {
		for width := 20; width < 130; width += 19 {
			t.Run(fmt.Sprint(name, "/", width), func(t *testing.T) {
				checkErrors(t, scan(s.wrapped(width)), s.wrapped(width), s.want)
				checkErrors(t, read(t, s.wrapped(width)), s.wrapped(width), s.want)
			})
		}
	}
	// A terminal breaks words too.
	s := samples["strings"]
	for width := 20; width < 130; width++ {
		text := "Error: " + s.summary + "\n\n"
		for rest := s.detail; rest != ""; rest = rest[min(width, len(rest)):] {
			text += rest[:min(width, len(rest))] + "\n"
		}
		checkErrors(t, read(t, text), text, s.want)
	}
}

func TestSeveralErrorsInEveryForm(t *testing.T) {
	t.Parallel()
	a, b, c := samples["strings"], samples["invalid plan"], samples["root object"]
	for form, render := range pastedForms {
		if !strings.HasPrefix(form, "UTF") {
			text := render(a) + " " + render(b) + "\n" + render(c)
			t.Run(form, func(t *testing.T) { checkErrors(t, read(t, text), text, a.want, b.want, c.want) })
		}
	}
}

func TestReadDoesNotDependOnChunks(t *testing.T) {
	t.Parallel()
	s := samples["keys"]
	rapid.Check(t, func(rt *rapid.T) {
		text := engineForms["terminal"](s)
		at := rapid.IntRange(0, len(text)).Draw(rt, "at")
		scanner := NewScanner()
		_, _ = io.WriteString(scanner, text[:at])
		_, _ = io.WriteString(scanner, text[at:])
		checkErrors(t, scanner.Close(), text, s.want)
	})
	text := strings.Repeat("noise\r\n", 1000) + engineForms["terminal"](s)
	log, _ := Read(iotest.OneByteReader(strings.NewReader(text)))
	checkErrors(t, log, text, s.want)
}

func TestBinaryFilesAreRefused(t *testing.T) {
	t.Parallel()
	var all []byte
	for i := range 1024 {
		all = append(all, byte(i*7))
	}
	for content, want := range map[string]string{
		"PK\x03\x04 tfplan":         "saved plan",
		"\x1f\x8b\x08":              "gzip -dc",
		"\x7fELF\x02\x01\x01\x00":   "binary data",
		"E\x00r\x00r\x00o\x00r\x00": "save it as UTF-8",
		string(all):                 "binary data",
		string(make([]byte, 5000)):  "binary data",
	} {
		_, err := Read(strings.NewReader(content))
		if !errors.Is(err, ErrBinary) || !strings.Contains(err.Error(), want) {
			t.Errorf("%.10q: got %v, want %q", content, err, want)
		}
	}
	if log, err := Read(bytes.NewReader(nil)); err != nil || log.Errors != nil {
		t.Errorf("an empty log gave %v, %v", log, err)
	}
}

func TestReadKeepsWhatCameBeforeAFailure(t *testing.T) {
	t.Parallel()
	s := samples["strings"]
	text := strings.Repeat("noise\n", 1000) + s.plain()
	log, err := Read(io.MultiReader(strings.NewReader(text), iotest.ErrReader(io.ErrUnexpectedEOF)))
	if !errors.Is(err, io.ErrUnexpectedEOF) {
		t.Errorf("got %v", err)
	}
	checkErrors(t, log, text, s.want)
}

func TestCutOffAnywhere(t *testing.T) {
	t.Parallel()
	s := finalPlan(
		"shop_cart.main",
		".note",
		`was cty.StringVal("a .hush: b"), but now cty.StringVal("hush.hush")`,
		0,
		Shape{},
	)
	text := s.boxed()
	for at := range len(text) {
		start, end := read(t, text[:at]), read(t, text[at:])
		if got := fmt.Sprint(start, end); strings.Contains(got, "hush") {
			t.Errorf("a cut at %d kept a value: %s", at, got)
		}
		if strings.Contains(text[:at], "shop_cart.main") &&
			(len(start.Errors) != 1 || start.Errors[0].Address != "shop_cart.main") {
			t.Errorf("a cut at %d lost the address: %v", at, start)
		}
	}
}
