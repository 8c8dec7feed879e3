package edit

import (
	"fmt"
	"strings"
)

// span is where a marked section lies: its markers' lines outside, its body inside.
type span struct{ start, bodyStart, bodyEnd, end int }

func (f *File) markers() (begin, end string) {
	switch f.extension() {
	case ".md", ".mdc", ".markdown":
		return "<!-- uah:begin -->", "<!-- uah:end -->"
	}
	return "# uah:begin", "# uah:end"
}

func (f *File) findSection() (s span, found bool, err error) {
	begin, end := f.markers()
	offset, number, opened := 0, 0, 0
	for line := range strings.Lines(f.text) {
		number++
		switch marker := strings.TrimSpace(line); {
		case marker == begin && opened == 0:
			s.start, s.bodyStart, opened = offset, offset+len(line), number
		case marker == end && opened > 0 && !found:
			s.bodyEnd, s.end, found = offset, offset+len(line), true
		case marker == begin || marker == end:
			return s, false, fmt.Errorf("%s:%d:1: this %s has no partner, or repeats one: keep one pair of markers", f.name, number, marker)
		}
		offset += len(line)
	}
	if opened > 0 && !found {
		return s, false, fmt.Errorf("%s:%d:1: this section has no end: put %s below it", f.name, opened, end)
	}
	return s, found, nil
}

// Section returns the text between the markers, with LF line ends.
func (f *File) Section() (body string, found bool, err error) {
	s, found, err := f.findSection()
	if !found {
		return "", false, err
	}
	return strings.ReplaceAll(f.text[s.bodyStart:s.bodyEnd], "\r\n", "\n"), true, nil
}

// SetSection makes body, which ends with a line end, the marked section. A new
// section goes last, but in a script first, because the script may exit early.
func (f *File) SetSection(body string) error {
	s, found, err := f.findSection()
	if err != nil {
		return err
	}
	body = strings.ReplaceAll(body, "\n", f.eol)
	begin, end := f.markers()
	block := begin + f.eol + body + end + f.eol
	switch shebang := strings.IndexByte(f.text, '\n') + 1; {
	case found:
		f.text = f.text[:s.bodyStart] + body + f.text[s.bodyEnd:]
	case f.text == "":
		f.text = block
	case strings.HasPrefix(f.text, "#!") && shebang > 0:
		f.text = f.text[:shebang] + f.eol + block + f.text[shebang:]
	default:
		f.text += f.eol + block
	}
	return nil
}

// RemoveSection undoes [File.SetSection].
func (f *File) RemoveSection() error {
	s, found, err := f.findSection()
	if !found {
		return err
	}
	before, after := f.text[:s.start], f.text[s.end:]
	eol := f.text[lineEnd(f.text, s.start):s.bodyStart]
	// The line end before the section stays if it now keeps two of the user's lines apart.
	if shorter := strings.TrimSuffix(before, eol); after == "" || strings.HasSuffix(shorter, "\n") {
		before = shorter
	}
	f.text = before + after
	return nil
}
