// Package textfile turns the bytes of a user's file into text. Such a file is UTF-8, or UTF-16 after its
// byte-order mark. A byte that is neither reads as U+FFFD.
package textfile

import (
	"bytes"
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/runes"
	"golang.org/x/text/transform"
)

func decoder() transform.Transformer {
	return transform.Chain(unicode.BOMOverride(transform.Nop), runes.ReplaceIllFormed())
}

// NewReader returns the text in UTF-8, without a byte-order mark. Line ends stay as they are.
func NewReader(content io.Reader) io.Reader { return transform.NewReader(content, decoder()) }

// Decode returns the text in UTF-8, with LF line ends and no byte-order mark.
func Decode(content []byte) []byte {
	text, _, _ := transform.Bytes(decoder(), content) // it replaces what it cannot read
	return bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n"))
}
