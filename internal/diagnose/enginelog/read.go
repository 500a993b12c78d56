package enginelog

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"unicode/utf8"

	"github.com/steadyplan/steadyplan/internal/textfile"
)

// ErrBinary is the cause of the error for a file that is not text.
var ErrBinary = errors.New("not a text log")

const (
	sampleSize = 4 << 10
	chunkSize  = 64 << 10
)

// Read reads a saved or pasted log, with any line ending. Unlike a Scanner it sees
// through prefixes, quoting and other damage, and counts an error that is repeated
// only once. If reading fails, it returns what it has read so far with the error.
func Read(r io.Reader) (Log, error) {
	decoded, err := decode(r)
	if err != nil {
		return Log{}, err
	}
	var pasted paste
	writer := lineWriter{read: pasted.line}
	text := splitArray(decoded, &writer)
	chunk, afterCR := make([]byte, chunkSize), false
	for {
		n, err := text.Read(chunk)
		var lines []byte
		lines, afterCR = unifyLineEnds(chunk[:n], afterCR)
		writer.write(lines)
		if err == nil {
			continue
		}
		writer.flush()
		if errors.Is(err, io.EOF) {
			return pasted.close(), nil
		}
		return pasted.close(), err
	}
}

// unifyLineEnds turns CRLF and CR into LF, in place.
func unifyLineEnds(chunk []byte, afterCR bool) (lines []byte, endsInCR bool) {
	if !afterCR && bytes.IndexByte(chunk, '\r') < 0 {
		return chunk, false
	}
	lines = chunk[:0]
	for _, c := range chunk {
		switch {
		case c == '\r' && !afterCR:
			lines = append(lines, '\n')
		case c != '\r' && (c != '\n' || !afterCR):
			lines = append(lines, c)
		}
		afterCR = c == '\r'
	}
	return lines, afterCR
}

// decode returns the text in UTF-8.
func decode(r io.Reader) (*bufio.Reader, error) {
	buffered := bufio.NewReaderSize(r, sampleSize)
	sample, err := buffered.Peek(sampleSize)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	for _, format := range binaryFormats {
		if starts(sample, format.magic) {
			return nil, fmt.Errorf("%w: it looks like %s", ErrBinary, format.what)
		}
	}
	if isBinary(sample) {
		return nil, fmt.Errorf("%w: it holds binary data. Give the text that terraform or tofu printed, "+
			"and save it as UTF-8", ErrBinary)
	}
	return bufio.NewReader(textfile.NewReader(buffered)), nil
}

var binaryFormats = []struct{ magic, what string }{
	{"PK\x03\x04", "a saved plan or another zip archive. " +
		"A plan holds no errors: give the text that the apply printed, unpacked if need be"},
	{"\x1f\x8b", "a gzip file. Unpack it first: gzip -dc FILE | steadyplan explain"},
	{"\x28\xb5\x2f\xfd", "a zstd file. Unpack it first: zstd -dc FILE | steadyplan explain"},
	{"\xfd7zXZ", "an xz file. Unpack it first: xz -dc FILE | steadyplan explain"},
	{"\x89PNG", "an image. Give the text of the error instead"},
	{"\xff\xd8\xff", "an image. Give the text of the error instead"},
}

// isBinary allows the control characters that terminals use, and a stray other.
func isBinary(sample []byte) bool {
	text := textfile.Decode(sample)
	controls := 0
	for _, c := range text {
		if c < ' ' && c != escape && (c < '\a' || c > '\r') {
			controls++
		}
	}
	return controls*20 > utf8.RuneCount(text) // random bytes have twice as many
}
