// Package encoded turns bytes into UTF-8 text as their byte order mark says, and back.
// It guesses nothing: bytes with no mark are taken as they are.
package encoded

import (
	"bytes"
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// The byte order marks.
const (
	UTF8    = "\xef\xbb\xbf"
	UTF16LE = "\xff\xfe"
	UTF16BE = "\xfe\xff"
)

func decoder() transform.Transformer { return unicode.BOMOverride(transform.Nop) }

// Mark returns the byte order mark that data starts with, or "".
func Mark(data []byte) string {
	for _, mark := range [...]string{UTF8, UTF16LE, UTF16BE} {
		if bytes.HasPrefix(data, []byte(mark)) {
			return mark
		}
	}
	return ""
}

// Decode returns data as UTF-8, without its mark. Data that has none is not copied.
func Decode(data []byte) []byte {
	if Mark(data) == "" {
		return data
	}
	text, _, _ := transform.Bytes(decoder(), data) // Damaged UTF-16 becomes U+FFFD, and is no error.
	return text
}

// NewReader is [Decode] for a stream.
func NewReader(r io.Reader) io.Reader { return transform.NewReader(r, decoder()) }

// Encode undoes [Decode] for data that had the given mark.
func Encode(text, mark string) []byte {
	if mark == "" || mark == UTF8 {
		return []byte(mark + text)
	}
	order := unicode.LittleEndian
	if mark == UTF16BE {
		order = unicode.BigEndian
	}
	wide, _ := unicode.UTF16(order, unicode.IgnoreBOM).NewEncoder().String(text) // Every character has a form in UTF-16.
	return []byte(mark + wide)
}
