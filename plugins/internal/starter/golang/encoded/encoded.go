// Package encoded stands in for golang.org/x/text in a plugin's copy of the SDK, which must build with no download.
package encoded

import (
	"bytes"
	"encoding/binary"
	"unicode/utf16"
)

// The byte order marks of UTF-16.
const (
	UTF16LE = "\xff\xfe"
	UTF16BE = "\xfe\xff"
)

// Decode returns data as UTF-8, without its byte order mark.
func Decode(data []byte) []byte {
	var order binary.ByteOrder = binary.LittleEndian
	if bytes.HasPrefix(data, []byte(UTF16BE)) {
		order = binary.BigEndian
	} else if !bytes.HasPrefix(data, []byte(UTF16LE)) {
		return bytes.TrimPrefix(data, []byte("\ufeff"))
	}
	units := make([]uint16, len(data)/2-1)
	for i := range units {
		units[i] = order.Uint16(data[2+2*i:])
	}
	return []byte(string(utf16.Decode(units)))
}
