package sdk

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io/fs"
	"unicode/utf16"
)

// Open opens the file's bytes as they are.
func (f File) Open(files fs.FS) (fs.File, error) {
	return files.Open(f.location())
}

// ReadText returns the whole file as [Text] does.
func (f File) ReadText(files fs.FS) ([]byte, error) {
	data, err := fs.ReadFile(files, f.location())
	if err != nil {
		return nil, fmt.Errorf("read %s: %w", f.Path, err)
	}
	return Text(data), nil
}

func (f File) location() string {
	if f.At != "" {
		return f.At
	}
	return f.Path
}

// Text turns a file as editors and Windows shells save it into plain UTF-8 with
// LF line ends: it drops a byte order mark and decodes UTF-16. Line numbers are
// kept. Clean input is returned as it is, without a copy.
func Text(data []byte) []byte {
	if order := utf16Order(data); order != nil {
		units := make([]uint16, len(data)/2)
		for i := range units {
			units[i] = order.Uint16(data[2*i:])
		}
		data = []byte(string(utf16.Decode(units)))
	}
	data = bytes.TrimPrefix(data, []byte("\xef\xbb\xbf"))
	if bytes.IndexByte(data, '\r') < 0 {
		return data
	}
	if bytes.IndexByte(data, '\n') < 0 {
		return bytes.ReplaceAll(data, []byte("\r"), []byte("\n"))
	}
	return bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n"))
}

// utf16Order recognises UTF-16 by its mark or, without one, by the zero bytes
// that mostly-ASCII text has on one side of each pair only.
func utf16Order(data []byte) binary.ByteOrder {
	switch {
	case bytes.HasPrefix(data, []byte("\xff\xfe")):
		return binary.LittleEndian
	case bytes.HasPrefix(data, []byte("\xfe\xff")):
		return binary.BigEndian
	}
	head := data[:min(len(data), 128)&^1]
	var zeros [2]int
	for i, b := range head {
		if b == 0 {
			zeros[i%2]++
		}
	}
	most := max(len(head)*3/8, 1)
	switch {
	case zeros[0] == 0 && zeros[1] >= most:
		return binary.LittleEndian
	case zeros[1] == 0 && zeros[0] >= most:
		return binary.BigEndian
	}
	return nil
}
