// Package sourcelist is how the built-in secrets check is given its sources: as one list, and
// one file that holds their contents end to end. In WASM, opening a small file and
// reading its entry in a JSON request cost many times what scanning it does.
package sourcelist

import (
	"errors"
	"strconv"
	"strings"
	"unicode/utf8"
)

// The roles of the two files.
const (
	ListRole    = "source-list"
	ContentRole = "source-content"
)

// Entry describes the next Size bytes of the content.
type Entry struct {
	Role, Path, Commit string
	Size               int64
}

// Append adds an entry to a list. Each field ends with a zero byte, which no path can hold.
func Append(list []byte, entry Entry) []byte {
	// A report is JSON, so a fingerprint must be of the path as JSON carries it.
	if !utf8.ValidString(entry.Path) {
		entry.Path = string([]rune(entry.Path))
	}
	for _, field := range [...]string{entry.Role, entry.Path, entry.Commit} {
		list = append(append(list, field...), 0)
	}
	return append(strconv.AppendInt(list, entry.Size, 10), 0)
}

var errDamaged = errors.New("the list of sources is damaged")

// Parse reads a list whose entries must account for exactly size bytes of content.
func Parse(list string, size int64) ([]Entry, error) {
	const usualLength = 40
	entries := make([]Entry, 0, len(list)/usualLength)
	for list != "" {
		var fields [4]string
		for i := range fields {
			var ended bool
			if fields[i], list, ended = strings.Cut(list, "\x00"); !ended {
				return nil, errDamaged
			}
		}
		own, err := strconv.ParseInt(fields[3], 10, 64)
		if err != nil || own < 0 || own > size {
			return nil, errDamaged
		}
		entries, size = append(entries, Entry{fields[0], fields[1], fields[2], own}), size-own
	}
	if size != 0 {
		return nil, errDamaged
	}
	return entries, nil
}
