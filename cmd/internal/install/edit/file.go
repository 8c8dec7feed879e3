// Package edit adds to people's own files, and takes out again exactly what it added.
//
// Nothing is ever re-serialised. Text is spliced in, so comments, order, spacing,
// encoding and line ends stay, and the format's parser then confirms that the
// splice meant what it should.
package edit

import (
	"bytes"
	"fmt"
	"path"
	"strings"

	"github.com/universal-agent-harness/uah/internal/encoded"
)

// File is a text file that is being edited in memory.
type File struct {
	name string
	text string
	// eol is the line end that added text gets: that of the first line.
	eol string
	// mark is the byte order mark, which says how the file is encoded.
	mark string
}

// Open starts editing data. The name's extension says which format it is in.
func Open(name string, data []byte) (*File, error) {
	f := &File{name: name, text: string(encoded.Decode(data)), eol: "\n", mark: encoded.Mark(data)}
	if strings.ContainsRune(f.text, 0) || !bytes.Equal(f.Bytes(), data) {
		return nil, fmt.Errorf("%s is not text that can be edited safely: save it as UTF-8", name)
	}
	if first, _, found := strings.Cut(f.text, "\n"); found && strings.HasSuffix(first, "\r") {
		f.eol = "\r\n"
	}
	return f, nil
}

// Bytes returns the file as edited, in the encoding that it came in.
func (f *File) Bytes() []byte { return encoded.Encode(f.text, f.mark) }

func (f *File) extension() string { return strings.ToLower(path.Ext(f.name)) }

// lineStart returns the offset of the line that holds offset.
func lineStart(text string, offset int) int { return strings.LastIndexByte(text[:offset], '\n') + 1 }

// lineEnd returns the offset of the line end that follows offset, or the text's length.
func lineEnd(text string, offset int) int {
	n := strings.IndexByte(text[offset:], '\n')
	if n < 0 {
		return len(text)
	}
	return len(strings.TrimSuffix(text[:offset+n], "\r"))
}

func indentAt(text string, offset int) string {
	line := text[lineStart(text, offset):]
	return line[:len(line)-len(strings.TrimLeft(line, " \t"))]
}

// addLine puts line below the one that holds offset. It brings the line end that
// comes before it, so a file without a final line end stays without.
func addLine(text string, offset int, eol, line string) string {
	if text == "" {
		return line + eol
	}
	at := lineEnd(text, offset)
	return text[:at] + eol + line + text[at:]
}

// addLastLine puts line at the end of the text.
func addLastLine(text, eol, line string) string { return addLine(text, max(len(text)-1, 0), eol, line) }

// cutLines undoes [addLine] for the lines that hold the offsets from and to, and those between.
func cutLines(text string, from, to int) string {
	start, end := lineStart(text, from), lineEnd(text, to)
	if start == 0 {
		return strings.TrimPrefix(strings.TrimPrefix(text[end:], "\r"), "\n")
	}
	return strings.TrimSuffix(text[:start-1], "\r") + text[end:]
}
