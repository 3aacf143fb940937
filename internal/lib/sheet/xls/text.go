package xls

import (
	"bytes"
	"unicode/utf16"
	"unicode/utf8"
)

// The flags before the characters of a text.
const (
	textIsWide      = 0x01
	textHasPhonetic = 0x04
	textHasRuns     = 0x08
)

// text reads a string whose length takes so many bytes.
func (b *Book) text(r *recordReader, lengthBytes int) string {
	length := r.number(lengthBytes)
	if b.version == biff8 {
		return unicodeText(r, length)
	}
	var encoded []byte
	for len(encoded) < length && r.err == nil {
		encoded = append(encoded, r.take(length-len(encoded))...)
	}
	text, err := b.decoder().Bytes(encoded)
	if err != nil || bytes.ContainsRune(text, utf8.RuneError) {
		r.fail(ErrUndecodable)
	}
	return string(text)
}

// unicodeText reads UTF-16, which leaves out the high bytes where they are all zero.
func unicodeText(r *recordReader, length int) string {
	if length == 0 && !r.more() { // Some programs write no flags for an empty text.
		return ""
	}
	flags, trailing := r.number(1), 0
	if flags&textHasRuns != 0 {
		trailing += 4 * r.number(2)
	}
	if flags&textHasPhonetic != 0 {
		trailing += r.number(4)
	}
	units := make([]uint16, 0, min(length, len(r.rest)))
	for len(units) < length && r.err == nil {
		if len(r.rest) == 0 { // Each record that continues the characters says anew how wide they are.
			flags = r.number(1)
		}
		width := 1 + flags&textIsWide
		for ; len(units) < length && len(r.rest) >= width; r.rest = r.rest[width:] {
			unit := uint16(r.rest[0])
			if width == 2 {
				unit |= uint16(r.rest[1]) << 8
			}
			units = append(units, unit)
		}
		if len(units) < length && len(r.rest) > 0 {
			r.fail(ErrDamaged)
		}
	}
	r.skip(trailing)
	return string(utf16.Decode(units))
}

// EachSharedText gives the texts that cells refer to by number, in order. It stops at the first error of use.
func (b *Book) EachSharedText(use func(text string) error) error {
	if b.sharedStart == 0 {
		return nil
	}
	r := readRecords(b.stream, b.sharedStart, b.stream.Size())
	r.next()
	r.skip(8) // The counts, which some programs get wrong.
	for r.more() {
		if text := b.text(r, 2); r.err == nil {
			r.fail(use(text))
		}
	}
	return r.err
}
