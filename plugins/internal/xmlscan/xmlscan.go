// Package xmlscan walks the tags of a report.
//
// It stands in for encoding/xml, which refuses the raw terminal escapes and
// stray bytes that test runners put in their output. This scanner takes any
// character, but insists that every element is closed, which is what shows a
// report cut short. It never expands a declared entity.
package xmlscan

import (
	"fmt"
	"strconv"
	"strings"
)

// MaxDepth is the deepest nesting of elements that is read.
const MaxDepth = 256

// Scanner is positioned on one start or end tag. An empty element gives both.
type Scanner struct {
	// Name is the element's name without its namespace prefix.
	Name string
	// Start tells a start tag from an end tag.
	Start bool

	text       string
	at         int
	attributes string
	open       []string
	empty      bool
	content    *strings.Builder
	err        error
}

// New returns a scanner that is positioned before the first tag.
func New(text string) *Scanner { return &Scanner{text: text} }

// Root returns the name of the first element, or "" if the text is not XML.
func Root(text string) string {
	if s := New(text); strings.HasPrefix(strings.TrimSpace(text), "<") && s.Next() {
		return s.Name
	}
	return ""
}

// Err says why Next stopped early, and on which line.
func (s *Scanner) Err() error { return s.err }

// Line returns the line that the scanner has reached.
func (s *Scanner) Line() int { return 1 + strings.Count(s.text[:s.at], "\n") }

// Parent returns the name of the element that holds the current one.
func (s *Scanner) Parent() string {
	depth := len(s.open)
	if s.Start {
		depth--
	}
	if depth <= 0 {
		return ""
	}
	return s.open[depth-1]
}

// Next moves to the next tag, and returns false at the end or on an error.
func (s *Scanner) Next() bool {
	if s.empty {
		s.empty = false
		return s.close(s.Name)
	}
	for s.err == nil {
		rest := s.text[s.at:]
		i := strings.IndexByte(rest, '<')
		if i < 0 {
			s.at = len(s.text)
			return len(s.open) > 0 && s.cutShort()
		}
		if s.content != nil {
			s.content.WriteString(unescape(rest[:i]))
		}
		s.at += i
		switch rest = rest[i:]; {
		case strings.HasPrefix(rest, "<![CDATA["):
			if data := s.until("<![CDATA[", "]]>"); s.content != nil {
				s.content.WriteString(data)
			}
		case strings.HasPrefix(rest, "<!--"):
			s.until("<!--", "-->")
		case strings.HasPrefix(rest, "<!"), strings.HasPrefix(rest, "<?"):
			s.until("<", ">")
		case strings.HasPrefix(rest, "</"):
			name := s.until("</", ">")
			return s.err == nil && s.close(local(strings.TrimSpace(name)))
		default:
			return s.start(rest)
		}
	}
	return false
}

// Text returns all the text inside the element just started, and moves to its end tag.
func (s *Scanner) Text() string {
	var content strings.Builder
	s.content = &content
	for depth := len(s.open); len(s.open) >= depth; {
		if !s.Next() {
			break
		}
	}
	s.content = nil
	return content.String()
}

// Attr returns an attribute of the current start tag, or "" if it has none.
func (s *Scanner) Attr(name string) string {
	for rest := s.attributes; ; {
		key, after, ok := strings.Cut(rest, "=")
		if after = strings.TrimLeft(after, " \t\n"); !ok || after == "" {
			return ""
		}
		var value string
		if value, rest, _ = strings.Cut(after[1:], after[:1]); strings.TrimSpace(key) == name {
			return unescape(value)
		}
	}
}

// Int returns an attribute as a number, or 0 if it is not one.
func (s *Scanner) Int(name string) int {
	n, _ := strconv.Atoi(s.Attr(name))
	return n
}

func (s *Scanner) start(rest string) bool {
	end := tagEnd(rest)
	if end < 0 {
		s.at = len(s.text)
		return s.cutShort()
	}
	if len(s.open) == MaxDepth {
		return s.fail("elements are nested more than %d deep", MaxDepth)
	}
	s.at += end + 1
	tag, empty := strings.CutSuffix(rest[1:end], "/")
	n := 0
	for n < len(tag) && tag[n] > ' ' {
		n++
	}
	s.Name, s.attributes, s.Start, s.empty = local(tag[:n]), tag[n:], true, empty
	s.open = append(s.open, s.Name)
	return true
}

func (s *Scanner) close(name string) bool {
	last := len(s.open) - 1
	if last < 0 || s.open[last] != name {
		return s.fail("</%.40s> does not close the element before it", name)
	}
	s.Name, s.attributes, s.Start, s.open = name, "", false, s.open[:last]
	return true
}

func (s *Scanner) until(opening, closing string) string {
	inside, after, ok := strings.Cut(s.text[s.at+len(opening):], closing)
	if s.at = len(s.text) - len(after); !ok {
		s.cutShort()
	}
	return inside
}

func (s *Scanner) cutShort() bool {
	if len(s.open) == 0 {
		return s.fail("the report is cut short")
	}
	return s.fail("the report is cut short inside <%.40s>", s.open[len(s.open)-1])
}

func (s *Scanner) fail(format string, args ...any) bool {
	s.err = fmt.Errorf("%d: %s", s.Line(), fmt.Sprintf(format, args...))
	return false
}

// tagEnd finds the ">" that ends a tag, which is not one inside a quoted value.
func tagEnd(tag string) int {
	for i := 0; i < len(tag); i++ {
		switch c := tag[i]; c {
		case '>':
			return i
		case '"', '\'':
			n := strings.IndexByte(tag[i+1:], c)
			if n < 0 {
				return -1
			}
			i += n + 1
		}
	}
	return -1
}

func local(name string) string { return name[strings.IndexByte(name, ':')+1:] }
