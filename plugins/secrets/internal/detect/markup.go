package detect

import "strings"

// maxTag is how far the attributes of one XML tag are followed.
const maxTag = 240

// markupValue finds the value of a name that is an XML element's name, an attribute's value or an element's text.
func (s *scan) markupValue(start, end int) (value, bool) {
	before, after := s.byteAt(start-1), s.byteAt(end)
	switch {
	case before == '<', before == ':' && s.byteAt(skipBack(s.text, start-1, maxName, isName)-1) == '<':
		return s.restOfTag(end)
	case isQuote(before) && after == before && s.byteAt(start-2) == '=' && s.insideTag(start):
		return s.restOfTag(end + 1)
	case s.ahead(end, 2) == "</":
		// A property list has <key>NAME</key>, and Hadoop and Maven have <name>NAME</name>.
		if closed := skip(s.upTo(end, maxName), end+2, isName); s.byteAt(closed) == '>' {
			return s.valueElement(closed + 1)
		}
	}
	return value{}, false
}

func (s *scan) insideTag(at int) bool {
	return s.byteAt(skipBack(s.text, at, maxTag, func(c byte) bool { return c != '<' && c != '>' })-1) == '<'
}

// restOfTag reads on from inside a tag to its value attribute, its text or its <value> element.
func (s *scan) restOfTag(at int) (value, bool) {
	if c := s.byteAt(at); c > ' ' && c != '>' {
		return value{}, false
	}
	end := skip(s.upTo(at, maxTag), at, func(c byte) bool { return c != '>' && c != '<' })
	if attribute := strings.Index(s.text[at:end], "value="); attribute > 0 && !isAlnum(s.text[at+attribute-1]) {
		v, ok := s.literal(at+attribute+len("value="), false)
		return v, ok && v.quoted
	}
	if s.byteAt(end) != '>' || s.byteAt(end-1) == '/' {
		return value{}, false
	}
	if v, ok := s.valueElement(end + 1); ok {
		return v, true
	}
	v, ok := s.element(end + 1)
	v.distant = v.distant || end > at
	return v, ok
}

// valueElement reads a <value> or <string> element, if one comes next.
func (s *scan) valueElement(at int) (value, bool) {
	at = s.skipSpace(at)
	for _, tag := range [...]string{"<value>", "<string>"} {
		if hasPrefixFold(s.ahead(at, len(tag)), tag) {
			v, ok := s.element(at + len(tag))
			v.distant = true
			return v, ok
		}
	}
	return value{}, false
}

// element reads the text of an XML element, which may be CDATA or have a line to itself.
func (s *scan) element(at int) (value, bool) {
	const opening = "<![CDATA["
	start := s.skipSpace(at)
	if s.ahead(start, len(opening)) == opening {
		start += len(opening)
		length := strings.Index(s.ahead(start, maxValue), "]]>")
		return value{start: start, end: start + length, quoted: true}, length > 0
	}
	end := skip(s.text, start, func(c byte) bool { return c != '<' && c != '\n' })
	closed := s.ahead(s.skipSpace(end), 2) == "</"
	end = start + len(strings.TrimRight(s.text[start:end], " \t\r"))
	return value{start: start, end: end, quoted: true, distant: strings.Contains(s.text[at:start], "\n")}, end > start && closed
}
