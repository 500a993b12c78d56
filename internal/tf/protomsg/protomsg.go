// Package protomsg reads and edits encoded protobuf messages field by field, without their definitions. That keeps
// whatever a newer sender adds, and skips what nobody asks for.
//
// The plugin protocol and the reader of plan files use it. It knows neither, and callers name the field numbers.
package protomsg

import (
	"errors"
	"iter"
	"slices"

	"google.golang.org/protobuf/encoding/protowire"
)

// Message is an encoded message. A field that is absent reads as its zero value, and so does whatever follows a
// malformed field: WellFormed tells. What is read shares the message's memory; edits return a copy.
type Message []byte

// Number identifies a field within its message.
type Number = protowire.Number

// field is one occurrence of a field.
type field struct {
	number Number
	bytes  []byte // the value, if it is a string, bytes or a message
	varint uint64 // the value, if it is a number, an enum or a bool
	raw    []byte // tag and value, as they came
}

// fields yields the fields in order, up to the first malformed one.
func (m Message) fields() iter.Seq[field] {
	return func(yield func(field) bool) {
		for rest := m; len(rest) > 0; {
			next, ok := firstField(rest)
			if !ok || !yield(next) {
				return
			}
			rest = rest[len(next.raw):]
		}
	}
}

// firstField decodes the field that data starts with.
func firstField(data []byte) (f field, ok bool) {
	number, kind, tagSize := protowire.ConsumeTag(data)
	if tagSize < 0 {
		return field{}, false
	}
	var valueSize int
	switch kind {
	case protowire.BytesType:
		f.bytes, valueSize = protowire.ConsumeBytes(data[tagSize:])
	case protowire.VarintType:
		f.varint, valueSize = protowire.ConsumeVarint(data[tagSize:])
	default:
		valueSize = protowire.ConsumeFieldValue(number, kind, data[tagSize:])
	}
	if valueSize < 0 {
		return field{}, false
	}
	f.number = number
	f.raw = data[:tagSize+valueSize]
	return f, true
}

var errMalformed = errors.New("malformed protobuf message")

// WellFormed returns an error unless all of m is fields. It does not look into nested messages.
func (m Message) WellFormed() error {
	size := 0
	for f := range m.fields() {
		size += len(f.raw)
	}
	if size != len(m) {
		return errMalformed
	}
	return nil
}

// last returns a field's last occurrence, which is the one that counts in protobuf.
func (m Message) last(number Number) (found field) {
	for f := range m.fields() {
		if f.number == number {
			found = f
		}
	}
	return found
}

// Bytes returns a field of bytes, or a nested message.
func (m Message) Bytes(number Number) Message { return m.last(number).bytes }

// Text returns a string field.
func (m Message) Text(number Number) string { return string(m.Bytes(number)) }

// Flag returns a bool field.
func (m Message) Flag(number Number) bool { return m.last(number).varint != 0 }

// Int returns an integer or enum field.
func (m Message) Int(number Number) int { return int(m.last(number).varint) }

// Has reports whether a field is present, even with an empty value.
func (m Message) Has(number Number) bool { return m.last(number).raw != nil }

// Repeated returns every occurrence of a field of strings, bytes or messages. The entries of a map are such messages.
func (m Message) Repeated(number Number) (all []Message) {
	for f := range m.fields() {
		if f.number == number {
			all = append(all, f.bytes)
		}
	}
	return all
}

// Plus returns a copy with one more field of bytes.
func (m Message) Plus(number Number, value []byte) Message {
	tag := protowire.AppendTag(nil, number, protowire.BytesType)
	length := protowire.AppendVarint(nil, uint64(len(value)))
	return slices.Concat(m, tag, length, value) // one copy, since m and value can be large
}

// PlusInt returns a copy with one more integer, enum or bool field.
func (m Message) PlusInt(number Number, value int) Message {
	tagged := protowire.AppendTag(slices.Clip(m), number, protowire.VarintType)
	return protowire.AppendVarint(tagged, uint64(value))
}

// Without returns a copy that lacks some fields.
func (m Message) Without(numbers ...Number) Message {
	kept := Message{} // not as large as m, most of which may be what is left out
	for f := range m.fields() {
		if !slices.Contains(numbers, f.number) {
			kept = append(kept, f.raw...)
		}
	}
	return kept
}

// With returns a copy in which a field of bytes has this value only.
func (m Message) With(number Number, value []byte) Message {
	return m.Without(number).Plus(number, value)
}
