package textfile_test

import (
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/steadyplan/steadyplan/internal/textfile"
)

func TestEveryWayToSaveGivesTheText(t *testing.T) {
	for name, c := range map[string]struct{ saved, want string }{
		"empty":                     {"", ""},
		"UTF-8":                     {"é│\r\n", "é│\n"},
		"UTF-8 with a mark":         {"\xef\xbb\xbfé│\n", "é│\n"},
		"UTF-16LE":                  {"\xff\xfe\xe9\x00\x02\x25\r\x00\n\x00", "é│\n"},
		"UTF-16BE":                  {"\xfe\xff\x00\xe9\x25\x02\x00\n", "é│\n"},
		"a stray byte":              {"Caf\xe9 é\n", "Caf\ufffd é\n"},
		"a stray byte after a mark": {"\xef\xbb\xbfCaf\xe9\n", "Caf\ufffd\n"},
	} {
		if got := string(textfile.Decode([]byte(c.saved))); got != c.want {
			t.Errorf("%s: decoded %q, want %q", name, got, c.want)
		}
		// A pipe may deliver a character in pieces.
		read, err := io.ReadAll(textfile.NewReader(iotest.OneByteReader(strings.NewReader(c.saved))))
		if got := strings.ReplaceAll(string(read), "\r\n", "\n"); err != nil || got != c.want {
			t.Errorf("%s: read %q (%v), want %q", name, got, err, c.want)
		}
	}
}
