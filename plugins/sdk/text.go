package sdk

import (
	"bytes"
	"fmt"
	"io/fs"
	"slices"

	"github.com/universal-agent-harness/uah/internal/encoded"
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
	if mark := missingMark(data); mark != "" {
		data = slices.Concat([]byte(mark), data)
	}
	if bytes.HasPrefix(data, []byte(encoded.UTF16LE)) || bytes.HasPrefix(data, []byte(encoded.UTF16BE)) {
		data = data[:len(data)&^1] // A Unix tool may have added a line end of one byte.
	}
	data = encoded.Decode(data)
	if bytes.IndexByte(data, '\r') < 0 {
		return data
	}
	if bytes.IndexByte(data, '\n') < 0 {
		return bytes.ReplaceAll(data, []byte("\r"), []byte("\n"))
	}
	return bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n"))
}

// missingMark returns the byte order mark that UTF-16 text was saved without, or "".
// In such text each ASCII character has a zero byte, always on the same side.
func missingMark(data []byte) string {
	head := data[:min(len(data), 128)&^1]
	if bytes.IndexByte(head, 0) < 0 || head[0] >= 0xfe && head[1] >= 0xfe {
		return ""
	}
	var zeros [2]int
	for pair := range slices.Chunk(head, 2) {
		if pair[0] == 0 && pair[1] == 0 {
			return ""
		}
		if side := bytes.IndexByte(pair, 0); side >= 0 {
			zeros[side]++
		}
	}
	for side, mark := range [2]string{encoded.UTF16BE, encoded.UTF16LE} {
		mostlyASCII := zeros[1-side] == 0 && zeros[side] >= max(len(head)*3/8, 1)
		// A goal may open with a comment in another script. Its fields still have colons.
		colon := [2]string{"\x00:", ":\x00"}[side]
		hasFields := head[side] == 0 && head[1-side] < 0x7f && bytes.Contains(data, []byte(colon))
		if mostlyASCII || hasFields {
			return mark
		}
	}
	return ""
}
